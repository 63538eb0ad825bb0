"""What a map shows, as plain data. `layers.js` hands it to MapLibre."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.kernels import Floats, Ints

UNITS_PER_DEGREE = 1_000_000  # a page holds positions as 32-bit integers, which are good to 11 cm
_SMALLEST_VIEW_DEGREES = 0.004  # about 400 m
_ROOM_SHARE = 0.12  # a view is this much wider and higher than what it shows
# The main cluster reaches half as far again from its middle as the nearest four fifths of the positions do.
_CORE_SHARE = 0.8
_CORE_REACH = 1.5
_CIRCLE_ANGLES = np.linspace(0, 2 * np.pi, 33)
_ARC_POINTS = 25
_ARC_BOW = 0.4  # the middle of an arc lies a quarter of this share of its length to the side


class Style(NamedTuple):
    """How features are drawn. `size` is the width of a line or a dot, in pixels. A `label` puts it in the legend.

    A line may bear `arrows` of direction, and may lie `offset` pixels to its right. An area whose size is 0 is solid.
    """

    label: str
    colour: str
    size: float
    dashed: bool = False
    arrows: bool = False
    offset: float = 0


class Note(NamedTuple):
    """What the page says of a feature when it is clicked."""

    title: str
    detail: str


class MapShapes(NamedTuple):
    """The lines or dots of a layer's features. A feature may have several parts.

    `points` has a row of longitude and latitude for each position, part after part. For each part, `sizes` has its
    number of positions, and `feature` has the number of its feature.
    """

    points: Floats
    sizes: Ints
    feature: Ints

    @classmethod
    def of(cls, lines: Sequence[Floats]) -> "MapShapes":
        """One feature for each array of positions."""
        points = np.concatenate([np.empty((0, 2)), *lines])
        sizes = np.array([len(line) for line in lines], np.int64)
        return cls(points, sizes, np.arange(len(lines)))

    @classmethod
    def dots(cls, positions: ArrayLike) -> "MapShapes":
        """One feature for each pair of longitude and latitude."""
        points = np.asarray(positions, float).reshape(-1, 2)
        return cls(points, np.ones(len(points), np.int64), np.arange(len(points)))

    @classmethod
    def from_wkb(cls, geometries: Sequence[bytes | None]) -> "MapShapes":
        """One feature for each line, or for the outline of each polygon."""
        return cls.from_shapes(shapely.from_wkb(np.array(geometries, object)))

    @classmethod
    def from_shapes(cls, geometries: ArrayLike) -> "MapShapes":
        """The same, from Shapely's geometries."""
        shapes = np.array(geometries, object)
        is_area = shapely.get_dimensions(shapes) == 2
        shapes[is_area] = shapely.boundary(shapes[is_area])
        parts, feature = shapely.get_parts(shapes, return_index=True)
        return cls(shapely.get_coordinates(parts), shapely.get_num_coordinates(parts), feature)

    def packed(self) -> dict[str, str]:
        """Each array as base64, which is half the size of JSON numbers and far quicker to write."""
        return {
            "points": _int32_base64(np.rint(self.points * UNITS_PER_DEGREE)),
            "sizes": _int32_base64(self.sizes),
            "feature": _int32_base64(self.feature),
        }


def _int32_base64(values: np.ndarray) -> str:
    return b64encode(values.astype("<i4").tobytes()).decode()


@dataclass(frozen=True)
class Layer:
    """Features of one kind. `names` are written on the map where there is room, the first before the others.

    `classes` has a list for each view of the scene, with each feature's index in `styles`, or -1 to hide it.
    Without `classes`, every feature has the first style.
    """

    name: str
    kind: Literal["lines", "areas", "dots"]
    shapes: MapShapes
    styles: Sequence[Style]
    classes: Sequence[Sequence[int]] = ()
    notes: Sequence[Note] = ()
    names: Sequence[str] = ()

    @property
    def legend(self) -> list[Style]:
        """The styles that have a label and are in use."""
        used = {index for view in self.classes for index in view}
        if not self.classes and len(self.shapes.points):
            used = {0}
        return [style for index, style in enumerate(self.styles) if index in used and style.label]

    def packed(self) -> dict[str, Any]:
        """The layer as JSON for the page."""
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
        lon, lat = points.T
        west, east = _narrowest_lon_range(lon)
        south = float(lat.min())
        north = float(lat.max())
        lon_margin = _margin(east - west)
        lat_margin = _margin(north - south)
        return cls(west - lon_margin, south - lat_margin, east + lon_margin, north + lat_margin)

    @classmethod
    def around_most(cls, points: Floats) -> "Box":
        """The box of the main cluster, so that one holiday abroad does not shrink a city to a dot."""
        whole = cls.around(points)
        lon, lat = points.T
        unwrapped_lon = (lon - whole.west) % 360
        from_middle = np.hypot(unwrapped_lon - np.median(unwrapped_lon), lat - np.median(lat))
        reach = _CORE_REACH * np.quantile(from_middle, _CORE_SHARE)
        if from_middle.max() <= 2 * reach:  # leaving the others out would gain little
            return whole
        return cls.around(points[from_middle <= reach])


def _narrowest_lon_range(lon: Floats) -> tuple[float, float]:
    """The west and east ends of what is left of the circle of longitudes without its widest gap."""
    in_order = np.sort((lon + 180) % 360 - 180)
    gap_before = np.diff(in_order, prepend=in_order[-1] - 360)
    after_widest = np.argmax(gap_before)
    if after_widest == 0:  # the gap holds the 180th meridian
        return float(in_order[0]), float(in_order[-1])
    return float(in_order[after_widest]), float(in_order[after_widest - 1] + 360)


def _margin(span: float) -> float:
    """The degrees to add on each side of a span."""
    return max(_ROOM_SHARE * span, _SMALLEST_VIEW_DEGREES - span) / 2


@dataclass(frozen=True)
class Scene:
    """A map that opens on `box`. `views` names alternatives, such as the periods of the day."""

    layers: Sequence[Layer]
    box: Box
    views: Sequence[str] = ()
    first_view: int = 0

    @classmethod
    def fitting(cls, *layers: Layer) -> "Scene":
        """A scene that opens on the whole of its layers."""
        points = np.concatenate([layer.shapes.points for layer in layers])
        return cls(layers, Box.around(points))

    def packed(self) -> dict[str, Any]:
        """The scene as JSON for the page."""
        return {"layers": [layer.packed() for layer in self.layers], "box": self.box._asdict()}


def circle(lon: float, lat: float, radius_m: float) -> Floats:
    """The outline of a circle on the ground."""
    radius_degrees = radius_m / METRES_PER_DEGREE
    north = radius_degrees * np.sin(_CIRCLE_ANGLES)
    east = radius_degrees * np.cos(_CIRCLE_ANGLES) / np.cos(np.radians(lat))
    return np.column_stack([lon + east.clip(-180, 180), lat + north])


def arc(start: tuple[float, float], end: tuple[float, float]) -> Floats:
    """A line from one longitude and latitude to another. It bows to its right, so the way back lies apart from it."""
    start_lon, start_lat = start
    end_lon, end_lat = end
    east = (end_lon - start_lon + 180) % 360 - 180
    north = end_lat - start_lat
    lon_scale = np.cos(np.radians((start_lat + end_lat) / 2))
    to_the_right = (north / lon_scale, -east * lon_scale)
    along = np.linspace(0, 1, _ARC_POINTS)[:, None]
    straight = start + along * (east, north)
    bowed: Floats = straight + _ARC_BOW * along * (1 - along) * to_the_right
    return bowed
