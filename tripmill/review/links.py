"""Where a cell of a list leads."""

from tripmill.review.addresses import address
from tripmill.review.listings import Row


def subject_link(row: Row) -> str:
    """The page of a row's subject."""
    return address("subject", subject=row["subject"])


def day_link(row: Row) -> str | None:
    """The page of the subject's `day`, or else of the day on which the row started."""
    day = row["day"] if "day" in row else row["started_at"].date()
    return address("day", subject=row["subject"], day=day) if row["subject"] else None


def trip_link(row: Row) -> str:
    """The sheet of a row's trip. From a list of one vehicle's cases, the queue stays `within` that vehicle."""
    return address("trip", trip=row["trip_id"], within=row.get("within"))


def place_link(row: Row) -> str | None:
    """The page of a row's poi."""
    return address("place", place=row["poi_id"]) if row["poi_id"] else None
