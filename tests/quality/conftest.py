import pytest

from tripmill.flows import pipeline


@pytest.fixture(autouse=True)
def only_the_stages_under_test(monkeypatch):
    """The flow is real, but leaves out the stages that these tests do not read."""

    def stages(run):
        return pipeline.publish(run, pipeline.audit(run, pipeline.take_in(run)))

    monkeypatch.setattr(pipeline, "every_stage", stages)
