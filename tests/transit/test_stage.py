from tests.projects import Sandbox
from tests.survey.journeys import HOUR, MINUTE, Track
from tests.transit.maps import layer, line, stops
from tests.transit.test_reading import OSM
from tripmill.flows.cli import main


def test_the_lines_of_init_and_of_the_road_map_are_stored_and_a_change_in_them_is_followed(tmp_path):
    project = Sandbox(tmp_path / "project").only("modes")
    project.put("gps/ann.csv", Track().stay(HOUR).walk(500).stay(8 * MINUTE).ride(north=5000).stay(HOUR).fixes)
    project.put("map.osm", OSM.format(""))
    layer(line("tram", "1", (500, 0), (500, 5000))).to_parquet(project.folder / "lines.parquet")
    layer(stops("bus", (1300, 0))).to_file(project.folder / "stops.geojson")
    project.project.settings_file.unlink()
    gps, roads, *sources = (str(project.folder / name) for name in ("gps", "map.osm", "lines.parquet", "stops.geojson"))
    words = ["init", str(project.folder), "--profile", "people", "--gps", gps, "--roads", roads, "--transit"]
    assert main([*words, "nowhere.zip"]) != 0
    assert main([*words, *sources]) == 0
    project.run()
    assert sorted(project.table("transit_lines")["mode"]) == ["bus", "metro", "motorway", "tram"]
    assert len(project.table("trips")) == 1
    assert project.table("legs").dropna()[["mode", "submode", "line"]].to_numpy().tolist() == [["rail", "tram", "1"]]

    layer(line("tram", "1", (1300, 0), (1300, 5000))).to_parquet(project.folder / "lines.parquet")
    project.run()
    assert len(project.table("trips")) == 2
    assert project.table("legs").line.isna().all()
