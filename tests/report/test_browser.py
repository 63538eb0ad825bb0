"""The pages as a reader meets them, in headless Chromium."""

import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.report.conftest import MARKUP
from tripmill.report import show
from tripmill.report.page import write_page
from tripmill.report.trips import trips
from tripmill.settings.report import ReportSettings
from tripmill.warehouse import reading


def click_on(page, mark):
    """plotly.js lays a sheet over its marks that takes the pointer, so click where the mark is."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.up()


def test_a_stop_answers_a_click_and_names_stay_text(people, page):
    page.goto(people.report.as_uri())
    day = page.locator("#days article:visible")
    click_on(page, day.locator(".point").first)
    expect(day.locator(".note")).to_contain_text("radius")
    expect(day.locator(".lane")).to_have_count(2)

    day.locator(".lane").last.locator("button").first.dispatch_event("click")
    expect(day.locator(".note")).to_contain_text("Diary: ")

    page.locator("[data-layer=poi]", has_text=MARKUP).first.click()
    expect(page.locator(".note b").first).to_have_text(MARKUP)
    expect(page.locator(".chooser option").first).to_contain_text(MARKUP)
    expect(page.locator("img")).to_have_count(0)
    assert page.requests == []


def test_a_map_keeps_its_shape_far_north_and_on_the_meridian(people, page):
    fixes = people.table("fixes")
    assert fixes.lon.min() < -179.9 and fixes.lon.max() > 179.9
    page.goto(people.report.as_uri())
    for place in range(page.locator(".chooser option").count()):
        page.select_option(".chooser", index=place)
        expect(page.locator("#days article:visible .scale")).to_have_text(re.compile(r"^(\d+ m|1 km)$"))
    circles = page.locator("#days article:visible .plot").evaluate(
        "plot => maps.get(plot.closest('.map')).layers.find(layer => layer.name === 'circles').runs"
    )
    width, height = np.ptp(circles[0]["points"], axis=0)
    assert width == pytest.approx(height, rel=0.02)


def test_a_detour_opens_and_its_map_pans_and_zooms(taxis, page):
    second = taxis.table("anomalies").query("is_detour").nlargest(2, "detour_score").iloc[1]
    page.goto(taxis.report.as_uri())
    page.locator("#cases [data-choice]").nth(1).click()
    case = page.locator("#cases article:visible")
    expect(case).to_contain_text(second.trip_id)
    expect(case).to_contain_text(second.explanation)
    fix = case.locator(".trace").first.locator(".point").nth(5)
    click_on(page, fix)
    expect(case.locator(".note")).to_contain_text("Fix at")

    before = fix.bounding_box()
    page.mouse.down()
    page.mouse.move(before["x"] + before["width"] / 2 + 20, before["y"], steps=4)
    page.mouse.up()
    assert fix.bounding_box()["x"] == pytest.approx(before["x"] + 20, abs=2)
    scale = case.locator(".scale").inner_text()
    case.get_by_label("Zoom in").click(click_count=2)
    expect(case.locator(".scale")).not_to_have_text(scale)
    assert page.requests == []


def test_pages_fit_a_phone_and_answer_a_finger(people, taxis, page):
    day, trip = people.table("coverage").iloc[0], taxis.table("anomalies").query("is_detour").trip_id.iloc[0]
    shown = show(people.folder, subject=day.subject, day=day.day.date()), show(taxis.folder, trip=trip)
    page.set_viewport_size({"width": 360, "height": 740})
    for file in (people.report, taxis.report, *shown):
        page.goto(file.as_uri())
        expect(page.locator(".plot .point").first).to_be_attached()
        expect(page.locator(".personal")).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
    box = page.locator(".point").last.bounding_box()
    page.touchscreen.tap(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
    expect(page.locator(".note b")).not_to_be_empty()


@pytest.fixture
def tile_server():
    """A server on loopback that has no tile, and notes what it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(204)
            self.end_headers()

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}", asked
        server.shutdown()


def test_the_policy_refuses_a_request_that_no_setting_asked_for(taxis, tile_server, page):
    address, asked = tile_server
    page.goto(taxis.report.as_uri())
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
    with page.expect_response(f"{address}/**"):
        page.goto(file.as_uri())
    zoom = int(asked[0].split("/")[1])
    x, y = (row.origin_lon + 180) / 360, (1 - np.arcsinh(np.tan(np.radians(row.origin_lat))) / np.pi) / 2
    assert f"{address}/{zoom}/{int(x * 2**zoom)}/{int(y * 2**zoom)}" in page.eval_on_selector_all(
        ".imagelayer image", "images => images.map(image => image.href.baseVal)"
    )
