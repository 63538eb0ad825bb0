"""The survey stage."""

import pandas as pd

from tripmill.readers import read_weights
from tripmill.survey import Survey, tabulate_survey
from tripmill.survey.corrections import count_idle
from tripmill.tasks.stage import Stage
from tripmill.tasks.work import Work

_TABLES = ("coverage", "stops", "trips", "legs", "diary", "anchors", "corrections")


@Stage(
    reads=(*_TABLES, "overruled_stops", "fixes"),
    writes=Survey._fields,
    settings=("survey", "stops", "modes.main_mode", "modes.priority", "input.encoding"),
    files=("survey.weights",),
)
def survey(work: Work) -> None:
    """Judge each day, set the diaries beside the tracks, and make the headline tables."""
    settings = work.settings
    if not settings.survey.tabulate:
        work.skip("survey.tabulate is off")
        return
    path, tables = settings.survey.weights, {name: work.read(name) for name in _TABLES}
    weights = read_weights(work.project.path(path), settings.input) if path else None
    result = tabulate_survey(work.query("survey/diarists_minutes"), **tables, settings=settings, weights=weights)
    for table, rows in result._asdict().items():
        work.replace(table, rows)
    work.metrics(dict(work.execute("survey/figures").fetchall()))
    _warn(work, tables, result.days, weights)


def _warn(work: Work, tables: dict[str, pd.DataFrame], days: pd.DataFrame, weights: pd.Series | None) -> None:
    """Say what the analyst would otherwise take for granted."""
    targets = {
        "add_stop": tables["stops"],
        "remove_stop": work.read("overruled_stops"),
        "set_purpose": tables["stops"],
        "set_mode": tables["legs"],
        "exclude_day": days,
    }
    idle = count_idle(tables["corrections"], targets)
    unweighted = 0 if weights is None else (~days.subject[days.is_valid].drop_duplicates().isin(weights.index)).sum()
    work.metrics({"idle_corrections": idle, "people_without_weight": unweighted})
    if idle:
        work.notes.append(f"corrections that change nothing: {idle}")
    if unweighted:
        work.notes.append(f"people left out for want of a weight: {unweighted}")
    if not days.is_valid.any():
        work.notes.append("no day is valid; see survey.min_tracked_s")
