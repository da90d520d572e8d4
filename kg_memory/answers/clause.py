"""One clause's plain words to a query: what is asked for, the time, and what each content word does."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import groupby

from kg_ingest.dates import TimePhrase
from kg_ingest.english.lexicon import kind_named, root
from kg_ingest.words import words
from kg_memory.answers.query import Change, Query, Side, Slot, Tense, Term
from kg_memory.answers.vocabulary import (
    BEGINS,
    CHANGING,
    DATES,
    DETERMINERS,
    ENDS,
    HAVING,
    HELPERS,
    LIGHT,
    ORDERS,
    PREPOSITIONS,
    WH,
    is_past_form,
)
from kg_memory.records import Entity

SIDES: dict[str, Side] = {
    **dict.fromkeys(("before", "preceded", "precede", "precedes"), "before"),
    **dict.fromkeys(("after", "following", "replaced", "succeeded", "followed", "replace", "replaces"), "after"),
    **dict.fromkeys(("when", "while", "whilst", "during"), "during"),
}
_SUBJECTS = frozenset({"i", "we", "he", "she", "they", "you"})
_BE = frozenset({"am", "is", "are", "was", "were", "'s"})
_WH_DETERMINERS = frozenset({"what", "which", "whose", "many", "list"})
_LEADS = DETERMINERS | PREPOSITIONS | HELPERS | WH | _SUBJECTS | {"many", "list", "and", "me", "been"}
_LEAVING = frozenset(map(root, ("leave", "quit", "sell", "ditch", "drop", "swap", "trade")))
_BEFORE_INFINITIVE = frozenset({"going", "supposed", "meant", "have", "need", "plan", "planning"})
_LENGTHS = ("years", "months", "weeks", "days")


@dataclass
class Masks:
    """The long names and the dates of a question, each behind one word."""

    names: dict[str, list[Entity]] = field(default_factory=dict)
    times: dict[str, TimePhrase] = field(default_factory=dict)

    def add_name(self, entities: list[Entity]) -> str:
        self.names[mask := f"zzname{len(self.names)}zz"] = entities
        return mask

    def add_time(self, phrase: TimePhrase) -> str:
        self.times[mask := f"zztime{len(self.times)}zz"] = phrase
        return mask


@dataclass
class ClauseReader:
    masks: Masks

    def question(self, said: list[str]) -> Query:
        query = Query()
        said = self._cut_anchor(said, query)
        return self._fill(query, said, _read_opening(said, query))

    def phrase(self, said: list[str]) -> Query:
        """A clause that asks nothing itself: an anchor, an option or a remark."""
        return self._fill(Query(asks="when"), said, set())

    def _fill(self, query: Query, said: list[str], spent: set[int]) -> Query:
        query.words, query.tense = list(said), _tense(said)
        for at, word in enumerate(said):
            if word in self.masks.times:
                _read_time(self.masks.times[word], query)
            elif word in ORDERS and at not in spent:
                query.order = ORDERS[word]
                if word == "ex" and set(said[at + 1 : at + 2]) <= LIGHT:
                    query.terms.append(self._term(said, at, "partner"))
            elif at not in spent and (sense := _full_sense(said, at) if word in LIGHT else word):
                query.terms.append(self._term(said, at, sense))
        if query.says("once"):
            query.tense = "past"
        _assign_slots(query)
        if any(term.text.startswith("ex-") for term in query.asked):
            query.order = query.order or "previous"
        query.change = _change(query)
        helpers = [word for word in said if word in HELPERS]
        if helpers[:1] in (["have"], ["has"]) and query.change and not query.says("to", "got"):
            query.tense = "perfect"  # "have I quit"
        if query.asks == "value" and query.wh in ("what", "") and any(term.root in DATES for term in query.asked):
            query.asks = "when"
        return query

    def _term(self, said: list[str], at: int, text: str) -> Term:
        entities = self.masks.names.get(text, [])
        text = entities[0].name.lower() if entities else text
        return Term(
            text,
            frozenset(map(root, words(text))) or frozenset({text}),
            at,
            follows=said[at - 1] if at else "",
            lead=_lead(said, at),
            owns=said[at + 1 : at + 2] == ["'s"] and at + 2 < len(said),
            entities=frozenset(entity.id for entity in entities),
        )

    def _cut_anchor(self, said: list[str], query: Query) -> list[str]:
        """Take off the clause that says when: "before the move", "while I was at Acme"."""
        for at, word in enumerate(said):
            head, rest, side = said[:at], said[at + 1 :], SIDES.get(word)
            if word in ("for", "to") and rest and head and root(head[-1]) in _LEAVING and said[0] in WH - {"when"}:
                head, side = head[:-1], "before"  # "which job did I leave for Acme"
            elif word == "when" and (not rest or rest[0] in HELPERS or set(head) <= LIGHT - WH - HELPERS):
                continue
            elif word.startswith("replace"):
                if said[0] not in ("what", "which", "who") or not {"date", "day", "year", "month"}.isdisjoint(head):
                    continue
                if not rest:  # "what did the Kia replace"
                    helper = next((n for n, other in enumerate(head) if other in HELPERS), at)
                    head, rest, side = head[: helper + 1], head[helper + 1 :], "before"
            elif word == "following" and not HELPERS.isdisjoint(head) and not {"the", "my"} & set(rest[:1]):
                continue
            if side and rest:
                query.side, query.anchor = side, self.phrase(rest)
            elif side == "before":
                query.order = "previous"
            if side:
                return head
        return said


def _read_opening(said: list[str], query: Query) -> set[int]:
    """Work out what is asked for. Returns the places of the words that said so."""
    at = next((n for n, word in enumerate(said) if word in WH), None)
    if at is None or (said[0] in HELPERS and said[1:2] != ["you"]):
        return _read_without_wh(said, query)
    query.wh = {"whom": "who", "whose": "who", "which": "what"}.get(said[at], said[at])
    following = said[at + 1] if at + 1 < len(said) else ""
    if query.wh == "when":
        query.asks = "when"
    elif query.wh == "how" and following == "long" and not {"answers", "replies", "responses"} & set(said):
        query.asks = "duration"
        return {at + 1, *(n for n, word in enumerate(said) if root(word) in ("last", "stay", "spend"))}
    elif query.wh == "how" and following == "many":
        query.unit = next((word for word in said[at + 2 : at + 3] if word in (*_LENGTHS, "times")), "")
        query.asks = "duration" if query.unit in _LENGTHS else "count"
        return {at + 1, at + 2} if query.unit else {at + 1}
    elif query.wh == "how" and following == "much":
        query.unit = "amount"
    elif query.wh == "what":
        for place in range(at + 1, len(said)):
            compound = said[place - 1] in ("my", "our") and not LIGHT.issuperset(
                said[place + 1 : place + 2]
            )  # day rate
            if said[place] in ("year", "month", "date", "day") and not compound:
                query.asks, query.unit = "when", said[place]
                return {place}
            if said[place] not in LIGHT and said[place] not in ORDERS:
                break
        if "date" in said and "due" not in said:  # "the start date"
            query.asks = "when"
    return set()


def _read_without_wh(said: list[str], query: Query) -> set[int]:
    """A yes-or-no question may have the order of a statement. A bare noun phrase asks for a value: "blood type?"."""
    if not said or said[0] in ("list", "name", "give", "show", "tell"):
        return set()
    opening = next((word for word in said if not word.startswith("zztime") and word not in ("so", "now", "back")), "")
    stated = (
        opening in ("i", "we")
        or said[-1] == "yet"
        or "still" in said[:-1]
        or (said[0] in ("my", "our", "the") and any(map(is_past_form, said[2 : None if query.anchor else -1])))
    )
    if (
        (said[0] in HELPERS and said[1:2] != ["you"])
        or said[0] in ("still", "any", "ever", "got", "whether", "if")
        or stated
    ):
        query.asks = "whether"
    elif "date" in said and "due" not in said:
        query.asks = "when"
    elif said[-1] == "year":
        query.asks, query.unit = "when", "year"
        return {len(said) - 1}
    return set()


def _read_time(phrase: TimePhrase, query: Query) -> None:
    if not phrase.has_date or phrase.role == "duration":
        return
    past = query.tense in ("past", "perfect")
    ahead = query.tense == "future" or (query.tense == "present" and any(word.endswith("ing") for word in query.words))
    if said := phrase.reading("past" if past else "future" if ahead else None):
        period = said.first.model_copy(update={"end": (said.last or said.first).end})
        if phrase.role in ("before", "after", "until"):
            query.side, query.anchor = "after" if phrase.role == "after" else "before", Query(at=period)
        else:
            query.at = period


def _full_sense(said: list[str], at: int) -> str:
    """The content word that a light one stands for here, if any: "what do I *do*" asks for an occupation."""
    word, earlier, rest = said[at], said[:at], [other for other in said[at + 1 :] if not other.startswith("zztime")]
    verb = not HELPERS.isdisjoint(earlier) or not _SUBJECTS.isdisjoint(earlier)
    match word:
        case "do" | "doing" if earlier[:1] == ["what"] and earlier[1:2] and earlier[1] in HELPERS and at > 2:
            return "occupation" if set(rest) <= LIGHT or rest[:1] in (["at"], ["in"]) else ""
        case "from" if (
            "where" in earlier and not rest and not any(root(other) in BEGINS - {"come"} for other in earlier)
        ):
            return word
        case "name" if earlier[-1:] == ["my"] or earlier[-2:] in (["my", "full"], ["my", "first"], ["my", "own"]):
            return word
        case "go" | "going" | "went" | "been" if earlier[:1] == ["where"] and (word != "been" or not rest):
            return "go" if set(rest[:1]) != {"to"} or set(rest) <= LIGHT else ""
        case "like" | "own" if (verb or "who" in earlier) and earlier[-1] not in DETERMINERS | {"would"}:
            return word
        case "use" | "together" if earlier and earlier[-1] != "all":
            return word
    return ""


def _lead(said: list[str], at: int) -> str:
    """The word that opens the phrase. "Which of my cars" and "what kind of car" are opened by their wh-word."""
    place = next((n for n in range(at - 1, -1, -1) if said[n] in _LEADS), None)
    if place is None:
        return ""
    partitive = place
    while partitive and said[partitive] in ("of", "my", "our", "the", "kind", "sort", "type", "one", "all", "every"):
        partitive -= 1
    return said[partitive] if said[partitive] in _WH_DETERMINERS else said[place]


def _assign_slots(query: Query) -> None:
    """Content words that stand together form a phrase, and the words around it say what it is."""
    said = query.words
    runs = groupby(enumerate(query.terms), key=lambda pair: pair[1].place - pair[0])
    for run in ([term for _, term in pairs] for _, pairs in runs):
        first = run[0]
        has_subject = not _SUBJECTS.isdisjoint(said[: first.place]) or any(
            term.slot in ("subject", "verb") and not term.owns for term in query.terms if term.place < first.place
        )
        if first.lead in _WH_DETERMINERS:
            verb = next((n for n, term in enumerate(run) if _is_finite_verb(said, term)), len(run))
            _noun(run[:verb], "asked")
            _verb(run[verb:])
        elif _opens_with_verb(said, first, has_subject):
            _verb(run)
        elif run[-1].owns:
            _noun(run, "subject")
        elif has_subject or _follows_preposition(said, first.place):
            _noun(run, "object")
        else:
            _subject_phrase(query, run)


def _is_finite_verb(said: list[str], term: Term) -> bool:
    """Within a wh-phrase: "which car *came* next", "what *sets* off my asthma"."""
    takes_object = said[term.place + 1 : term.place + 2] in (["my"], ["me"], ["our"], ["us"], ["off"])
    return is_past_form(said[term.place]) or (term.text.endswith("s") and takes_object and HELPERS.isdisjoint(said))


def _opens_with_verb(said: list[str], first: Term, has_subject: bool) -> bool:
    if first.lead in HELPERS - {"'s"} and said[first.place] not in ("do", "doing"):
        return (said[0] == "who" or has_subject) and _is_participle(first.text)
    if first.lead == "to":
        return said[first.place - 2] in _BEFORE_INFINITIVE and first.root in BEGINS | ENDS | HAVING
    return first.lead in _SUBJECTS | {"who", "been"} or said[first.place] in ("do", "doing")


def _subject_phrase(query: Query, run: list[Term]) -> None:
    """The words after the helper: what is asked for ("what is *my job*"), or a subject and perhaps its verb."""
    said = query.words
    helper = next((word for word in said[: run[0].place] if word in HELPERS), "")
    last = next((word for word in reversed(said) if word in PREPOSITIONS or word not in LIGHT), "")
    stranded = bool(query.wh) and last in PREPOSITIONS and _SUBJECTS.isdisjoint(said)  # "what is Ana allergic to"
    if len(run) > 1 and (helper in HELPERS - _BE or _is_participle(run[-1].text) or (stranded and query.wh == "what")):
        _noun(run[:-1], "subject")
        _verb(run[-1:])
    else:
        wanted = query.asks == "value" and query.wh != "where" and not query.asked and helper in _BE | {""}
        _noun(run, "asked" if wanted and not stranded else "subject")


def _is_participle(word: str) -> bool:
    return is_past_form(word) or word == "born" or (word.endswith("ing") and not kind_named(word))


def _follows_preposition(said: list[str], at: int) -> bool:
    """ "The name of my vet" does not count: it is only a longer way to say "my vet"."""
    place = next((n for n in range(at - 1, -1, -1) if said[n] in _LEADS - DETERMINERS), 0)
    return said[place] in PREPOSITIONS and place > 0 and not (said[place] == "of" and said[place - 1] in LIGHT)


def _noun(run: list[Term], head: Slot) -> None:
    for term in run:
        term.slot, term.describes = head if term is run[-1] else "modifier", head == "asked"


def _verb(run: list[Term]) -> None:
    if run:
        run[0].slot = "verb"
        _noun(run[1:], "object")


def _change(query: Query) -> Change:
    verbs = {term.root for term in query.terms if (not term.entities and not term.in_wh_phrase) or term.slot == "verb"}
    verbs -= {term.root for term in query.asked}
    if query.says("was", "were") and not query.says("moving", "starting", "leaving"):  # "who was I buying from"
        verbs -= {term.root for term in query.terms if term.text.endswith("ing")}
    if (
        verbs & ENDS
        or (verbs & CHANGING and query.words[-1] == "from")
        or ("move" in verbs and query.says("from") and not query.says("to") and query.asks == "when")
    ):
        return "end"
    return (
        "start"
        if verbs & BEGINS or "born" in verbs or (query.tense == "past" and query.says("get", "got", "go", "went"))
        else ""
    )


def _tense(said: list[str]) -> Tense:
    text = " ".join(said)
    if {"will", "shall"} & set(said) or ("going to" in text and not {"was", "were"} & set(said)):
        return "future"
    for at, word in enumerate(said):
        if word in ("did", "was", "were", "had") or (is_past_form(word) and at == 1 and said[0] in ("who", "what")):
            return "past"
        if word in ("have", "has"):
            done = any((is_past_form(other) or other in ("had", "used")) and other != "got" for other in said[at + 1 :])
            return "perfect" if done else "present"
        if word in HELPERS and (word != "'s" or at < 2):
            return "perfect" if ("i have" in text and is_past_form(said[-1])) or "have had" in text else "present"
    return "past" if any(map(is_past_form, said)) else ""
