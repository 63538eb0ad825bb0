"""What every group of settings has in common."""

from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict


class Group(BaseModel):
    """The settings of one stage. A field's own default is that of the `people` profile."""

    model_config = ConfigDict(frozen=True, extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    by_profile: ClassVar[dict[str, dict[str, Any]]] = {}
    """The defaults that differ for `fleet` or `ships`."""
    published: ClassVar[dict[str, Any]] = {}
    """The values that give the paper's method as printed."""
