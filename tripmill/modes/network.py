"""The Bayesian network that names a piece's mode: the mode is the parent of every feature."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.settings.modes import MODES

MODE = "mode"


class Node(NamedTuple):
    """A feature in classes parted at `edges`, and a last state for unknown. `table[state, mode]` is P(state | mode)."""

    edges: Floats
    table: Floats

    def states(self, values: Floats) -> Ints:
        """The state of each value."""
        return np.where(np.isnan(values), len(self.table) - 1, np.searchsorted(self.edges, values))


@dataclass(frozen=True)
class Network:
    """`shares` is P(mode), in the order of `MODES`."""

    shares: Floats
    nodes: Mapping[str, Node]

    def states(self, features: pd.DataFrame) -> pd.DataFrame:
        """The state of every node for each row of features."""
        return pd.DataFrame({name: node.states(features[name].to_numpy()) for name, node in self.nodes.items()})

    def posterior(self, features: pd.DataFrame) -> Floats:
        """P(mode | features) for each row. It equals pgmpy's inference, which is thousands of times slower."""
        logs = np.tile(np.log(self.shares), (len(features), 1))
        for name, node in sorted(self.nodes.items()):
            logs += np.log(node.table).take(node.states(features[name].to_numpy()), axis=0)
        return normalised(logs, axis=1)

    def scored(self, mode_logs: Floats, table_logs: Mapping[str, Floats]) -> "Network":
        """The network on the same nodes whose log posterior is the sum of these scores, up to a constant."""
        totals = sum(np.logaddexp.reduce(logs, axis=0) for logs in table_logs.values())
        nodes = {name: Node(self.nodes[name].edges, normalised(logs, axis=0)) for name, logs in table_logs.items()}
        return Network(normalised(mode_logs + totals, axis=0), nodes)

    def updated(self, features: pd.DataFrame, mode: Ints, weight: Floats, strength: float) -> "Network":
        """pgmpy's Bayesian estimate from labelled rows, with this network as a prior worth `strength` rows a mode."""
        from pgmpy.parameter_estimator import DiscreteBayesianEstimator

        counts = {name: strength * node.table for name, node in self.nodes.items()}
        counts[MODE] = strength * len(MODES) * self.shares[:, None]
        states = {name: list(range(len(table))) for name, table in counts.items()}
        estimator = DiscreteBayesianEstimator(states, prior_type="dirichlet", pseudo_counts=counts)
        estimator.fit(self._graph(), self.states(features).assign(**{MODE: mode}), sample_weight=weight)
        tables = {cpd.variable: cpd.get_values() for cpd in estimator.parameters_}
        return Network(tables[MODE][:, 0], {name: Node(node.edges, tables[name]) for name, node in self.nodes.items()})

    def to_pgmpy(self) -> Any:
        """The same as a `pgmpy.models.DiscreteBayesianNetwork`, for queries of one's own."""
        from pgmpy.factors.discrete import TabularCPD

        graph, modes = self._graph(), {MODE: list(MODES)}
        graph.add_cpds(TabularCPD(MODE, len(MODES), self.shares[:, None], state_names=modes))
        for name, (_, table) in self.nodes.items():
            states = modes | {name: list(range(len(table)))}
            graph.add_cpds(TabularCPD(name, len(table), table, [MODE], [len(MODES)], state_names=states))
        return graph

    def _graph(self) -> Any:
        from pgmpy.models import DiscreteBayesianNetwork

        return DiscreteBayesianNetwork([(MODE, name) for name in self.nodes])


def normalised(logs: Floats, *, axis: int) -> Floats:
    """Probabilities in proportion to the exponentials."""
    odds = np.exp(logs - logs.max(axis=axis, keepdims=True))
    shares: Floats = odds / odds.sum(axis=axis, keepdims=True)
    return shares
