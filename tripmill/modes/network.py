"""The Bayesian network that names a piece's mode. pgmpy estimates its tables, and does its inference.

The mode is the parent of the *kind* of travel, such as a tram or a car on the open road, and the kind is the only
parent of every feature. Features overlap, so such a network would count some evidence twice. Each feature's table is
therefore raised to a *weight*.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.settings.modes import MODES

MODE_OF_KIND = {mode: mode for mode in MODES} | {
    "slow_bike": "bike",
    "coach": "bus",
    "road_car": "car",
    "tram": "rail",
    "metro": "rail",
    "train": "rail",
    "ferry": "other",
}
_MODE = "mode"
_KIND = "kind"
_PIECE = "piece"
_PIECES_AT_ONCE = 20_000  # the evidence on this many takes some 50 MB
_DECIMALS = 9  # the order of pgmpy's sums depends on the number of pieces, and must not show in a result


class FeatureNode(NamedTuple):
    """A feature's states are the classes between its `edges`. `table[state, kind]` is P(state | kind)."""

    edges: Floats
    table: Floats
    weight: float = 1.0

    def evidence(self, values: Floats) -> Floats:
        """A row for each value, with a 1 at its state. The row of an unknown value, NaN, has none."""
        is_in_state = np.searchsorted(self.edges, values)[:, None] == np.arange(len(self.table))
        return np.asarray(is_in_state & ~np.isnan(values)[:, None], np.float64)


@dataclass(frozen=True)
class ModeNetwork:
    """`shares` is P(kind), in the order of `kinds`. `nodes` has a node for each feature, by name."""

    kinds: tuple[str, ...]
    shares: Floats
    nodes: Mapping[str, FeatureNode]

    @property
    def is_of_mode(self) -> Floats:
        """A row for each kind, with a 1 in the column of its mode."""
        return np.array([[MODE_OF_KIND[kind] == mode for mode in MODES] for kind in self.kinds], np.float64)

    def posterior(self, features: pd.DataFrame) -> Floats:
        """P(mode | features) for each row, in the order of `MODES`."""
        return np.round(self.posterior_of_kinds(features) @ self.is_of_mode, _DECIMALS)

    def posterior_of_kinds(self, features: pd.DataFrame) -> Floats:
        """P(kind | features) for each row."""
        starts = range(0, len(features), _PIECES_AT_ONCE)
        batches = [self._joint(features.iloc[start : start + _PIECES_AT_ONCE]) for start in starts]
        joint = np.vstack([np.empty((0, len(self.kinds))), *batches])
        posterior: Floats = joint / joint.sum(axis=1, keepdims=True)
        return posterior

    def _joint(self, features: pd.DataFrame) -> Floats:
        """P(kind, features) for each row.

        A query for each piece would take milliseconds. So the piece is a variable too, which the evidence on each
        feature ties to that feature's state, and pgmpy sums the states out for all pieces at once.
        """
        from pgmpy.factors import factor_sum_product
        from pgmpy.factors.discrete import DiscreteFactor

        prior = np.tile(self.shares, (len(features), 1))
        factors = [DiscreteFactor([_PIECE, _KIND], prior.shape, prior)]
        for name, node in sorted(self.nodes.items()):
            values = features[name].to_numpy(np.float64)
            is_unknown = np.isnan(values)
            if is_unknown.all():
                continue
            # An unknown value gets a state of its own, which is as likely under one kind as under another.
            evidence = np.column_stack([node.evidence(values), is_unknown])
            table = np.vstack([node.table**node.weight, np.ones(len(self.kinds))])
            factors.append(DiscreteFactor([name, _KIND], table.shape, table))
            factors.append(DiscreteFactor([_PIECE, name], evidence.shape, evidence, {name: list(range(len(table)))}))
        joint: Floats = factor_sum_product([_PIECE, _KIND], factors).values
        return joint

    def posterior_given_mode(self, features: pd.DataFrame, mode: Ints) -> Floats:
        """P(kind | features, mode) for each row."""
        joint = self.posterior_of_kinds(features) * self.is_of_mode.T[mode]
        posterior: Floats = joint / joint.sum(axis=1, keepdims=True)
        return posterior

    def updated(self, features: pd.DataFrame, mode: Ints, weight: Floats, prior_rows: float) -> "ModeNetwork":
        """pgmpy's Bayesian estimate from labelled rows. This network is the prior, worth `prior_rows` of each kind.

        A label names only the mode, so its weight is shared among that mode's kinds by their probability.
        """
        from pgmpy.parameter_estimator import DiscreteBayesianEstimator

        share_of_label = self.posterior_given_mode(features, mode)
        row, kind = np.nonzero(share_of_label)
        observations = {_KIND: kind}
        pseudo_counts = {_KIND: prior_rows * len(self.kinds) * self.shares[:, None]}
        for name, node in self.nodes.items():
            values = features[name].to_numpy(np.float64)[row]
            observations[name] = np.where(np.isnan(values), len(node.table), np.searchsorted(node.edges, values))
            pseudo_counts[name] = np.vstack([prior_rows * node.table, np.ones(len(self.kinds))])

        state_names = {name: list(range(len(counts))) for name, counts in pseudo_counts.items()}
        estimator = DiscreteBayesianEstimator(state_names, prior_type="dirichlet", pseudo_counts=pseudo_counts)
        estimator.fit(self._graph(), pd.DataFrame(observations), sample_weight=weight[row] * share_of_label[row, kind])
        tables = {cpd.variable: cpd.get_values() for cpd in estimator.parameters_}

        known = {name: tables[name][:-1] for name in self.nodes}  # the last state stood for an unknown value
        nodes = {name: self.nodes[name]._replace(table=table / table.sum(axis=0)) for name, table in known.items()}
        return ModeNetwork(self.kinds, tables[_KIND][:, 0], nodes)

    def to_pgmpy(self) -> Any:
        """The network as a `pgmpy.models.DiscreteBayesianNetwork`, for queries of one's own.

        With every feature observed, it gives the same posterior. Each weighted table is made to sum to 1 by a last
        state, which is never observed.
        """
        from pgmpy.factors.discrete import TabularCPD

        graph = self._graph()
        graph.add_edge(_MODE, _KIND)
        joint = self.is_of_mode * self.shares[:, None]
        mode_shares = joint.sum(axis=0)
        names = {_MODE: list(MODES), _KIND: list(self.kinds)}
        graph.add_cpds(
            TabularCPD(_MODE, len(MODES), mode_shares[:, None], state_names=names),
            TabularCPD(_KIND, len(self.kinds), joint / mode_shares, [_MODE], [len(MODES)], state_names=names),
        )
        for name, node in self.nodes.items():
            observed = node.table**node.weight / len(node.table)
            table = np.vstack([observed, (1 - observed.sum(axis=0)).clip(0)])
            state_names = names | {name: list(range(len(table)))}
            graph.add_cpds(TabularCPD(name, len(table), table, [_KIND], [len(self.kinds)], state_names=state_names))
        return graph

    def _graph(self) -> Any:
        from pgmpy.models import DiscreteBayesianNetwork

        return DiscreteBayesianNetwork([(_KIND, name) for name in self.nodes])
