"""A question's words to a typed query."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from datetime import datetime
from typing import Literal

from kg_ingest.english.lexicon import CLASSES, IRREGULAR, KIND_NOUNS, MEMBERS, ROLES, items, load, root
from kg_ingest.english.tokens import Word, sentences
from kg_ingest.periods import Period
from kg_ingest.words import words
from kg_memory.records import Entity

_DATA = load("questions")
LIGHT = frozenset(items(_DATA["light"]))
BEGINS, ENDS, PLANNING, CHANGING, THE_CHANGE = (
    frozenset(map(root, items(_DATA[name]))) for name in ("begins", "ends", "planning", "changing", "the_change")
)
ATTRIBUTES = frozenset(map(root, items(_DATA["attributes"])))
# Words that mean something to the graph, so that a question with one of them is about that.
VOCABULARY = frozenset(
    root(word) for phrase in (*ROLES, *KIND_NOUNS, *MEMBERS, *items(_DATA["meaningful"])) for word in words(phrase)
)
TYPE_WORDS = {type_: frozenset(map(root, items(listing))) for type_, listing in _DATA["types"].items()}
_ENDING_PHRASES = {tuple(map(root, phrase.split())) for phrase in items(_DATA["ending_phrases"])}

_IDIOMS = [(re.compile(rf"\b(?:{idiom})\b", re.IGNORECASE), plain) for idiom, plain in _DATA["idioms"].items()]
_HELPERS = frozenset("am is are was were do does did have has had will would can could should shall 's".split())
_FIRST_PERSON = frozenset({"i", "me", "my", "mine", "myself", "we", "us", "our"})
_ORDERS = {
    **dict.fromkeys(("first", "1st", "original", "originally", "initial", "initially", "at first"), "first"),
    **dict.fromkeys(
        ("previous", "previously", "former", "formerly", "ex", "old", "prior", "earlier", "before that", "before then"),
        "previous",
    ),
    **dict.fromkeys(("second", "2nd"), "second"),
    **dict.fromkeys(("last", "recent", "recently"), "last"),
    "next": "next",
}
_RELATIONS = {
    **dict.fromkeys(("before", "prior", "preceded", "precede"), "before"),
    **dict.fromkeys(("after", "following", "replaced", "succeeded", "followed", "replace"), "after"),
    **dict.fromkeys(("when", "while", "whilst", "during", "at the time"), "during"),
}
_UNITS = ("year", "month", "date", "day")
_PLACEHOLDER = "zzname{}zz"

Asks = Literal["value", "when", "duration", "count", "whether"]
Relation = Literal["before", "after", "during"]


@dataclass(eq=False)
class Term:
    """A content word, or the whole of a known name."""

    lower: str
    roots: frozenset[str]
    place: int
    focus: bool = False  # in the phrase that is asked for: "which *city*"
    capital: bool = False
    owns: bool = False  # a possessive follows it
    aside: bool = False  # outside the question itself, so that it may go unexplained
    follows: str = ""  # the word before it
    entities: frozenset[str] = frozenset()  # those whose full name it is

    @property
    def root(self) -> str:
        return min(self.roots)


@dataclass
class Query:
    asks: Asks = "value"
    wh: str = ""
    terms: list[Term] = field(default_factory=list)
    words: list[str] = field(default_factory=list)
    tense: Literal["present", "past", "perfect", "future", ""] = ""
    bound: Literal["start", "end", ""] = ""  # the change that its verb speaks of
    order: str = ""  # first, second, previous, last or next
    unit: str = ""  # "which year"
    at: Period | None = None
    anchor: tuple[Relation, Query] | None = None

    @property
    def first_person(self) -> bool:
        return not _FIRST_PERSON.isdisjoint(self.words)

    @property
    def plural(self) -> bool:
        listing = bool({"all", "every", "list"} & set(self.words))
        return listing or any(
            term.focus and term.lower.endswith("s") and not term.lower.endswith("ss") for term in self.terms
        )

    def says(self, *wanted: str) -> bool:
        return any(word in self.words for word in wanted)


def parse(question: str, now: datetime, known: list[Entity]) -> list[Query]:
    """One query for each question in the text. `known` are the entities that share a word with it."""
    question, names = _mask_names(question, known)
    for idiom, plain in _IDIOMS:
        question = idiom.sub(plain, question)
    found = sentences(question, now)
    asked = [sentence for sentence in found if sentence[-1].lower == "?" or _opens_question(sentence, 0)] or found[-1:]
    remarks = [word for sentence in found if sentence not in asked for word in sentence]
    queries = []
    for part in (part for sentence in asked for part in _split(sentence[:-1])):
        core, asides = _set_aside(part)
        if core:
            queries.append(query := _Parser(names).query(core))
            extra = _Parser(names).query([*remarks, *asides], main=False)
            query.at = query.at or (extra.at if query.tense == "past" else None)
            for term in extra.terms:
                term.aside, term.place = True, term.place + 1000
            if not query.terms and not query.anchor:
                query.words += extra.words
                query.bound, query.order = query.bound or extra.bound, query.order or extra.order
            query.terms += extra.terms
    return queries


def _mask_names(question: str, known: list[Entity]) -> tuple[str, dict[str, list[Entity]]]:
    """A long name becomes one word, so that nothing in it is taken for a date or for "before"."""
    names: dict[str, list[Entity]] = {}
    by_name: dict[str, list[Entity]] = {}
    for entity in known:
        for name in {entity.name, *entity.aliases} if entity.named and entity.type not in ("value", "amount") else ():
            if len(words(name)) > 1:
                by_name.setdefault(name.casefold(), []).append(entity)
    for name in sorted(by_name, key=len, reverse=True):
        mask = _PLACEHOLDER.format(len(names))
        question, hits = re.subn(rf"(?<!\w){re.escape(name)}(?!\w)", mask, question, flags=re.IGNORECASE)
        if hits:
            names[mask] = by_name[name]
    return question, names


def _opens_question(sentence: list[Word], at: int) -> bool:
    word = sentence[at].lower
    return word in CLASSES["wh"] or word in _HELPERS


def _split(sentence: list[Word]) -> list[list[Word]]:
    """Two questions in one: "where did I live, and when did I move?"."""
    for at, word in enumerate(sentence[:-2]):
        following = sentence[at + 1 + (sentence[at + 1].lower in ("since", "for"))].lower
        if word.lower == "and" and at > 1 and following in CLASSES["wh"]:
            return [sentence[:at], *_split(sentence[at + 1 :])]
    return [sentence]


def _set_aside(sentence: list[Word]) -> tuple[list[Word], list[Word]]:
    """The question itself, with any clause of time moved to its end, and the remarks around it."""
    parts: list[list[Word]] = [[]]
    for word in sentence:
        if word.lower in (",", ";", ":", "(", ")"):
            parts.append([])
        elif parts[-1] or word.lower not in ("and", "so", "but"):
            parts[-1].append(word)
    parts = [part for part in parts if part]

    def is_time(part: list[Word]) -> bool:
        lowers = [word.lower for word in part if word.lower not in ("back", "right", "just", "the", "one")]
        clause = bool(lowers) and lowers[0] in _RELATIONS and (lowers[0] != "when" or not set(lowers[1:2]) <= _HELPERS)
        return clause or all(word.time or word.lower in LIGHT - CLASSES["wh"] - _HELPERS for word in part)

    asking = [part for part in parts if not is_time(part) and any(word.lower in CLASSES["wh"] for word in part[:3])]
    asking = asking or [part for part in parts if _opens_question(part, 0) and not is_time(part) and part[1:2] and part[1].lower != "you"]
    core = asking[0] if asking else max(parts, key=len, default=[])
    others = [part for part in parts if part is not core]
    kept = [part for part in others if is_time(part) or any(word.lower == "or" for word in part)]
    return core + [word for part in kept for word in part], [word for part in others if part not in kept for word in part]


class _Parser:
    def __init__(self, names: dict[str, list[Entity]]) -> None:
        self._names = names

    def query(self, sentence: list[Word], *, main: bool = True) -> Query:
        sentence = [word for word in sentence if word.lower[:1].isalnum() or word.lower == "'s" or word.time]
        sentence = [word for word in sentence if word.lower not in CLASSES["filler"]]
        query = Query()
        if main:
            sentence = self._cut_anchor(sentence, query)
        query.words = [word.lower for word in sentence if not word.time]
        query.tense = _tense(query.words)
        skip = self._read_opening(sentence, query) if main else set()
        self._read_time(sentence, query)
        for at, word in enumerate(sentence):
            before = sentence[at - 1].lower if at else ""
            pair = root(word.lower), root(sentence[at + 1].lower) if at + 1 < len(sentence) else ""
            if pair in _ENDING_PHRASES:
                query.bound = "end"
                skip |= {at, at + 1}
            elif pair == ("first", "day") or pair in (("start", "date"), ("first", "shift")):
                query.bound = "start"
                skip |= {at, at + 1}
            elif pair == ("take", "over") and "from" not in query.words:
                skip |= {at, at + 1}
            if word.time and word.time.role == "recurring":
                query.terms.append(self._term(Word("", word.lower.split()[-1], 0, 0), at, before))
            elif at in skip or word.time:
                continue
            elif word.lower in _ORDERS and (word.lower != "old" or before != "how"):
                query.order = _ORDERS[word.lower]
                if word.lower == "ex" and (at + 1 == len(sentence) or sentence[at + 1].lower in LIGHT):
                    query.terms.append(self._term(Word("", "partner", 0, 0), at, before))
            elif word.lower not in LIGHT or _is_main_verb(sentence, at):
                query.terms.append(self._term(word, at, before))
        self._mark_focus(sentence, query)
        for term in query.terms:
            term.owns = term.place + 2 < len(sentence) and sentence[term.place + 1].lower == "'s"
        roots = [term.root for term in query.terms if not term.focus and not term.entities]
        if not query.bound and (
            any(word in ENDS for word in roots)
            or "move" in roots
            and query.says("from")
            and not query.says("to")
            and query.asks == "when"
        ):
            query.bound = "end"
        elif not query.bound and (
            any(word in BEGINS for word in roots) or query.tense == "past" and query.says("get", "got", "go", "went")
        ):
            query.bound = "start"
        if "used to" in " ".join(query.words) or "use to" in " ".join(query.words):
            query.tense, query.order = "past", query.order or "previous"
            query.terms = [term for term in query.terms if term.root != "use"]
        return query

    def _term(self, word: Word, at: int, before: str) -> Term:
        if entities := self._names.get(word.lower):
            roots = frozenset(map(root, words(entities[0].name)))
            return Term(
                entities[0].name.lower(),
                roots,
                at,
                capital=True,
                follows=before,
                entities=frozenset(e.id for e in entities),
            )
        roots = frozenset(map(root, words(word.lower)))
        return Term(
            word.lower, roots or frozenset({word.lower}), at, capital=at > 0 and word.text[:1].isupper(), follows=before
        )

    def _cut_anchor(self, sentence: list[Word], query: Query) -> list[Word]:
        lowers = [word.lower for word in sentence]
        for at, word in enumerate(lowers):
            relation = _RELATIONS.get(word)
            if word in ("for", "to") and at and root(lowers[at - 1]) in ("leav", "quit", "sell", "ditch", "drop") and lowers[at + 1 :]:
                query.anchor = "before", self.query(sentence[at + 1 :], main=False)  # "which job did I leave for Acme"
                return sentence[: at - 1]
            if lowers[at : at + 3] in (["at", "the", "time"], ["by", "the", "time"]) or lowers[at : at + 2] == [
                "over",
                "from",
            ]:
                relation = "after" if word == "over" else "during"
                rest = sentence[at + (2 if word == "over" else 3) :]
                at -= word == "over"
            else:
                rest = sentence[at + 1 :]
            opening = (
                word == "when"
                and not any(w in CLASSES["wh"] or w in _HELPERS for w in lowers[:at])
                and (at < 2 or bool(rest) and rest[0].lower in _HELPERS)
            )
            if (
                relation is None
                or opening
                or (word == "when" and not rest)
                or lowers[:2] == ["when", "did"]
                and word == "replace"
            ):
                continue
            if word == "replace" and rest and rest[-1].lower != "with":  # "what did the Kia replace"
                continue
            if not rest or word == "replace" and not rest:
                query.order = "previous" if relation == "before" else query.order
                return sentence[:at]
            query.anchor = relation, self.query(rest, main=False)  # type: ignore[assignment]
            return sentence[:at]
        return sentence

    def _read_opening(self, sentence: list[Word], query: Query) -> set[int]:
        """What is asked for. Returns the places of the words that said so."""
        lowers = [word.lower for word in sentence]
        at = next((n for n, word in enumerate(lowers) if word in CLASSES["wh"]), None)
        if at is None or (lowers[0] in _HELPERS and lowers[1:2] != ["you"]):
            dated = next((n for n, word in enumerate(lowers) if word == "date"), None)
            if (
                lowers
                and (lowers[0] in _HELPERS or lowers[0] in ("still", "any", "ever", "got"))
                and "or" not in lowers
            ):
                query.asks = "whether"
            elif dated is not None and "due" not in lowers:
                query.asks = "when"
                return {dated}
            return set()
        query.wh = {"whom": "who", "whose": "who", "which": "what"}.get(lowers[at], lowers[at])
        after = lowers[at + 1 : at + 6]
        if query.wh == "when":
            query.asks = "when"
            return {n for n, word in enumerate(lowers) if word == "since"}
        if query.wh == "how" and after[:1] == ["long"] and not {"answers", "replies", "responses"} & set(lowers):
            query.asks = "duration"
            return {at + 1, *(n for n, word in enumerate(lowers) if word in ("ago", "since", "last", "stay", "spend"))}
        if query.wh == "how" and after[:1] == ["many"]:
            query.asks = "duration" if after[1:2] in (["years"], ["months"], ["weeks"]) else "count"
            query.unit = after[1] if after[1:2] in (["times"], ["years"], ["months"], ["weeks"]) else ""
            return {at + 1, at + 2} if query.unit else {at + 1}
        if query.wh == "how" and after[:1] == ["much"]:
            query.unit = "amount"
            return {at + 1}
        unit = next((n for n, word in enumerate(after, at + 1) if word not in LIGHT and word not in _ORDERS), None)
        if query.wh == "what" and unit is not None and lowers[unit] in _UNITS:
            query.asks, query.unit = "when", lowers[unit]
            return {unit, *(n for n, word in enumerate(lowers) if word == "week")}
        return set()

    def _read_time(self, sentence: list[Word], query: Query) -> None:
        for word in sentence:
            phrase = word.time
            if phrase and phrase.has_date and phrase.role not in ("recurring", "duration") and word.lower != "today":
                said = phrase.reading(
                    "future" if query.tense == "future" else "past" if query.tense in ("past", "perfect") else None
                )
                if said is None:
                    continue
                period = said.first.model_copy(update={"end": (said.last or said.first).end})
                if phrase.role in ("before", "after", "until"):
                    query.anchor = "after" if phrase.role == "after" else "before", Query(at=period)
                else:
                    query.at = period

    def _mark_focus(self, sentence: list[Word], query: Query) -> None:
        lowers = [word.lower for word in sentence]
        start = next(
            (
                n + 1
                for n, word in enumerate(lowers)
                if word in ("what", "which", "many", "list", "name", "every", "all")
            ),
            len(lowers),
        )
        end = start
        while (
            end < len(lowers)
            and lowers[end] not in _HELPERS | _FIRST_PERSON - {"my", "our"}
            and not (end > start and IRREGULAR.get(lowers[end]) or lowers[end].endswith("ed"))
        ):
            end += 1
        for term in query.terms:
            term.focus = start <= term.place < end and not term.entities


def _is_main_verb(sentence: list[Word], at: int) -> bool:
    """Whether a word that is mostly light has its full sense: "what do I do", "what do we use"."""
    word, rest = sentence[at].lower, [word.lower for word in sentence[at + 1 :] if not word.time]
    earlier = [word.lower for word in sentence[:at]]
    if word in ("do", "doing"):
        return (
            any(other in _HELPERS for other in earlier)
            and earlier[0] == "what"
            and earlier[1] in _HELPERS
            and all(w in LIGHT for w in rest)
        )
    if word == "from":
        return earlier[:1] == ["where"] and not rest and not any(root(other) in BEGINS for other in earlier)
    if word == "name":
        return earlier[-1:] == ["my"]
    if word in ("go", "going", "went", "been"):
        return earlier[:1] == ["where"] and (word != "been" or not rest) and not {"to"} & set(rest[:1])
    if word in ("like", "own"):
        return (
            bool(earlier)
            and earlier[-1] not in ("my", "our", "would")
            and any(other in _HELPERS or other == "who" for other in earlier)
        )
    return word in ("use", "together") and rest[:1] != ["to"] and bool(earlier) and earlier[-1] != "all"


def _tense(lowers: list[str]) -> Literal["present", "past", "perfect", "future", ""]:
    if {"will", "shall"} & set(lowers) or "going to" in " ".join(lowers):
        return "future"
    for at, word in enumerate(lowers):
        if (
            word in ("did", "was", "were", "had")
            or (word.endswith("ed") or word in IRREGULAR)
            and at == 1
            and word not in _HELPERS
            and lowers[0] in ("who", "what")
        ):
            return "past"
        if word in ("have", "has"):
            participle = any(
                (other.endswith("ed") or other in IRREGULAR) and other not in _HELPERS - {"had"} and other != "got"
                for other in lowers[at + 1 :]
            )
            return "perfect" if participle else "present"
        if word in _HELPERS and (word != "'s" or at < 2):
            return (
                "perfect" if "have" in lowers[at + 1 : -1] and lowers[-1] in ("had", "for", "in", "at") else "present"
            )
    return "past" if any(word.endswith("ed") or word in IRREGULAR and word != "children" for word in lowers) else ""
