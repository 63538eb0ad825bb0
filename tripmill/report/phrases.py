"""The names of tables, figures and settings as phrases, and their values in the units that the names give."""

from collections.abc import Callable

from tripmill.report import words

_PLAIN_WORDS = {
    "anchors": "homes and workplaces",
    "anomalies": "judged rides",
    "ap": "average precision",
    "edges": "road segments",
    "f1": "F1",
    "gps": "GPS",
    "max": "greatest",
    "min": "least",
    "poi": "place",
    "pois": "places",
    "raw": "delivered",
    "rejects": "rejected records",
}
_FORMAT_BY_UNIT: dict[str, Callable[[float], str]] = {
    "s": words.duration,
    "m": words.distance,
    "km": lambda km: words.distance(1000 * km),
    "mps": words.speed,
}
_SHARES = {"share", "accuracy", "precision", "recall", "rate"}


def phrase(name: str) -> str:
    """A name in words, less its unit: `stops.min_duration_s` is `Stops: least duration`."""
    group, _, own_name = name.rpartition(".")
    parts = own_name.split("_")
    if len(parts) > 1 and parts[-1] in _FORMAT_BY_UNIT:
        parts.pop()
    text = " ".join(_PLAIN_WORDS.get(part, part) for part in parts)
    if group:
        return f"{phrase(group)}: {text}"
    return text[:1].upper() + text[1:]


def amount(value: object, name: str) -> str:
    """The value of the figure or setting of that name, rounded and with its unit."""
    if value is None:
        return "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, list):
        return ", ".join(amount(each, name) for each in value) or "none"
    if not isinstance(value, int | float):
        return str(value)
    last_word = name.replace(".", "_").rpartition("_")[2]
    if last_word in _SHARES:
        return words.percent(value)
    if last_word in _FORMAT_BY_UNIT and abs(value) < float("inf"):
        return _FORMAT_BY_UNIT[last_word](value)
    return words.number(value)
