"""The form in the Prefect UI: every setting that shapes a result, each left blank until it is changed."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field
from pydantic.fields import FieldInfo
from typing_extensions import TypedDict

from tripmill.project import as_toml, flattened
from tripmill.settings import Settings

_NOT_OFFERED = (
    "input",
    "subjects",
    "roads",
    "transit",
    "run",
    "export",
)  # where the files are, and the machine, stay with the project


def _blank(name: str, field: FieldInfo) -> Any:
    """A field with its type, limits and meaning, but no default. A flag is a choice, since a switch is never blank."""
    kind = Literal[True, False] if field.annotation is bool else field.annotation
    return Annotated[kind, *field.metadata, Field(title=name, description=field.description)]


def _optional(name: str, fields: dict[str, Any]) -> Any:
    return TypedDict(name, fields, total=False)  # type: ignore[operator]


Form = _optional(
    "Form",
    {"preset": _blank("preset", Settings.model_fields["preset"])}
    | {
        name: _optional(name, {key: _blank(key, field) for key, field in group.model_fields.items()})
        for name, group in Settings.groups().items()
        if name not in _NOT_OFFERED
    },
)


def changes_in(form: Mapping[str, Any]) -> tuple[str, ...]:
    """What was filled in, as `--set` would take it."""
    return tuple(f"{name}={as_toml(value)}" for name, value in flattened(form).items() if value is not None)
