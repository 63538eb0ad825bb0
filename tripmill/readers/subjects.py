"""Finding the subject of a file that has no column which plainly names it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, pairwise

from tripmill.errors import InputError
from tripmill.readers.columns import comparable, recognise
from tripmill.readers.layouts import Layout
from tripmill.readers.sources import Source
from tripmill.settings.input import InputSettings

_TAKEOUT_FOLDERS = ("takeout", "locationhistory", "locationhistorytimeline", "timeline")
_TAKEOUT_PART = re.compile(r"(Semantic Location History/)?(\d{4}/)?\b\d{4}_[A-Z]{3,9}\.json$|Timeline Edits\.json$")
_IN_RECORDERS_STORE = re.compile(r"(?:^|/)rec/([^/]+/[^/]+)/\d{4}-\d\d\.rec(\.gz)?$")
_ID_SAMPLE_ROWS = 50


def subject_from_path(source: Source, settings: InputSettings) -> str:
    """The subject that a file's name or folder gives."""
    path = source.location or source.name
    if user_and_device := _IN_RECORDERS_STORE.search(path):
        return user_and_device[1]
    takeout = takeout_folder(path)
    *folders, name = (path if takeout is None else takeout).split("/")
    is_geolife_track = name.lower().endswith(".plt") and len(folders) > 1 and folders[-1] == "Trajectory"
    if is_geolife_track:
        return folders[-2].removesuffix(".zip")
    for folder in folders:  # a Parquet data set has folders such as subject=007
        header, equals_sign, value = folder.partition("=")
        if equals_sign and recognise([header], settings.names) == ("subject",):
            return value
    is_geolife_diary = name == "labels.txt"
    if settings.subject_from == "folder" or is_geolife_diary or takeout is not None:
        for folder in reversed(folders):
            if comparable(folder) not in _TAKEOUT_FOLDERS:
                return folder.removesuffix(".zip")
    if takeout is not None:
        return "Takeout"
    stem, _, extension = source.file_name.rpartition(".")
    if not stem or extension.isdigit():
        return source.file_name
    return stem


def takeout_folder(path: str) -> str | None:
    """The path up to a file that is only a part of someone's Takeout: a month of visits, or the edits. Else None."""
    part = _TAKEOUT_PART.search(path)
    return path[: part.start()] if part else None


def is_in_recorders_store(source: Source) -> bool:
    """Whether a file lies where the OwnTracks Recorder keeps a month of one user's device."""
    return bool(_IN_RECORDERS_STORE.search(source.location or source.name))


def with_id_resolved(layout: Layout, rows: Iterable[Sequence[str]]) -> Layout:
    """Decide on a column that is named just `id`: it holds the subjects, or it numbers the rows and is not read.

    `rows` are the values of the file's first records.
    """
    id_place = layout.columns.index("id")
    time_place = layout.columns.index(layout.time_column)
    whole_rows = (row for row in rows if len(row) > max(id_place, time_place))
    ids_and_times = ((row[id_place], row[time_place]) for row in whole_rows if row[id_place])
    columns = list(layout.columns)
    header = layout.headers[id_place] if layout.headers else "id"
    may_name_rows = layout.format in ("layer", "json", "kml") or comparable(header) == "uuid"
    if _ids_are_subjects(ids_and_times, header, may_name_rows):
        columns[id_place] = "subject"
        return replace(layout, columns=tuple(columns))
    columns[id_place] = ""
    return replace(layout, columns=tuple(columns), unread_headers=(*layout.unread_headers, header))


def _ids_are_subjects(ids_and_times: Iterator[tuple[str, str]], header: str, may_name_rows: bool) -> bool:
    """Row numbers rise while time passes. The ids of subjects repeat sooner or later.

    Features and objects often have an id each, so where ids `may_name_rows`, they are not asked about.
    """
    sample = list(islice(ids_and_times, _ID_SAMPLE_ROWS))
    if not sample:
        return False
    ids = [id_ for id_, _ in sample]
    distinct_times = {time for _, time in sample}
    ids_rise = all(map(str.isdecimal, ids)) and all(float(one) < float(next_) for one, next_ in pairwise(ids))
    time_passes = len(distinct_times) > (len(sample) + 1) // 2
    if ids_rise and time_passes:
        return False
    distinct_ids = set(ids)
    if len(distinct_ids) < len(ids) or any(id_ in distinct_ids for id_, _ in ids_and_times):
        return True
    if may_name_rows and time_passes:
        return False
    if len(ids) == _ID_SAMPLE_ROWS:
        choice = f'{{ subject = "{header}" }} or {{ subject = "-" }}'
        raise InputError(f"its column {header} never repeats; set input.names to {choice}")
    return True
