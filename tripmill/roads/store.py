"""A prepared map as a file of plain arrays, which loads at once and can run no code."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np

from tripmill.roads.grid import Grid
from tripmill.roads.network import Roads
from tripmill.roads.shapes import Shapes
from tripmill.roads.turns import Turns

_GROUPS: dict[str, Any] = {"shapes": Shapes, "grid": Grid, "turns": Turns}
_COLUMNS = [field.name for field in fields(Roads) if field.init and field.name not in (*_GROUPS, "names")]


def save_roads(roads: Roads, path: Path) -> None:
    """Write the file whole, or not at all."""
    arrays = {name: getattr(roads, name) for name in _COLUMNS}
    for group in _GROUPS:
        arrays |= {f"{group}.{name}": array for name, array in getattr(roads, group)._asdict().items()}
    draft = path.with_suffix(".draft")
    with draft.open("wb") as file:
        np.savez(file, names=np.frombuffer(json.dumps(roads.names).encode(), np.uint8), **arrays)
    draft.replace(path)


def load_roads(path: Path) -> Roads:
    """Read what `save_roads` wrote."""
    with np.load(path, allow_pickle=False) as file:
        groups = {group: kind(*(file[f"{group}.{name}"] for name in kind._fields)) for group, kind in _GROUPS.items()}
        return Roads(**groups, **{name: file[name] for name in _COLUMNS}, names=json.loads(file["names"].tobytes()))
