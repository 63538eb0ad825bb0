"""Stops, trips, modes, places, matched routes and detour alerts from raw GPS and travel diaries.

The functions here work on pandas frames, without Prefect or a warehouse. Each is imported on
first use, so `import tripmill` stays quick.
"""

from importlib import import_module
from typing import Any

_PACKAGE_OF = {
    "Settings": "settings",
    "TripmillError": "errors",
    "process": "chain",
    "read_fixes": "readers",
    "read_diary": "readers",
    "clean_fixes": "cleaning",
    "clean_diary": "cleaning",
    "detect_stops": "stops",
    "detect_trips": "trips",
    "read_transit": "transit",
    "infer_modes": "modes",
    "train_modes": "modes",
    "tabulate_survey": "survey",
    "find_pois": "pois",
    "read_roads": "roads",
    "read_features": "names",
    "match": "matching",
    "learn_costs": "detours",
    "learn_peers": "detours",
    "score_detours": "detours",
    "rate_vehicles": "fleet",
    "rate_drivers": "fleet",
    "tabulate_fleet": "fleet",
    "measure_speeds": "fleet",
    "open_table": "exports",
}
__all__ = list(_PACKAGE_OF)


def __getattr__(name: str) -> Any:
    if name not in _PACKAGE_OF:
        raise AttributeError(f"module 'tripmill' has no attribute {name!r}")
    return getattr(import_module(f"tripmill.{_PACKAGE_OF[name]}"), name)


def __dir__() -> list[str]:
    return __all__
