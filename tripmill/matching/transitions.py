"""For the default method: the cheapest way to each candidate of a fix from the candidates of an earlier fix.

Only a way that ends within the beam of the best one matters, so a distance table is built only as far as such a way
could run. Whatever a longer table holds beyond that cannot win. Results therefore never depend on what tables exist.
"""

from typing import NamedTuple

from tripmill.kernels import Record, as_int64, inner
from tripmill.matching import model
from tripmill.matching.job import SAME_EDGE, MatchJob
from tripmill.matching.lattice import keep_if_cheaper
from tripmill.matching.model import MatchStep
from tripmill.matching.tables import (
    REACH_GROWTH,
    DistanceTable,
    build_table,
    path_between_edges,
    prefetch_entry,
    stored_table,
)

_FIRST_SEARCH_COST = 12.0  # a first search finds the transitions up to this cost; it affects only the speed
_NO_SEARCH_M = -2.0  # less than the reach of an empty table


class LayerLink(NamedTuple):
    """A step from an `earlier` layer to the open `layer`."""

    earlier: Record
    layer: Record
    step: MatchStep
    skip_cost: float
    """The cost of the fixes between the two layers."""
    beam: float
    most_cost: float
    """No way that costs more than this is taken."""


@inner
def add_transitions(job: MatchJob, link: LayerLink) -> None:
    """Lower the costs of the open layer's candidates by ways from the earlier layer.

    The tables that already exist are read first. That brings the layer's least cost down, and so shortens the
    searches that are still needed.
    """
    tables = job.router.tables
    edges = job.router.graph.edges
    source_rows = range(link.earlier.first, link.earlier.past)

    # Start to load the entries that will be needed.
    for row in source_rows:
        table = stored_table(tables, as_int64(edges[job.candidates[row].edge].head))
        for target_row in range(link.layer.first, link.layer.past):
            prefetch_entry(tables, table, as_int64(edges[job.candidates[target_row].edge].first_tail))

    # Try the tables as they are.
    for row in source_rows:
        table = stored_table(tables, as_int64(edges[job.candidates[row].edge].head))
        _try_table(job, link, row, table)

    # Extend each table until nothing beyond it could matter.
    for row in source_rows:
        source = job.candidates[row]
        edge = edges[source.edge]
        while _needed_reach_m(link, source, edge) > source.tried_reach_m:
            table = stored_table(tables, as_int64(edge.head))  # it may have grown for another candidate
            if table.reach_m <= source.tried_reach_m:
                reach_m = _next_reach_m(link, source, edge)
                table = build_table(job.router, as_int64(edge.head), int(reach_m) + 1)
            _try_table(job, link, row, table)


@inner
def _highest_useful_cost(link: LayerLink) -> float:
    """A way that costs more than this would be refused or pruned."""
    return float(min(link.most_cost, link.layer.least_cost + link.beam))


@inner
def _needed_reach_m(link: LayerLink, source: Record, edge: Record) -> float:
    """How far the table at the end of a candidate's edge must reach, to hold every path that could matter."""
    spare_cost = _highest_useful_cost(link) - source.cost - link.skip_cost - link.layer.least_observation_cost
    if spare_cost < 0:
        return _NO_SEARCH_M
    rest_of_edge_m = (edge.length_m - source.offset_m) * edge.weight
    return float(model.affordable_m(link.step, spare_cost) - rest_of_edge_m + 1)  # a metre more, against rounding


@inner
def _next_reach_m(link: LayerLink, source: Record, edge: Record) -> float:
    """How far to search next. Searches start short and grow, because each path that is found lessens the need."""
    first_reach_m = min(_needed_reach_m(link, source, edge), model.affordable_m(link.step, _FIRST_SEARCH_COST))
    grown_reach_m = REACH_GROWTH * source.tried_reach_m
    return float(max(first_reach_m, grown_reach_m))


@inner
def _try_table(job: MatchJob, link: LayerLink, source_row: int, table: DistanceTable) -> None:
    """Try the paths that a table holds, from one candidate to each candidate of the open layer."""
    edges = job.router.graph.edges
    source = job.candidates[source_row]
    source.tried_reach_m = table.reach_m
    from_edge = edges[source.edge]
    rest_of_edge_m = from_edge.length_m - source.offset_m
    banned_turn_m = model.BANNED_TURN_COST * link.step.scale_m

    for target_row in range(link.layer.first, link.layer.past):
        target = job.candidates[target_row]
        to_edge = edges[target.edge]
        begins_wrong_way = to_edge.wrong_way and not from_edge.wrong_way
        wrong_way_cost = model.WRONG_WAY_COST * begins_wrong_way
        cost_without_path = source.cost + link.skip_cost + target.observation_cost + wrong_way_cost
        if cost_without_path > min(target.cost, _highest_useful_cost(link)):
            continue

        # Along the same edge. A target that lies behind the source may be noise, or may follow a lap of the block,
        # so both ways to it are tried.
        if target.edge == source.edge:
            ahead_m = target.offset_m - source.offset_m
            if ahead_m >= -job.parameters.radius_m:
                cost = _cost_along_edge(link.step, to_edge, ahead_m, cost_without_path)
                if cost <= link.most_cost:
                    keep_if_cheaper(link.layer, target, cost, source_row, as_int64(SAME_EDGE), 0.0)
            if ahead_m >= 0:
                continue

        # Through the junction at which the target's edge begins.
        for tail in range(as_int64(to_edge.first_tail), to_edge.past_tail):
            between_cost_m, between_length_m = path_between_edges(
                job.router, table, source.edge, target.edge, tail, banned_turn_m
            )
            weighted_m = rest_of_edge_m * from_edge.weight + between_cost_m + target.offset_m * to_edge.weight
            if weighted_m <= link.step.longest_m:
                length_m = rest_of_edge_m + between_length_m + target.offset_m
                top_mps = max(from_edge.top_mps, to_edge.top_mps)
                cost = cost_without_path + model.transition_cost(link.step, length_m, weighted_m, top_mps)
                if cost <= link.most_cost:
                    keep_if_cheaper(link.layer, target, cost, source_row, tail, between_cost_m)


@inner
def _cost_along_edge(step: MatchStep, edge: Record, ahead_m: float, cost_without_path: float) -> float:
    """The cost after a move along one edge. A move backward is an error of position, and costs as one."""
    error_cost = model.observation_cost(ahead_m, step.noise_m) if ahead_m < 0 else 0.0
    length_m = max(0.0, ahead_m)
    return cost_without_path + error_cost + model.transition_cost(step, length_m, length_m * edge.weight, edge.top_mps)
