"""How long the page takes to draw for a user with 10,000 facts, next to one with 50. See docs/browser.md.

    uv run benchmarks/browser_draw.py
    uv run benchmarks/browser_draw.py --neo4j bolt://localhost:7687

Half of the facts hang on the user's own node. Each load is in a new browser profile with nothing cached, and the two
users take turns. The clock runs from the start of the navigation to the first frame that holds the graph.
"""

import argparse
import csv
import random
import shutil
import statistics
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

from playwright.sync_api import sync_playwright

from kg_memory import Memory
from kg_memory.server.running import Server

SIZES = (50, 10_000)
RELATIONS = ("lives_in", "works_at", "likes", "owns", "hobby", "uses", "member_of", "studies", "visited")
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
DRAWN = """() => document.getElementById("graph")._cyreg?.cy.edges().length && new Promise((done) =>
    requestAnimationFrame(() => requestAnimationFrame(() => done(performance.now()))))"""


def rows(count):
    chance = random.Random(count)

    def name():
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(4)).title()

    def day():
        return date(2015, 1, 1) + timedelta(days=chance.randrange(3650))

    friends = [name() for _ in range(count // 20)]
    yield from (("me", "has_friend", friend, day()) for friend in friends)
    for n in range(count - len(friends)):
        yield "me" if n % 2 else chance.choice(friends), chance.choice(RELATIONS), name(), day()


def fill(memory, user, count, folder):
    header = "subject", "relation", "object", "valid_from", "observed_at"
    if not memory.stats(user).facts:
        with (folder / "facts.csv").open("w", newline="") as file:
            csv.writer(file).writerows([header, *((*row, row[-1]) for row in rows(count))])
        memory.import_file(folder / "facts.csv", user_id=user)


def visit(browser, link):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        page = context.new_page()
        page.set_default_timeout(60_000)
        page.goto(link, wait_until="commit")
        page.wait_for_selector("#graph canvas", state="attached")
        while not (drawn := page.evaluate(DRAWN)):
            page.wait_for_timeout(10)
        seconds = {"draw": drawn / 1000}
        started = time.perf_counter()
        page.fill("#search", "a")
        page.wait_for_selector("#matches [role=option]")
        seconds["search"] = time.perf_counter() - started
        started = time.perf_counter()
        with page.expect_response("**/browse/scene*"):
            page.fill("#known-day", str(date.today() - timedelta(days=1)))
        seconds["as known on"] = time.perf_counter() - started
        return seconds


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--db", type=Path, help="keep the embedded store in this file")
    parser.add_argument("--neo4j", help="a Neo4j server; its password is KG_MEMORY_NEO4J_PASSWORD")
    parser.add_argument("--loads", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        store = {"neo4j_uri": options.neo4j} if options.neo4j else {"db_path": options.db or Path(scratch, "draw.db")}
        users = {f"browser-draw-{size}": size for size in SIZES}
        with Memory(**store) as memory:
            for user, size in users.items():
                fill(memory, user, size, Path(scratch))
        with Memory(**store) as memory, Server(memory).in_background() as server, sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=FLAGS)
            turns = [{user: visit(browser, server.sign_in_link(user)) for user in users} for _ in range(options.loads)]
            browser.close()
            small, large = users
            print(f"seconds, median (worst) of {options.loads}:", *(memory.stats(u).facts for u in users), "facts")
    for step in turns[0][small]:
        times = [[turn[user][step] for turn in turns] for user in (small, large)]
        shown = [f"{statistics.median(each):.2f} ({max(each):.2f})" for each in times]
        print(f"{step:12}", *shown, f"ratio {statistics.median(times[1]) / statistics.median(times[0]):.1f}", sep="  ")


if __name__ == "__main__":
    main()
