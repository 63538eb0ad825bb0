"""Reading GPS files and travel diaries. `docs/inputs.md` has the formats and the rules.

A file goes through these steps, and `reading` takes many files through them on many threads.

1. `inbox` finds the files under some paths, as `sources`.
2. `formats` tells a file's format, and has it cut into `chunks` by `delimited`, `workbooks`, `layers`, `gpx`,
   `nmea` or `google`. Each chunk has one of the `layouts`, which says what its `columns` are.
3. `batches` gathers chunks, and turns each batch into a table of `cells`.
4. `fixes` and `diaries` parse the cells into `records`, with `values`, `times`, `dates`, `zones` and `datums`.
5. `whole_files` holds a file's records until its last is parsed, since `stray_dates` and `zones` need them all.
"""

from tripmill.readers.frames import read_diary, read_fixes
from tripmill.readers.mode_words import map_modes
from tripmill.readers.previews import preview
from tripmill.readers.survey_files import read_corrections, read_places, read_weights

__all__ = [
    "map_modes",
    "preview",
    "read_corrections",
    "read_diary",
    "read_fixes",
    "read_places",
    "read_weights",
]
