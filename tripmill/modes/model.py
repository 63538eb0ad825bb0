"""A mode model: the network, the corridors that feed it, and how far its word has held."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from tripmill.errors import UsageError
from tripmill.kernels import Floats, Ints
from tripmill.modes.corridors import Corridors
from tripmill.modes.network import Network, Node
from tripmill.modes.pieces import Measured
from tripmill.modes.prior import prior_network
from tripmill.modes.weighing import tempered
from tripmill.settings.modes import MODES, ModeSettings

FIRST_TRUST = 0.95  # the network cannot know that a cut was wrong


@dataclass(frozen=True)
class ModeModel:
    """What `train_modes` returns and `infer_modes` takes.

    trust: for each of `MODES`, the factor that turns the network's probability into a confidence.
    figures: the counts of labels, and the scores on those that were held out.
    """

    network: Network
    corridors: Corridors = field(default_factory=Corridors.none)
    trust: Floats = field(default_factory=lambda: np.full(len(MODES), FIRST_TRUST))
    figures: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def built_in(cls, settings: ModeSettings) -> "ModeModel":
        """The model before any diary."""
        network = prior_network(settings.network)
        return cls(network if settings.network == "published" else tempered(network))

    def name(self, measured: Measured) -> tuple[Ints, Floats]:
        """The likeliest of `MODES` for each piece, and its probability by the network."""
        features = measured.pieces.assign(**self.corridors.features(measured.marks, len(measured.pieces)))
        if not set(self.network.nodes) <= set(features):
            raise UsageError("this model was trained under another `modes.network`; use the settings of its training")
        posterior = self.network.posterior(features)
        return posterior.argmax(axis=1), posterior.max(axis=1)

    def to_json(self) -> dict[str, Any]:
        """As plain lists and numbers, which `json.dumps` takes."""
        nodes = self.network.nodes.items()
        return {
            "shares": self.network.shares.tolist(),
            "nodes": {name: {"edges": node.edges.tolist(), "table": node.table.tolist()} for name, node in nodes},
            "corridors": {"cells": self.corridors.cells.tolist(), "rides": self.corridors.rides.tolist()},
            "trust": self.trust.tolist(),
            "figures": dict(self.figures),
        }

    @classmethod
    def from_json(cls, plain: Mapping[str, Any]) -> "ModeModel":
        """Exactly the model that `to_json` wrote."""
        nodes = {name: Node(np.array(node["edges"]), np.array(node["table"])) for name, node in plain["nodes"].items()}
        corridors = Corridors(*(np.array(plain["corridors"][part], np.int64) for part in Corridors._fields))
        return cls(Network(np.array(plain["shares"]), nodes), corridors, np.array(plain["trust"]), plain["figures"])
