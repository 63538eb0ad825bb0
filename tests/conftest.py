"""One real Prefect server for the whole suite, with a database of its own."""

import os
import tempfile
from contextlib import ExitStack

import pytest
from hypothesis import settings

from tripmill.flows.server import prefect_server

_resources = ExitStack()
settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=50)
settings.load_profile("seeded")


def pytest_configure(config):
    """Prefect reads its address when it is imported, so the server starts before any test module loads."""
    os.environ["PREFECT_LOGGING_HANDLERS_CONSOLE_LEVEL"] = "CRITICAL"
    if "PREFECT_API_URL" not in os.environ:
        os.environ["PREFECT_HOME"] = _resources.enter_context(tempfile.TemporaryDirectory())
        _resources.enter_context(prefect_server())
    config.add_cleanup(_resources.close)


@pytest.fixture
def project(tmp_path):
    from tests.projects import Sandbox

    return Sandbox(tmp_path / "project")
