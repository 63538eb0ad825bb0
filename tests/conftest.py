"""One real Prefect server for the whole suite, with a database of its own."""

import gc
import os
import tempfile
from contextlib import ExitStack
from functools import partial

import pytest
from hypothesis import settings

from tripmill.flows.server import prefect_server

_resources = ExitStack()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")

# Prefect reads its address when it is imported, which a folder's own conftest.py may do before any hook runs.
os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
os.environ["PREFECT_LOGGING_TO_API_WHEN_MISSING_FLOW"] = "ignore"  # `Sandbox.run` logs outside any flow
if "PREFECT_API_URL" not in os.environ:
    os.environ["PREFECT_HOME"] = _resources.enter_context(tempfile.TemporaryDirectory())
    _resources.enter_context(prefect_server())


def pytest_configure(config):
    config.add_cleanup(_resources.close)


def pytest_collection_finish():
    """The libraries' objects last, so the garbage collector need not keep looking at them."""
    import tripmill.quality.validation  # noqa: F401

    gc.freeze()
    gc.set_threshold(50_000)


@pytest.fixture
def checking_project(project, monkeypatch):
    """A project whose runs and commands leave out the stages between cleaning and the audit."""
    from tripmill.flows import pipeline

    monkeypatch.setattr(pipeline, "run_stages", partial(pipeline.run_stages, stages=pipeline.CHECKING_STAGES))
    project.stages = pipeline.CHECKING_STAGES
    return project


@pytest.fixture
def project(tmp_path):
    from tests.projects import Sandbox

    return Sandbox(tmp_path / "project")


@pytest.fixture
def page():
    from tests.browsers import watched_page

    with watched_page() as page:
        yield page
