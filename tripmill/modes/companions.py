"""Companions: subjects who travel together, or share a receiver. Validation must hold them out together."""

import numpy as np
import pandas as pd

from tripmill.clock import seconds
from tripmill.kernels import Ints

# These were set by judgement. Two subjects share a piece if theirs fall in one class of each of these widths.
_SAME_TIME_S = 300.0
_SAME_PLACE_DEG = 0.005
# Strangers on one train share a piece only now and then.
LEAST_SHARED_PIECES = 3
LEAST_SHARE_TOGETHER = 0.02  # of the pieces of the one who has fewer; the classes' edges part many true pairs


def parties(pieces: pd.DataFrame) -> Ints:
    """The party of each piece's subject. A party is one subject, or several who often made the same pieces."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    subject, subjects = pd.factorize(pieces.subject)
    classes = {
        "start": seconds(pieces.started_at) // _SAME_TIME_S,
        "end": seconds(pieces.finished_at) // _SAME_TIME_S,
        "lat": pieces.lat.to_numpy() // _SAME_PLACE_DEG,
        "lon": pieces.lon.to_numpy() // _SAME_PLACE_DEG,
    }
    journey = pd.DataFrame(classes).groupby(list(classes)).ngroup().to_numpy()
    has_made = csr_array((np.ones(len(pieces)), (subject, journey)), (len(subjects), len(pieces))).sign()
    shared = (has_made @ has_made.T).tocoo()
    own = shared.diagonal()
    fewer = np.minimum(own[shared.row], own[shared.col])

    are_companions = shared.copy()
    are_companions.data = shared.data >= np.maximum(LEAST_SHARED_PIECES, LEAST_SHARE_TOGETHER * fewer)
    are_companions.eliminate_zeros()
    _, party_of_subject = connected_components(are_companions, directed=False)
    party: Ints = party_of_subject[subject].astype(np.int64)
    return party
