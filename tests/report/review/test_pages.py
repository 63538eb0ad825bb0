"""Everything can be found from the first page, by those who may see it."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.report.conftest import MARKUP
from tests.report.review.conftest import Pages, text_of
from tripmill.review import listings
from tripmill.simulator import simulate_ships


def crawl(pages):
    """Open one page of each kind that links lead to. Pages differ in kind by their path and their queries' names."""
    seen, waiting = {}, ["http://127.0.0.1/tripmill/"]
    while waiting:
        link = urlsplit(waiting.pop())
        query = parse_qs(link.query)
        kind = (link.path.removeprefix("/tripmill/"), *sorted(set(query) - {"sort"}), *query.get("part", ()))
        if kind not in seen and link.path.startswith("/tripmill/"):
            seen[kind] = response = pages.get(link.geturl())
            assert response.status_code == 200, (link, text_of(response))
            assert MARKUP not in response.text
            waiting += pages.links(response)
    return {kind[0] for kind in seen}


def test_a_survey_can_be_crawled(people):
    assert crawl(Pages(people)) >= {"days", "day", "subjects", "subject", "places", "place", "findings", "runs/1"}


def test_a_fleet_can_be_crawled(taxis):
    assert crawl(Pages(taxis)) >= {"cases", "trip", "vehicles", "subject", "day", "places", "place", "roads"}


def test_ships_can_be_crawled_and_a_port_has_its_calls_and_next_ports(project):
    project.configure("ships")
    project.put("gps/all.csv", simulate_ships(ships=4, ports=3, days=6, interval_s=600).fixes)
    project.run_flow()
    pages = Pages(project)
    assert crawl(pages) >= {"places", "place", "subjects", "subject", "day", "silences"}
    voyages = project.table("voyages").query("status == 'complete'")
    port, next_ports = next(iter(voyages.groupby("origin_poi_id").destination_poi_id))
    calls = (project.table("calls").poi_id == port).sum()
    assert f"of {calls}" in text_of(pages.get("place", params={"place": port}))
    links = pages.links(pages.get("place", params={"place": port, "part": "onward"}))
    assert all(any(link.endswith(f"place={next_port}") for link in links) for next_port in next_ports)


@pytest.mark.parametrize("sort", ["", "-distance_m", "outcome"])
def test_a_list_is_paged_to_its_end_in_any_order(taxis, monkeypatch, sort):
    monkeypatch.setattr(listings, "PAGE_ROWS", 7)
    pages, trips = Pages(taxis), taxis.table("trips").query("subject == 't001'")
    listed, query = [], {"subject": "t001", "part": "trips", "sort": sort}
    for number in range(1, len(trips) // 7 + 1 + bool(len(trips) % 7)):
        listed += re.findall(r"trip\?trip=(\w+)", pages.get("subject", params=query | {"page": number}).text)
    assert sorted(listed) == sorted(trips.trip_id)
    if sort == "-distance_m":
        assert listed == trips.sort_values("distance_m", ascending=False).trip_id.tolist()


def test_a_search_is_plain_text(taxis):
    pages = Pages(taxis)
    assert "1 to 1 of 1" in text_of(pages.get("vehicles", params={"search": " T003"}))
    for search in ("%", "' OR 1=1 --"):
        assert "Nothing matches" in text_of(pages.get("vehicles", params={"search": search}))


@pytest.mark.parametrize(
    ("page", "status", "told"),
    [
        ("vehicles?sort=1;DROP", 404, "no column"),
        ("day?subject=t001", 400, "lacks a proper day"),
        ("day?subject=nobody&day=2024-05-06", 404, "no subject nobody"),
        ("runs/1?project=other-1234", 404, "another project"),
        ("runs/99", 404, "no report of run 99"),
        ("scripts/..%2Fapp.py", 404, "no such page"),
    ],
)
def test_a_wrong_address_is_explained(taxis, page, status, told):
    response = Pages(taxis).get(page)
    assert response.status_code == status and told in text_of(response)


def test_a_project_that_has_never_run_can_be_started(project):
    pages = Pages(project)
    assert "Run now" in text_of(pages.get(""))
    pages.post("runs")
    assert pages.runner.asked == 1


def test_strangers_and_other_origins_can_neither_read_nor_write(taxis):
    pages = Pages(taxis)
    for page in ("", "runs/1", "scripts/review.js", "nowhere"):
        assert pages.get(page, auth=None).status_code == 401
    assert pages.get("", auth=("tripmill", "guess")).status_code == 401
    elsewhere = [{"Origin": "http://127.0.0.1:8000"}, {"Origin": "null"}, {"Sec-Fetch-Site": "cross-site"}]
    for headers in elsewhere:
        assert pages.get("cases", headers=headers).status_code == 403
        assert pages.post("runs", headers=headers).status_code == 403
    assert pages.runner.asked == 0
    followed = pages.get("cases", headers={"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"})
    assert followed.status_code == 200 and followed.headers["X-Frame-Options"] == "DENY"
