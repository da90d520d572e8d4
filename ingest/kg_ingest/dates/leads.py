"""Reads what stands before a date: its preposition, and whether a doubtful word is a date here."""

from __future__ import annotations

from dataclasses import dataclass

from kg_ingest.dates import context as c
from kg_ingest.dates import named
from kg_ingest.dates import vocabulary as v
from kg_ingest.dates.lengths import count
from kg_ingest.dates.placing import When
from kg_ingest.dates.tokens import Tokens


@dataclass(frozen=True)
class Lead:
    start: int  # of the whole phrase, fillers included
    word: str = ""
    listed: bool = False  # it continues an earlier phrase: "in 2019 and 2021", "2022, not 2021"


def lead_before(t: Tokens, at: int, floor: int) -> Lead:
    """The preposition that governs the token `at`. Tokens before `floor` belong to an earlier phrase."""
    hedged = at
    hedges = c.HEDGES | c.COUNT_HEDGES if count(t, at) and not named.year(t, at) else c.HEDGES
    for _ in range(3):
        if hedged - 2 >= floor and f"{t[hedged - 2]} {t[hedged - 1]}" in hedges:
            hedged -= 2
        elif hedged > floor and t[hedged - 1] in hedges:
            hedged -= 1
    for end in range(hedged, at + 1):
        for start in range(max(floor, end - 3), end):
            word = " ".join(t.words[start:end])
            # In "I'm starting Monday", "starting" is the verb.
            if word in c.LEADS and not _is_verb(t, start):
                return _widened(t, start, word, floor)
    between = t.words[floor:at] if floor and at - floor <= 2 else []
    return Lead(hedged, listed=bool(between) and between[-1] in ("and", "or", "not", "&"))


def _is_verb(t: Tokens, at: int) -> bool:
    return t[at] in c.STARTING and t[at - 1] in c.BEING


def governing(t: Tokens, at: int, when: When, lead: Lead) -> Lead:
    """Gives back a preposition that belongs to the verb: "what did we talk about yesterday"."""
    if not when.relative or not lead.word:
        return lead
    counted = t[when.end - 1] in ("ago", "back")
    if not counted and t[at] not in (*v.DAYS, "this", "last", "next"):
        return lead
    over = when.place(t.now, "future").end <= t.today.start
    if lead.word in ("to", "for"):
        scheduled = t.follows(lead.start, c.SCHEDULING) and not counted
        stranded = not scheduled and (over or lead.word == "to" or t[lead.start - 1] in c.SERVING)
    elif lead.word in ("about", "around", "over"):
        stranded = not counted
    elif lead.word in ("by", "up to", "through"):
        stranded = t[lead.start - 1] in c.PHRASAL
    else:
        stranded = lead.word in ("in", "at") or (lead.word == "on" and t[when.end - 1] not in v.WEEKDAYS)
    if not stranded:
        return lead
    return Lead(at - 1 if t[at - 1] in c.HEDGES and t[at - 1] != lead.word else at)


def _widened(t: Tokens, start: int, word: str, floor: int) -> Lead:
    if start > floor:
        before = t[start - 1]
        if before in c.STARTING and word in ("from", "on", "in", "at", "as of") and not _is_verb(t, start - 1):
            return Lead(start - 1, before)
        # In "I came back in May", "back" belongs to the verb.
        if before in ("sometime", "exactly") or (before == c.FILLERS.get(word) and t[start - 2] not in c.RETURNING):
            return Lead(start - 1, word)
    return Lead(start, word)


def is_date(t: Tokens, at: int, when: When, lead: Lead) -> bool:
    """Whether the surroundings bear out a word such as "May", "sat" or "2019"."""
    if when.leads is None:
        return True
    if not when.leads or (lead.word == "in" and when.repeats == "month"):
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
    if when.leads in (c.BEFORE_MONTH, c.BEFORE_YEAR) and (lead.listed or t[at - 1] == "meant"):
        return True
    if when.leads == c.BEFORE_MONTH and t[at - 1] == "was" and t[at - 2] in ("it", "that"):
        return t[at] not in ("april", "may", "june", "jan") or t.follows(at, ("no", "actually", "sorry", "think"))
    if when.leads == c.BEFORE_YEAR:
        return _is_year(t, at, when.end, lead)
    if lead.word == "from" and t[when.end] in ("on", "onward", "onwards"):
        return True
    if t[at - 1] in ("starts", "begins", "due"):
        return True
    return (bool(lead.word) or t[at - 1] in c.COPULAS) and t.follows(lead.start, c.SCHEDULING)


def _is_year(t: Tokens, at: int, end: int, lead: Lead) -> bool:
    if t[at] == "'":
        return True
    value = t.digits(at, 4) or 0
    priced = t.follows(lead.start, c.AMOUNTS, 3) and not (value % 5 and lead.word in ("around", "from", "by"))
    if priced or lead.word == "at" or not 1800 <= value < 2100:
        return False
    if lead.word in ("from", "by", "around") or (t[at - 1] == "was" and t[at - 2] in ("it", "that")):
        return True
    # Amounts tend to be round, and years do not.
    if value % 50 and (lead.word or t[at - 1] in ("of", "than")):
        return True
    if lead.word or t[at - 1] in c.COPULAS:
        return t.follows(lead.start, c.SCHEDULING)
    return (t.opens_sentence(at) and t[end] in ("", ".", ":", "was", "i", "we")) or (t[at - 1], t[end]) == ("(", ")")
