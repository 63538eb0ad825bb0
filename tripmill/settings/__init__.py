"""One frozen model of every setting. It serves the TOML file, `--set`, the Prefect form and the docs."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, Literal, Self, TypeVar

from pydantic import ValidationError, model_validator

from tripmill.errors import UsageError
from tripmill.settings.clean import CleanSettings
from tripmill.settings.costs import CostSettings
from tripmill.settings.detours import DetourSettings
from tripmill.settings.export import ExportSettings
from tripmill.settings.fleet import FleetSettings
from tripmill.settings.group import Group
from tripmill.settings.input import InputSettings
from tripmill.settings.match import MatchSettings
from tripmill.settings.modes import ModeSettings
from tripmill.settings.pois import PoiSettings
from tripmill.settings.quality import QualitySettings
from tripmill.settings.report import ReportSettings
from tripmill.settings.roads import RoadSettings
from tripmill.settings.run import RunSettings
from tripmill.settings.ships import ShipSettings
from tripmill.settings.stops import StopSettings
from tripmill.settings.subjects import SubjectSettings
from tripmill.settings.survey import SurveySettings
from tripmill.settings.tariff import TariffSettings
from tripmill.settings.transit import TransitSettings
from tripmill.settings.trips import TripSettings

Model = TypeVar("Model", bound=Group)


class Settings(Group):
    """Every setting, as in `Settings(profile="ships", stops={"radius_m": 300})`.

    A value that is given wins over the preset's, which wins over the profile's.
    """

    profile: Literal["people", "fleet", "ships"] = "people"
    """Whose tracks these are. A profile is a set of defaults."""
    preset: Literal["default", "published"] = "default"
    """`published` runs each paper's method as printed."""
    input: InputSettings = InputSettings()
    subjects: SubjectSettings = SubjectSettings()
    roads: RoadSettings = RoadSettings()
    transit: TransitSettings = TransitSettings()
    quality: QualitySettings = QualitySettings()
    clean: CleanSettings = CleanSettings()
    stops: StopSettings = StopSettings()
    trips: TripSettings = TripSettings()
    modes: ModeSettings = ModeSettings()
    pois: PoiSettings = PoiSettings()
    ships: ShipSettings = ShipSettings()
    match: MatchSettings = MatchSettings()
    costs: CostSettings = CostSettings()
    detours: DetourSettings = DetourSettings()
    tariff: TariffSettings = TariffSettings()
    fleet: FleetSettings = FleetSettings()
    survey: SurveySettings = SurveySettings()
    report: ReportSettings = ReportSettings()
    export: ExportSettings = ExportSettings()
    run: RunSettings = RunSettings()

    def __init__(self, /, **given: Any) -> None:
        try:
            super().__init__(**given)
        except ValidationError as error:
            raise UsageError("; ".join(map(_explain, error.errors()))) from None

    def only(self, names: Iterable[str]) -> Self:
        """A copy with only some groups, or single settings such as `input.timezone`. Reading any other is an error."""
        wanted = set(names)
        groups = {}
        for name, group in self:
            fields = {setting.partition(".")[2] for setting in wanted if setting.startswith(f"{name}.")}
            if name in wanted:
                groups[name] = group
            elif fields:
                groups[name] = _with_only(group, {field: getattr(group, field) for field in fields})
        return _with_only(self, groups)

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


def no_such_setting(name: str) -> str:
    """A message about an unknown setting, which suggests the nearest known one."""
    known = [f"{group}.{field}" for group, model in Settings.groups().items() for field in model.model_fields]
    nearest = get_close_matches(name, [*known, "profile", "preset"], n=1, cutoff=0.5)
    suggestion = f" (did you mean {nearest[0]}?)" if nearest else ""
    return f"there is no setting {name}{suggestion}"


def _explain(fault: Any) -> str:
    """One of pydantic's errors as a clause."""
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "extra_forbidden":
        return no_such_setting(name)
    return f"setting {name}: {fault['msg'].removeprefix('Value error, ')}"


def _with_only(model: Model, values: dict[str, Any]) -> Model:
    copy = model.model_copy()
    vars(copy).clear()
    vars(copy).update(values)
    return copy
