"""`tripmill tune`: the papers' threshold searches, against a project's diaries."""

from pathlib import Path

from tripmill.errors import UsageError
from tripmill.modes.tuning import companions, search_turning_points
from tripmill.project import Project, as_toml
from tripmill.survey.tuning import search_stops
from tripmill.tuning import Tuned
from tripmill.warehouse import reading

WORTHWHILE_GAIN = 0.01  # of F1; less is within what another set of people would change


def tune(folder: Path) -> str:
    """What the searches found on the last run's fixes, with the settings worth adopting. Nothing is changed."""
    project = Project.at(folder)
    settings = project.settings()
    with reading(project) as warehouse:
        diary, fixes = warehouse.read("diary"), warehouse.query("survey/diarists_fixes")
    if fixes.empty:
        raise UsageError(f"tuning needs people with both fixes and a diary; see input.diary in {project.settings_file}")
    party = companions(fixes, settings)
    searches = {
        "stops": ("Stops, against the diaries' stays", search_stops(fixes, diary, party, settings)),
        "modes": (
            "Turning points, against the diaries' changes of mode",
            search_turning_points(fixes, diary, party, settings),
        ),
    }
    return "\n\n".join(f"{title}\n{_advice(group, tuned)}" for group, (title, tuned) in searches.items())


def _advice(group: str, tuned: Tuned | None) -> str:
    if tuned is None:
        return "  Too few to search: they must come from two people, or from two days of one person."
    held_out = "people, or parties who travelled together" if tuned.by_people else "days"
    lines = [
        f"  {tuned.cases:,} cases from {tuned.groups:,} {held_out}, each held out in turn",
        f"  F1 {tuned.present_f1:.3f} with the present settings, {tuned.held_out_f1:.3f} with searched ones",
    ]
    if tuned.held_out_f1 < tuned.present_f1 + WORTHWHILE_GAIN:
        return "\n".join([*lines, "  Keep the present settings."])
    settings = (f"    {name} = {as_toml(value)}" for name, value in tuned.best.items())
    return "\n".join([*lines, "  To adopt them, put this in tripmill.toml:", f"    [{group}]", *settings])
