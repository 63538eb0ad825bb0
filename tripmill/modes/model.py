"""A mode model: the network, and the calibration of its confidence. This is the one place where modes are predicted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from tripmill.errors import UsageError
from tripmill.kernels import Floats
from tripmill.modes.calibration import BUILT_IN, UNCALIBRATED, Calibration, confidence
from tripmill.modes.legs import joined_legs
from tripmill.modes.network import FeatureNode, ModeNetwork
from tripmill.modes.prior import prior_network
from tripmill.settings.modes import ModeSettings


@dataclass(frozen=True)
class ModeModel:
    """What `train_modes` returns and `infer_modes` takes.

    network: names each piece from its features.
    calibration: turns the network's probability into a confidence.
    figures: the counts of labels, and the scores on those that were held out.
    """

    network: ModeNetwork
    calibration: Calibration
    figures: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def built_in(cls, settings: ModeSettings) -> "ModeModel":
        """The model before any diary."""
        return cls(prior_network(settings.network), UNCALIBRATED if settings.network == "published" else BUILT_IN)

    def posterior(self, pieces: pd.DataFrame) -> Floats:
        """A row for each piece, of the probability of each of `MODES`."""
        if not set(self.network.nodes) <= set(pieces):
            raise UsageError("this model was trained under another `modes.network`; use the settings of its training")
        return self.network.posterior(pieces)

    def legs(self, pieces: pd.DataFrame) -> pd.DataFrame:
        """Give each piece its likeliest mode, and join the pieces into a frame like `legs`."""
        posterior = self.posterior(pieces)
        return joined_legs(pieces, posterior.argmax(axis=1), confidence(self.calibration, pieces, posterior))

    def to_json(self) -> dict[str, Any]:
        """The model as plain lists and numbers, which `json.dumps` takes."""
        nodes = {
            name: {"edges": node.edges.tolist(), "table": node.table.tolist(), "weight": node.weight}
            for name, node in self.network.nodes.items()
        }
        return {
            "kinds": list(self.network.kinds),
            "shares": self.network.shares.tolist(),
            "nodes": nodes,
            "calibration": dict(self.calibration),
            "figures": dict(self.figures),
        }

    @classmethod
    def from_json(cls, plain: Mapping[str, Any]) -> "ModeModel":
        """The model that `to_json` wrote. It gives exactly the same legs."""
        if "kinds" not in plain:
            raise UsageError("this is not a mode model of this version of tripmill; make a new one with train_modes")
        nodes = {
            name: FeatureNode(np.array(node["edges"]), np.array(node["table"]), node["weight"])
            for name, node in plain["nodes"].items()
        }
        network = ModeNetwork(tuple(plain["kinds"]), np.array(plain["shares"]), nodes)
        return cls(network, plain["calibration"], plain["figures"])
