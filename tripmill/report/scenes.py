"""What a map shows, as plain data. `maps.js` projects it, and has plotly.js draw it."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.kernels import Floats, Ints

UNITS_PER_DEGREE = 1_000_000  # positions travel as 32-bit integers, good to 11 cm
_SMALLEST_VIEW_DEGREES = 0.004
_CORE_SHARE, _CORE_REACH = 0.8, 1.5  # a cluster reaches half as far again as its nearest four fifths
_RING = np.linspace(0, 2 * np.pi, 33)


class Style(NamedTuple):
    """One entry of a map's legend. `size` is the width of a line or a dot, in pixels."""

    label: str
    colour: str
    size: float
    dashed: bool = False


class Note(NamedTuple):
    """The answer to a click."""

    title: str
    detail: str


class Shapes(NamedTuple):
    """Runs of positions: rows of longitude and latitude, and the feature that each run belongs to."""

    points: Floats
    sizes: Ints
    feature: Ints

    @classmethod
    def of(cls, runs: Sequence[Floats]) -> "Shapes":
        """One feature for each array of positions."""
        sizes = np.array([len(run) for run in runs], np.int64)
        return cls(np.concatenate([np.empty((0, 2)), *runs]), sizes, np.arange(len(runs)))

    @classmethod
    def dots(cls, positions: ArrayLike) -> "Shapes":
        """One feature for each pair of longitude and latitude."""
        points = np.asarray(positions, float).reshape(-1, 2)
        return cls(points, np.ones(len(points), np.int64), np.arange(len(points)))

    @classmethod
    def from_wkb(cls, geometries: Sequence[bytes | None]) -> "Shapes":
        """Lines, and the outlines of polygons."""
        shapes = shapely.from_wkb(np.array(geometries, object))
        is_area = shapely.get_dimensions(shapes) == 2
        shapes[is_area] = shapely.boundary(shapes[is_area])
        parts, feature = shapely.get_parts(shapes, return_index=True)
        return cls(shapely.get_coordinates(parts), shapely.get_num_coordinates(parts), feature)

    def packed(self) -> dict[str, str]:
        """Each array as base64, which is half the size of JSON numbers and far quicker to write."""
        arrays = self._replace(points=np.rint(self.points * UNITS_PER_DEGREE))._asdict()
        return {name: b64encode(values.astype("<i4").tobytes()).decode() for name, values in arrays.items()}


@dataclass(frozen=True)
class Layer:
    """Features of one kind. `classes` gives each one's style, or -1 to hide it, in each of the scene's views.

    A label is a dot that bears its feature's number, from 1.
    """

    name: str
    kind: Literal["lines", "areas", "dots", "labels"]
    shapes: Shapes
    styles: Sequence[Style]
    classes: Sequence[Sequence[int]] = ()
    notes: Sequence[Note] = ()

    @property
    def legend(self) -> list[Style]:
        """The named styles that are in use."""
        used = set().union(*self.classes) if self.classes else {0} if len(self.shapes.points) else set()
        return [style for place, style in enumerate(self.styles) if place in used and style.label]

    def packed(self) -> dict[str, Any]:
        return vars(self) | {"shapes": self.shapes.packed(), "styles": [style._asdict() for style in self.styles]}


class Box(NamedTuple):
    """Bounds in degrees. Across the 180th meridian `east` is over 180."""

    west: float
    south: float
    east: float
    north: float

    @classmethod
    def around(cls, points: Floats) -> "Box":
        """The narrowest box that holds the positions, with some room."""
        lon = np.sort((points[:, 0] + 180) % 360 - 180)
        widest_gap = np.argmax(np.diff(lon, prepend=lon[-1] - 360))
        west, east = lon[widest_gap], lon[widest_gap - 1] + (360 if widest_gap else 0)
        south, north = points[:, 1].min(), points[:, 1].max()
        wider, higher = (max(0.12 * span, _SMALLEST_VIEW_DEGREES - span) / 2 for span in (east - west, north - south))
        return cls(*map(float, (west - wider, south - higher, east + wider, north + higher)))

    @classmethod
    def around_most(cls, points: Floats) -> "Box":
        """The box of the main cluster, so that one holiday abroad does not shrink a city to a dot."""
        west = cls.around(points).west
        unwrapped = np.column_stack([(points[:, 0] - west) % 360, points[:, 1]])
        apart = np.hypot(*(unwrapped - np.median(unwrapped, axis=0)).T)
        reach = _CORE_REACH * np.quantile(apart, _CORE_SHARE)
        return cls.around(points if apart.max() <= 2 * reach else points[apart <= reach])


@dataclass(frozen=True)
class Scene:
    """A map that opens on `box`. `views` names alternatives, such as the periods of the day."""

    layers: Sequence[Layer]
    box: Box
    views: Sequence[str] = ()
    first_view: int = 0

    @classmethod
    def fitting(cls, *layers: Layer) -> "Scene":
        return cls(layers, Box.around(np.concatenate([layer.shapes.points for layer in layers])))

    def packed(self) -> dict[str, Any]:
        return {"layers": [layer.packed() for layer in self.layers], "box": self.box._asdict()}


def circle(lon: float, lat: float, radius_m: float) -> Floats:
    """The outline of a circle on the ground."""
    reach = radius_m / METRES_PER_DEGREE
    east = np.clip(reach * np.cos(_RING) / np.cos(np.radians(lat)), -180, 180)
    return np.column_stack([lon + east, lat + reach * np.sin(_RING)])


def arc(start: tuple[float, float], end: tuple[float, float]) -> Floats:
    """A line between two positions that bows to its right, so that the way back lies apart from it."""
    squeeze = np.cos(np.radians((start[1] + end[1]) / 2))
    east, north = (end[0] - start[0] + 180) % 360 - 180, end[1] - start[1]
    along = np.linspace(0, 1, 25)[:, None]
    bowed: Floats = start + along * (east, north) + 0.4 * along * (1 - along) * (north / squeeze, -east * squeeze)
    return bowed
