"""Telling that a file with no known column of subjects holds the tracks of several, and finding the column.

Put in order of time, such a file's track jumps back and forth between the subjects.
"""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa

from tripmill.geodesy import METRES_PER_DEGREE, in_space
from tripmill.kernels import Flags, Floats
from tripmill.readers.columns import comparable
from tripmill.readers.layouts import Layout

MOST_FIXES = 2_000_000
"""Only so many of a file's first fixes are looked at."""

# These are set by judgement, so that no single track meets them: not a flight, nor a phone with some wild fixes.
_JUMP_M = 200.0
_JUMP_MPS = 50.0
_LEAST_JUMPS = 3
_LEAST_JUMP_SHARE = 0.01
_SHORTENING = 2  # the right column makes the way at least this many times shorter
_LEAST_FIXES_EACH = 2
# Without such a column, many steps must be long jumps that end near one of the last few fixes.
_RETURN_M = 1000.0
_RETURN_NEARNESS = 0.1  # as a share of the jump
_RETURN_SHARE = 0.3
_RECENT_FIXES = 9

# A phone's poor fixes jump too, and these columns tell them from its good ones.
_ABOUT_THE_FIX = re.compile(
    "provider|source|alt|elev|height|speed|bearing|heading|course|dop|acc|fix|mode|type|quality"
)


def is_worth_checking(layout: Layout) -> bool:
    """Whether a file of this layout could hold several subjects without naming them."""
    is_one_receiver = layout.format in ("geolife", "google", "columbus", "mtk", "gpslogger", "nmea", "fit")
    return layout.role == "gps" and "subject" not in layout.columns and not is_one_receiver


def refusal(fixes: pa.Table, layout: Layout, read_with_subject: Callable[[str], pa.Table]) -> str | None:
    """Why the file is unreadable, if its valid `fixes` are plainly of several subjects.

    `read_with_subject` gives its valid fixes again, with their subjects from the column that has some header.
    """
    if (np.diff(fixes["time"].cast(pa.int64()).to_numpy()) < 0).any():
        fixes = fixes.sort_by("time")
    step_degrees = abs(np.diff(fixes["lat"].to_numpy())) + abs(np.diff(fixes["lon"].to_numpy()))
    if np.count_nonzero(step_degrees * METRES_PER_DEGREE > _JUMP_M) < _LEAST_JUMPS:  # this quickly clears most files
        return None
    points, seconds = _points_and_seconds(fixes)
    step_m = _lengths(points[1:] - points[:-1])
    is_jump = (step_m > _JUMP_M) & (step_m > _JUMP_MPS * np.diff(seconds))
    if is_jump.sum() < max(_LEAST_JUMPS, _LEAST_JUMP_SHARE * len(step_m)):
        return None

    if_one = 'If it is one track, set input.names to { subject = "-" }'
    headers = [header for header in layout.unread_headers if not _ABOUT_THE_FIX.search(comparable(header))]
    counts = {header: _subjects_that_explain(read_with_subject(header), step_m.sum(), len(fixes)) for header in headers}
    if explaining := [header for header in headers if counts[header]]:
        header = min(explaining, key=counts.__getitem__)
        found = f"it holds {counts[header]} tracks at once, which its column {header} tells apart"
        return f'{found}; set input.names to {{ subject = "{header}" }}. {if_one}'
    if _returns(points, step_m, is_jump).sum() >= max(_LEAST_JUMPS, _RETURN_SHARE * len(step_m)):
        found = "it jumps back and forth as several tracks would, and has no column of subjects"
        return f"{found}; add one called subject, or save each track as a file. {if_one}"
    return None


def _subjects_that_explain(fixes: pa.Table, way_m: float, fix_count: int) -> int:
    """How many subjects some fixes have, if their tracks together are far shorter than `way_m`. Otherwise 0."""
    if 2 * len(fixes) < fix_count:  # the column is mostly empty
        return 0
    subject = fixes["subject"].cast(pa.string()).combine_chunks().dictionary_encode()
    count = len(subject.dictionary)
    in_order = fixes.append_column("number", subject.indices).sort_by([("number", "ascending"), ("time", "ascending")])
    points, _ = _points_and_seconds(in_order)
    is_own_step = np.diff(in_order["number"].to_numpy()) == 0
    own_way_m = _lengths(points[1:] - points[:-1])[is_own_step].sum()
    return count if _SHORTENING * own_way_m < way_m and _LEAST_FIXES_EACH * count <= len(fixes) else 0


def _returns(points: Floats, step_m: Floats, is_jump: Flags) -> Flags:
    """Which steps are long jumps back to where the track has just been."""
    nearest_m = np.full(len(step_m), np.inf)
    for lag in range(2, min(_RECENT_FIXES, len(points))):
        nearest_m[lag - 1 :] = np.minimum(nearest_m[lag - 1 :], _lengths(points[lag:] - points[:-lag]))
    return np.asarray(is_jump & (step_m > _RETURN_M) & (nearest_m < _RETURN_NEARNESS * step_m))


def _points_and_seconds(fixes: pa.Table) -> tuple[Floats, Floats]:
    """The fixes as points in space, and their times in seconds."""
    return in_space(fixes["lat"].to_numpy(), fixes["lon"].to_numpy()), fixes["time"].cast(pa.int64()).to_numpy() / 1e6


def _lengths(vectors: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)))
