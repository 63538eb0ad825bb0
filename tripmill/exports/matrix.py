"""`flows` as a square matrix, with a row for each origin and a column for each destination."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from tripmill.errors import UsageError
from tripmill.exports.formats import escape_formulas
from tripmill.exports.selection import Selection
from tripmill.exports.workbook import write_sheets
from tripmill.warehouse.connection import as_frame

SUFFIXES = (".csv", ".xlsx", ".parquet")
MOST_PLACES = 5000  # 25 million cells, which take 200 MB
CORNER = "origin \\ destination"
ELSEWHERE = "(elsewhere)"
_ENDS = ("origin", "destination")
_SUMMABLE = ("trips_per_day", "trips_per_day_of_type", "trips")


def flow_matrix(whole: Selection, chosen: Selection, column: str | None, *, is_release: bool) -> pa.Table:
    """The sums of a column of the chosen flows: by default of `trips_per_day`, or of `trips` if there are no weights.

    The places are those of the `whole` table, so that the matrices of several modes or periods line up. In a release
    a cell with no flow is empty, since its flows may be hidden.
    """
    every_flow = _flows(whole)
    ends = pd.concat([every_flow.origin, every_flow.destination]).unique()
    places = pd.Index(sorted(ends, key=_natural_order), dtype="str")
    if len(places) > MOST_PLACES:
        advice = "set pois.zones to fewer zones, or export the flows without --matrix"
        raise UsageError(f"there are {len(places):,} places, and a matrix may have {MOST_PLACES:,}; {advice}")

    amounts = _flows(chosen).groupby(["origin", "destination"])[_checked_column(column, every_flow)]
    sums = amounts.sum(skipna=False).reset_index(name="amount")
    cells = np.full((len(places), len(places)), np.nan if is_release else 0.0)
    cells[places.get_indexer(sums.destination), places.get_indexer(sums.origin)] = sums.amount
    columns = [pa.array(to_one_place, from_pandas=True) for to_one_place in cells]
    labels = _labels(places, every_flow)
    return pa.table([pa.array(labels, pa.string()), *columns], names=[CORNER, *labels])


def _flows(selection: Selection) -> pd.DataFrame:
    return as_frame(selection.rows().read_all()).fillna({"origin": ELSEWHERE, "destination": ELSEWHERE})


def _checked_column(column: str | None, flows: pd.DataFrame) -> str:
    usable = [name for name in _SUMMABLE if name in flows and (flows.empty or flows[name].notna().any())]
    if column is not None and column not in usable:
        raise UsageError(f"for these flows, --cells takes {' or '.join(usable)}, and not {column}")
    return column or usable[0]


def _labels(places: pd.Index, flows: pd.DataFrame) -> list[str]:
    """Each place's name, if the flows give it one that no other place has, or else its id."""
    ends = [flows.reindex(columns=[end, f"{end}_name"]).set_axis(["place", "label"], axis=1) for end in _ENDS]
    names = pd.concat(ends).dropna().drop_duplicates("place").drop_duplicates("label", keep=False)
    name_of = dict(zip(names.place, names.label, strict=True))
    return [name_of.get(place, place) for place in places]


def _natural_order(place: str) -> tuple[bool, bool, int, str]:
    """Numbered zones come first, with 2 before 10. Then come the names, and last of all everywhere else."""
    is_number = place.isdecimal()
    return place == ELSEWHERE, not is_number, len(place) if is_number else 0, place


def write_matrix(matrix: pa.Table, path: Path) -> None:
    """Write a matrix in the format of the file's extension, which is one of `SUFFIXES`."""
    import pyarrow.csv
    import pyarrow.parquet

    suffix = path.suffix.lower()
    if suffix == ".xlsx":
        write_sheets(path, {"flows": (matrix.column_names, matrix.to_batches())}, is_large=matrix.num_rows > 1000)
    elif suffix == ".parquet":
        pyarrow.parquet.write_table(matrix, path, compression="zstd")
    else:
        places = escape_formulas(matrix[CORNER])
        escaped = matrix.set_column(0, CORNER, places).rename_columns([CORNER, *places.to_pylist()])
        pyarrow.csv.write_csv(escaped, path)
