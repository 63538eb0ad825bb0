"""Lists that can be searched, sorted and paged. The address of a page says which rows it shows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from math import ceil
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from tripmill import clock
from tripmill.errors import UsageError
from tripmill.report import words
from tripmill.warehouse import Database
from tripmill.warehouse.schema import SQL

PAGE_ROWS = 50
Row = dict[str, Any]


def text(value: object) -> str:
    """A value as it is."""
    return str(value)


def moment(time: datetime) -> str:
    """A time to the minute."""
    return f"{words.day(time)}, {time:%H:%M}"


class Column(NamedTuple):
    """A column of a list. `show` puts a value in words, and `link` gives the address to which a row's cell leads."""

    key: str
    heading: str
    show: Callable[[Any], str] = text
    link: Callable[[Row], str | None] | None = None

    @property
    def is_figure(self) -> bool:
        return self.show not in (text, words.words, words.prose, words.day, moment)


class Choice(NamedTuple):
    """A menu that narrows a list. `key` is a `$name` of its query. The first of the `options` applies unless told."""

    key: str
    label: str
    options: Mapping[str, str]


@dataclass(frozen=True)
class Listing:
    """The rows of `sql/review/<step>.sql`. `order` is their usual order in SQL, and must leave no ties.

    The times of rows that have `lat` and `lon` are shown in the zone of that position.
    """

    step: str
    title: str
    about: str
    columns: Sequence[Column]
    order: str
    choices: Sequence[Choice] = ()
    fixed: Mapping[str, Any] = field(default_factory=dict)
    """Values of the query that the reader does not choose."""


@dataclass(frozen=True)
class ListPage:
    """One page of a list. `query` is that of its address: `search`, `sort`, `page` and the choices."""

    listing: Listing
    query: Mapping[str, str]
    rows: list[Row]
    total: int
    number: int

    @property
    def columns(self) -> list[Column]:
        """Those that have a value on this page. A fleet with no drivers needs no column for them."""
        return [column for column in self.listing.columns if any(row[column.key] is not None for row in self.rows)]

    @property
    def pages(self) -> int:
        return max(1, ceil(self.total / PAGE_ROWS))

    @property
    def first(self) -> int:
        """The place in the whole list of this page's first row, from 1."""
        return (self.number - 1) * PAGE_ROWS + 1

    def changed(self, **changes: object) -> dict[str, object]:
        """The query of the same list with some changes, from its first page unless one is given."""
        return {**self.query, "page": None, **changes}

    def sorted_by(self, column: Column) -> dict[str, object]:
        """The query that a click on a heading leads to: figures from the largest, text from A, and then the reverse."""
        first_way, other_way = (f"-{column.key}", column.key) if column.is_figure else (column.key, f"-{column.key}")
        return self.changed(sort=other_way if self.query.get("sort") == first_way else first_way)


def list_page(database: Database, listing: Listing, query: Mapping[str, str]) -> ListPage:
    """The page that a query asks for. A number past the end gives the last page."""
    values = {**listing.fixed, **chosen(listing, query)}
    step = (SQL / f"review/{listing.step}.sql").read_text("utf-8")
    rows_sql = f"FROM (\n{step}\n)"
    if search := query.get("search", "").strip():
        searched = ", ".join(_quoted(column.key) for column in listing.columns if not column.is_figure)
        rows_sql += f" WHERE contains({_comparable(f'concat_ws(chr(10), {searched})')}, {_comparable('$search')})"
        values["search"] = search

    [(total,)] = database.connection.execute(f"SELECT count(*) {rows_sql}", values).fetchall()
    asked = query.get("page", "")
    number = min(max(1, int(asked[:9]) if asked.isdecimal() else 1), max(1, ceil(total / PAGE_ROWS)))
    order = _order(listing, query.get("sort"))
    page_sql = f"{rows_sql} ORDER BY {order} LIMIT {PAGE_ROWS} OFFSET {(number - 1) * PAGE_ROWS}"
    rows = database.connection.sql(page_sql, params=values or None).to_arrow_table().to_pylist()
    return ListPage(listing, dict(query), _in_local_time(rows), total, number)


def chosen(listing: Listing, query: Mapping[str, str]) -> dict[str, str]:
    """The value of each of a list's choices."""
    values = {}
    for choice in listing.choices:
        values[choice.key] = query.get(choice.key) or next(iter(choice.options))
        if values[choice.key] not in choice.options:
            raise UsageError(f"{choice.label} must be one of {', '.join(choice.options)}")
    return values


def _order(listing: Listing, sort: str | None) -> str:
    if not sort:
        return listing.order
    key = sort.removeprefix("-")
    if key not in [column.key for column in listing.columns]:
        raise UsageError(f"this list has no column {key} to sort by")
    direction = "DESC" if sort.startswith("-") else "ASC"
    return f"{_quoted(key)} {direction} NULLS LAST, {listing.order}"


def _quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def _comparable(sql: str) -> str:
    """SQL for a text without case or accents, in which a code reads as the words that a page shows for it."""
    return f"replace(lower(strip_accents({sql})), '_', ' ')"


def _in_local_time(rows: list[Row]) -> list[Row]:
    placed = [row for row in rows if row.get("lat") is not None]
    if placed:
        zones = clock.zones(np.array([row["lat"] for row in placed]), np.array([row["lon"] for row in placed]))
        for row, zone in zip(placed, zones, strict=True):
            times = {key: value for key, value in row.items() if isinstance(value, datetime)}
            row |= {key: time.astimezone(ZoneInfo(zone)) for key, time in times.items()}
    return rows
