"""A stage whose output changes must change its version, or users' warehouses would keep its old rows."""

import json
from dataclasses import replace

from tests.quality.tracks import track
from tests.stages.outputs import RECORD, measure, unannounced_changes
from tripmill.flows.graph import GRAPH


def test_no_stage_has_changed_its_output_under_the_same_version(tmp_path):
    recorded, present = json.loads(RECORD.read_text()), measure(tmp_path)
    assert unannounced_changes(recorded, present) == [], "raise these stages' versions, and run `make versions`"
    assert present == recorded, "run `make versions`"
    assert unannounced_changes(recorded, present | {"stops": present["stops"] | {"wrote": "other"}}) == ["stops"]


def test_a_new_version_recomputes_that_stage_and_nothing_before_it(project):
    project.put("gps/a.csv", track())
    project.run()
    project.stages = [replace(stage, version=99) if stage.name == "survey" else stage for stage in GRAPH.stages]
    project.run()
    worked = {stage for stage, outcome in project.outcomes().items() if outcome in ("computed", "updated")}
    assert worked == {"survey"}
