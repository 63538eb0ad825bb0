"""The steps that decide what a release may show, by counting subjects in the tables of the exported run.

Each step is a file in `sql/exports` that leaves temporary tables and macros for later steps and for the rules.
What a step decides does not depend on which table is being exported, so the released tables agree with each other.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely

from tripmill.clock import zones
from tripmill.exports.release_rules import RELEASE_RULES
from tripmill.geodesy import METRES_PER_DEGREE
from tripmill.warehouse import Database

SAME_PLACE_M = 250.0  # a stop this near a home is at home, as in the survey's days


@dataclass(frozen=True)
class ReleaseStep:
    """`needs` are the steps whose tables it reads. `run` is given where a step takes more than its own SQL file."""

    needs: tuple[str, ...] = ()
    run: Callable[[Database], None] | None = None


def run_steps(database: Database, wanted: Iterable[str]) -> None:
    """Run the wanted steps and those that they need, each once."""
    done: set[str] = set()

    def run_step(name: str) -> None:
        if name in done:
            return
        step = STEPS[name]
        for needed in step.needs:
            run_step(needed)
        if step.run:
            step.run(database)
        else:
            database.execute(f"exports/{name}")
        done.add(name)

    for name in wanted:
        run_step(name)


def _decide_positions(database: Database) -> None:
    """Gather the positions that the rules declare, and hide them until enough subjects share each one that is left."""
    columns = [
        f"SELECT own.subject, '{table}.{prefix}' AS role, own.{prefix}lat AS lat, own.{prefix}lon AS lon "
        f"FROM {table} AS own {rule.join}"
        for table, rule in RELEASE_RULES.items()
        for prefix in rule.positions
    ]
    database.connection.execute(f"CREATE TEMP VIEW declared_positions AS {' UNION ALL '.join(columns)}")
    database.execute("exports/positions", same_place_degrees=SAME_PLACE_M / METRES_PER_DEGREE)
    _repeat(database, "exports/hide_positions")


def _decide_lengths(database: Database) -> None:
    database.execute("exports/lengths")
    _repeat(database, "exports/hide_lengths")


def _repeat(database: Database, one_round: str) -> None:
    """Run a round of hiding until it hides nothing more."""
    while database.record(one_round)["newly_hidden"]:
        pass


def _decide_road_costs(database: Database) -> None:
    """Give each traversal its period of the week, by the clock at the start of its edge, and count the subjects."""
    from tripmill.detours.periods import PERIODS, periods_at  # slow to import, and only this step needs it

    edges = database.query("exports/learned_traversals")
    first_points = shapely.get_point(shapely.from_wkb(edges.geometry.to_numpy()), 0)
    lon, lat = shapely.get_coordinates(first_points).T
    edge_zones = pd.DataFrame({"edge_id": edges.edge_id, "zone": zones(lat, lon).codes, "lat": lat, "lon": lon})

    quarters = database.query("exports/traversal_quarters", edge_zones=edge_zones)
    period = periods_at(np.array(quarters.quarter_s), np.array(quarters.lat), np.array(quarters.lon))
    quarters["period"] = pd.Index(PERIODS)[period]
    database.execute("exports/road_costs", quarters=quarters)


STEPS = {
    "scopes": ReleaseStep(),
    "modes": ReleaseStep(needs=("scopes",)),
    "positions": ReleaseStep(needs=("scopes",), run=_decide_positions),
    "pois": ReleaseStep(needs=("positions",)),
    "flows": ReleaseStep(needs=("modes", "pois", "days")),
    "poi_figures": ReleaseStep(needs=("pois", "flows")),
    "lengths": ReleaseStep(needs=("modes", "positions", "pois"), run=_decide_lengths),
    "days": ReleaseStep(needs=("scopes",)),
    "survey_trips": ReleaseStep(needs=("days",)),
    "time_of_day": ReleaseStep(needs=("scopes",)),
    "mode_confusion": ReleaseStep(needs=("scopes",)),
    "road_costs": ReleaseStep(run=_decide_road_costs),
}
