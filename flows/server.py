"""A Prefect server of our own: on loopback, behind a password, and gone when its parent goes.

The parent binds the port and hands it over, so it can load its libraries while the server starts.
This module is light to import for that reason; run as a program, it is the server.
"""

import gc
import os
import secrets
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from tripmill.errors import TripmillError

if TYPE_CHECKING:
    from starlette.types import ASGIApp

    from tripmill.project import Project


@contextmanager
def prefect_server(*, port: int = 0, password: str | None = None, project: "Project | None" = None) -> Iterator[str]:
    """Start a server and give its address. With a `project` it has the UI, and that project's review pages.

    Enter this before importing Prefect, which reads the environment once.
    """
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise TripmillError(f"port {port} cannot be used ({error}); choose another with --port") from None
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    password = password or secrets.token_urlsafe()
    os.environ.update(
        PREFECT_API_URL=f"{address}/api",
        PREFECT_API_AUTH_STRING=password,
        PREFECT_API_REQUEST_TIMEOUT="300",  # the first request waits while a new database is made
        PREFECT_CLIENT_SERVER_VERSION_CHECK_ENABLED="false",
        no_proxy=",".join(filter(None, [os.environ.get("no_proxy", os.environ.get("NO_PROXY")), "127.0.0.1"])),
    )
    own = {
        "PREFECT_SERVER_API_AUTH_STRING": password,
        "PREFECT_SERVER_API_CORS_ALLOWED_ORIGINS": address,
        "PREFECT_SERVER_UI_API_URL": "/api",
        "PREFECT_SERVER_UI_ENABLED": str(project is not None),
    }
    command = [sys.executable, "-P", "-m", __name__, str(listener.fileno()), str(project.folder) if project else ""]
    with listener:
        server = subprocess.Popen(
            command, env=os.environ | own, stdin=subprocess.PIPE, pass_fds=[listener.fileno()], start_new_session=True
        )
    with server:  # leaving closes the server's input, which stops it
        yield address


def _serve(listener: socket.socket, project_folder: str) -> None:
    gc.disable()  # collecting garbage takes a quarter of the start-up
    import uvicorn
    from filelock import FileLock
    from prefect.server.api.server import create_app
    from prefect.settings import get_current_settings

    app: ASGIApp = create_app(ephemeral=not project_folder, final=True)
    if project_folder:
        app = _with_review_pages(app, project_folder)
    _keep_to_this_machine()
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
    starting = FileLock(get_current_settings().home / "tripmill-start.lock", thread_local=False)

    def watch() -> None:
        while not (server.started or server.should_exit):
            threading.Event().wait(0.02)
        starting.release()
        gc.freeze()
        gc.enable()
        sys.stdin.read()
        server.should_exit = True

    starting.acquire()  # two servers must not make or migrate Prefect's database at once
    threading.Thread(target=watch, daemon=True).start()
    server.run([listener])


def _with_review_pages(prefect: "ASGIApp", project_folder: str) -> "ASGIApp":
    from tripmill.flows.deployments import Deployments
    from tripmill.flows.gateway import Gateway
    from tripmill.project import Project
    from tripmill.review.app import review_app

    project = Project.at(project_folder)
    return Gateway(prefect, review_app(project, os.environ["PREFECT_SERVER_API_AUTH_STRING"], Deployments(project)))


def _keep_to_this_machine() -> None:
    """Answer questions about kinds of worker from the files that Prefect ships; it would ask GitHub."""
    import json
    from importlib.resources import files

    from prefect.server.api import collections

    views = (files("prefect.server.api") / "collections_data/views").iterdir()
    shipped = {view.name.removesuffix(".json"): json.loads(view.read_bytes()) for view in views}
    vars(collections)["GLOBAL_COLLECTIONS_VIEW_CACHE"] = shipped


if __name__ == "__main__":
    _serve(socket.socket(fileno=int(sys.argv[1])), sys.argv[2])
    os._exit(0)  # the database is closed; unloading Prefect would keep the parent waiting
