"""Halts that are no stops: a jam, a stroll, and the time that a receiver takes to start."""

import numpy as np

from tripmill.kernels import Flags
from tripmill.settings.stops import StopSettings
from tripmill.spans import Spans
from tripmill.stops.candidates import Candidates, spans_of
from tripmill.stops.rides import rides_around
from tripmill.stops.silences import Silences, observed_s
from tripmill.stops.speeds import apart_m
from tripmill.tracks import Tracks

_STROLLING_MPS = 0.25  # by judgement: who keeps up this pace in one direction is on the way somewhere
_LONGEST_JAM_S = 7200.0  # by judgement: a vehicle in a jam was seen riding within this time, and will be again
_COLD_START_S = 750.0  # a receiver that has been off may need the satellites' almanac, which takes this long to send
_SWITCHED_OFF_S = 1800.0  # the satellites' positions that a receiver holds go stale in about this time


def is_jam_or_stroll(tracks: Tracks, stops: Candidates, in_doubt: Flags, gaps: Spans, settings: StopSettings) -> Flags:
    """Whether the subject crept on through each stop, either between two rides or at a walker's pace.

    Only a vehicle is in a jam. Someone on foot who moves as slowly is looking round a market.
    """
    spans = spans_of(stops)
    crossed_m = np.zeros(len(stops))
    crossed_m[in_doubt] = apart_m(tracks, stops["first"][in_doubt], stops["last"][in_doubt])
    creeps = crossed_m > settings.creep_m
    middle_first, middle_past = spans.widened(-spans.duration_s / 4).take(creeps).fixes(tracks)
    creeps[creeps] = apart_m(tracks, middle_first - 1, middle_past - 1) > settings.creep_m / 2

    not_travel = gaps.plus(spans.take(~creeps))
    before, after = rides_around(tracks, spans.take(creeps), not_travel, _LONGEST_JAM_S)
    is_jam = creeps.copy()
    is_jam[creeps] = (before.fix >= 0) & (after.fix >= 0)
    is_stroll = creeps & (crossed_m > _STROLLING_MPS * spans.duration_s)
    is_false: Flags = is_jam | is_stroll
    return is_false


def is_cold_start(
    tracks: Tracks, stops: Candidates, in_doubt: Flags, silences: Silences, settings: StopSettings
) -> Flags:
    """Whether a receiver that was switched on gave a fix or so, fell silent for some minutes, and was then riding."""
    is_starting = in_doubt & (spans_of(stops).duration_s < _COLD_START_S)
    spans = spans_of(stops[is_starting])
    switched_off = silences.spans.take(silences.spans.duration_s > _SWITCHED_OFF_S)
    first_when_on, _ = switched_off.around(spans).fixes(tracks)
    was_just_switched_on = spans.start_s - tracks.time_s[first_when_on] < settings.silence_s
    is_mostly_silent = observed_s(tracks, *spans.fixes(tracks), float(settings.silence_s)) < spans.duration_s / 2
    is_starting[is_starting] = was_just_switched_on & is_mostly_silent
    _, after = rides_around(tracks, spans_of(stops[is_starting]), switched_off, settings.silence_s)
    is_starting[is_starting] = after.fix >= 0
    return is_starting
