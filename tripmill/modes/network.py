"""The Bayesian network that names a piece's mode. The mode is the only parent of every feature."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.settings.modes import MODES

MODE_NODE = "mode"


class FeatureNode(NamedTuple):
    """A feature's states are the classes between its `edges`, and a last one for "unknown".

    `table[state, mode]` is P(state | mode).
    """

    edges: Floats
    table: Floats

    def states(self, values: Floats) -> Ints:
        """The state of each value. NaN is unknown."""
        unknown = len(self.table) - 1
        return np.where(np.isnan(values), unknown, np.searchsorted(self.edges, values))


@dataclass(frozen=True)
class ModeNetwork:
    """`shares` is P(mode), in the order of `MODES`. `nodes` has a node for each feature, by name."""

    shares: Floats
    nodes: Mapping[str, FeatureNode]

    def states(self, features: pd.DataFrame) -> pd.DataFrame:
        """The state of every node, for each row of features."""
        return pd.DataFrame({name: node.states(features[name].to_numpy()) for name, node in self.nodes.items()})

    def posterior(self, features: pd.DataFrame) -> Floats:
        """P(mode | features) for each row. It equals pgmpy's inference, which is thousands of times slower."""
        log_joint = np.tile(np.log(self.shares), (len(features), 1))
        for name in sorted(self.nodes):  # a fixed order gives the same sums after the model has been stored
            node = self.nodes[name]
            log_joint += np.log(node.table).take(node.states(features[name].to_numpy()), axis=0)
        return softmax(log_joint, axis=1)

    def with_scores(self, mode_scores: Floats, state_scores: Mapping[str, Floats]) -> "ModeNetwork":
        """The network on the same nodes whose log posterior is a sum of scores, up to a constant.

        The sum is `mode_scores[mode]`, plus `state_scores[name][state, mode]` for each node. Each node's scores are
        normalised into a table, and what that takes from a mode is added to the mode's share.
        """
        nodes = {
            name: FeatureNode(self.nodes[name].edges, softmax(scores, axis=0)) for name, scores in state_scores.items()
        }
        log_normalisers = sum(np.logaddexp.reduce(scores, axis=0) for scores in state_scores.values())
        return ModeNetwork(softmax(mode_scores + log_normalisers, axis=0), nodes)

    def updated(self, features: pd.DataFrame, mode: Ints, weight: Floats, prior_rows: float) -> "ModeNetwork":
        """pgmpy's Bayesian estimate from labelled rows. This network is the prior, worth `prior_rows` of each mode."""
        from pgmpy.parameter_estimator import DiscreteBayesianEstimator

        pseudo_counts = {name: prior_rows * node.table for name, node in self.nodes.items()}
        pseudo_counts[MODE_NODE] = prior_rows * len(MODES) * self.shares[:, None]
        state_names = {name: list(range(len(counts))) for name, counts in pseudo_counts.items()}
        observations = self.states(features).assign(**{MODE_NODE: mode})
        estimator = DiscreteBayesianEstimator(state_names, prior_type="dirichlet", pseudo_counts=pseudo_counts)
        estimator.fit(self._graph(), observations, sample_weight=weight)

        tables = {cpd.variable: cpd.get_values() for cpd in estimator.parameters_}
        nodes = {name: FeatureNode(node.edges, tables[name]) for name, node in self.nodes.items()}
        return ModeNetwork(tables[MODE_NODE][:, 0], nodes)

    def to_pgmpy(self) -> Any:
        """The same network as a `pgmpy.models.DiscreteBayesianNetwork`, for queries of one's own."""
        from pgmpy.factors.discrete import TabularCPD

        graph = self._graph()
        mode_names = {MODE_NODE: list(MODES)}
        graph.add_cpds(TabularCPD(MODE_NODE, len(MODES), self.shares[:, None], state_names=mode_names))
        for name, node in self.nodes.items():
            states = len(node.table)
            state_names = mode_names | {name: list(range(states))}
            graph.add_cpds(TabularCPD(name, states, node.table, [MODE_NODE], [len(MODES)], state_names=state_names))
        return graph

    def _graph(self) -> Any:
        from pgmpy.models import DiscreteBayesianNetwork

        return DiscreteBayesianNetwork([(MODE_NODE, name) for name in self.nodes])


def softmax(scores: Floats, *, axis: int) -> Floats:
    """Probabilities that are in proportion to the exponentials of the scores, and sum to 1 along an axis."""
    odds = np.exp(scores - scores.max(axis=axis, keepdims=True))
    probabilities: Floats = odds / odds.sum(axis=axis, keepdims=True)
    return probabilities
