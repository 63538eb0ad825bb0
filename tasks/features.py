"""The features stage."""

from tripmill.names import read_features
from tripmill.osm_files import is_osm_file
from tripmill.tasks.stage import Result, stage
from tripmill.tasks.work import Work


@stage(version=1, writes=("features",), files=("roads.path",))
def features(work: Work) -> Result:
    """Read the named places of the road map."""
    path = work.settings.roads.path
    if not path or not is_osm_file(work.project.path(path)):
        return Result(skipped="no OSM file")
    named_places = read_features(work.file("roads.path", path))
    return Result(rows=work.replace("features", named_places))
