"""The default way to cut a trip. People change vehicles on foot, so it cuts where a walk begins or ends.

The constants were set by judgement, for the reasons beside them, with the benchmarks' data in view.
"""

import numpy as np

from tripmill.kernels import Flags, Floats, Ints, kernel
from tripmill.modes.changes import SHORTEST_RAIL_RIDE_M, changes_at_stations
from tripmill.modes.on_lines import goes_between_stations
from tripmill.modes.steps import Steps, TripPieces
from tripmill.modes.turning_points import are_alike
from tripmill.settings.modes import ModeSettings
from tripmill.transit import Transit

# The evidence for riding that one second at each speed gives; evidence for walking is negative.
# Standing gives little of either, since both walkers and vehicles wait.
EVIDENCE_SPEEDS_MPS = (0.2, 0.7, 1.6, 2.1, 2.9, 6.0)
RIDING_EVIDENCE_PER_S = (-0.01, -0.1, -0.1, 0.0, 0.15, 0.3)
MAX_EVIDENCE_S = 30.0  # a silence may hide anything, so it counts for this long, or for the receiver's usual step
CHANGE_COST = 3.5  # the evidence that a change between walking and riding needs: that of 35 s of walking

SLOWEST_WALK_MPS = 0.4  # a stroll in a crowd
FASTEST_WALK_MPS = 2.4  # a hurry, with the receiver's noise added
FASTEST_STRAIGHT_WALK_MPS = 1.6  # between two stations, as the crow flies

SHORTEST_RIDE_M = 200.0  # beside tall buildings, a receiver's position jumps about this far
# Such jumps do not go on for this far and this long, so a ride that does is real even if it ends where it began.
SHORTEST_ROUND_TRIP_M = 1000.0
SHORTEST_ROUND_TRIP_S = 240.0

QUEUE_STRAIGHTNESS = 0.92  # a queue creeps straight along its road, which a walk between vehicles seldom does
JITTER_MPS = 0.7  # slower steps are mostly the receiver's jitter, which would make even a queue look crooked
TUNNEL_SILENCE_S = 150.0  # a receiver keeps its signal in a queue, and loses it on a walk into a station
SHORTEST_COMPARED_RIDE_M = 1000.0  # a shorter ride may be one spurt in a jam, whose speed tells nothing
# `min_walk_s` is multiplied by this where a queue is likely, and divided by it where a change of vehicles is.
MIN_WALK_FACTOR = 3.0

LONGEST_ORDINARY_STEP_M = 100_000.0  # a silence that covers more is a ride of its own, such as a flight


def cut_at_walks(steps: Steps, settings: ModeSettings, transit: Transit | None) -> TripPieces:
    """Cut each stretch into walks and rides.

    A ride that goes nowhere is noise, and joins the walk around it. A very brief walk between two rides is
    congestion, and joins them, unless the map shows it to be a change to or from a train.
    """
    evidence_per_s = np.interp(steps.smoothed_speed_mps, EVIDENCE_SPEEDS_MPS, RIDING_EVIDENCE_PER_S)
    evidence = evidence_per_s * np.minimum(steps.duration_s, np.maximum(MAX_EVIDENCE_S, steps.usual_step_s))
    if transit is not None:
        evidence[_unseen_rides(steps, transit)] = 3 * CHANGE_COST  # enough to board and to alight
    is_riding = likeliest_states(steps.bounds, evidence, CHANGE_COST)

    pieces = steps.runs(is_riding)
    is_riding &= pieces.at_steps(_goes_somewhere(pieces))

    pieces = steps.runs(is_riding)
    is_riding |= pieces.at_steps(_is_congestion(pieces, settings.min_walk_s))

    if transit is not None:
        is_riding &= ~changes_at_stations(steps, is_riding, transit)

    is_unseen_ride = is_riding & (steps.length_m > LONGEST_ORDINARY_STEP_M)
    boards_or_alights = is_riding != steps.before(is_riding)
    vanishes_or_reappears = is_unseen_ride != steps.before(is_unseen_ride)
    return steps.cut(boards_or_alights | vanishes_or_reappears)


def _unseen_rides(steps: Steps, transit: Transit) -> Ints:
    """The steps that vanish at one station and appear at another, sooner than a walker would."""
    is_far = steps.is_silent & (steps.length_m > SHORTEST_RAIL_RIDE_M)
    far = np.flatnonzero(is_far & (steps.speed_mps > FASTEST_STRAIGHT_WALK_MPS))
    unseen: Ints = far[goes_between_stations(steps, far, transit).any(axis=1)]
    return unseen


@kernel
def likeliest_states(bounds: Ints, evidence: Floats, change_cost: float) -> Flags:
    """Viterbi's algorithm for two states, on each run of values between `bounds`.

    It finds the flags for which the evidence of the flagged steps, less a cost for each change, is greatest.
    """
    states = np.empty(len(evidence), np.bool_)
    # How far the best path that is true at a step is ahead of the best path that is false there.
    leads = np.empty(len(evidence))
    for k in range(len(bounds) - 1):
        lead = 0.0
        for i in range(bounds[k], bounds[k + 1]):
            # The path that is behind can always change over from the other, so it trails by the cost at most.
            lead = min(max(lead, -change_cost), change_cost) + evidence[i]
            leads[i] = lead
        state = lead > 0
        for i in range(bounds[k + 1] - 1, bounds[k] - 1, -1):
            if abs(leads[i]) > change_cost:
                state = leads[i] > 0
            states[i] = state
    return states


def _goes_somewhere(pieces: TripPieces) -> Flags:
    is_round_trip = (pieces.length_m > SHORTEST_ROUND_TRIP_M) & (pieces.duration_s > SHORTEST_ROUND_TRIP_S)
    return (pieces.reach_m > SHORTEST_RIDE_M) | is_round_trip


def _is_congestion(pieces: TripPieces, min_walk_s: float) -> Flags:
    """Whether each piece lies between two others, and holds too little walking to be a change of vehicles."""
    steps = pieces.steps
    begins_stretch = np.isin(pieces.bounds[:-1], steps.bounds)
    ends_stretch = np.isin(pieces.bounds[1:], steps.bounds)

    at_walking_speed = (steps.smoothed_speed_mps > SLOWEST_WALK_MPS) & (steps.smoothed_speed_mps < FASTEST_WALK_MPS)
    walked_s = pieces.total(steps.duration_s * at_walking_speed)

    change_is_likely = _is_beside_a_tunnel(pieces) | _lies_between_unlike_rides(pieces)
    factor = np.select([change_is_likely, _is_straight(pieces)], [1 / MIN_WALK_FACTOR, MIN_WALK_FACTOR], 1)
    is_too_brief: Flags = walked_s < factor * min_walk_s
    return is_too_brief & ~begins_stretch & ~ends_stretch


def _is_straight(pieces: TripPieces) -> Flags:
    steps = pieces.steps
    moved_m = pieces.total(steps.length_m * (steps.smoothed_speed_mps > JITTER_MPS))
    return pieces.reach_m > QUEUE_STRAIGHTNESS * moved_m


def _is_beside_a_tunnel(pieces: TripPieces) -> Flags:
    """Whether each piece holds a long silence, or has one just before or after it."""
    steps = pieces.steps
    is_silent = steps.duration_s > TUNNEL_SILENCE_S
    return pieces.total(steps.before(is_silent) | is_silent | steps.after(is_silent)) > 0


def _lies_between_unlike_rides(pieces: TripPieces) -> Flags:
    """Whether the rides on both sides are long and differ in speed. The paper takes like speeds for a jam."""
    speed_mps = pieces.mean(pieces.steps.smoothed_speed_mps, pieces.steps.length_m)
    speeds_differ = ~are_alike(np.roll(speed_mps, 1), np.roll(speed_mps, -1))
    is_long = pieces.reach_m > SHORTEST_COMPARED_RIDE_M
    return speeds_differ & np.roll(is_long, 1) & np.roll(is_long, -1)
