"""Results as an answer in words, addressed to whoever asked."""

from __future__ import annotations

import calendar
import re

from kg_memory.answers.reading import Reading
from kg_memory.answers.result import Result
from kg_memory.records import Edge
from kg_memory.results import Answer, Fact

UNKNOWN = "I have not been told that."

_DATE = re.compile(
    r"(?<![\w-])(?:(\d{4})-(0[1-9]|1[0-2])(?:-(\d\d))?|(0[1-9]|1[0-2])-(\d\d))(?:T(\d\d:\d\d)(?::\d\d)?)?(?![\w-])"
)
_SECOND_PERSON = {"is": "are", "was": "were", "has": "have", "does": "do", "goes": "go"}
_THIRD_PERSON = re.compile(r"(?:(?<=..)ies|(?<=ch|sh|ss)es|(?<=x)es|(?<![su])s)$")
_UNITS = {"Y": "year", "M": "month", "W": "week", "D": "day"}


def in_words(reading: Reading, results: list[Result]) -> Answer:
    sentences: list[str] = []
    facts: dict[str, Fact] = {}
    for result in results:
        if result.lead or result.status == "unknown":
            sentences.append(result.lead or UNKNOWN)
        elif all(edge.id in facts for edge in result.edges):  # a second question, which the same facts answer
            sentences.append(f"That was {spoken_dates(', '.join(result.values))}.")
        for edge in result.edges:
            if edge.id not in facts:
                facts[edge.id] = edge.fact(reading.now)
                sentences.append(_sentence(reading, edge, facts[edge.id]))
    statuses = [result.status for result in results]
    return Answer(
        text=" ".join(sentences) or UNKNOWN,
        status=min(statuses, key=("answered", "ambiguous", "none", "unknown").index, default="unknown"),
        values=[value for result in results for value in result.values],
        facts=list(facts.values()),
    )


def spoken_dates(text: str) -> str:
    """ISO dates in words, at the same precision: "2 March 2026", "March 2026", "2 March"."""

    def spoken(date: re.Match[str]) -> str:
        year, month, day = date[1], date[2] or date[4], date[3] or date[5]
        parts = day and day.lstrip("0"), calendar.month_name[int(month)], year, date[6] and f"at {date[6]}"
        return " ".join(filter(None, parts))

    return _DATE.sub(spoken, text)


def spoken_length(duration: str) -> str:
    count = duration[1:-1]
    return f"{count} {_UNITS[duration[-1]]}{'' if count == '1' else 's'}"


def _sentence(reading: Reading, edge: Edge, fact: Fact) -> str:
    text = fact.text if edge.object_type == "sentence" else _to_asker(reading, edge, fact.text)
    if edge.object_type == "date":
        text = text.replace(edge.object, spoken_dates(edge.object))
    dates = spoken_dates(fact.dates)
    if dates.startswith("by ") and not edge.end:
        dates = f"as of {dates.removeprefix('by ')}"
    notes = [note for note in (dates, "" if fact.status in ("current", "past") else fact.status) if note]
    return f"{text.removesuffix('.')} ({'; '.join(notes)})." if notes else text


def _to_asker(reading: Reading, edge: Edge, text: str) -> str:
    """ "Maya lives in Paris" is said to Maya as "You live in Paris"."""
    me = reading.me
    if not (name := reading.entity(me).name):
        return text

    text = re.sub(rf"(?<!\w){re.escape(name)}'s\b", "your", text, flags=re.IGNORECASE)
    if edge.subject_id == me:
        text = re.sub(rf"^(It is not true that |){re.escape(name)} (\w+)", _second_person, text, flags=re.IGNORECASE)
        text = re.sub(r"\btheir\b", "your", text)
    elif edge.object_id == me and text.endswith(f" {name}."):
        text = f"{text.removesuffix(f'{name}.')}you."
    return text[:1].upper() + text[1:]


def _second_person(clause: re.Match[str]) -> str:
    opening, verb = clause.groups()
    plain = _THIRD_PERSON.sub(lambda ending: "y" if ending[0] == "ies" else "", verb)
    return f"{opening}you {_SECOND_PERSON.get(verb, plain)}"
