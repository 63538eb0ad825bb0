"""Settings: How much `export --anonymise` hides."""

from pydantic import Field

from tripmill.settings.group import Group


class ExportSettings(Group):
    """How much `export --anonymise` hides."""

    cell_m: float = Field(default=1000, ge=100, le=200_000)
    """A position is moved to the middle of a cell this wide."""
    min_subjects: int = Field(default=5, ge=2)
    """A figure, place, mode or weight that fewer distinct subjects stand behind is hidden."""
    time_step_s: int = Field(default=900, ge=60, le=86_400)
    """A time is rounded down to a multiple of this."""
