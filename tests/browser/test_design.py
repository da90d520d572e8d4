"""Layout, keyboard, themes and signing in, in which the store plays no part."""

import itertools
import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from kg_memory import Memory
from kg_memory.cli.demo_decade import tell_decade
from kg_memory.server.tokens import Tokens

# Where Cytoscape really drew each node and each edge's label.
BOXES = """[
    ...cy.nodes().map((node) => node.boundingBox({ includeLabels: false, includeOverlays: false })),
    ...cy.edges().filter((edge) => !edge.isLoop()).map((edge) => edge.boundingBox({
        includeEdges: false, includeNodes: false, includeOverlays: false, includeUnderlays: false })),
]"""


@pytest.fixture(scope="module")
def decade(tmp_path_factory):
    with Memory(db_path=tmp_path_factory.mktemp("decade") / "memory.db") as memory:
        tell_decade(memory, "ana", datetime.now(UTC))
        yield memory


def collisions(seen):
    boxes = seen.cy(BOXES)
    assert all(box["w"] > 10 and 10 < box["h"] < 50 for box in boxes)
    slack = 8  # Cytoscape pads each box by more than 4 pixels
    return [
        (a, b)
        for a, b in itertools.combinations(boxes, 2)
        if all(min(a[f"{axis}2"], b[f"{axis}2"]) - max(a[f"{axis}1"], b[f"{axis}1"]) > slack for axis in "xy")
    ]


@pytest.mark.parametrize("width", [1440, 380])
def test_no_labels_collide_and_the_page_fits_the_screen(visit, decade, width):
    seen = visit(decade, viewport={"width": width, "height": 800})
    assert collisions(seen) == []
    assert seen.page.evaluate("document.documentElement.scrollWidth") <= width


def test_no_labels_collide_in_a_tangle(visit, embedded):
    chance = random.Random(1)
    names = ["me", *(f"Node {n} {'x' * chance.randrange(30)}" for n in range(16))]
    for _ in range(45):
        relation = chance.choice(["knows", "is a long-standing rival of", "met"])
        embedded.add_fact(chance.choice(names), relation, chance.choice(names[1:]), user_id="ana")
    seen = visit(embedded)
    assert seen.cy("cy.edges().length") == embedded.stats("ana").facts
    assert collisions(seen) == []


def test_the_keyboard_alone_plays_time_and_walks_the_graph(visit, decade):
    seen = visit(decade)
    page, keys = seen.page, seen.page.keyboard
    places = seen.places()
    page.focus("#on")
    keys.press("Home")
    seen.until(lambda: "open" in seen.looks().values(), False)
    keys.press(" ")
    seen.until(lambda: seen.looks()["Miso"], "open")
    keys.press(" ")
    expect(seen.button("Play")).to_be_visible()
    assert seen.places() == places
    day = datetime.fromisoformat(page.input_value("#on-day"))
    keys.press("Shift+ArrowRight")
    assert (datetime.fromisoformat(page.input_value("#on-day")) - day).days == 1

    page.focus("#graph")
    keys.press("ArrowRight")
    name = page.locator("#spoken").text_content()
    assert places[name]["x"] > 0
    keys.press("Enter")
    expect(page.locator("#inspector h2")).to_have_text(name)
    page.locator("#inspector .fact-line").first.press("Enter")
    expect(page.locator(".sentence")).to_contain_text(name)
    expect(page.locator("#inspector")).to_be_focused()
    keys.press("Escape")
    keys.press("Escape")
    expect(page.locator("#inspector h2")).to_have_text("Iris")
    keys.press("?")
    expect(page.locator("#words")).to_be_focused()


def test_the_theme_follows_the_system_until_it_is_chosen(visit, decade):
    seen = visit(decade, color_scheme="dark")

    def dark():
        paper = seen.page.evaluate("getComputedStyle(document.body).backgroundColor").replace(" ", "")
        assert seen.cy('cy.edges()[0].style("text-background-color")') == paper
        return int(paper[4:].split(",")[0]) < 128

    places = seen.places()
    assert dark()
    seen.button("Switch between light and dark").click()
    assert not dark()
    assert (collisions(seen), seen.places()) == ([], places)
    seen.page.reload()
    seen.page.wait_for_selector(".bar")
    assert not dark()


def test_signing_in_and_out_and_a_mangled_address(visit, decade):
    seen = visit(decade, user=None)
    page = seen.page
    page.get_by_label("Token", exact=True).fill("kgm_wrong")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("not valid")
    secret, _ = Tokens(decade).create("application", None, "page")
    page.get_by_label("Token", exact=True).fill(f" {secret} ")
    page.keyboard.press("Enter")
    expect(page.locator("#refusal")).to_contain_text("no user of its own")
    page.locator("[name=user]").fill("ana")
    page.keyboard.press("Enter")
    expect(page.locator("#inspector h2")).to_have_text("Iris")

    page.goto(f"{seen.server.url}/#on=2019-02-31&known=soon&limit=-4&centre=x&entity=%22&opened=&relations=&fact=gone")
    page.reload()
    expect(page.locator("#inspector")).to_contain_text("not in the memory")
    assert seen.looks()["Copenhagen"] == "open"
    seen.button("Sign out").click()
    expect(page.locator("#sign-in")).to_be_visible()
    assert secret not in page.evaluate("JSON.stringify(localStorage)")


def test_the_demo_command_serves_its_story_and_stops(chromium):
    command = [sys.executable, "-uc", "from kg_memory.cli.app import main; main()", "demo", "--browse", "--no-open"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as demo, chromium.new_context() as context:
        try:
            page = context.new_page()
            page.goto(next(line.strip() for line in demo.stdout if "#token=" in line))
            page.get_by_role("button", name="Where did I live before Copenhagen?").click()
            expect(page.locator(".answer")).to_contain_text("Berlin")
            assert 45 <= int(page.locator("#extent").text_content().split()[0]) <= 60
        finally:
            demo.terminate()
    assert demo.returncode == 0
