"""A day is corrected in Chromium, from the click to the published table."""

import socket
from contextlib import contextmanager
from threading import Thread

import uvicorn
from playwright.sync_api import expect

from tests.browsers import place_of, watched_page
from tests.report.review.conftest import PASSWORD


@contextmanager
def listening(app):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(app, log_level="error", timeout_graceful_shutdown=1))
        thread = Thread(target=server.run, args=[[listener]])
        thread.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            server.should_exit = True
            thread.join()


def test_clicks_on_a_day_reach_the_published_tables(people, pages_of):
    pages = pages_of(people)
    user, password = PASSWORD.split(":")
    with (
        listening(pages.app) as origin,
        watched_page(http_credentials={"username": user, "password": password}) as page,
    ):
        page.goto(f"{origin}/tripmill/days?sort=-trips")
        page.locator("tbody a").first.click()
        opened = page.locator("details[open]")

        lasts = "legs => legs.map(leg => leg.dataset.span.split(' ')).map(([start, end]) => end - start)"
        seconds = page.locator("details.leg").evaluate_all(lasts)
        page.mouse.click(*place_of(page.locator("main"), "leg", seconds.index(max(seconds))))
        opened.get_by_label("go on by").select_option("air")
        opened.get_by_role("button", name="Split the leg").click()
        page.locator("summary", has_text="Air,").click()
        opened.get_by_role("button", name="Other").click()
        expect(page.locator("summary", has_text="Other,")).to_be_visible()
        page.wait_for_load_state()
        page.keyboard.press("u")
        expect(page.locator("summary", has_text="Air,")).to_be_visible()

        page.set_viewport_size({"width": 360, "height": 740})
        page.locator("summary", has_text="Stop").last.click()
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        opened.get_by_label("Name or purpose").fill("Granny's")
        opened.get_by_role("button", name="Name the stop").click()
        page.locator("summary", has_text="Stop").nth(1).click()
        opened.get_by_role("button", name="Remove the stop").click()
        page.get_by_role("button", name="Exclude the day").click()
        expect(page.get_by_text("has excluded this day")).to_be_visible()
        assert all(url.startswith(origin) for url in page.requests)

    project = pages.project.only("survey")
    project.run()
    assert (project.table("legs")["mode"] == "air").sum() == 1
    assert (project.table("stops").query("purpose_source == 'analyst'").purpose == "Granny's").sum() == 1
    assert len(project.table("overruled_stops")) == 1 and (project.table("days").status == "excluded").sum() == 1
