"""How well each case would stand up to a driver's appeal, and the score that ranks it.

Each answer that the driver could give is a factor from 0 to 1, and the case's strength is their product. The factors
are judgements, which order the cases and never decide whether a ride is one.
"""

import numpy as np
import pandas as pd

from tripmill.detours.by_peers import PeerComparison
from tripmill.detours.courses import TracedRides
from tripmill.detours.kinds import (
    MOST_BACKTRACK_SHARE,
    SHORTEST_ARM_M,
    TURN_BACK_DEGREES,
    direct_distances_m,
    measure_excursions,
    sharpest_turns,
)
from tripmill.kernels import Floats
from tripmill.settings.detours import DetourSettings

_MOST_RATIO = 2.0  # passengers notice a longer way than this, so it is no likelier to have been the driver's idea
_SCORE_STEP = 1e-4  # scores are rounded to this


def strengths(cases: TracedRides, measures: pd.DataFrame, by_peers: PeerComparison, settings: DetourSettings) -> Floats:
    """From 0 to 1 for each case."""
    courses = cases.courses
    excursions = measure_excursions(courses)
    reference_m = measures.reference_m.to_numpy()
    excess_m = measures.driven_m.to_numpy() - reference_m
    turn_degrees = sharpest_turns(courses, np.full(len(excess_m), SHORTEST_ARM_M))
    backtrack_share = excursions.backtrack_m / direct_distances_m(courses, reference_m)
    witnesses = np.where(measures.basis == "roads", 0, by_peers.peers)
    share_as_far = by_peers.as_far / np.maximum(by_peers.peers, 1)
    slowness = cases.taken_s / measures.expected_s.to_numpy()

    factor_by_answer = {
        "The map is wrong.": np.interp(witnesses, [0, 20], [0.6, 1]),
        "Others go that way too.": np.interp(share_as_far, [0, 0.2], [1, 0.5]),
        "It made little difference.": np.interp(excess_m, [500, 4000], [0.3, 1]),
        "The receiver was astray.": np.interp(courses.stray_m / excess_m, [0, 0.3], [1, 0.3]),
        "I set someone down at the turn.": np.interp(turn_degrees, [105, TURN_BACK_DEGREES], [1, 0.3]),
        "I was asked to go there first.": np.interp(backtrack_share, [0.15, MOST_BACKTRACK_SHARE], [1, 0.3]),
        "I stopped for the passenger.": np.interp(excursions.farthest_halt_s / settings.min_halt_s, [0.3, 1], [1, 0.6]),
        "I was getting round a jam.": np.interp(slowness, [1.3, 2.5], [1, 0.5]),
    }
    return np.asarray(np.prod(list(factor_by_answer.values()), axis=0))


def case_scores(ratio: Floats, strength: Floats, gamma: float) -> Floats:
    """Each case's ratio, drawn back toward `gamma` as far as the case is weak. It stays above `gamma`."""
    margin = np.minimum(ratio - gamma, max(_MOST_RATIO - gamma, gamma - 1))
    return np.asarray(gamma + np.maximum(strength * margin, _SCORE_STEP))
