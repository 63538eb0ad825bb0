"""Stops, trips, modes, places, matched routes and detour alerts from raw GPS and travel diaries.

The functions here work on pandas frames, without Prefect or a warehouse. Each is imported on
first use, so `import tripmill` stays quick.
"""

from importlib import import_module
from typing import Any

_HOMES = {
    "Settings": "settings",
    "TripmillError": "errors",
    "read_fixes": "readers",
    "read_diary": "readers",
    "clean_fixes": "cleaning",
    "detect_stops": "stops",
    "detect_trips": "trips",
    "infer_modes": "modes",
    "train_modes": "modes",
    "tabulate_survey": "survey",
    "find_pois": "pois",
    "read_roads": "roads",
    "match": "matching",
    "learn_costs": "detours",
    "score_detours": "detours",
    "open_table": "exports",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'tripmill' has no attribute {name!r}")
    return getattr(import_module(f"tripmill.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
