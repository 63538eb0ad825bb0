"""The default cuts. People change vehicles on foot, so a turning point is where a walk begins or ends."""

import numpy as np

from tripmill.kernels import Flags, Floats, Ints, kernel
from tripmill.modes.steps import Pieces, Steps
from tripmill.modes.turning_points import alike
from tripmill.settings.modes import ModeSettings

# How strongly a second at each speed speaks for riding. Standing says little: both walkers and vehicles wait.
SPEEDS_MPS, RIDING = (0.2, 0.7, 1.7, 2.3, 3.2, 6.0), (-0.01, -0.1, -0.1, 0.0, 0.15, 0.3)
LONGEST_WORD_S = 30.0  # a silence may hide anything, so it says no more than this much of fixes
CHANGE_COST = 3.5  # as much as 35 s of walking
WALKING_MPS = (0.4, 2.4)  # from a stroll in a crowd to a hurry, with the noise of either
SHORTEST_RIDE_M = 200.0  # the receiver's jumps beside tall buildings reach about this far
ROUND_TRIP_M, ROUND_TRIP_S = 1000.0, 240.0  # but they do not go on for so long
QUEUE_STRAIGHTNESS = 0.92  # a queue creeps straight along its road; a walk between vehicles seldom does
CREEPING_MPS = 0.7  # slower steps are mostly jitter, which would bend the straightest queue
TUNNEL_S = 150.0  # a queue keeps its signal, while a walk into a station loses it
TELLING_RIDE_M = 1000.0  # a shorter ride may be one spurt in a jam, whose speed tells nothing
DOUBT = 3.0  # a straight walk must last this many times longer, and a likely change this many times less
UNSEEN_JOURNEY_M = 100_000.0  # a silence this long is a journey of its own, such as a flight


def cut_at_walks(steps: Steps, settings: ModeSettings) -> Pieces:
    """Walks and rides in turn. A ride that goes nowhere is noise, and a walk that is too slight is congestion."""
    evidence = np.interp(steps.pace_mps, SPEEDS_MPS, RIDING) * np.minimum(steps.duration_s, LONGEST_WORD_S)
    riding = likeliest_states(steps.bounds, evidence, CHANGE_COST)
    pieces = _runs(steps, riding)
    riding &= pieces.spread(_goes_somewhere(pieces))
    pieces = _runs(steps, riding)
    riding |= pieces.spread(_is_congestion(pieces, settings.min_walk_s))
    unseen = steps.length_m > UNSEEN_JOURNEY_M
    return _runs(steps, riding * (1 + unseen))


@kernel
def likeliest_states(bounds: Ints, evidence: Floats, change_cost: float) -> Flags:
    """Viterbi for two states: the flags that collect the most evidence, less a cost for each change."""
    lead, states = np.empty(len(evidence)), np.empty(len(evidence), np.bool_)
    for k in range(len(bounds) - 1):
        ahead = 0.0  # by how much the best path that ends true beats the best that ends false
        for i in range(bounds[k], bounds[k + 1]):
            lead[i] = ahead = min(max(ahead, -change_cost), change_cost) + evidence[i]
        state = ahead > 0
        for i in range(bounds[k + 1] - 1, bounds[k] - 1, -1):
            states[i] = state = lead[i] > 0 if abs(lead[i]) > change_cost else state
    return states


def _runs(steps: Steps, states: np.ndarray) -> Pieces:
    return steps.cut(states != steps.before(states))


def _goes_somewhere(pieces: Pieces) -> Flags:
    is_round_trip = (pieces.length_m > ROUND_TRIP_M) & (pieces.duration_s > ROUND_TRIP_S)
    return (pieces.reach_m > SHORTEST_RIDE_M) | is_round_trip


def _is_congestion(pieces: Pieces, min_walk_s: float) -> Flags:
    """Whether each piece lies between two others, and holds too little walking to be a change of vehicles."""
    steps, (slowest, fastest) = pieces.steps, WALKING_MPS
    is_inner = ~np.isin(pieces.bounds[:-1], steps.bounds) & ~np.isin(pieces.bounds[1:], steps.bounds)
    walked_s = pieces.total(steps.duration_s * ((steps.pace_mps > slowest) & (steps.pace_mps < fastest)))
    is_straight = pieces.reach_m > QUEUE_STRAIGHTNESS * pieces.total(steps.length_m * (steps.pace_mps > CREEPING_MPS))
    needed = np.select([_is_by_a_tunnel(pieces) | _parts_unlike_rides(pieces), is_straight], [1 / DOUBT, DOUBT], 1)
    is_slight: Flags = walked_s < needed * min_walk_s
    return is_inner & is_slight


def _is_by_a_tunnel(pieces: Pieces) -> Flags:
    steps, silent = pieces.steps, pieces.steps.duration_s > TUNNEL_S
    return pieces.total(steps.before(silent) | silent | steps.after(silent)) > 0


def _parts_unlike_rides(pieces: Pieces) -> Flags:
    """The paper's test: congestion has the same speed on both sides."""
    speed_mps, is_long = pieces.mean(pieces.steps.pace_mps, pieces.steps.length_m), pieces.reach_m > TELLING_RIDE_M
    return ~alike(np.roll(speed_mps, 1), np.roll(speed_mps, -1)) & np.roll(is_long, 1) & np.roll(is_long, -1)
