"""Weighing the network's tables against each other.

The network takes its features to be independent given the mode. So it counts twice what two features have in common,
and is too sure and too often wrong. Its log posterior is a sum of *scores*: one for the mode, and one for each node's
state and the mode. Here logistic regression adjusts those scores in three ways:

- each mode's own score gets a *shift*;
- each node's table gets a *power*, which multiplies its scores;
- each mode's column of each table gets two *curves* added across its classes, a slope and a bend.

The result is again a network of the same shape.
"""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from tripmill.kernels import Flags, Floats, Ints
from tripmill.modes.network import ModeNetwork, softmax
from tripmill.settings.modes import MODES

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# These were set by judgement, and checked against GeoLife's diaries.
DEFAULT_POWER = 0.4  # about two features in five say something that the others do not
MISLABELLED_SHARE = 0.02  # a label that the network finds less likely than this is probably a slip, and counts less
SHIFT_PENALTY = 1.0  # the L2 penalty on each kind of adjustment, in labels
POWER_PENALTY = 10.0
CURVE_PENALTY = 5.0

# These trade precision for time. On GeoLife, going further changes the mode of under one piece in a thousand.
ROUNDS = 10
NEGLIGIBLE_ODDS = 1e-5  # a mode with lower odds against the labelled one is not compared with it
GRADIENT_TOLERANCE = 0.1  # in labels

# scikit-learn's logistic regression takes no offset. So the offset is a column, whose coefficient is held in place
# by two made-up examples of great weight. The column is scaled down so that those do not slow the solver.
_OFFSET_SCALE = 0.02
_OFFSET_WEIGHT = 1e6


def tempered(network: ModeNetwork) -> ModeNetwork:
    """The network with every table at the default power."""
    state_scores = {name: DEFAULT_POWER * np.log(node.table) for name, node in network.nodes.items()}
    return network.with_scores(np.log(network.shares), state_scores)


def weighed(network: ModeNetwork, features: pd.DataFrame, mode: Ints, weight: Floats) -> ModeNetwork:
    """The tempered network, with the adjustments under which the labelled rows' modes are likeliest.

    A power is shared by all modes, which a multinomial regression cannot express. So each example compares one row's
    labelled mode with one rival mode, and each round weighs the examples so that they act as the multinomial would.
    """
    from scipy import sparse
    from sklearn.linear_model import LogisticRegression
    from threadpoolctl import threadpool_limits  # type: ignore[import-untyped]

    # The scores of all nodes are stacked in one table, which has a column for each mode and is kept flat.
    # The regression's first coefficient stands for the default scores, its offset. The others are the adjustments.
    default_scores = _default_scores(network)
    offset = sparse.csr_array(_OFFSET_SCALE * default_scores[:, None])
    basis = sparse.hstack([offset, _adjustments(network)], format="csr")  # from coefficients to scores
    state_indicators = _state_indicators(network, features)

    def posterior_under(scores: Floats) -> Floats:
        return softmax(state_indicators @ scores.reshape(-1, len(MODES)), axis=1)

    posterior = posterior_under(default_scores)
    row, rival = _rivals(posterior, mode)
    label_indicators = _score_indicators(state_indicators[row], mode[row])
    rival_indicators = _score_indicators(state_indicators[row], rival)
    comparisons = (label_indicators - rival_indicators) @ basis  # from coefficients to the log odds of label and rival

    anchors = _offset_anchors(basis.shape[1])
    examples = sparse.vstack([comparisons, sparse.csr_array(anchors.examples)], format="csr")
    label_wins = np.append(np.ones(len(row), bool), anchors.label_wins)

    regression = LogisticRegression(fit_intercept=False, tol=GRADIENT_TOLERANCE / _OFFSET_WEIGHT, warm_start=True)
    with threadpool_limits(1):  # on arrays this small, the libraries' own threads only wait for each other
        for _ in range(ROUNDS):
            of_label = posterior[row, mode[row]]
            chance_label_is_right = of_label / (of_label + MISLABELLED_SHARE)
            chance_of_either = of_label + posterior[row, rival]
            example_weight = weight[row] * chance_label_is_right * chance_of_either
            regression.fit(examples, label_wins, sample_weight=np.append(example_weight, anchors.weight))
            scores = basis @ regression.coef_[0]
            posterior = posterior_under(scores)

    mode_scores, *state_scores = np.split(scores.reshape(-1, len(MODES)), _first_rows(network))
    return network.with_scores(mode_scores[0], dict(zip(network.nodes, state_scores, strict=True)))


class _Anchors(NamedTuple):
    examples: Floats
    label_wins: Flags
    weight: Floats


def _offset_anchors(coefficient_count: int) -> _Anchors:
    """The two made-up examples that hold the offset's coefficient in place, one won and one lost.

    In both, the offset alone gives log odds of 1, and their weights bear out just those odds.
    """
    examples = np.zeros((2, coefficient_count))
    examples[:, 0] = _OFFSET_SCALE
    weight = _OFFSET_WEIGHT * softmax(np.array([1.0, 0.0]), axis=0)
    return _Anchors(examples, np.array([True, False]), weight)


def _rivals(posterior: Floats, mode: Ints) -> tuple[Ints, Ints]:
    """The pairs of a row and a mode other than its label, apart from the modes that are out of the question."""
    labelled = (np.arange(len(mode)), mode)
    is_rival = posterior > NEGLIGIBLE_ODDS * posterior[labelled][:, None]
    is_rival[labelled] = False
    row, rival = np.nonzero(is_rival)
    return row, rival


def _first_rows(network: ModeNetwork) -> Ints:
    """Where each node's states begin in the stacked table. Its row 0 holds the modes' own scores."""
    state_counts = [len(node.table) for node in network.nodes.values()]
    return np.cumsum([1, *state_counts[:-1]])


def _state_indicators(network: ModeNetwork, features: pd.DataFrame) -> "csr_array":
    """For each row of features, a 1 at each row of the stacked table that enters its log posterior."""
    from scipy.sparse import csr_array

    state_rows = network.states(features).to_numpy() + _first_rows(network)
    table_rows = np.column_stack([np.zeros(len(features), np.int64), state_rows])
    feature_rows = np.repeat(np.arange(len(features)), table_rows.shape[1])
    shape = (len(features), 1 + sum(len(node.table) for node in network.nodes.values()))
    return csr_array((np.ones(table_rows.size), (feature_rows, table_rows.ravel())), shape)


def _score_indicators(state_indicators: "csr_array", mode: Ints) -> "csr_array":
    """For each row, a 1 at each of the flat scores that enter the log posterior of its `mode`."""
    from scipy.sparse import csr_array

    row_count, table_rows = state_indicators.shape
    mode_of_entry = np.repeat(mode, np.diff(state_indicators.indptr))
    flat_places = state_indicators.indices * len(MODES) + mode_of_entry
    shape = (row_count, table_rows * len(MODES))
    return csr_array((state_indicators.data, flat_places, state_indicators.indptr), shape)


def _default_scores(network: ModeNetwork) -> Floats:
    """The stacked scores of the tempered network, flat."""
    state_scores = [DEFAULT_POWER * _centred_logs(node.table) for node in network.nodes.values()]
    return np.vstack([np.log(network.shares), *state_scores]).ravel()


def _adjustments(network: ModeNetwork) -> "csr_array":
    """A column for each shift, power and curve, of what one unit of it adds to the flat scores.

    The regression penalises all coefficients alike, so each column is divided by the root of its own penalty.
    """
    from scipy.sparse import block_diag, csr_array

    each_mode = np.eye(len(MODES))
    blocks = [each_mode / np.sqrt(SHIFT_PENALTY)]
    for node in network.nodes.values():
        power = _centred_logs(node.table).ravel() / np.sqrt(POWER_PENALTY)
        curves = np.kron(_slope_and_bend(len(node.table)), each_mode) / np.sqrt(CURVE_PENALTY)
        blocks.append(np.column_stack([power, curves]))
    return block_diag([csr_array(block) for block in blocks], format="csr")


def _centred_logs(table: Floats) -> Floats:
    """The logarithms of a table, less each state's mean over the modes, which favours none of them."""
    logs = np.log(table)
    centred: Floats = logs - logs.mean(axis=1, keepdims=True)
    return centred


def _slope_and_bend(states: int) -> Floats:
    """Two columns of values for a node's states. The last state is "unknown", which neither changes."""
    slope = np.linspace(-2, 2, states - 1)
    bend = np.abs(slope) - 1
    return np.vstack([np.column_stack([slope, bend]), [0, 0]])
