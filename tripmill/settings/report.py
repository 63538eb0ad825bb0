"""Settings: what the report shows. None of them changes a result."""

from pydantic import Field

from tripmill.settings.group import Group


class ReportSettings(Group):
    """What the report shows. None of these changes a result."""

    days: int = Field(default=8, ge=0, le=100)
    """How many subjects' days the report draws on a map. `tripmill show` draws any other."""
    cases: int = Field(default=20, ge=0, le=200)
    """How many detour cases the report lists and draws."""
    tiles: str | None = Field(default=None, pattern=r"^https?://[A-Za-z0-9.-]+(:\d+)?/\S*\{z\}\S*$")
    """The address of web tiles to draw under the maps, such as `https://tiles.example.org/{z}/{x}/{y}.png`.
    That server then learns which places each reader looks at. Left out, a page requests nothing."""
    tiles_credit: str = ""
    """The credit that the provider of `tiles` asks for."""
