"""The pages as a reader meets them, in headless Chromium."""

import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.browsers import drawn_names, place_of, watched_page
from tests.flows.processes import listener
from tests.report.conftest import MARKUP
from tripmill.report import show
from tripmill.report.page import write_page
from tripmill.report.trips import trips
from tripmill.settings.report import ReportSettings
from tripmill.warehouse import reading


def test_the_report_of_people(people, page):
    """One story, since a page with maps is slow to open."""
    page.goto(people.report.as_uri())
    a_stop_answers_a_click_and_names_stay_text(page)
    fixes = people.table("fixes")
    assert fixes.lon.min() < -179.9 and fixes.lon.max() > 179.9
    each_day_has_its_own_address_and_fits_its_map(page)
    the_page_fits_a_phone_and_answers_a_finger(page)
    assert page.requests == []


def a_stop_answers_a_click_and_names_stay_text(page):
    day = page.locator("#days article:visible")
    page.mouse.click(*place_of(day, "stop"))
    expect(day.locator(".note")).to_contain_text("radius")
    expect(day.locator(".lane")).to_have_count(2)

    day.locator(".lane").last.locator("button").first.dispatch_event("click")
    expect(day.locator(".note")).to_contain_text("Diary: ")

    page.locator("[data-layer=poi]", has_text=MARKUP).first.click()
    expect(page.locator(".note b").first).to_have_text(MARKUP)
    expect(page.locator(".chooser option").first).to_contain_text(MARKUP)
    expect(page.locator("main img")).to_have_count(0)


def each_day_has_its_own_address_and_fits_its_map(page):
    articles = page.locator("#days article")
    for place in (1, 2):
        page.select_option(".chooser", index=place)
        expect(articles.nth(place).locator(".scale")).to_have_text(re.compile(r"^(\d+ m|1 km)$"))
    page.go_back()
    expect(articles.nth(1)).to_be_visible()
    assert page.locator(".chooser").evaluate("chooser => chooser.selectedIndex") == 1

    page.goto("about:blank")
    page.go_back()
    expect(articles.nth(1)).to_be_visible()
    assert page.locator(".chooser").evaluate("chooser => chooser.selectedIndex") == 1


def the_page_fits_a_phone_and_answers_a_finger(page):
    page.set_viewport_size({"width": 360, "height": 740})
    day = page.locator("#days article:visible")
    day.locator("canvas.picture[width='330']").wait_for(state="attached")
    day.get_by_label("Back to the first view").click()
    page.touchscreen.tap(*place_of(day, "stop"))
    expect(day.locator(".note b")).not_to_be_empty()
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    advice = page.locator(".checks p", has_text="secret-and-broken.csv")
    assert advice.evaluate("text => text.scrollWidth <= text.clientWidth")


def test_the_report_of_a_fleet(taxis, page):
    page.goto(taxis.report.as_uri())
    page.locator("#cases [data-choice]").nth(1).click()
    expect(page.locator("#cases article").nth(1)).to_be_visible()
    case = page.locator("#cases article:visible")
    x, y = place_of(case, "fix", 5)
    page.mouse.click(x, y)
    expect(case.locator(".note")).to_contain_text("Fix at")
    assert any(name.endswith(("Street", "Avenue")) for name in drawn_names(case, "streets"))

    scale = case.locator(".scale").inner_text()
    for _ in range(4):
        page.mouse.wheel(0, -400)
        page.wait_for_timeout(100)
    expect(case.locator(".scale")).not_to_have_text(scale)
    assert page.requests == []


def test_a_case_sheet_fits_a_phone_and_prints_on_one_page(taxis, page):
    page.goto(show(taxis.folder, trip=taxis.table("anomalies").query("is_detour").trip_id.iloc[0]).as_uri())
    expect(page.locator(".drawn")).to_be_visible()
    sheet = page.pdf(format="A4")
    assert len(re.findall(rb"/Type /Page\b", sheet)) == 1 and b"/Subtype /Image" in sheet
    page.set_viewport_size({"width": 360, "height": 740})
    expect(page.locator(".personal")).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_a_browser_without_webgl_says_so(taxis):
    with watched_page("--disable-3d-apis") as page:
        page.goto(show(taxis.folder, trip=taxis.table("trips").trip_id.iloc[0]).as_uri())
        expect(page.locator(".note")).to_contain_text("Maps need WebGL")


@pytest.fixture
def tile_server():
    with listener() as server:
        yield server


def test_the_policy_refuses_a_request_that_no_setting_asked_for(taxis, tile_server, page):
    address, asked = tile_server
    page.goto(show(taxis.folder, trip=taxis.table("trips").trip_id.iloc[0]).as_uri())
    page.evaluate("address => fetch(address).catch(() => {})", address)
    assert "Content Security Policy" in page.faults[0] and asked == []
    page.faults.clear()


def test_tiles_come_on_request_and_are_those_of_the_place(taxis, tile_server, tmp_path, page):
    address, asked = tile_server
    settings, row = ReportSettings(tiles=address + "/{z}/{x}/{y}"), taxis.table("trips").iloc[0]
    with reading(taxis.project) as database:
        (trip,) = trips(database, [row.trip_id])
        values = {"project": "taxis", "run_id": 1, "trip": trip}
        file = write_page(tmp_path / "trip.html", "trip_page.html", database, settings, [trip.scene], **values)
    page.goto(file.as_uri())
    expect(page.locator(".drawn")).to_be_visible()
    zoom = int(asked[-1].split("/")[1])
    x, y = (row.origin_lon + 180) / 360, (1 - np.arcsinh(np.tan(np.radians(row.origin_lat))) / np.pi) / 2
    assert f"/{zoom}/{int(x * 2**zoom)}/{int(y * 2**zoom)}" in asked
