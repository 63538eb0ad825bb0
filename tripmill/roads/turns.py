"""The turns from each edge onto the next, with the rules that bind them.

A restriction by way of another road forbids a turn only to those who came along certain edges. Each such approach gets
a copy of its last edge, with turns of its own, and the turns along the approach lead onto the copies. So a search moves
between *states*: the edges, which keep their numbers, followed by the copies.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from tripmill.kernels import Flags, Ints
from tripmill.ragged import bounds_of
from tripmill.roads.edges import opposite
from tripmill.roads.restrictions import Approach, EdgeJoins, TurnBan, turn_bans
from tripmill.roads.ways import Barrier, TurnRestriction
from tripmill.tracks import ranges

ModeSets = NDArray[np.uint8]


class Turns(NamedTuple):
    """The turns at the end of state `s` are `bounds[s]` up to `bounds[s + 1]`. Turn `t` leads to the state `onto[t]`.

    Every turn is listed, including those that break a rule. The last turn of each state is its U-turn.
    """

    edge: NDArray[np.int32]
    """The edge of each state."""
    end_junction: NDArray[np.int32]
    """The junction at which each state ends."""
    bounds: NDArray[np.int32]
    onto: NDArray[np.int32]
    banned: ModeSets
    """The modes that a restriction or a barrier keeps from each turn."""
    gated: ModeSets
    """The modes that a gate lets through only for some purposes."""

    def from_edges(self) -> NDArray[np.int32]:
        """The edge that each turn leaves."""
        return self.edge.repeat(np.diff(self.bounds))

    def onto_edges(self) -> NDArray[np.int32]:
        """The edge that each turn enters."""
        return self.edge[self.onto]

    def u_turns(self) -> Flags:
        """Whether each turn leads back along the same street."""
        leads_back = np.zeros(len(self.onto), bool)
        leads_back[self.bounds[1:] - 1] = True
        return leads_back

    def of(self, state: int) -> slice:
        """The turns at the end of a state."""
        return slice(self.bounds[state], self.bounds[state + 1])


def find_turns(
    start_node: Ints, way_id: Ints, restrictions: Sequence[TurnRestriction], barriers: Sequence[Barrier]
) -> Turns:
    """Join the edges, given the node at which each starts and the way that it is part of."""
    edge = np.arange(len(start_node), dtype=np.int32)
    start_junction, _ = pd.factorize(start_node)
    end_junction = start_junction[opposite(edge)].astype(np.int32)

    # Junction `j` is left by the edges `exits[exit_bounds[j]:exit_bounds[j + 1]]`.
    exits = np.argsort(start_junction, kind="stable").astype(np.int32)
    exit_bounds = bounds_of(np.bincount(start_junction))

    first_exit = exit_bounds[end_junction]
    past_exit = exit_bounds[end_junction + 1]
    onto = exits[ranges(first_exit, past_exit)]
    bounds = bounds_of(past_exit - first_exit).astype(np.int32)
    u_turn = np.flatnonzero(onto == opposite(edge).repeat(np.diff(bounds)))
    onto[u_turn] = onto[bounds[1:] - 1]
    onto[bounds[1:] - 1] = opposite(edge)
    turns = Turns(edge, end_junction, bounds, onto, np.zeros(len(onto), np.uint8), np.zeros(len(onto), np.uint8))
    end_node = start_node[opposite(edge)]
    _apply_barriers(turns, end_node, barriers)
    return _with_bans(turns, turn_bans(restrictions, EdgeJoins(bounds, onto, way_id, end_node)))


def _apply_barriers(turns: Turns, end_node: Ints, barriers: Sequence[Barrier]) -> None:
    """Mark every turn that passes a barrier. Anyone may turn back at one."""
    barrier_at = {barrier.node: barrier for barrier in barriers}
    for edge in np.flatnonzero(np.isin(end_node, list(barrier_at))).tolist():
        barrier = barrier_at[end_node[edge]]
        passes = turns.onto[turns.of(edge)] != opposite(edge)
        turns.banned[turns.of(edge)][passes] |= barrier.stops
        turns.gated[turns.of(edge)][passes] |= barrier.limits


def _with_bans(plain: Turns, bans: dict[Approach, list[TurnBan]]) -> Turns:
    """The turns with a copy for each approach of several edges, and with the bans marked."""
    long_approaches = sorted({approach[:size] for approach in bans for size in range(2, len(approach) + 1)})
    copies = {approach: state for state, approach in enumerate(long_approaches, len(plain.edge))}
    turns = _with_copies(plain, np.array([approach[-1] for approach in long_approaches], np.int32))

    first_edges = {approach[:1]: approach[0] for approach in bans}
    for approach, state in (first_edges | copies).items():
        onto_edges = plain.onto[plain.of(approach[-1])].tolist()
        for turn, onto in enumerate(onto_edges, turns.bounds[state]):
            for ending in _endings(approach):
                for ban in bans.get(ending, ()):
                    turns.banned[turn] |= ban.modes if onto in ban.onto else 0
            longer_approaches = [ending for ending in _endings((*approach, onto)) if ending in copies]
            turns.onto[turn] = copies[longer_approaches[0]] if longer_approaches else onto
    return turns


def _with_copies(turns: Turns, copied_edge: NDArray[np.int32]) -> Turns:
    edge = np.concatenate([turns.edge, copied_edge])
    bounds = turns.bounds.astype(np.int64)
    copied_turns = ranges(bounds[copied_edge], bounds[copied_edge + 1])
    return Turns(
        edge=edge,
        end_junction=turns.end_junction[edge],
        bounds=bounds_of(np.diff(turns.bounds)[edge]).astype(np.int32),
        onto=np.concatenate([turns.onto, turns.onto[copied_turns]]),
        banned=np.concatenate([turns.banned, turns.banned[copied_turns]]),
        gated=np.concatenate([turns.gated, turns.gated[copied_turns]]),
    )


def _endings(approach: Approach) -> list[Approach]:
    """An approach, and then ever shorter parts of its end."""
    return [approach[first:] for first in range(len(approach))]
