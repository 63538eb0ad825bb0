"""The submode and the line of a piece, where the map leaves no doubt of them."""

import numpy as np
import pandas as pd

from tripmill.modes.on_lines import OnLines
from tripmill.transit import Transit
from tripmill.transit.grid import LINE_MODES, mode_columns

# Both were set by judgement.
_MOST_OF_THE_WAY = 0.7
_CLEAR_LEAD = 0.1  # of the way, over the next best

_RAIL_SUBMODES = mode_columns("tram", "metro", "train")
_COLUMNS_OF_MODE = {
    "bus": mode_columns("bus"),
    "rail": mode_columns("tram", "metro", "train", "rail"),
    "other": mode_columns("ferry"),
}


def line_names(lines: OnLines, transit: Transit) -> dict[str, np.ndarray]:
    """What each piece would be called under each mode, as the columns `<mode>_line` and `<mode>_submode`."""
    names = {f"{mode}_line": _line(lines, columns, transit) for mode, columns in _COLUMNS_OF_MODE.items()}
    names["rail_submode"] = _submode(lines, _RAIL_SUBMODES)
    names["other_submode"] = _submode(lines, _COLUMNS_OF_MODE["other"])
    return names


def named_by_map(pieces: pd.DataFrame, modes: pd.Index, column: str) -> pd.Series:
    """The `submode` or the `line` of each piece, given its mode."""
    names = pd.Series(None, pieces.index, dtype="str")
    for mode in _COLUMNS_OF_MODE:
        if f"{mode}_{column}" in pieces:
            names = names.mask(modes == mode, pieces[f"{mode}_{column}"])
    return names.astype("str")


def _submode(lines: OnLines, columns: list[int]) -> np.ndarray:
    shares = lines.share[:, columns]
    submodes = np.array([*(LINE_MODES[column] for column in columns), None], object)
    return np.asarray(submodes[np.where(_is_clear(shares), shares.argmax(axis=1), -1)])


def _line(lines: OnLines, columns: list[int], transit: Transit) -> np.ndarray:
    shares = np.nan_to_num(np.hstack([lines.route_share[:, columns], lines.rival_share[:, columns]]))
    best = shares[:, : len(columns)].argmax(axis=1)
    route = lines.route[:, columns][np.arange(len(best)), best]
    names = np.append(transit.line_grid.route_names.to_numpy(object, na_value=None), [None])
    return np.asarray(names[np.where(_is_clear(shares), route, -1)])


def _is_clear(shares: np.ndarray) -> np.ndarray:
    """Whether the greatest share in each row is most of the way, and well ahead of the others."""
    ordered = np.sort(np.column_stack([shares, np.zeros(len(shares))]), axis=1)
    return np.asarray((ordered[:, -1] > _MOST_OF_THE_WAY) & (ordered[:, -1] - ordered[:, -2] > _CLEAR_LEAD))
