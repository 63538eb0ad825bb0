import pytest

from tripmill.flows import pipeline

CHECKED = ("ingest", "roads", "quality", "clean", "audit")


@pytest.fixture(autouse=True)
def only_the_stages_under_test(monkeypatch):
    """The flow is real, but leaves out the stages that these tests do not read."""
    monkeypatch.setattr(pipeline, "TASKS", {name: pipeline.TASKS[name] for name in CHECKED})
