"""Chromium, and a page in it that must log no error."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tools import need
from wire import Wire

expect.set_options(timeout=20_000)

PIXEL = """([x, y]) => {
    const { camera, context } = viewer.painter, [left, top] = camera.area(), { scale } = camera;
    return [...context.getImageData((x - left) * scale, (y - top) * scale, 1, 1).data];
}"""


@pytest.fixture(scope="module")
def browser():
    path = need("chromium", "chromium-browser", "google-chrome")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1100, "height": 700})
    errors = []
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("pageerror", lambda error: errors.append(str(error)))
    yield page
    page.close()
    # The browser itself logs each try at a server that is down.
    assert [error for error in errors if "WebSocket connection to" not in error] == []


def open_viewer(page, server):
    hosts = set()
    page.on("request", lambda request: hosts.add(request.url.split("/")[2]))
    page.goto(f"http://127.0.0.1:{server.ports['http_port']}/")
    expect(page.locator("#legend")).not_to_be_empty()
    assert hosts == {f"127.0.0.1:{server.ports['http_port']}"}
    return Wire(server)


def find(page, text):
    page.fill("#name", text)
    page.press("#name", "Enter")


def show_tab(page, name):
    page.get_by_role("tab", name=name).click()


def until(page, done):
    for _ in range(400):
        if found := done():
            return found
        page.wait_for_timeout(50)
    raise AssertionError("it never happened")


def click_at(page, x, y):
    to_pixels = """([x, y]) => {
        const [left, top] = viewer.camera.area(), { scale } = viewer.camera;
        return { x: (x - left) * scale, y: (y - top) * scale };
    }"""
    page.locator("#map").click(position=page.evaluate(to_pixels, [x, y]))
