import geopandas as gpd
import pytest

from tests.readers.samples import HEADER, PLAIN, timed

GPX = '<gpx><trk><trkseg><trkpt lat="31.2" lon="121.4"><time>2024-01-31T10:00:00</time></trkpt></trkseg></trk></gpx>'
LOGGER = "INDEX,TAG,DATE,TIME,LATITUDE N/S,LONGITUDE E/W\n1,T,090204,063821,31.2N,121.4E\n"
IN_SHANGHAI = HEADER + "a,1706695200,31.2,121.4\n"
ALL_SET = {"timezone": "Asia/Shanghai", "date_order": "day_first", "crs": "GCJ-02"}


@pytest.mark.parametrize(
    ("content", "settings", "used"),
    [
        (GPX, ALL_SET, set()),
        (LOGGER, ALL_SET, set()),
        (PLAIN, ALL_SET, set()),
        (timed("2024-01-31 10:00").replace("time", "Time (UTC)"), ALL_SET, set()),
        (timed("2024-01-31 10:00"), ALL_SET, {"timezone"}),
        (timed("2024-01-31 10:00"), {"timezone": "UTC"}, {"timezone"}),
        (timed(*["2024-01-31 10:00Z"] * 50, "2024-01-31 10:00"), ALL_SET, {"timezone"}),
        (timed("03/04/2024 10:00Z"), ALL_SET, {"date_order"}),
        (timed("3 Apr 2024 10:00Z"), ALL_SET, set()),
        (timed("03/04/2024 10:00Z", "13/04/2024 10:00Z"), {}, set()),
        (timed(*["03/04/2024 10:00Z"] * 50, "13/04/2024 10:00Z"), {}, set()),
        (IN_SHANGHAI, ALL_SET, {"crs"}),
        (IN_SHANGHAI, {}, {"crs"}),
        (PLAIN, {"crs": "EPSG:32651"}, set()),
        ("time,x,y\n1706695200,400000,5000000\n", {"crs": "EPSG:32633"}, {"crs"}),
        ("start,end,mode\n03/04/2024 10:00,03/04/2024 11:00,bus\n", ALL_SET, {"timezone", "date_order"}),
    ],
)
def test_a_file_uses_only_the_settings_that_its_values_depend_on(folder, small_chunks, content, settings, used):
    folder.put("file", content)
    outcome = folder.outcomes(**settings)["file"]
    assert (outcome.problem, outcome.settings_used) == (None, used)


def test_files_that_are_parsed_together_each_have_their_own(folder):
    folder.put("local.csv", timed("2024-01-31 10:00"))
    folder.put("zoned.csv", PLAIN)
    outcomes = folder.outcomes(timezone="UTC")
    assert (outcomes["local.csv"].settings_used, outcomes["zoned.csv"].settings_used) == ({"timezone"}, set())


@pytest.mark.parametrize(("system", "used"), [(4326, {"crs"}), (32651, set())])
def test_a_layer_uses_the_crs_only_if_it_claims_wgs_84(folder, system, used):
    points = gpd.GeoDataFrame({"time": ["2024-01-31T10:00Z"]}, geometry=gpd.points_from_xy([121.4], [31.2]), crs=4326)
    points.to_crs(system).to_parquet(folder.path / "gps.parquet")
    assert folder.outcomes(crs="GCJ-02")["gps.parquet"].settings_used == used
