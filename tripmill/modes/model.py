"""A mode model: the network, what it has learned of the map, and how far its word has held."""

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
from tripmill.modes.network import Network, Node
from tripmill.modes.pieces import Measured
from tripmill.modes.prior import prior_network
from tripmill.modes.weighing import tempered
from tripmill.settings.modes import MODES, ModeSettings

FIRST_TRUST = 0.95  # the network cannot know that a cut was wrong


@dataclass(frozen=True)
class ModeModel:
    """What `train_modes` returns and `infer_modes` takes.

    habits: the second opinions on each ride. With none, as in the paper, each piece is named alone.
    trust: for each of `MODES`, the factor that turns the network's probability into a confidence.
    figures: the counts of labels, and the scores on those that were held out.
    """

    network: Network
    corridors: Corridors = field(default_factory=Corridors.none)
    habits: Habits | None = None
    trust: Floats = field(default_factory=lambda: np.full(len(MODES), FIRST_TRUST))
    figures: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def built_in(cls, settings: ModeSettings) -> "ModeModel":
        """The model before any diary."""
        network = prior_network(settings.network)
        return cls(network) if settings.network == "published" else cls(tempered(network), habits=Habits.none())

    def posterior(self, measured: Measured) -> Floats:
        """The probability of each of `MODES` for each piece."""
        features = measured.pieces.assign(**self.corridors.features(measured.marks, len(measured.pieces)))
        if not set(self.network.nodes) <= set(features):
            raise UsageError("this model was trained under another `modes.network`; use the settings of its training")
        posterior = self.network.posterior(features)
        if self.habits is None:
            return posterior
        return self.habits.applied(measured.marks, with_neighbours(posterior, measured.pieces.trip_id))

    def legs(self, measured: Measured) -> pd.DataFrame:
        """The pieces, named and joined, as a frame like `legs`."""
        posterior = self.posterior(measured)
        mode = posterior.argmax(axis=1)
        return joined_legs(measured.pieces, mode, posterior.max(axis=1) * self.trust[mode])

    def to_json(self) -> dict[str, Any]:
        """As plain lists and numbers, which `json.dumps` takes."""
        return {
            "shares": self.network.shares.tolist(),
            "nodes": {name: _plain(node) for name, node in self.network.nodes.items()},
            "corridors": _plain(self.corridors),
            "habits": self.habits and _plain(self.habits),
            "trust": self.trust.tolist(),
            "figures": dict(self.figures),
        }

    @classmethod
    def from_json(cls, plain: Mapping[str, Any]) -> "ModeModel":
        """The model that `to_json` wrote. It gives exactly the same legs."""
        nodes = {name: Node(**_arrays(node)) for name, node in plain["nodes"].items()}
        corridors, habits = (
            Corridors(**_arrays(plain["corridors"])),
            plain["habits"] and Habits(**_arrays(plain["habits"])),
        )
        return cls(
            Network(np.array(plain["shares"]), nodes), corridors, habits, np.array(plain["trust"]), plain["figures"]
        )


def _plain(arrays: Node | Corridors | Habits) -> dict[str, list[Any]]:
    return {name: array.tolist() for name, array in arrays._asdict().items()}


def _arrays(plain: Mapping[str, list[Any]]) -> dict[str, Any]:
    return {name: np.array(values) for name, values in plain.items()}
