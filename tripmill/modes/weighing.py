"""Weighing the network's tables against each other.

A network whose features hang on the mode alone counts twice what two features have in common, and so
is too sure and too often wrong. Here each table is raised to a power and tilted, by whatever makes the
labels likeliest given the features. The result is again a network of the same shape.
"""

import numpy as np
import pandas as pd

from tripmill.kernels import Floats, Ints
from tripmill.modes.network import Network, normalised
from tripmill.settings.modes import MODES

POWER = 0.4  # before any labels: about two features in five say something new
POWER_COST, TILT_COST, SHARE_COST = 10.0, 5.0, 1.0  # in labels, for each unit of change squared
SLIPS = 0.02  # the chance that a diary names some mode by mistake, which caps what one label can cost
ROUNDS = 30


def tempered(network: Network) -> Network:
    """The network with every table at the same power."""
    tables = {name: POWER * np.log(node.table) for name, node in network.nodes.items()}
    return network.scored(np.log(network.shares), tables)


def weighed(network: Network, features: pd.DataFrame, mode: Ints, weight: Floats) -> Network:
    """The network with the powers and tilts that best tell the labelled rows apart."""
    from scipy.linalg import block_diag
    from scipy.optimize import minimize
    from scipy.sparse import csr_array

    sizes = [len(node.table) for node in network.nodes.values()]
    starts = np.cumsum([0, *sizes[:-1]])
    logs = np.log(np.vstack([node.table for node in network.nodes.values()]))
    logs -= logs.mean(axis=1, keepdims=True)
    shapes = csr_array(block_diag(*map(_tilts, sizes)))
    states = (network.states(features) + starts).to_numpy()
    rows = csr_array(
        (np.ones(states.size), states.ravel(), np.arange(0, states.size + 1, len(sizes))), (len(mode), len(logs))
    )
    truth = np.eye(len(MODES))[mode]
    counts = [len(MODES), len(sizes), shapes.shape[1] * len(MODES)]
    scale = np.repeat([SHARE_COST, POWER_COST, TILT_COST], counts) ** -0.5

    def scores(change: Floats) -> tuple[Floats, Floats]:
        shares, powers, tilts = np.split(change * scale, np.cumsum(counts[:2]))
        tables = np.repeat(POWER + powers, sizes)[:, None] * logs + shapes @ tilts.reshape(-1, len(MODES))
        return np.log(network.shares) + shares, tables

    def cost(change: Floats) -> tuple[float, Floats]:
        shares, tables = scores(change)
        posterior = normalised(shares + rows @ tables, axis=1)
        likelihood = posterior[truth > 0]
        error = (posterior - truth) * (weight * likelihood / (likelihood + SLIPS))[:, None]
        by_state = rows.T @ error
        slopes = [
            error.sum(axis=0),
            np.add.reduceat((by_state * logs).sum(axis=1), starts),
            (shapes.T @ by_state).ravel(),
        ]
        misfit = -(weight * np.log(likelihood + SLIPS)).sum()
        return misfit + (change**2).sum() / 2, np.concatenate(slopes) * scale + change

    best = minimize(cost, np.zeros(len(scale)), jac=True, method="L-BFGS-B", options={"maxiter": ROUNDS})
    shares, tables = scores(best.x)
    return network.scored(shares, dict(zip(network.nodes, np.split(tables, starts[1:]), strict=True)))


def _tilts(states: int) -> Floats:
    """The smooth ways in which a table may change: a slope and a bend across its classes."""
    across = np.linspace(-2, 2, states - 1)
    return np.vstack([np.column_stack([across, np.abs(across) - 1]), [0, 0]])
