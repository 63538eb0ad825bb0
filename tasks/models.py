"""Models: what a stage learns across days. Each is stored as JSON, and stays frozen until a refit is due."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from tripmill.digests import model_version
from tripmill.tasks.work import Work

# Training data that has grown or shrunk by this factor calls for a refit. It was set by judgement: a refit recomputes
# all that depends on the model, and at this factor a feed that grows tenfold brings about ten.
REFIT_FACTOR = 1.25


class FrozenModel(NamedTuple):
    """A model as the table `models` has it. `changed` says whether this run has given it a new version."""

    name: str
    version: str
    training_size: float
    content: Any
    changed: bool = False


def stored_model(work: Work, name: str) -> FrozenModel | None:
    """A model that the stage declared, if it has been fitted."""
    row = work.record("warehouse/model", name=name)
    if not row:
        return None
    return FrozenModel(name, row["version"], row["training_size"], json.loads(row["content"]))


def frozen_model(
    work: Work, name: str, training_size: float, fit: Callable[[], Any], *, is_stale: bool = False
) -> FrozenModel:
    """The stored model, or else the plain JSON that `fit` returns, which is then stored.

    A refit is due on request, when the amount of training data has changed enough, when a setting or a stage behind
    that data has changed, and when the caller knows that the model `is_stale`.
    """
    stored = stored_model(work, name)
    if stored and not (is_stale or is_refit_due(work, stored, training_size)):
        return stored
    fitted = fit()
    content = json.dumps(fitted, sort_keys=True)
    version = model_version(fitted)
    row = {"version": version, "training_size": training_size, "lineage": work.lineage, "content": content}
    key = pd.DataFrame({"name": [name]})
    work.replace("models", key.assign(**row), within=key)
    changed = stored is None or stored.version != version
    return FrozenModel(name, version, training_size, json.loads(content), changed)


def is_refit_due(work: Work, stored: FrozenModel, training_size: float) -> bool:
    """Whether `frozen_model` would fit the model again."""
    smaller, larger = sorted([training_size, stored.training_size])
    is_resized = larger > 0 and larger >= REFIT_FACTOR * smaller
    has_new_lineage = work.record("warehouse/model", name=stored.name)["lineage"] != work.lineage
    return work.run.request.retrain or is_resized or has_new_lineage
