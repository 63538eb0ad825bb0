"""The lines and stops that a project knows, and their indexes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import shapely

from tripmill.columns import numbers
from tripmill.errors import UsageError
from tripmill.transit.grid import LineGrid

_MOTORWAY_CLASSES = ("motorway", "motorway_link")
_COLUMNS = ["mode", "name", "geometry"]


@dataclass(frozen=True, eq=False)
class Transit:
    """What `read_transit` returns. Its frames are like the tables `transit_lines` and `transit_stops`."""

    lines: pd.DataFrame
    stops: pd.DataFrame

    @classmethod
    def of_shapes(cls, sources: Sequence[pd.DataFrame]) -> "Transit":
        """From frames of `mode, name, geometry`, whose geometries are Shapely's lines and points in degrees."""
        shapes = pd.concat([pd.DataFrame(columns=_COLUMNS), *sources], ignore_index=True)
        geometry = shapes.geometry.to_numpy(object)
        name = shapes["name"].astype("str").str.strip()
        rows = pd.DataFrame({"mode": shapes["mode"].astype("str"), "name": name.where(name != "")})

        is_line = shapely.get_dimensions(geometry) == 1
        lines = rows[is_line].assign(geometry=shapely.to_wkb(geometry[is_line], output_dimension=2))
        lon_lat, point = shapely.get_coordinates(geometry[~is_line], return_index=True)
        stops = rows[~is_line].take(point).assign(lat=lon_lat[:, 1], lon=lon_lat[:, 0])
        return cls(lines.drop_duplicates(ignore_index=True), stops.drop_duplicates(ignore_index=True))

    def with_motorways(self, edges: pd.DataFrame) -> "Transit":
        """The same with the motorways of a frame like the table `edges`, unless it has motorways of its own."""
        if (self.lines["mode"] == "motorway").any():
            return self
        motorways = edges[edges.road_class.isin(_MOTORWAY_CLASSES) & ~edges.wrong_way]
        shapes = np.asarray(motorways.geometry, object)
        wkb = shapely.to_wkb(shapes) if shapely.is_geometry(shapes).all() else shapes
        rows = pd.DataFrame({"mode": "motorway", "name": motorways["name"].astype("str"), "geometry": wkb})
        return Transit(pd.concat([self.lines, rows]).drop_duplicates(ignore_index=True), self.stops)

    @property
    def is_empty(self) -> bool:
        """Whether there is neither a line nor a stop."""
        return len(self.lines) + len(self.stops) == 0

    def build_indexes(self) -> tuple[LineGrid, LineGrid]:
        """Build both indexes now, so that threads which use them later need not wait for each other."""
        return self.line_grid, self.stop_grid

    @cached_property
    def line_grid(self) -> LineGrid:
        """The index of the lines."""
        shapes = shapely.from_wkb([bytes(wkb) for wkb in self.lines.geometry])
        return LineGrid.of_lines(self.lines["mode"], self.lines["name"], shapes)

    @cached_property
    def stop_grid(self) -> LineGrid:
        """The index of the stops."""
        return LineGrid.of_points(self.stops["mode"], numbers(self.stops, "lat"), numbers(self.stops, "lon"))


def checked_transit(transit: object) -> Transit | None:
    """The library's argument `transit`. One that holds nothing is the same as none."""
    if transit is not None and not isinstance(transit, Transit):
        raise UsageError(f"`transit` must come from tripmill.read_transit, but it is a {type(transit).__name__}")
    return None if transit is None or transit.is_empty else transit
