"""Attributes of subjects: the columns of a person file or a register, and what ships report of themselves."""

import re

import pandas as pd

from tripmill.arguments import checked_frame
from tripmill.errors import InputError
from tripmill.warehouse.schema import TABLES

SHIP_ATTRIBUTES = {
    "ship_name": "name",
    "ship_type": "type",
    "imo": "imo",
    "length_m": "length_m",
    "draught_m": "draught_m",
}
"""The columns of `raw_fixes` in which a ship describes itself, each with its name in `subjects`."""

_TYPE_COLUMNS = ["shiptype", "vesseltype", "type"]  # a register's usual headers come before the ship's own word
_CODES = ("imo", "mmsi")  # digits that count nothing, and stay text
_WHOLE_NUMBER = r"-?(0|[1-9]\d{0,14})"  # a leading zero or more digits make a code, which stays text
_NUMBER = rf"{_WHOLE_NUMBER}(\.\d+)?"


def reported_attributes(records: pd.DataFrame) -> pd.DataFrame:
    """For each `subject` among records like `raw_fixes`, the last value that it reported of each ship's attribute."""
    given = [column for column in SHIP_ATTRIBUTES if column in records and records[column].notna().any()]
    described = records.dropna(subset=given, how="all").dropna(subset=["subject", "time"])
    in_order = described[["subject", "time", *given]].sort_values(["time", *given])
    latest = in_order.groupby(in_order.subject.astype("str"))[given].last()
    return latest.rename(columns=SHIP_ATTRIBUTES).reset_index()


def subject_attributes(reported: pd.DataFrame, register: pd.DataFrame | None) -> pd.DataFrame:
    """A frame like the table `subject_attributes`, from frames with a row for each `subject`. The register wins."""
    wide = _as_text(reported)
    if register is not None:
        register = _as_text(checked_frame(register, "subjects", ["subject"]))
        if register.index.has_duplicates:
            raise InputError(f"`subjects` has two rows for {register.index[register.index.duplicated()][0]}")
        wide = register.combine_first(wide)[list(dict.fromkeys([*register, *wide]))]

    columns = [pd.DataFrame(columns=TABLES["subject_attributes"].names, dtype="str")] if wide.empty else []
    for position, (name, column) in enumerate(wide.items()):
        values = column.dropna().rename("value").rename_axis("subject").reset_index()
        own_name = f"given_{name}" if name in TABLES["subjects"] else name
        sql_type = "VARCHAR" if name in _CODES else _sql_type(values.value)
        columns.append(values.assign(name=own_name, position=position, type=sql_type))
    return pd.concat(columns, ignore_index=True)


def side_by_side(attributes: pd.DataFrame) -> pd.DataFrame:
    """Rows of `subject_attributes` as a frame that is indexed by subject, with a typed column for each name."""
    columns = {}
    for (_, name, sql_type), rows in attributes.groupby(["position", "name", "type"]):
        values = rows.set_index("subject").value
        columns[name] = values if sql_type == "VARCHAR" else pd.to_numeric(values)
    wide = pd.DataFrame(columns)
    return wide.set_axis(wide.index.astype("str")).rename_axis("subject")


def ship_types(attributes: pd.DataFrame, column: str | None) -> pd.Series:
    """Each ship's type by subject, from rows of `subject_attributes`: that `column`, or else the usual ones."""
    names = attributes.name.str.replace(r"[\W_]", "", regex=True).str.lower()
    wanted = _TYPE_COLUMNS if column is None else [re.sub(r"[\W_]", "", column).lower()]
    if column is not None and not names.isin(wanted).any():
        known = ", ".join(attributes.name.unique()) or "none"
        raise InputError(f"ships.type_column is {column}, but the ships have no such attribute; they have {known}")
    types = pd.concat([attributes[names == name] for name in wanted]).drop_duplicates("subject")
    return types.value.astype("str").set_axis(types.subject.astype("str"))


def _as_text(rows: pd.DataFrame) -> pd.DataFrame:
    """The frame indexed by subject. A number is written with no needless decimals."""
    rows = rows.set_index(rows.subject.astype("str")).drop(columns="subject")
    floats = [name for name in rows if pd.api.types.is_float_dtype(rows[name])]
    written = {name: rows[name].astype("str").str.removesuffix(".0") for name in floats}
    return rows.astype("str").assign(**written)


def _sql_type(values: pd.Series) -> str:
    if values.str.fullmatch(_WHOLE_NUMBER).all():
        return "BIGINT"
    return "DOUBLE" if values.str.fullmatch(_NUMBER).all() else "VARCHAR"
