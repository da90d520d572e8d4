"""A few months of one person's chats, through the same calls that any program would make."""

from __future__ import annotations

import shlex
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, NamedTuple

from typer import Option

from kg_ingest.periods import parse_moment
from kg_memory import Answer, Changes, Fact, InvalidInputError, Memory, Recall
from kg_memory.cli.bars import print_timelines
from kg_memory.cli.common import Json, Neo4j, command, open_memory
from kg_memory.cli.demo_decade import tell_decade
from kg_memory.cli.output import console, hanging, print_json, say, text
from kg_memory.cli.render import print_answer, print_changed, print_facts
from kg_memory.cli.serve import Open, Port, serve_memory

# Maya is made up. Each message is (when it was said, what was said).
STORY = (
    ("2026-01-14T09:10Z", "Hi, I'm Maya. I live in London and I work at Brightwell as a data analyst."),
    ("2026-01-14T09:14Z", "I need some dinner ideas. I'm vegetarian, and I have a serious peanut allergy."),
    ("2026-01-29T18:40Z", "I have two kids, Leo and Nina. Leo loves dinosaurs."),
    ("2026-02-11T08:05Z", "Please keep your answers short."),
    ("2026-03-03T20:30Z", "Big news: I moved to Paris yesterday for a new job!"),
    ("2026-03-16T19:15Z", "I started at Lumen Pay last Monday, and so far so good."),
    ("2026-04-20T12:00Z", "My sister Priya lives in Lisbon. Any tips for a long weekend there?"),
    ("2026-05-09T10:20Z", "I'm not vegetarian anymore, by the way."),
)
TODAY = "2026-06-01"
REQUEST = "Can you suggest a restaurant near home for me and the kids?"
QUESTIONS = (
    "Where did I live before Paris, and when did I move?",
    "Where did I work in February?",
    "When did I move to London?",
)
_BUDGET = 220


class Findings(NamedTuple):
    facts: list[Fact]
    recall: Recall
    answers: dict[str, Answer]


@command("Try it")
def demo(
    # No setting from the environment picks the user or the store: a made-up life must not land in a real one.
    user: Annotated[
        str | None,
        Option("--user", "-u", metavar="ID", help="The user to store the story under: demo, or with --browse iris."),
    ] = None,
    db: Annotated[Path | None, Option(metavar="FILE", help="Keep the story in this embedded store.")] = None,
    neo4j: Neo4j = None,
    json: Json = False,
    browse: Annotated[bool, Option("--browse", help="Explore a story of ten years in the graph browser.")] = False,
    port: Port = 0,
    open_page: Open = True,
) -> None:
    """Play a few months of chats, and ask about them. Keeps nothing unless a store is named."""
    if browse and json:
        raise InvalidInputError("Give --browse or --json, not both.")
    if user is None:  # the two stories are of different people, and may be kept in one store
        user = "iris" if browse else "demo"
    with ExitStack() as stack:
        scratch = db is None and neo4j is None
        path = Path(stack.enter_context(tempfile.TemporaryDirectory()), "demo.db") if scratch else db
        memory = stack.enter_context(open_memory(path, neo4j))
        if browse:
            say("Reading ten years of Iris's chats...")
            tell_decade(memory, user, datetime.now(UTC))
            serve_memory(memory, user, port=port, open_page=open_page)
            return
        if not json:
            _heading("Maya chats, and the memory learns")
        for said, message in STORY:
            changes = memory.add(message, user_id=user, observed_at=said, session_id=f"demo-{said[:10]}")
            if not json:
                _print_turn(said, message, changes)
        findings = _read(memory, user)
    if json:
        print_json(findings._asdict())
        return
    _print_findings(findings)
    _heading("Your turn")
    if scratch:
        say('kg-memory add "I live in Leeds" --at 2024-11-20')
        say('kg-memory add "I moved to Turin last week" --at 2025-06-01')
        say('kg-memory ask "Where did I live before Turin?"')
    else:
        store = ["--db", str(db)] if neo4j is None else ["--neo4j", neo4j]
        say(shlex.join(["kg-memory", "timeline", "--user", user, *store]))


def _read(memory: Memory, user: str) -> Findings:
    return Findings(
        memory.get_all(user, history=True, ref_date=TODAY),
        memory.recall(REQUEST, user_id=user, budget_tokens=_BUDGET, ref_date=TODAY),
        {question: memory.ask(question, user_id=user, ref_date=TODAY) for question in QUESTIONS},
    )


def _print_turn(said: str, message: str, changes: Changes) -> None:
    hanging([(text(said[:10], "dim"), text(message, "bold"))])
    print_changed(changes, indent=11)
    hanging([(text(" " * 10), text(skipped.reason, "dim")) for skipped in changes.skipped])


def _print_findings(findings: Findings) -> None:
    _heading(f"What holds on {TODAY}")
    print_facts([fact for fact in findings.facts if fact.status == "current"])

    _heading("A change closes a fact, and keeps it")
    changed = {(fact.subject_id, fact.relation) for fact in findings.facts if fact.status == "past"}
    if drawn := [fact for fact in findings.facts if (fact.subject_id, fact.relation) in changed]:
        print_timelines(drawn, parse_moment(TODAY, "today"))

    _heading(f"Recalled for a prompt, in {findings.recall.tokens} tokens")
    hanging([(text(">", "cyan"), text(REQUEST + "\n", "cyan"))])
    hanging((text(" "), text(line)) for line in findings.recall.block.splitlines())

    _heading("Answered from the graph")
    for place, (question, answer) in enumerate(findings.answers.items()):
        say(("\n" if place else "") + f"> {question}", "cyan")
        print_answer(answer)


def _heading(title: str) -> None:
    out = console()
    out.print()
    out.rule(text(title, "bold"), align="left", style="dim")
    out.print()
