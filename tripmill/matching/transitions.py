"""One step of Viterbi's algorithm: the cheapest way to each state of a fix from the states of an earlier fix.

Only ways that end within the beam of the best are wanted, so a table grows only as far as such a way could run.
What a larger table holds beyond that cannot win, which is why results never depend on what the tables hold.
"""

from typing import Any, NamedTuple

from tripmill.kernels import inner
from tripmill.matching.intrinsics import widened
from tripmill.matching.lattice import SAME_EDGE, Job
from tripmill.matching.model import BANNED_TURN, WRONG_WAY, Step, affordable_m, observation_cost, transition_cost
from tripmill.matching.tables import Table, expect, new_table, path_between, stored_table

_GROWTH = 1.25  # a table that is searched again reaches at least this much farther
_FIRST_GUESS = 12.0  # the cost that a search allows for while no path is known


class Link(NamedTuple):
    """A step between two layers. `toll` is the cost of the fixes that it skips. No way over `ceiling` is taken."""

    earlier: Any
    layer: Any
    step: Step
    toll: float
    beam: float
    ceiling: float


@inner
def connect(job: Job, link: Link, best: float) -> float:
    """Lower the costs of the layer's states by way of the earlier layer. `best` is their least, before and after.

    The first round reads the tables as they are. That makes `best` low, and so the searches of the second short.
    """
    router, sources = job.router, range(link.earlier.first, link.earlier.past)
    for source in sources:
        table = stored_table(router, _vertex(job, source))
        for target in range(link.layer.first, link.layer.past):
            expect(router, table, widened(router.graph.edges[job.states[target].edge].first_tail))
    for source in sources:
        best = _offer(job, link, source, stored_table(router, _vertex(job, source)), best)
    for source in sources:
        while _wanted_m(job, link, source, best) > job.states[source].searched_m:
            reach_m = min(_wanted_m(job, link, source, best), affordable_m(job.model, link.step, _FIRST_GUESS))
            reach_m = max(reach_m, _GROWTH * job.states[source].searched_m)
            table = stored_table(router, _vertex(job, source))  # another state may have had it grown
            if table.reach_m <= job.states[source].searched_m:
                table = new_table(router, _vertex(job, source), int(reach_m) + 1)
            best = _offer(job, link, source, table, best)
    return best


@inner
def _vertex(job: Job, state: int) -> int:
    return widened(job.router.graph.edges[job.states[state].edge].head)


@inner
def _wanted_m(job: Job, link: Link, source: int, best: float) -> float:
    """How far the source's table must reach to hold every path that could count; under -1 for none."""
    state = job.states[source]
    edge = job.router.graph.edges[state.edge]
    slack = min(link.ceiling, best + link.beam) - state.cost - link.toll - link.layer.least_observation
    rest_m = (edge.length_m - state.offset_m) * edge.factor
    return affordable_m(job.model, link.step, slack) - rest_m + 1 if slack >= 0 else -2.0


@inner
def _offer(job: Job, link: Link, before: int, table: Table, best: float) -> float:
    """Try the paths that the table holds, from one state to each state of the layer."""
    source, edges = job.states[before], job.router.graph.edges
    source.searched_m = table.reach_m
    leaves = edges[source.edge]
    rest_m, ban_m = leaves.length_m - source.offset_m, BANNED_TURN * link.step.scale_m
    for k in range(link.layer.first, link.layer.past):
        target = job.states[k]
        enters = edges[target.edge]
        cost = source.cost + link.toll + target.observation + WRONG_WAY * (enters.wrong_way > leaves.wrong_way)
        if cost > min(target.cost, link.ceiling, best + link.beam):
            continue
        if target.edge == source.edge:
            best = min(best, _stay(job, link, before, target, cost))
            if target.offset_m >= source.offset_m:
                continue
        for tail in range(widened(enters.first_tail), enters.past_tail):
            via_m, path_m = path_between(job.router, table, source.edge, target.edge, tail, ban_m)
            weighted_m = rest_m * leaves.factor + via_m + target.offset_m * enters.factor
            if weighted_m <= link.step.limit_m:
                length_m, top_mps = rest_m + path_m + target.offset_m, max(leaves.top_mps, enters.top_mps)
                drive = transition_cost(job.model, link.step, target.observation, length_m, weighted_m, top_mps)
                best = min(best, _take(link, target, cost + drive, before, tail, via_m))
    return best


@inner
def _stay(job: Job, link: Link, before: int, target: Any, cost: float) -> float:
    """Try the way along one edge. A move backward is no driving but an error, and costs as one."""
    edge, ahead_m = job.router.graph.edges[target.edge], target.offset_m - job.states[before].offset_m
    if ahead_m < -(job.model.noise_m if job.model.paper else job.model.radius_m):
        return float(target.cost)
    if ahead_m < 0 and not job.model.paper:
        cost += observation_cost(job.model, ahead_m, link.step.noise_m)
    length_m = max(0.0, ahead_m)
    cost += transition_cost(job.model, link.step, target.observation, length_m, length_m * edge.factor, edge.top_mps)
    return _take(link, target, cost, before, SAME_EDGE, 0.0)


@inner
def _take(link: Link, target: Any, cost: float, before: int, via: int, via_m: float) -> float:
    """Keep a way if it is the cheapest yet, and give the target's cost. Ties do not depend on which came first."""
    if cost <= link.ceiling and (cost, target.before, target.via) < (target.cost, before, via):
        target.cost, target.before, target.via, target.via_m = cost, before, via, via_m
    return float(target.cost)
