"""A mode model: the network, what it has learned of the map, and the calibration of its confidence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tripmill.errors import UsageError
from tripmill.kernels import Floats
from tripmill.modes.corridors import Corridors
from tripmill.modes.habits import Habits, with_neighbours
from tripmill.modes.legs import joined_legs
from tripmill.modes.network import FeatureNode, ModeNetwork
from tripmill.modes.pieces import MeasuredPieces
from tripmill.modes.prior import prior_network
from tripmill.modes.weighing import tempered
from tripmill.settings.modes import MODES, ModeSettings

# The calibration before any diary, set by judgement. It is under 1 since the network cannot know that a cut was wrong.
DEFAULT_CALIBRATION = 0.95


@dataclass(frozen=True)
class ModeModel:
    """What `train_modes` returns and `infer_modes` takes.

    network: names each piece from its features.
    corridors: where the diaries' rides ran, which gives some of those features.
    habits: the evidence from other rides. With None, as in the paper, each piece is named alone.
    calibration: for each of `MODES`, the factor that turns the network's probability into a confidence.
    figures: the counts of labels, and the scores on those that were held out.
    """

    network: ModeNetwork
    corridors: Corridors = field(default_factory=Corridors.none)
    habits: Habits | None = None
    calibration: Floats = field(default_factory=lambda: np.full(len(MODES), DEFAULT_CALIBRATION))
    figures: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def built_in(cls, settings: ModeSettings) -> "ModeModel":
        """The model before any diary."""
        network = prior_network(settings.network)
        if settings.network == "published":
            return cls(network)
        return cls(tempered(network), habits=Habits.none())

    def posterior(self, measured: MeasuredPieces) -> Floats:
        """A row for each piece, of the probability of each of `MODES`."""
        corridor_features = self.corridors.features(measured.entries, len(measured.pieces))
        features = measured.pieces.assign(**corridor_features)
        if not set(self.network.nodes) <= set(features):
            raise UsageError("this model was trained under another `modes.network`; use the settings of its training")
        posterior = self.network.posterior(features)
        if self.habits is None:
            return posterior
        posterior = with_neighbours(posterior, measured.pieces.trip_id)
        return self.habits.applied(measured.entries, posterior)

    def legs(self, measured: MeasuredPieces) -> pd.DataFrame:
        """Give each piece its likeliest mode, and join the pieces into a frame like `legs`."""
        posterior = self.posterior(measured)
        mode = posterior.argmax(axis=1)
        confidence = posterior.max(axis=1) * self.calibration[mode]
        return joined_legs(measured.pieces, mode, confidence)

    def to_json(self) -> dict[str, Any]:
        """The model as plain lists and numbers, which `json.dumps` takes."""
        return {
            "shares": self.network.shares.tolist(),
            "nodes": {name: _as_lists(node) for name, node in self.network.nodes.items()},
            "corridors": _as_lists(self.corridors),
            "habits": None if self.habits is None else _as_lists(self.habits),
            "trust": self.calibration.tolist(),  # stored models have it under this key
            "figures": dict(self.figures),
        }

    @classmethod
    def from_json(cls, plain: Mapping[str, Any]) -> "ModeModel":
        """The model that `to_json` wrote. It gives exactly the same legs."""
        nodes = {name: FeatureNode(**_as_arrays(node)) for name, node in plain["nodes"].items()}
        return cls(
            network=ModeNetwork(np.array(plain["shares"]), nodes),
            corridors=Corridors(**_as_arrays(plain["corridors"])),
            habits=None if plain["habits"] is None else Habits(**_as_arrays(plain["habits"])),
            calibration=np.array(plain["trust"]),
            figures=plain["figures"],
        )


def _as_lists(arrays: FeatureNode | Corridors | Habits) -> dict[str, list[Any]]:
    return {name: array.tolist() for name, array in arrays._asdict().items()}


def _as_arrays(lists: Mapping[str, list[Any]]) -> dict[str, Any]:
    return {name: np.array(values) for name, values in lists.items()}
