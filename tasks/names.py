"""The names stage."""

from tripmill.names import Gazetteer
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work
from tripmill.warehouse.connection import fetched


@stage(version=1, reads=("stops", "pois"), rebuilds_on=("features", "edges"), writes=("stop_names", "poi_names"))
def names(work: Work) -> Result:
    """Name the stops, and the pois that no list has named, from the map."""
    gazetteer = Gazetteer(work.read("features"), work.query("names/streets"))
    if gazetteer.features.empty and gazetteer.edges.empty:
        return Result(skipped="no map with names")
    work.replace("poi_names", gazetteer.name_pois(work.read("pois")))
    return Result(rows=_name_stops(work, gazetteer))


def _name_stops(work: Work, gazetteer: Gazetteer) -> int:
    if work.rebuild:
        return work.replace("stop_names", gazetteer.name_stops(work.read("stops")))
    work.connection.execute(f"CREATE TEMP VIEW changed_stops AS SELECT stop_id FROM ({work.changes('stops')})")
    stops = fetched(work.connection.sql("FROM stops SEMI JOIN changed_stops USING (stop_id)"))
    return work.replace("stop_names", gazetteer.name_stops(stops), within="changed_stops")
