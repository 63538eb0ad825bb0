"""The form in the Prefect UI: every setting that shapes a result, each left blank until it is changed."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, create_model
from pydantic.fields import FieldInfo

from tripmill.project import as_toml, flattened
from tripmill.settings import Settings

_NOT_OFFERED = ("input", "roads", "run")  # where the files are, and the machine, stay with the project


def _blank(name: str, field: FieldInfo) -> Any:
    """A field with its type, limits and meaning, but no default. A flag is a choice, since a switch is never blank."""
    kind = Literal[True, False] if field.annotation is bool else field.annotation
    blank = Field(default_factory=type(None), title=name, description=field.description)
    return Annotated[kind, *field.metadata, blank]


def _form(model: type[BaseModel], **fields: Any) -> type[BaseModel]:
    return create_model(model.__name__, __doc__=str(model.__doc__).splitlines()[0], **fields)


def _section(name: str, group: type[BaseModel]) -> Any:
    form = _form(group, **{key: _blank(key, field) for key, field in group.model_fields.items()})
    return Annotated[form, Field(default_factory=form, title=name)]


Form = _form(
    Settings,
    preset=_blank("preset", Settings.model_fields["preset"]),
    **{name: _section(name, group) for name, group in Settings.groups().items() if name not in _NOT_OFFERED},
)


def changes_in(form: BaseModel | None) -> tuple[str, ...]:
    """What was filled in, as `--set` would take it."""
    values = flattened(form.model_dump(mode="json", exclude_none=True, warnings=False)) if form else {}
    return tuple(f"{name}={as_toml(value)}" for name, value in values.items())
