"""The form of a rerun in the Prefect UI: the usual changes, each with its present value, and a list for any others."""

from collections.abc import Mapping
from typing import Any

from pydantic import TypeAdapter

from tripmill.project import as_toml, flattened
from tripmill.report.phrases import phrase
from tripmill.settings import Settings

USUAL_SETTINGS = {
    "people": (
        *("stops.min_duration_s", "stops.radius_m"),
        *("survey.min_trip_m", "survey.min_tracked_s", "survey.weights", "survey.corrections"),
    ),
    "fleet": ("detours.gamma", "trips.min_fare_m", "match.radius_m", "stops.min_duration_s", "pois.names"),
    "ships": ("stops.min_duration_s", "stops.radius_m", "pois.strictness", "pois.names"),
}


def form_schema(flow_schema: Mapping[str, Any], present: Settings) -> dict[str, Any]:
    """The JSON schema of the rerun flow's parameters, in which `settings` has a field for each usual change."""
    values = flattened(present.model_dump(mode="json"))
    names = (*USUAL_SETTINGS[present.profile], "preset")
    fields = {name: _field(name) | {"default": values[name], "position": place} for place, name in enumerate(names)}
    parameters = dict(flow_schema["properties"])
    parameters["settings"] = parameters["settings"] | {"properties": fields, "position": -1}
    parameters["project"] = parameters["project"] | {"position": len(parameters)}
    return {**flow_schema, "properties": parameters}


def changes_in(form: Mapping[str, Any], present: Settings) -> tuple[str, ...]:
    """The values that differ from the present ones, as `--set` takes them. Nothing after the `=` means none."""
    values = flattened(present.model_dump(mode="json"))
    changed = {name: value for name, value in flattened(form).items() if name not in values or value != values[name]}
    return tuple(f"{name}={'' if value in (None, '') else as_toml(value)}" for name, value in changed.items())


def _field(name: str) -> dict[str, Any]:
    """A setting's type, limits and meaning."""
    group, _, own_name = name.rpartition(".")
    model = Settings.groups()[group] if group else Settings
    field = model.model_fields[own_name]
    kind = TypeAdapter(field.rebuild_annotation()).json_schema()
    return kind | {"title": f"{phrase(name)} ({name})", "description": field.description}
