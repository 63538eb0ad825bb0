"""Reading GPS files and travel diaries. `docs/inputs.md` has the formats and the rules.

inbox        paths, folders, globs and archives -> files, the `sources`
formats      a file -> pieces, through delimited, workbooks, layers, gpx, nmea or google
columns      headers -> the columns that they stand for, and `layouts` the rest of how to read them
splitting    pieces -> cells
records      cells -> fixes, and `diaries` -> diary rows, through values, times, dates, zones and datums
reading      all of that, over many files and threads
"""

from tripmill.readers.frames import read_diary, read_fixes
from tripmill.readers.mode_words import map_modes
from tripmill.readers.previews import preview
from tripmill.readers.side_files import parse_times, read_table
from tripmill.readers.survey_files import read_corrections, read_weights

__all__ = [
    "map_modes",
    "parse_times",
    "preview",
    "read_corrections",
    "read_diary",
    "read_fixes",
    "read_table",
    "read_weights",
]
