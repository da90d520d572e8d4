import os
import shutil
from contextlib import ExitStack
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

from kg_memory.server.running import Server

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PATIENCE = 30_000
CY = 'const cy = document.getElementById("graph")._cyreg.cy;'


# Playwright keeps an event loop running in this thread, which the tests of asyncio could not share.
@pytest.fixture(scope="module")
def chromium():
    path = shutil.which("chromium") or shutil.which("chromium-browser")
    if path is None:
        in_ci = os.environ.get("CI", "").lower() in ("true", "1")
        (pytest.fail if in_ci else pytest.skip)("This test needs chromium on the PATH.")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


class Visit:
    """A page, with the means to see and click what is drawn on its canvas."""

    def __init__(self, page, server):
        self.page, self.server = page, server

    def cy(self, expression):
        return self.page.evaluate(f"() => {{ {CY} return {expression}; }}")

    def until(self, read, wanted):
        for _ in range(PATIENCE // 50):
            if read() == wanted:
                return
            self.page.wait_for_timeout(50)
        assert read() == wanted

    def looks(self):
        """How each edge is drawn, by the name at its head."""
        return dict(self.cy('cy.edges().map((edge) => [edge.target().data("label"), edge.data("look")])'))

    def lit(self):
        return set(self.cy('cy.edges(".lit").map((edge) => edge.target().data("label"))'))

    def places(self):
        return dict(self.cy('cy.nodes().map((node) => [node.data("label"), node.position()])'))

    def click(self, label, edge=False):
        """Clicks a node, or the line just before it."""
        self.until(lambda: self.cy("!cy.animated() && cy.nodes(':animated').empty()"), True)
        node = f'cy.nodes().filter((node) => node.data("label") === {label!r})[0]'
        at = self.cy(f"{node}.renderedPosition()")
        if edge:
            end = self.cy(f'{node}.incomers("edge")[0].renderedTargetEndpoint()')
            at = {"x": end["x"] + (-24 if end["x"] < at["x"] else 24), "y": end["y"]}
        box = self.page.locator("#graph").bounding_box()
        self.page.mouse.click(box["x"] + at["x"], box["y"] + at["y"])

    def send(self, mode, words):
        self.page.locator(f"input[value={mode}] + span").click()
        self.page.fill("#words", words)
        self.page.keyboard.press("Enter")
        expect(self.page.locator("#result h2")).to_have_text(words)
        expect(self.page.locator("#composer")).not_to_have_attribute("aria-busy", "true")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def address(self):
        return parse_qs(urlsplit(self.page.url).fragment)


@pytest.fixture
def visit(chromium):
    """Opens the page on a server of the test's own. No script error, policy breach or outside request may occur."""
    faults = []

    def on_console(message):
        if message.type in ("error", "warning") and not message.text.startswith("Failed to load resource"):
            faults.append(message.text)

    with ExitStack() as stack:

        def open_page(memory, user="ana", **options):
            server = stack.enter_context(Server(memory).in_background())
            options = {"viewport": {"width": 1440, "height": 900}, "reduced_motion": "reduce", **options}
            page = stack.enter_context(chromium.new_context(**options)).new_page()
            page.set_default_timeout(PATIENCE)
            page.on("console", on_console)
            page.on("pageerror", lambda error: faults.append(error.stack))
            page.on("request", lambda request: request.url.startswith(server.url) or faults.append(request.url))
            page.on("response", lambda reply: "/static/" in reply.url and reply.status >= 400 and faults.append(reply))
            page.goto(server.sign_in_link(user) if user else server.url)
            page.wait_for_selector("body:not([data-screen=loading])")
            return Visit(page, server)

        yield open_page
    assert faults == []
