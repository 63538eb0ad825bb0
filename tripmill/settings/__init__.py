"""One frozen model of every setting. It serves the TOML file, `--set`, the Prefect form and the docs."""

from typing import Any, Literal

from pydantic import model_validator

from tripmill.settings.clean import CleanSettings
from tripmill.settings.costs import CostSettings
from tripmill.settings.detours import DetourSettings
from tripmill.settings.export import ExportSettings
from tripmill.settings.group import Group
from tripmill.settings.input import InputSettings
from tripmill.settings.match import MatchSettings
from tripmill.settings.modes import ModeSettings
from tripmill.settings.pois import PoiSettings
from tripmill.settings.quality import QualitySettings
from tripmill.settings.report import ReportSettings
from tripmill.settings.roads import RoadSettings
from tripmill.settings.run import RunSettings
from tripmill.settings.stops import StopSettings
from tripmill.settings.survey import SurveySettings
from tripmill.settings.trips import TripSettings


class Settings(Group):
    """Every setting, as in `Settings(profile="ships", stops={"radius_m": 300})`.

    A value that is given wins over the preset's, which wins over the profile's.
    """

    profile: Literal["people", "fleet", "ships"] = "people"
    """Whose tracks these are. A profile is a set of defaults."""
    preset: Literal["default", "published"] = "default"
    """`published` runs each paper's method as printed."""
    input: InputSettings = InputSettings()
    roads: RoadSettings = RoadSettings()
    quality: QualitySettings = QualitySettings()
    clean: CleanSettings = CleanSettings()
    stops: StopSettings = StopSettings()
    trips: TripSettings = TripSettings()
    modes: ModeSettings = ModeSettings()
    pois: PoiSettings = PoiSettings()
    match: MatchSettings = MatchSettings()
    costs: CostSettings = CostSettings()
    detours: DetourSettings = DetourSettings()
    survey: SurveySettings = SurveySettings()
    report: ReportSettings = ReportSettings()
    export: ExportSettings = ExportSettings()
    run: RunSettings = RunSettings()

    @classmethod
    def groups(cls) -> dict[str, type[Group]]:
        """Each group's name and model."""
        fields = cls.model_fields.items()
        return {name: type(field.default) for name, field in fields if isinstance(field.default, Group)}

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        filled = dict(given)
        for name, group in cls.groups().items():
            own = given.get(name, {})
            if isinstance(own, Group):
                own = own.model_dump(exclude_unset=True)
            if isinstance(own, dict):
                preset = group.published if given.get("preset") == "published" else {}
                filled[name] = group.by_profile.get(str(given.get("profile")), {}) | preset | own
        return filled
