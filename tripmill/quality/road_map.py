"""What is wrong with the road map itself, and where the trips show it to be incomplete."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from tripmill.geodesy import distances_m, in_space
from tripmill.kernels import Floats
from tripmill.quality.checks import Check, Concern
from tripmill.roads import Roads
from tripmill.roads.classes import UNKNOWN_CLASS
from tripmill.roads.grid import streets_near

# These values are judgements.
_CLASSLESS_SHARE = 0.9  # of the roads' length, in one class
_FEWEST_EDGES_WITH_TWO_CLASSES = 1000  # a village may be all residential streets, but no town is
_FEWEST_EDGES_WITH_A_ONE_WAY = 80
OFF_MAP_FIX_SHARE = 0.1  # a trip is off the map if more than this share of its fixes are
_MOST_OFF_MAP_TRIP_SHARE = 0.2
_HOLE_RADIUS_M = 400.0  # with a fix a minute, the routes that break at one hole end this far apart
_WIDEST_HOLE_M = 1500.0  # a longer break is placed where the route ends, and a shorter one halfway across
_FEWEST_BREAKS = 5
_LEAST_BREAK_SHARE = 0.005  # of the trips
_MOST_HOLES = 10
_MOST_BREAKS = 20_000  # an even sample of this many is enough to find the holes

CLASSES = Concern(
    name="map_classes",
    description="The map tells main roads from side streets.",
    table_name="edges",
    title="The map has no road classes",
    advice="{share:.0%} of its roads have {what}, so a motorway counts as a side street, and routes and detours are "
    "less sure. Use an OpenStreetMap extract, or give the layer a column `highway` with OSM's classes.",
)
ONE_WAY_RULES = Concern(
    name="map_one_way",
    description="The map has one-way rules.",
    table_name="edges",
    title="The map has no one-way rules",
    advice="Every road counts as two-way, so a best route may be one that nobody may drive, and an honest ride may "
    "look like a detour. Use an OpenStreetMap extract, or give the layer a column `oneway`.",
)
COVERAGE = Concern(
    name="map_coverage",
    description="Most trips stay on the map.",
    table_name="matched_fixes",
    title="Many trips run off the map",
    advice="{off_map:,} of {trips:,} trips ({share:.0%}) run where the map has no roads. Their routes are incomplete, "
    "and the map cannot judge them. Use a map that covers more of the area.",
)
HOLES = Concern(
    name="map_holes",
    description="There is no place at which many routes break.",
    table_name="routes",
    title="Many routes break at one place",
    advice="A road may be missing there, or two roads may not be joined. Mend the map at that place.",
)


def attribute_checks(by_class: pd.DataFrame) -> list[Check]:
    """Checks on `edges, length_m, wrong_way_edges` for each `road_class` of the roads that motor vehicles can use."""
    if by_class.empty:
        return []
    commonest = by_class.loc[by_class.length_m.idxmax()]
    share = commonest.length_m / by_class.length_m.sum()
    is_unknown = commonest.road_class == UNKNOWN_CLASS
    edge_count = by_class.edges.sum()
    is_one_class = len(by_class) == 1 and edge_count >= _FEWEST_EDGES_WITH_TWO_CLASSES
    lacks_classes = is_one_class or (is_unknown and share >= _CLASSLESS_SHARE)
    lacks_one_ways = not by_class.wrong_way_edges.any() and (
        lacks_classes or edge_count >= _FEWEST_EDGES_WITH_A_ONE_WAY
    )
    what = "no class that OSM knows" if is_unknown else f"the class {commonest.road_class}"
    return [
        CLASSES.check(_whole_map(is_at_fault=lacks_classes), advice=CLASSES.advice.format(share=share, what=what)),
        ONE_WAY_RULES.check(_whole_map(is_at_fault=lacks_one_ways)),
    ]


def coverage_check(trips: int, off_map: int) -> Check:
    """The check on how many of the trips that were to be matched are off the map."""
    share = off_map / max(trips, 1)
    advice = COVERAGE.advice.format(off_map=off_map, trips=trips, share=share)
    return COVERAGE.check(_whole_map(is_at_fault=share > _MOST_OFF_MAP_TRIP_SHARE), advice=advice)


def holes_check(breaks: pd.DataFrame, trips: int, roads: Roads) -> Check:
    """A finding for each place at which many routes break. `breaks` has where each ends, and where it resumes."""
    every = 1 + len(breaks) // _MOST_BREAKS
    lat, lon = _break_positions(breaks[::every])
    points = in_space(lat, lon)
    least_breaks = max(_FEWEST_BREAKS, _LEAST_BREAK_SHARE * trips)
    advice: list[str] = []
    while len(points) and len(advice) < _MOST_HOLES:
        tree = KDTree(points)
        densest = tree.query_ball_point(points, _HOLE_RADIUS_M, return_length=True).argmax()
        members = tree.query_ball_point(points[densest], _HOLE_RADIUS_M, return_sorted=True)
        if every * len(members) < least_breaks:
            break
        middle = members[np.linalg.norm(points[members] - points[members].mean(axis=0), axis=1).argmin()]
        place = _place_in_words(lat[middle], lon[middle], roads)
        advice.append(f"{every * len(members):,} routes break near {place}. {HOLES.advice}")
        is_elsewhere = np.linalg.norm(points - points[middle], axis=1) > 2 * _HOLE_RADIUS_M
        lat = lat[is_elsewhere]
        lon = lon[is_elsewhere]
        points = points[is_elsewhere]
    return HOLES.check(pd.DataFrame({"advice": advice}))


def _whole_map(*, is_at_fault: bool) -> pd.DataFrame:
    """The culprits of a finding that concerns no one subject or file."""
    return pd.DataFrame({"subject": [None] if is_at_fault else []})


def _break_positions(breaks: pd.DataFrame) -> tuple[Floats, Floats]:
    ends = breaks[["end_lat", "end_lon", "resume_lat", "resume_lon"]]
    end_lat, end_lon, resume_lat, resume_lon = ends.to_numpy(np.float64).T.copy()
    share = np.where(distances_m(end_lat, end_lon, resume_lat, resume_lon) < _WIDEST_HOLE_M, 0.5, 0.0)
    lon_change = (resume_lon - end_lon + 180) % 360 - 180
    return end_lat + share * (resume_lat - end_lat), (end_lon + share * lon_change + 180) % 360 - 180


def _place_in_words(lat: float, lon: float, roads: Roads) -> str:
    """The position, and the nearest street with a name, if one is near."""
    (nearest,) = streets_near(roads.shapes, roads.grid, np.array([lat]), np.array([lon]), _HOLE_RADIUS_M, 10)
    names = roads.name[2 * nearest["street"][np.isfinite(nearest["distance_m"])]]
    streets = [f", by {roads.names[name]}" for name in names if name >= 0]
    return f"{lat:.4f}, {lon:.4f}{''.join(streets[:1])}"
