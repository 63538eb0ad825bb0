"""The form in the Prefect UI: every setting that shapes a result, each left blank until it is changed."""

from typing import Annotated, Any

from pydantic import BaseModel, Field, create_model
from pydantic.fields import FieldInfo

from tripmill.project import as_toml, flattened
from tripmill.settings import Settings

_NOT_OFFERED = ("profile", "input", "roads", "run")  # where the files are, and the machine, stay with the project


def _blank(field: FieldInfo) -> Any:
    """A field with its type, limits and meaning, but no default for the form to fill in."""
    return Annotated[
        field.annotation, *field.metadata, Field(default_factory=type(None), description=field.description)
    ]


def _form(model: type[BaseModel]) -> type[BaseModel]:
    groups = Settings.groups() if model is Settings else {}
    fields: dict[str, Any] = {
        name: Annotated[_form(groups[name]), Field(default_factory=dict, title=name.capitalize())]
        if name in groups
        else _blank(field)
        for name, field in model.model_fields.items()
        if not (model is Settings and name in _NOT_OFFERED)
    }
    return create_model(model.__name__, __doc__=str(model.__doc__).splitlines()[0], **fields)


Form = _form(Settings)


def changes_in(form: BaseModel | None) -> tuple[str, ...]:
    """What was filled in, as `--set` would take it."""
    values = flattened(form.model_dump(mode="json", exclude_none=True, warnings=False)) if form else {}
    return tuple(f"{name}={as_toml(value)}" for name, value in values.items())
