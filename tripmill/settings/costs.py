"""Settings: How road costs are learned."""

from typing import Any, ClassVar

from pydantic import Field

from tripmill.settings.group import Group


class CostSettings(Group):
    """How road costs are learned."""

    alpha: float = Field(default=0.03, ge=0, le=1)
    """An edge costs `alpha` times its metres plus `1 - alpha` times its seconds. At 0.03, a kilometre is worth 31 s."""
    by_period: bool = True
    """Whether each period of the week has costs of its own."""
    robust: bool = True
    """Whether to leave out parked vehicles and weak matches, and to cap the pull of one slow or quick passage."""
    prior_samples: float = Field(default=10.0, ge=0, le=10_000)
    """An edge with this many passages lies halfway between its own times and those of its road class."""

    published: ClassVar[dict[str, Any]] = {"alpha": 0.9, "by_period": False, "robust": False, "prior_samples": 0.0}
