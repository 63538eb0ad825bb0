"""Headless Chromium, which records whatever a page should not do."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 30_000  # maps are drawn in software here
expect.set_options(timeout=PATIENCE_MS)


@contextmanager
def watched_page(*arguments, **options):
    """A page on which any error or dialogue fails the test. `page.requests` has what it fetched, but for itself."""
    with sync_playwright() as playwright:
        arguments = ["--enable-unsafe-swiftshader", *arguments]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=arguments)
        viewport = {"width": 1280, "height": 900}
        page = browser.new_page(viewport=viewport, reduced_motion="reduce", has_touch=True, **options)
        page.set_default_timeout(PATIENCE_MS)
        page.requests, page.faults = [], []

        def note(request):
            if not (request.is_navigation_request() or request.url.startswith(("blob:", "data:"))):
                page.requests.append(request.url)

        page.on("request", note)
        page.on("console", lambda message: message.type == "error" and page.faults.append(message.text))
        page.on("pageerror", lambda error: page.faults.append(str(error)))
        page.on("dialog", lambda dialog: (page.faults.append(dialog.message), dialog.dismiss()))
        yield page
        browser.close()
    assert page.faults == []


def place_of(part, layer, number=0):
    """Where on the screen a feature of the map in this part of the page is: a dot, or the middle of a line."""
    figure = part.locator(".map.drawn")
    figure.scroll_into_view_if_needed()
    script = """(figure, [name, number]) => {
        const { layers, map, plot } = maps.get(figure);
        const feature = layers.find(layer => layer.name === name).features.find(f => f.properties.number === number);
        const { type, coordinates } = feature.geometry;
        const [lon, lat] = type === "Point" ? coordinates : coordinates[coordinates.length >> 1];
        const { x, y } = map.project([nearestTurn(lon, map.getCenter().lng), lat]);
        const { left, top } = plot.getBoundingClientRect();
        return [left + x, top + y];
    }"""
    return figure.evaluate(script, [layer, number])


def drawn_names(part, layer):
    """The names of a layer that the map in this part of the page has found room for."""
    script = """(figure, name) => maps.get(figure).map.queryRenderedFeatures({ layers: [`${name} names`] })
        .map(feature => feature.properties.name)"""
    return part.locator(".map.drawn").evaluate(script, layer)
