"""The flows stage."""

from tripmill.survey.flows import survey_flows
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(version=2, reads=("survey_trips", "days", "tracked_flows"), writes=("flows",), settings=("survey.tabulate",))
def flows(work: Work) -> Result:
    """Make the origin-destination table: a survey's from its trip file, and any other from all that was tracked."""
    if work.settings.survey.tabulate:
        return Result(rows=work.replace("flows", survey_flows(work.read("survey_trips"), work.read("days"))))
    return Result(rows=work.replace("flows", "tracked_flows"))
