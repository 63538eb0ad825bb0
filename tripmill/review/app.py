"""The review pages as one web application."""

from http import HTTPStatus
from threading import Thread

from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse
from starlette.exceptions import HTTPException as AnyHTTPException

from tripmill.errors import TripmillError, UsageError
from tripmill.project import Project
from tripmill.review import cases, days, places, roads, runs, subjects
from tripmill.review.addresses import ROOT
from tripmill.review.guard import Guard
from tripmill.review.previews import warm_up
from tripmill.review.visits import Runner, framed, served_scripts


def review_app(project: Project, password: str, runner: Runner) -> FastAPI:
    """The pages of one project, under /tripmill/. `password` is the line `user:password`."""
    app = FastAPI(openapi_url=None)
    app.state.project = project
    app.state.runner = runner
    app.middleware("http")(Guard(password))
    for pages in (runs, subjects, days, cases, places, roads):
        app.include_router(pages.router, prefix=ROOT)
    app.get(f"{ROOT}/scripts/{{name}}")(_script)
    for error in (TripmillError, OSError, AnyHTTPException, RequestValidationError):
        app.exception_handler(error)(_explain)
    Thread(target=warm_up, args=[project], daemon=True).start()
    return app


def _script(name: str) -> Response:
    texts = served_scripts()
    if name not in texts:
        raise HTTPException(HTTPStatus.NOT_FOUND)
    return Response(texts[name], media_type="text/javascript", headers={"Cache-Control": "private, max-age=86400"})


def _explain(request: Request, error: Exception) -> Response:
    """A page that says what went wrong, and leads back."""
    status: int = HTTPStatus.SERVICE_UNAVAILABLE
    message = str(error)
    if isinstance(error, AnyHTTPException):
        status = error.status_code
        message = "there is no such page"
    elif isinstance(error, RequestValidationError):
        status = HTTPStatus.BAD_REQUEST
        message = f"the address lacks a proper {error.errors()[0]['loc'][-1]}"
    elif isinstance(error, UsageError):
        status = HTTPStatus.NOT_FOUND if request.method == "GET" else HTTPStatus.BAD_REQUEST

    project: Project = request.app.state.project
    try:
        settings = project.settings()
    except TripmillError:
        return PlainTextResponse(message, HTTPStatus.SERVICE_UNAVAILABLE)
    is_edit = request.method != "GET"
    response = framed("problem.html", project, settings, has_maps=False, message=message, is_edit=is_edit)
    response.status_code = status
    return response
