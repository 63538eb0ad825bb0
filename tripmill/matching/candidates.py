"""The positions on the roads at which a fix may have been taken."""

import numpy as np

from tripmill.kernels import lean
from tripmill.matching.lattice import Lattice
from tripmill.matching.model import Model, observation_cost
from tripmill.roads.grid import Grid, streets_near
from tripmill.roads.shapes import Shapes


@lean
def streets_for(
    shapes: Shapes, grid: Grid, model: Model, lat: float, lon: float, noise_m: float, near: np.ndarray
) -> int:
    """Fill `near` with the streets that are not much farther than the nearest one, and say how many."""
    margin_m = model.radius_m if model.paper else max(model.p[0].near_m, model.p[0].near * noise_m)
    radius_m = min(model.radius_m, 1.25 * margin_m)
    while True:  # most fixes lie on a road, and a small circle is quicker
        count = streets_near(shapes, grid, lat, lon, radius_m, near)
        wanted_m = min(model.radius_m, near[0].distance_m + margin_m) if count else model.radius_m
        if wanted_m <= radius_m:
            break
        radius_m = wanted_m
    while count and near[count - 1].distance_m > wanted_m:
        count -= 1
    return count


@lean
def propose(
    lattice: Lattice, edges: np.ndarray, model: Model, streets: int, noise_m: float, first: int, weight: float
) -> int:
    """Add a state, from `first` on, for each direction of the streets in `lattice.near`. Gives the end of them.

    A junction is the end of the edges that lead to it, so the start of an edge is no candidate.
    """
    past = first
    for k in range(streets):
        near = lattice.near[k]
        observation = weight * observation_cost(model, near.distance_m, noise_m)
        for edge in range(2 * near.street, 2 * near.street + 2):
            offset_m = edges[edge].length_m - near.along_m if edge & 1 else near.along_m
            if not edges[edge].wrong_way if model.paper else offset_m > 0:
                state = lattice.states[past]
                state.edge, state.offset_m, state.distance_m = edge, offset_m, near.distance_m
                state.observation = observation + model.p[0].wrong_fix * edges[edge].wrong_way
                past += 1
    return past
