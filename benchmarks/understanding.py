"""Score `Memory.ask` on dated chats with known answers, and see whether a harmless rewrite changes an answer.

    python benchmarks/understanding.py tests/data/scenarios/*.jsonl [--misses] [--swap-names] [--lower] [--shift 1]

tests/data/scenarios/README.md gives the format, the rules of scoring and what each rewrite does.
"""

from __future__ import annotations

import argparse
import json
import re
import tempfile
import uuid
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from pathlib import Path
from typing import Any

from kg_memory import Memory

Scenario = dict[str, Any]
EXACT = re.compile(r"yes|no|[\d,.-]+|p\d+[ymwd]", re.I)
SPARE_WORDS = 3
# The calendar repeats after 28 years, weekdays and leap days included, between 1901 and 2099.
CYCLE = 28
YEAR = re.compile(r"(?<![\d£$€])(?:19|20)\d\d(?!\d)|(?<=['’])\d\d\b")
ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
CALENDAR = re.compile(
    r"(?i)\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|spring|summer|autumn|fall|winter|christmas|xmas|easter"
    r"|halloween|thanksgiving|month|mth|year|yr|quarter|first|last day)"
)
# Given names that are no ordinary word or place. Each is swapped for another of its row, so that pronouns still fit.
NAMES = (
    "Aisha Amara Ana Anna Aoife Beatriz Carmen Chloe Clara Dana Elena Emma Fatima Fiona Freya Greta Hana Hannah Helen "
    "Ines Ingrid Isla Julia Karen Laura Leila Lena Lucia Lucy Margaret Maria Marta Maya Meera Mei Mia Nadia Naomi "
    "Ngozi Niamh Nina Nora Olga Priya Rachel Rosa Ruth Sara Sarah Sophie Tanya Tessa Yasmin Yuki Zainab Zara Zoe",
    "Ahmed Andre Arjun Ben Callum Carlos Colin Daniel Dave David Declan Diego Emeka Ethan Felix Gareth Hassan Henrik "
    "Hugo Ian Imran Ivan Jake James Jonas Jorge Kenji Kevin Kofi Kwame Lars Leo Liam Luca Luis Marco Marcus Mateo "
    "Mike Noah Omar Oscar Owen Pablo Paul Pedro Peter Rahul Raj Ravi Sipho Stefan Tariq Theo Tom Tomas Tunde Yusuf",
)
# Any other name is known by how it is introduced, and becomes one that suits anybody.
INTRODUCED = re.compile(
    r"\b(?:sister|brother|wife|husband|partner|[a-z]*friend|[a-z]*son|[a-z]*daughter|cousin|niece|nephew|aunt|uncle"
    r"|[a-z]+mate|colleague|manager|boss|neighbou?r|coach|tutor|teacher|dog|cat|puppy|kitten|named|married|dating"
    r"|reports? to|Dr|Mrs?|Ms)(?:,|(?<=Dr)\.| is| is called| called)? (?!Professor)([A-Z][a-z]{3,})\b"
)
ANYBODY = ("noor", "kiran", "tenzin", "remy", "sasha", "dara", "jules", "ariel")


@dataclass(frozen=True)
class Result:
    scenario: str
    theme: str
    question: str
    expected: list[str]
    values: list[str]
    outcome: str  # right, wrong or silent


def read(path: Path) -> list[Scenario]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").splitlines() if line.strip()]


def accepts(expected: str, value: str) -> bool:
    words = re.findall(r"\w+", value.casefold())
    for option in expected.split("|"):
        wanted = re.findall(r"\w+", option.casefold())
        if EXACT.fullmatch(option):
            if option.casefold() == value.strip().casefold():
                return True
        elif len(words) - len(wanted) <= SPARE_WORDS and f" {' '.join(wanted)} " in f" {' '.join(words)} ":
            return True
    return False


def judge(expected: Sequence[str], values: Sequence[str], cited: bool) -> str:
    if len(values) == len(expected) and _pair_off(expected, values) and (cited or not values):
        return "right"
    unexpected = any(not any(accepts(option, value) for option in expected) for value in values)
    return "wrong" if unexpected else "silent"


def _pair_off(expected: Sequence[str], values: Sequence[str]) -> bool:
    return not expected or any(
        accepts(expected[0], value) and _pair_off(expected[1:], [*values[:place], *values[place + 1 :]])
        for place, value in enumerate(values)
    )


def play(memory: Memory, scenario: Scenario) -> list[Result]:
    """Tell one scenario to a new user, and ask its questions."""
    user = uuid.uuid4().hex
    for place, session in enumerate(scenario["sessions"]):
        turns = [{"role": "user", "content": turn} if isinstance(turn, str) else turn for turn in session["messages"]]
        memory.add(turns, user_id=user, observed_at=session["date"], session_id=f"session-{place}")
    results = []
    for question in scenario["questions"]:
        text, expected = question["ask"], question["expect"]
        answer = memory.ask(text, user_id=user, ref_date=scenario["today"])
        outcome = judge(expected, answer.values, bool(answer.facts))
        results.append(Result(scenario["id"], scenario.get("theme", ""), text, expected, answer.values, outcome))
    return results


@dataclass(frozen=True)
class Rewrite:
    """What becomes of the words, of the sessions' dates, and of an answer's values."""

    text: Callable[[str], str] = str
    day: Callable[[str], str] = str
    value: Callable[[str], str] = str

    def of(self, scenario: Scenario) -> Scenario:
        def turn(said: Any) -> Any:
            if isinstance(said, str):
                return self.text(said)
            return said | {key: self.text(said[key]) for key in ("content", "name") if key in said}

        sessions = [
            {"date": self.day(s["date"]), "messages": [*map(turn, s["messages"])]} for s in scenario["sessions"]
        ]
        questions = [
            {"ask": self.text(q["ask"]), "expect": [*map(self.value, q["expect"])]} for q in scenario["questions"]
        ]
        return scenario | {"sessions": sessions, "questions": questions, "today": self.day(scenario["today"])}


def lower(scenario: Scenario) -> Rewrite:
    return Rewrite(text=str.lower)


def swap_names(scenario: Scenario) -> Rewrite:
    rows = [row.lower().split() for row in NAMES]
    others = {name: row[(place + len(row) // 2) % len(row)] for row in rows for place, name in enumerate(row)}
    told = " ".join(_texts(scenario))
    introduced = dict.fromkeys(name.lower() for name in INTRODUCED.findall(told))
    unused = [name for name in ANYBODY if name not in told.lower()]
    others |= zip([name for name in introduced if name not in others], unused, strict=False)

    def other(found: re.Match[str]) -> str:
        name = others[found[0].lower()]
        return name if found[0].islower() else name.upper() if found[0].isupper() else name.title()

    swap = partial(re.compile(rf"\b(?:{'|'.join(others)})\b", re.I).sub, other)
    return Rewrite(text=swap, value=swap)


def shift(steps: int, scenario: Scenario) -> Rewrite:
    """By weeks where nothing is tied to the calendar. Else by whole cycles of years, which keep every weekday."""
    expected = [value for question in scenario["questions"] for value in question["expect"]]
    if not any(map(CALENDAR.search, [*_texts(scenario), *(v for v in expected if not ISO_DAY.fullmatch(v))])):

        def later(found: re.Match[str]) -> str:
            return (date.fromisoformat(found[0]) + timedelta(weeks=5 * steps)).isoformat()

        return Rewrite(day=partial(ISO_DAY.sub, later), value=partial(ISO_DAY.sub, later))

    def year(found: re.Match[str]) -> str:
        return f"{int(found[0]) + CYCLE * steps + 100 * (len(found[0]) == 2)}"[-len(found[0]) :]

    move = partial(YEAR.sub, year)
    return Rewrite(move, move, move)


def _texts(scenario: Scenario) -> Iterator[str]:
    for session in scenario["sessions"]:
        yield from (turn if isinstance(turn, str) else turn["content"] for turn in session["messages"])
    yield from (question["ask"] for question in scenario["questions"])


def changed(memory: Memory, scenario: Scenario, before: list[Result], rewrite: Rewrite) -> list[tuple[Result, Result]]:
    """The answers that differ, as they should have come and as they came, letter case aside."""
    due = [replace(result, values=[*map(rewrite.value, result.values)]) for result in before]
    pairs = zip(due, play(memory, rewrite.of(scenario)), strict=True)
    return [
        (old, new) for old, new in pairs if sorted(map(str.lower, old.values)) != sorted(map(str.lower, new.values))
    ]


def shares(results: Sequence[Result]) -> dict[str, float]:
    counts = Counter(result.outcome for result in results)
    return {outcome: counts[outcome] / max(len(results), 1) for outcome in ("right", "wrong", "silent")}


def _row(label: str, results: Sequence[Result]) -> str:
    return f"{label:<20}{len(results):>6} asked" + "".join(
        f"  {share:.3f} {name}" for name, share in shares(results).items()
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each miss")
    parser.add_argument("--swap-names", action="store_true", help="again, with other given names")
    parser.add_argument("--lower", action="store_true", help="again, in lower case")
    parser.add_argument(
        "--shift", type=int, choices=(-2, -1, 1, 2), help="again, with all dates moved by so many steps"
    )
    options = parser.parse_args()
    rewrites: dict[str, Callable[[Scenario], Rewrite]] = {
        **({"names swapped": swap_names} if options.swap_names else {}),
        **({"lower case": lower} if options.lower else {}),
        **({"dates shifted": partial(shift, options.shift)} if options.shift else {}),
    }
    try:
        sets = [(path, read(path)) for path in options.files]
    except (OSError, ValueError) as error:
        parser.error(f"cannot read the scenarios as JSON Lines: {error}")
    played: list[tuple[Path, Scenario, list[Result]]] = []
    with tempfile.TemporaryDirectory() as folder, Memory(db_path=Path(folder, "memory.db"), llm_model=None) as memory:
        for path, scenarios in sets:
            played += [(path, scenario, play(memory, scenario)) for scenario in scenarios]
            found = [result for source, _, results in played if source == path for result in results]
            for miss in found if options.misses else ():
                if miss.outcome != "right":
                    print(f"  {miss.outcome} {miss.scenario}: {miss.question} {miss.values}, not {miss.expected}")
            print(_row(path.stem, found), flush=True)
        everything = [result for *_, results in played for result in results]
        for theme in sorted({result.theme for result in everything} - {""}):
            print(_row(f"  {theme}", [result for result in everything if result.theme == theme]))
        print(_row("all", everything))
        for label, make in rewrites.items():
            reached, outcomes = 0, list[tuple[str, str]]()
            for path, scenario, results in played:
                if (rewrite := make(scenario)).of(scenario) == scenario:
                    continue
                reached += len(results)
                for old, new in changed(memory, scenario, results, rewrite):
                    outcomes.append((old.outcome, new.outcome))
                    print(
                        f"  {path.stem} {new.scenario}: {new.question} {new.values} ({new.outcome}), was {old.values}"
                    )
            lost = sum(old == "right" != new for old, new in outcomes)
            print(f"{label}: {len(outcomes)} of {reached} answers changed, {lost} of them no longer right", flush=True)


if __name__ == "__main__":
    main()
