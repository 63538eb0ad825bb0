"""The routes and traversals of batches of tracks, as plain columns."""

import numpy as np

from tripmill.kernels import Records
from tripmill.matching.assembly import ROUTE, TRAVERSAL
from tripmill.ragged import bounds_of
from tripmill.tracks import ranges

BatchColumns = dict[str, np.ndarray]
"""The columns of the routes and of the traversals of one batch of tracks."""

_ROUTE_COLUMNS = ("track", "traversal_count", "confidence")
_TRAVERSAL_COLUMNS = ("edge", "from_m", "to_m", "entered_s", "left_s", "partial")


def batch_columns(routes: Records, traversals: Records) -> BatchColumns:
    """Copy a batch out of its thread's working memory, which the next batch will overwrite."""
    route_columns = {name: routes[name].copy() for name in _ROUTE_COLUMNS}
    return route_columns | {name: traversals[name].copy() for name in _TRAVERSAL_COLUMNS}


def in_track_order(batches: list[BatchColumns]) -> BatchColumns:
    """All batches as one, in the order of their tracks."""
    batches = batches or [batch_columns(np.empty(0, ROUTE), np.empty(0, TRAVERSAL))]
    columns = {name: np.concatenate([batch.pop(name) for batch in batches]) for name in list(batches[0])}
    if (np.diff(columns["track"]) >= 0).all():
        return columns
    route = np.argsort(columns["track"], kind="stable")
    bounds = bounds_of(columns["traversal_count"])
    traversal = ranges(bounds[route], bounds[route + 1])
    return {name: column[route if name in _ROUTE_COLUMNS else traversal] for name, column in columns.items()}
