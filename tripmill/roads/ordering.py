"""An order, a direction and ids for the streets that depend on their shapes alone.

The same roads then give the same arrays from any source, so ties between equal routes are always broken alike.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Ints
from tripmill.ragged import bounds_of, place_in_group
from tripmill.roads.edges import by_edge
from tripmill.roads.ways import StreetPoints, Ways, position_keys

_ID_LIMIT = 10**15  # spreadsheets and JavaScript keep 15 digits
_TILES_PER_DEGREE = 400  # a tile is about 280 m high, which is a few blocks


class OrderedStreets(NamedTuple):
    """`is_reversed` says whether each street now runs against its line. `edge_id` has a row for each edge."""

    points: StreetPoints
    is_reversed: Flags
    edge_id: Ints


def in_standard_order(ways: Ways, streets: StreetPoints) -> OrderedStreets:
    """Point each street in the direction with the lesser digest, and sort the streets by tile and then by digest.

    Sorting by tile makes neighbours on the map neighbours in memory.
    """
    forward_digest, backward_digest = _shape_digests(ways, streets)
    is_reversed = backward_digest < forward_digest
    lesser_digest = np.minimum(forward_digest, backward_digest)
    greater_digest = np.maximum(forward_digest, backward_digest)

    new_start = np.where(is_reversed, streets.bounds[1:] - 1, streets.bounds[:-1])
    start_row = streets.rows[new_start]
    tile_row = np.floor(ways.lat[start_row] * _TILES_PER_DEGREE)
    tile_column = np.floor(ways.lon[start_row] * _TILES_PER_DEGREE)
    way_id = ways.way_id[ways.line[start_row]]
    order = np.lexsort([way_id, lesser_digest, tile_column, tile_row])  # the last key counts most

    sizes = np.diff(streets.bounds)[order]
    bounds = bounds_of(sizes)
    direction = np.where(is_reversed[order], -1, 1)
    old_place = np.repeat(new_start[order], sizes) + np.repeat(direction, sizes) * place_in_group(bounds)
    edge_id = _made_distinct(by_edge(lesser_digest[order], greater_digest[order]))
    return OrderedStreets(StreetPoints(streets.rows[old_place], bounds), is_reversed[order], edge_id)


def _shape_digests(ways: Ways, streets: StreetPoints) -> tuple[Ints, Ints]:
    """A digest of each street's positions in their order, and one of the same positions in reverse."""
    position_hash = pd.util.hash_array(position_keys(ways.lat[streets.rows], ways.lon[streets.rows]))
    sizes = np.diff(streets.bounds)
    place_from_start = place_in_group(streets.bounds)
    place_from_end = np.repeat(sizes - 1, sizes) - place_from_start

    def digest(place: Ints) -> Ints:
        point_hash = pd.util.hash_array(position_hash + place.view(np.uint64))
        street_hash = np.add.reduceat(point_hash, streets.bounds[:-1])
        return np.asarray(street_hash % _ID_LIMIT, np.int64)

    return digest(place_from_start), digest(place_from_end)


def _made_distinct(ids: Ints) -> Ints:
    """Where two roads are drawn on the same line, the later one takes the next free id."""
    while not pd.Index(ids).is_unique:
        earlier_uses = pd.Series(ids).groupby(ids).cumcount().to_numpy()
        ids = ids + earlier_uses
    return ids
