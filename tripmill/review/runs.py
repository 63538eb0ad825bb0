"""The pages of runs, their reports and their findings, and the button that starts a run."""

from dataclasses import replace

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

from tripmill.errors import UsageError
from tripmill.project import Project
from tripmill.report import words
from tripmill.report.trust import Trust
from tripmill.review.addresses import address
from tripmill.review.links import day_link, subject_link
from tripmill.review.listings import Column, Listing, list_page, moment
from tripmill.review.visits import Visit, Visiting, framed, onward
from tripmill.warehouse import reading

router = APIRouter()


RUNS = Listing(
    "runs",
    "Runs",
    "A run's number leads to its report. Times are in UTC.",
    [
        Column("run_id", "Run", "Run {}".format, lambda row: address(f"runs/{row['run_id']}")),
        Column("started_at", "Began", moment),
        Column("seconds", "Took", words.duration),
        Column("status", "Outcome", words.words),
        Column("findings", "Findings", words.number, lambda row: address("findings", run=row["run_id"])),
        Column("error", "Cause of failure", words.prose),
    ],
    order="run_id DESC",
)

FINDINGS = Listing(
    "findings",
    "Findings",
    "Each stands until its cause goes. The newest come first.",
    [
        Column("title", "Finding", words.prose),
        Column("subject", "Subject", link=subject_link),
        Column("day", "Day", words.day, day_link),
        Column("file", "File"),
        Column("line", "Line", words.number),
        Column("since_run", "Since run", words.number),
        Column("advice", "What to do", words.prose),
    ],
    order="since_run DESC, severity, title, subject, day, file, line, advice",
)


@router.get("/")
@router.get("/runs")
def runs(request: Request) -> Response:
    project: Project = request.app.state.project
    unfinished = request.app.state.runner.unfinished_run()
    if not project.warehouse.exists():
        return framed("first_run.html", project, project.settings(), has_maps=False, unfinished=unfinished)
    with reading(project) as database:
        last_run = database.record("warehouse/last_run")["run_id"]
        return Visit(request, project, database).page(
            "runs.html",
            page=list_page(database, RUNS, request.query_params),
            verdict=Trust.of(database, last_run).verdict,
            last_run=last_run,
            unfinished=unfinished,
        )


@router.post("/runs")
def start_run(request: Request) -> Response:
    request.app.state.runner.start_run()
    return onward("runs")


@router.get("/runs/{run_id}")
def report(request: Request, run_id: int, project: str | None = None) -> Response:
    served: Project = request.app.state.project
    if project not in (None, served.label):
        raise UsageError("that run belongs to another project; its report is in that project's folder `reports`")
    file = served.reports / f"run-{run_id}.html"
    if not file.is_file():
        raise UsageError(f"there is no report of run {run_id}; it may have been pruned")
    return FileResponse(file)


@router.get("/findings")
def findings(visit: Visiting, run: int | None = None) -> Response:
    title = "Findings" if run is None else f"Findings after run {run}"
    listing = replace(FINDINGS, title=title, fixed={"run": run})
    return visit.page("list.html", page=list_page(visit.database, listing, visit.request.query_params))
