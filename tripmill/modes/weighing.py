"""Weighing the network's tables against each other.

A network whose features hang on the mode alone counts twice what two features have in common, and so
is too sure and too often wrong. Here each table is raised to a power and tilted, by whatever makes the
labels likeliest given the features. The result is again a network of the same shape.
"""

from typing import Any

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.modes.network import ModeNetwork, softmax
from tripmill.settings.modes import MODES

POWER = 0.4  # before any labels: about two features in five say something new
POWER_COST, TILT_COST, SHARE_COST = 10.0, 5.0, 1.0  # in labels, for each unit of change squared
SLIPS = 0.02  # the chance that a diary names some mode by mistake, which caps what one label can cost
ROUNDS = 30


def tempered(network: ModeNetwork) -> ModeNetwork:
    """The network with every table at the same power."""
    tables = {name: POWER * np.log(node.table) for name, node in network.nodes.items()}
    return network.with_scores(np.log(network.shares), tables)


def weighed(network: ModeNetwork, features: pd.DataFrame, mode: Ints, weight: Floats) -> ModeNetwork:
    """The network with the powers and tilts that best tell the labelled rows apart."""
    from scipy.optimize import minimize

    knobs = _Knobs(network)
    rows, truth = knobs.indicators(network.states(features)), np.eye(len(MODES))[mode]

    def cost(change: Floats) -> tuple[float, Floats]:
        mode_logs, table_logs = knobs.scores(change)
        posterior = softmax(mode_logs + rows @ table_logs, axis=1)
        likelihood = posterior[truth > 0]
        misfit = -(weight * np.log(likelihood + SLIPS)).sum()
        error = (posterior - truth) * (weight * likelihood / (likelihood + SLIPS))[:, None]
        return misfit + (change**2).sum() / 2, knobs.slopes(error.sum(axis=0), rows.T @ error) + change

    best = minimize(cost, np.zeros(len(knobs.scale)), jac=True, method="L-BFGS-B", options={"maxiter": ROUNDS})
    mode_logs, table_logs = knobs.scores(best.x)
    return network.with_scores(mode_logs, dict(zip(network.nodes, np.split(table_logs, knobs.starts[1:]), strict=True)))


class _Knobs:
    """The changes to a network as one vector: to each mode's share, each table's power, and each table's tilts.

    The tables are stacked, so that a row is one state of one node.
    """

    def __init__(self, network: ModeNetwork) -> None:
        from scipy.sparse import block_diag, csr_array

        self.sizes = [len(node.table) for node in network.nodes.values()]
        self.starts = np.cumsum([0, *self.sizes[:-1]])
        logs = np.log(np.vstack([node.table for node in network.nodes.values()]))
        self.mode_logs, self.table_logs = np.log(network.shares), logs - logs.mean(axis=1, keepdims=True)
        self.tilts = block_diag([csr_array(_tilts(size)) for size in self.sizes], "csr")
        self.counts = [len(MODES), len(self.sizes), self.tilts.shape[1] * len(MODES)]
        self.scale = np.repeat([SHARE_COST, POWER_COST, TILT_COST], self.counts) ** -0.5

    def indicators(self, states: pd.DataFrame) -> Any:
        """A sparse matrix that sums, for each row of states, its rows of the stacked tables."""
        from scipy.sparse import csr_array

        columns, bounds = (states + self.starts).to_numpy().ravel(), np.arange(len(states) + 1) * len(self.sizes)
        return csr_array((np.ones(len(columns)), columns, bounds), (len(states), sum(self.sizes)))

    def scores(self, change: Floats) -> tuple[Floats, Floats]:
        """The logs of the shares and of the stacked tables, after a change."""
        shares, powers, tilts = np.split(change * self.scale, np.cumsum(self.counts[:2]))
        powered = np.repeat(POWER + powers, self.sizes)[:, None] * self.table_logs
        return self.mode_logs + shares, powered + self.tilts @ tilts.reshape(-1, len(MODES))

    def slopes(self, by_mode: Floats, by_table: Floats) -> Floats:
        """The gradient of a cost in the change, from its gradients in the two `scores`."""
        by_power = np.add.reduceat((by_table * self.table_logs).sum(axis=1), self.starts)
        slopes: Floats = np.concatenate([by_mode, by_power, (self.tilts.T @ by_table).ravel()]) * self.scale
        return slopes


def _tilts(states: int) -> Floats:
    """The smooth ways in which a table may change: a slope and a bend across its classes."""
    across = np.linspace(-2, 2, states - 1)
    return np.vstack([np.column_stack([across, np.abs(across) - 1]), [0, 0]])
