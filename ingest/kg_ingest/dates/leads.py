"""Reads what stands before a date: its preposition, and whether a doubtful word is a date here."""

from __future__ import annotations

from dataclasses import dataclass

from kg_ingest.dates import context as c
from kg_ingest.dates.placing import When
from kg_ingest.dates.tokens import Tokens


@dataclass(frozen=True)
class Lead:
    start: int  # of the whole phrase, fillers included
    word: str = ""


def lead_before(t: Tokens, at: int, floor: int) -> Lead:
    """The preposition that governs the token `at`. Tokens before `floor` belong to an earlier phrase."""
    hedged = at
    for _ in range(3):
        if hedged - 2 >= floor and any(t.says(hedged - 2, hedge) for hedge in ("more than", "at least", "close to")):
            hedged -= 2
        elif hedged > floor and t[hedged - 1] in c.HEDGES:
            hedged -= 1
    for end in range(hedged, at + 1):
        for start in range(max(floor, end - 3), end):
            if (word := " ".join(t.words[start:end])) in c.LEADS:
                return _widened(t, start, word, floor)
    return Lead(hedged)


def _widened(t: Tokens, start: int, word: str, floor: int) -> Lead:
    if start > floor:
        before = t[start - 1]
        if before in c.STARTING and word in ("from", "on", "in", "at", "as of"):
            return Lead(start - 1, before)
        # In "I came back in May", "back" belongs to the verb.
        if before in ("sometime", "exactly") or (before == c.FILLERS.get(word) and t[start - 2] not in c.RETURNING):
            return Lead(start - 1, word)
    return Lead(start, word)


def is_date(t: Tokens, at: int, when: When, lead: Lead) -> bool:
    """Whether the surroundings bear out a word such as "May", "sat" or "2019"."""
    if when.leads is None:
        return True
    if not when.leads:
        return False
    closed = t.closes(when.end)
    if lead.word in when.leads:
        if lead.word in ("by", "after") and t[lead.start - 1] in c.AUTHORING:
            return False
        return closed or lead.word in c.BOUNDING or lead.word in ("in", "on") or not when.has_date
    if not closed:
        return False
    if t.opens_sentence(lead.start) and lead.word in ("from", "around"):
        return True
    if when.leads == c.BEFORE_YEAR:
        return _is_year(t, at, when.end, lead)
    if lead.word == "from" and t[when.end] in ("on", "onward", "onwards"):
        return True
    return (bool(lead.word) or t[at - 1] in c.COPULAS) and t.follows(lead.start, c.SCHEDULING)


def _is_year(t: Tokens, at: int, end: int, lead: Lead) -> bool:
    if t[at] == "'":
        return True
    if t.follows(lead.start, c.AMOUNTS, 3) or not 1900 <= (t.digits(at, 4) or 0) < 2100:
        return False
    if lead.word in ("from", "by", "around") or t.says(at - 2, "class of"):
        return True
    if lead.word or t[at - 1] in c.COPULAS:
        return t.follows(lead.start, c.SCHEDULING) or (t[at - 1] == "was" and t[at - 2] in ("it", "that"))
    return (t.opens_sentence(at) and t[end] in ("", ".", ":", "was", "i", "we")) or (t[at - 1], t[end]) == ("(", ")")
