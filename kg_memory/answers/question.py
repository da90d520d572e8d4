"""A text to its queries: find the questions among the remarks, and put their words in plain form."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from kg_ingest.english.lexicon import CLASSES, ROLES
from kg_ingest.english.tokens import sentences
from kg_ingest.words import words
from kg_memory.answers.clause import SIDES, ClauseReader, Masks
from kg_memory.answers.query import Query
from kg_memory.answers.vocabulary import (
    BEGINS,
    DETERMINERS,
    HELPERS,
    LIGHT,
    ORDERS,
    PREPOSITIONS,
    PRONOUN_SEX,
    REQUESTS,
    WH,
    plain,
)
from kg_memory.records import Entity

LONGEST = 1000  # characters. Of a longer text only the end is read, where the question usually is
_MOST_QUESTIONS, _MOST_ASIDES = 4, 15
_BREAKS = frozenset(",;:()")
_OPENERS = frozenset({"and", "so", "but", "also", "then"})
_POINTERS = frozenset({"it", "them", "they", "their", "there", "that", *PRONOUN_SEX})
_HAPPENING_NOW = frozenset({"is", "am", "are", "do", "does"})

Words = list[str]


def parse(question: str, now: datetime, known: list[Entity]) -> list[Query]:
    """One query for each question in the text. `known` are the entities that share a word with it."""
    masks = Masks()
    found = list(_sentences(_mask_names(question.lower(), known, masks), now, masks, known))
    asked = [sentence for sentence, marked in found if marked or _opens_question(sentence)]
    asked = asked or [sentence for sentence, _ in found[-1:]]
    remarks = [word for sentence, _ in found if sentence not in asked for word in (*sentence, ",")]
    reader = ClauseReader(masks)
    parts = [part for sentence in asked for part in _split(sentence)][-_MOST_QUESTIONS:]
    return [query for part in parts if (query := _query(reader, part, remarks))]


def phrase(text: str, now: datetime, known: list[Entity]) -> Query:
    """Some words of a question, read on their own."""
    masks = Masks()
    found = _sentences(_mask_names(text.lower(), known, masks), now, masks, known)
    return ClauseReader(masks).phrase([word for sentence, _ in found for part in _phrases(sentence) for word in part])


def _mask_names(question: str, known: list[Entity], masks: Masks) -> str:
    """A long name becomes one word, so that nothing in it is taken for a date or for "before"."""
    by_name: dict[str, list[Entity]] = {}
    for entity in known:
        lettered = entity.type == "value" and entity.name[1:2] == " "  # "A positive"
        if entity.named and (lettered or entity.type not in ("value", "amount", "date", "sentence")):
            for name in {name.lower() for name in (entity.name, *entity.aliases) if len(words(name)) > 1}:
                by_name.setdefault(name, []).append(entity)
    for name in sorted(by_name, key=lambda name: (-len(name), name)):
        if name in question:
            question = re.sub(rf"(?<!\w){re.escape(name)}(?!\w)", masks.add_name(by_name[name]), question)
    return question


def _sentences(text: str, now: datetime, masks: Masks, known: list[Entity]) -> Iterator[tuple[Words, bool]]:
    """Each sentence's plain words, and whether it ends in a question mark."""
    names = {word for entity in known if entity.type in ("person", "pet", "") for word in words(entity.name)}
    for *body, stop in sentences(text, now):
        said: Words = []
        for word in body:
            if word.time and word.time.role != "recurring" and word.lower not in ("today", "now"):
                said.append(masks.add_time(word.time))
            elif word.lower not in CLASSES["filler"] or word.lower in names:
                said += word.lower.split()
        if said := plain(" ".join(_with_apostrophes(said, names))).split():
            yield said, stop.lower == "?"


def _with_apostrophes(said: Words, names: set[str]) -> Iterator[str]:
    """Restore the possessive in "my brothers girlfriend"."""
    for word, following in zip(said, [*said[1:], ""], strict=False):
        owner = (
            word.endswith("s")
            and word not in names
            and word not in ROLES
            and (word[:-1] in ROLES or word[:-1] in names)
        )
        thing = following[:1].isalpha() and (following not in LIGHT or following in ("name", "new", "current"))
        yield from (word[:-1], "'s") if owner and thing and not following.endswith("ing") else (word,)


def _opens_question(part: Words) -> bool:
    return part[0] in WH or part[0] in HELPERS


def _split(sentence: Words) -> list[Words]:
    """Two questions in one: "where did I live, and when did I move?"."""
    for at in range(2, len(sentence) - 1):
        following = sentence[at + 1 : at + 3]
        asks_again = following[0] in WH or (following[0] in PREPOSITIONS | {"since"} and following[-1] in WH)
        asks_again = asks_again or (
            following[0] in HELPERS and following[-1] in ("i", "we") and sentence[at - 1] == ","
        )
        if sentence[at] == "and" and asks_again and not (WH | HELPERS).isdisjoint(sentence[:at]):
            return [sentence[:at], *_split(sentence[at + 1 :])]
    return [sentence]


def _phrases(sentence: Words) -> list[Words]:
    parts: list[Words] = [[]]
    for word in sentence:
        if word in _BREAKS:
            parts.append([])
        elif (word[0].isalnum() or word == "'s" or word[-1].isdigit()) and (parts[-1] or word not in _OPENERS):
            parts[-1].append(word)
    return [part for part in parts if part]


def _with_comma(sentence: Words) -> Words:
    """Restore the one in "when I moved who was my manager"."""
    if sentence[0] not in SIDES or (sentence[1:2] and sentence[1] in HELPERS) or not _BREAKS.isdisjoint(sentence):
        return sentence
    asks = (at for at in range(2, len(sentence) - 1) if sentence[at] in WH and not HELPERS.isdisjoint(sentence[at:]))
    at = next(asks, 0)
    return [*sentence[:at], ",", *sentence[at:]]


def _query(reader: ClauseReader, sentence: Words, remarks: Words) -> Query | None:
    parts = _phrases(_with_comma(sentence))
    if not parts:
        return None
    timing = [part for part in parts if _tells_time(part, reader.masks)]
    rest = [part for part in parts if part not in timing] or parts
    asking = [part for part in rest if not WH.isdisjoint(part[:3])]
    asking = asking or [part for part in rest if part[0] in HELPERS and part[1:2] != ["you"]]
    asking = asking or [part for part in rest if part[0] in HELPERS]
    core = asking[0] if asking else max(rest, key=lambda part: (part[0] not in PREPOSITIONS, len(part)))
    asides = [part for part in rest if part is not core] + _phrases(remarks)
    choice = next((part for part in asides if "or" in part[1:-1]), None)
    timed = [word for part in timing if part is not core for word in part]
    if (
        _HAPPENING_NOW.intersection(core[:4])
        and not {"have", "has"} & set(core)
        and timing
        and timing[0] is parts[0]
        and parts[0][0] in SIDES
    ):
        timed = [word for part in timing[1:] for word in part]  # "before I forget, what is my dentist called"
    if choice:
        asides.remove(choice)
        listed = rest[rest.index(core) + 1 : rest.index(choice)] if choice in rest else []
        return _with_options(reader, core + timed, [*listed, *_alternatives(choice)])
    helper = next((at for at, word in enumerate(core) if word in HELPERS), 0)
    if core[0] in ("what", "which") and "or" in core[2:4][: max(helper - 2, 0)]:
        core = core[: core.index("or")] + core[helper:]  # "which sports or games do I play" offers no choice
    if "or" in core[1:-1] and core[-1] != "not":
        stem, first, second = _inner_options(core)
        return _with_options(reader, stem + timed, [first, second])
    return _with_asides(reader, reader.question(_unreported(core) + timed), asides)


def _unreported(core: Words) -> Words:
    """The question within "the insurer asks when I broke it"."""
    openings = WH | {"if", "whether"}
    starts = (at for at in range(1, len(core) - 1) if core[at - 1] in REQUESTS and core[at] in openings)
    return core if _opens_question(core) else core[next(starts, 0) :]


def _tells_time(part: Words, masks: Masks) -> bool:
    """Whether a phrase set off by commas belongs to the question all the same: "back in 2019", "before the move"."""
    said = [word for word in part if word not in ("back", "right", "just", "the", "one")]
    if said and said[0] in SIDES:
        return said[0] != "when" or not (set(said[1:2]) <= HELPERS | {"exactly"})
    return all(word in masks.times or word in ORDERS or word in LIGHT - WH - HELPERS for word in part)


def _alternatives(part: Words) -> list[Words]:
    at = part.index("or")
    return [part[:at], part[at + 1 :]]


def _inner_options(core: Words) -> tuple[Words, Words, Words]:
    """ "Do I prefer tea or coffee" as its stem and its two options."""
    before, after = _alternatives(core)
    size = next((n for n, word in enumerate(after) if n and word in PREPOSITIONS | HELPERS), len(after))
    start = len(before) - 1
    while start and len(before) - start < size and before[start - 1] not in PREPOSITIONS | HELPERS | {"i", "we"}:
        if before[start] in DETERMINERS or before[start - 2 : start - 1] in (["i"], ["we"]):
            break
        start -= 1
    return before[:start] + after[size:], before[start:], after[:size]


def _with_options(reader: ClauseReader, stem: Words, options: list[Words]) -> Query:
    return replace(reader.question(stem), options=[reader.phrase(option) for option in options if option])


def _with_asides(reader: ClauseReader, query: Query, asides: list[Words]) -> Query:
    """A remark counts only where the question leans on it: "The form asks for my diet, what do I put?"."""
    said = [word for part in asides for word in part]
    for part in asides if not query.terms and not query.anchor else ():
        cut = max((at for at, word in enumerate(part[:-1]) if word in REQUESTS), default=None)
        if cut is not None and (real := reader.question(part[cut + (part[cut] not in ("if", "whether")) :])).terms:
            return replace(real, asks=query.asks, unit=query.unit) if query.asks in ("when", "count") else real
    extra = reader.phrase(said)
    if query.tense == "past" and not query.anchor:
        query.at = query.at or extra.at
    if query.anchor and not query.anchor.terms and query.anchor.says("that", "then", "there", "it") and extra.terms:
        query.anchor = extra
    elif (vague := all(term.root in BEGINS for term in query.terms)) or query.says(*_POINTERS):
        if vague:
            query.change, query.order = query.change or extra.change, query.order or extra.order
            query.words += extra.words
        query.terms += [replace(term, slot="aside", place=term.place + LONGEST) for term in extra.terms[-_MOST_ASIDES:]]
    return query
