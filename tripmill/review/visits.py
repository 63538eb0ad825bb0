"""What every page has at hand, and the frame in which it is shown."""

import getpass
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Annotated, Any, Protocol
from urllib.parse import parse_qsl, unquote
from uuid import UUID

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse, RedirectResponse

from tripmill.digests import digest
from tripmill.project import Project
from tripmill.report.page import content_security_policy, ground_under, render, scripts, template_text
from tripmill.report.scenes import Scene
from tripmill.review.addresses import address
from tripmill.review.edits import last_edit_s
from tripmill.settings import Settings
from tripmill.warehouse import Database, reading

_MENUS = {
    "people": {"days": "Days", "subjects": "People", "places": "Places"},
    "fleet": {"cases": "Cases", "vehicles": "Vehicles", "places": "Places", "roads": "Roads"},
    "ships": {"places": "Ports", "subjects": "Ships", "silences": "Silences"},
}


class Runner(Protocol):
    """What starts the project's runs."""

    def start_run(self) -> UUID:
        """Ask for a run, and give its id in Prefect."""

    def unfinished_run(self) -> UUID | None:
        """The id of a run that is under way or waiting, if any."""


@dataclass(frozen=True)
class Visit:
    """One request. The warehouse is open only while it is answered, so no page holds up a run."""

    request: Request
    project: Project
    database: Database

    @cached_property
    def settings(self) -> Settings:
        return self.project.settings()

    @property
    def reviewer(self) -> str:
        """The name that the reader has given, or else that of the account which runs the server."""
        return unquote(self.request.cookies.get("reviewer", "")).strip() or getpass.getuser()

    def page(self, template: str, scenes: Sequence[Scene] = (), **values: Any) -> HTMLResponse:
        """Fill a template of `review/templates`, with the ground under its maps."""
        published = self.database.record("review/last_published")
        return framed(
            template,
            self.project,
            self.settings,
            has_maps=bool(scenes),
            ground=ground_under(self.database, self.settings.report, scenes),
            here=self.request.url.path,
            reviewer=self.reviewer,
            run_id=published["run_id"],
            has_waiting_edits=last_edit_s(self.project) > (published["started_s"] or 0),
            **values,
        )


def framed(template: str, project: Project, settings: Settings, *, has_maps: bool, **values: Any) -> HTMLResponse:
    """A page that loads its scripts from this server. Only one with maps loads plotly.js, which is large."""
    policy = content_security_policy(settings.report, scripts="'self'", forms="'self'")
    page = render(
        template,
        project=project.folder.name,
        profile=settings.profile,
        settings=settings.report,
        policy=policy,
        script_names=[*(scripts() if has_maps else ()), "review.js"],
        scripts_version=_scripts_version(),
        menu={**_MENUS[settings.profile], "findings": "Findings", "runs": "Runs"},
        address=address,
        **values,
    )
    return HTMLResponse(page.encode(errors="replace"))


def served_scripts() -> dict[str, str]:
    """The text of each script that a page may load, by name."""
    return scripts() | {"review.js": template_text("review.js")}


def onward(page: str, /, **query: object) -> RedirectResponse:
    """The answer to a form, after which reloading the page repeats no edit."""
    return RedirectResponse(address(page, **query), status_code=303)


@cache
def _scripts_version() -> str:
    """A browser keeps the scripts, and so must find them at a new address after an upgrade."""
    return digest(served_scripts())


def _visit(request: Request) -> Iterator[Visit]:
    project = request.app.state.project
    with reading(project) as database:
        yield Visit(request, project, database)


async def _form(request: Request) -> dict[str, str]:
    return dict(parse_qsl((await request.body()).decode(errors="replace")))


Visiting = Annotated[Visit, Depends(_visit, scope="function")]
Form = Annotated[dict[str, str], Depends(_form)]
