"""The parts of one clause: its tense, its subject, and what it shares with the clause before it."""

from __future__ import annotations

from dataclasses import replace

from kg_ingest.english.lexicon import CLASSES
from kg_ingest.english.syntax.dictionary import SUBJECTS
from kg_ingest.english.syntax.frames import PREQUELS, SEQUELS, Argument, Frame
from kg_ingest.english.syntax.phrases import Chunk, Phrase, VerbGroup
from kg_ingest.english.tokens import Word


def tag_of(chunk: Chunk | None) -> str:
    return chunk.tag if isinstance(chunk, Word) else ""


def share_time(before: Frame, frame: Frame) -> None:
    """A date at the front of a sentence, or in a "when" clause, holds for the clauses that go with it."""
    if frame.times or not before.times or frame.adverbs & (SEQUELS | PREQUELS | {"now"}):
        return
    if (
        frame.opener == "when"
        and (ended := before.times[-1]).time
        and ended.time.role in ("until", "at")
        and ended.end + 8 >= frame.start
    ):
        frame.times = [replace(ended, time=replace(ended.time, role="at"))]  # "until 2013, when we moved"
        return
    if (
        frame.opener == ","
        and frame.progressive
        and not frame.subjects
        and before.tense == "past"
        and before.phrases[0].role == "range"
    ):
        frame.times, frame.tense = list(before.times), "past"  # "from 2011 to 2015 I was a cook, living in Oslo"
        return
    fronted = before.times[0].start == before.start and frame.opener == "and" and frame.tense == before.tense
    framing = before.opener in ("when", "while") or frame.opener in ("when", "while") or "at the time" in frame.adverbs
    if fronted or (framing and frame.tense == before.tense == "past" and before.phrases[0].role == "range"):
        frame.times = list(before.times)


def takes_direct(frame: Frame, argument: Argument) -> bool:
    """In "picked up a car", "up" is the verb's and the car is its direct object."""
    particle = argument.preposition in ("up", "out", "away", "down", "back", "along", "forward")
    return argument is frame.arguments[0] and (
        particle
        or f"{frame.verb} {argument.preposition}"
        in (
            "trade in",
            "pack in",
            "take in",
            "take over",
            "take on",
            "call off",
            "write off",
            "pay off",
            "hand in",
            "hand over",
            "put off",
        )
    )


def raise_particle(frame: Frame) -> None:
    """Read "gave it up" as "gave up it"."""
    arguments = frame.arguments
    if len(arguments) > 1 and not arguments[0].preposition and not arguments[1].phrases and frame.verb != "be":
        if arguments[1].preposition in CLASSES["particle"]:
            arguments[0], arguments[1] = arguments[1], arguments[0]


def is_passive(group: VerbGroup) -> bool:
    return (
        bool(group.auxiliaries)
        and group.auxiliaries[-1].lemma in ("be", "get")
        and group.verb.tag in ("VBN", "VBD", "VB", "VBP")
    )


def conjugate(frame: Frame, group: VerbGroup) -> None:
    helpers = [word.lemma for word in group.auxiliaries]
    first, verb = group.first, group.verb
    frame.passive = is_passive(group)
    frame.progressive = verb.tag == "VBG" or (len(helpers) > 1 and group.auxiliaries[-1].tag == "VBG")
    frame.progressive = frame.progressive or (frame.passive and group.auxiliaries[-1].tag == "VBG")
    frame.perfect = "have" in helpers or first.lower == "been"
    frame.modal = first.lower if first.tag == "MD" else ""
    if frame.modal in ("will", "shall"):
        frame.tense, frame.modal = "future", ""
    elif verb.lemma == "get" and helpers == ["have"] and not any(a.lower in ("just", "finally") for a in group.adverbs):
        frame.verb, frame.tense, frame.perfect = "have", "past" if first.tag == "VBD" else "present", False
    else:
        frame.tense = "past" if first.tag in ("VBD", "VBN") and first.lower != "been" else "present"


def find_subject(before: list[Chunk], hosted: bool) -> tuple[int, list[Phrase]]:
    """The subject that ends `before`, and where it starts."""
    places = [place for place, chunk in enumerate(before) if isinstance(chunk, Phrase)]
    if not places or any(tag_of(chunk) in ("IN", "RP") for chunk in before[places[-1] :]):
        return len(before), []
    at = places[-1]
    last = before[at]
    assert isinstance(last, Phrase)
    subjects = [last]
    while at >= 2 and isinstance(other := before[at - 2], Phrase):
        link = before[at - 1]
        if isinstance(link, Word) and link.tag == "CC":
            if at >= 3 and isinstance(before[at - 3], Word) and before[at - 3].lower == "between":  # type: ignore[union-attr]
                break
            subjects.insert(0, other)
        elif (
            isinstance(link, Word)
            and link.tag == "IN"
            and subjects[0].pronoun not in SUBJECTS
            and (not hosted or at > 2)
        ):
            other.attached = [(link.lower, subjects[0]), *subjects[0].attached]
            subjects[0] = other
        else:
            break
        at -= 2
    if at and tag_of(before[at - 1]) == "IN" and subjects[0].pronoun not in SUBJECTS and not hosted:
        return len(before), []  # "after Orbis came Tanager"
    if hosted and last.pronoun in ("me", "us", "him", "them"):
        return len(before), []
    return at, subjects


def last_phrase(frame: Frame) -> Phrase | None:
    found = [phrase for argument in frame.arguments for phrase in argument.phrases]
    return found[-1] if found else None


def shares_subject(frame: Frame, last: Frame, group: VerbGroup) -> bool:
    """A verb with no subject takes the last one if it is joined to it or agrees with it; else it is the speaker's."""
    if not last.verb or (
        group.first.tag == "VBG" and last.subjects and last.subjects[0].pronoun in ("it", "that", "this")
    ):
        return False
    if frame.opener in ("and", "but", "or", "to", "that") or "then" in frame.adverbs:
        thing = bool(last.subjects) and last.subjects[0].pronoun in ("it", "that", "this")
        if thing and group.verb.lemma != "be" and group.first.tag != "VBZ":
            return False
        third = bool(last.subjects) and last.subjects[0].pronoun not in ("i", "we", "they") and len(last.subjects) == 1
        return not (third and group.first.tag == "VBP" and not last.modal and not last.outer)
    person = bool(last.subjects) and (
        last.subjects[0].is_name or last.subjects[0].owner is not None or last.subjects[0].pronoun in ("he", "she")
    )
    return frame.opener == "," and (
        group.first.tag == "VBZ"
        or (person and last.verb in ("be", "move", "leave", "quit") and last.subjects[0].kind is None)
    )


def parallel_argument(last: Frame, part: Frame) -> int | None:
    """The argument of the last clause that a verbless stretch stands in for: "in Pune until 2019, then Muscat"."""
    lead = part.arguments[0]
    filled = [
        place
        for place, argument in enumerate(last.arguments)
        if (argument.phrases and not argument.phrases[0].adjectival)
        or (argument.phrases and not lead.preposition and len(last.arguments) == 1)
    ]
    if not filled or not lead.phrases:
        return None
    if lead.preposition:
        return next((place for place in filled if last.arguments[place].preposition == lead.preposition), None)
    if (
        lead.phrases[0].vague
        or lead.phrases[0].determiner == "no"
        or (
            "now" in part.adverbs and (len(part.arguments) > 1 or not (lead.phrases[0].is_name or lead.phrases[0].kind))
        )
    ):
        return None
    alike = [place for place in filled if last.arguments[place].phrases[0].is_name == lead.phrases[0].is_name]
    to = [place for place in alike if last.arguments[place].preposition == "to"]
    return (to or alike or filled)[0]


def are_alike(last: Frame, slot: int, lead: Argument) -> bool:
    theirs, ours = last.arguments[slot].phrases[0], lead.phrases[0]
    same_kind = theirs.kind is not None and ours.kind is not None and theirs.kind.type == ours.kind.type
    return len(last.phrases) > 0 and (
        same_kind or (theirs.is_name and ours.is_name) or last.phrases[0].role in ("range", "until")
    )


def continues_list(last: Frame, part: Frame, pause: str) -> Argument | None:
    """The argument to which a bare noun phrase adds: "Tamil, English and Malay"."""
    phrase = part.arguments[0].phrases[0]
    filled = [argument for argument in last.arguments if argument.phrases]
    if last.verb in ("be", "") and phrase.adjectival and len(part.arguments) > 1:
        return None  # "vegetarian and allergic to nuts"
    if not filled or phrase.pronoun or phrase.determiner == "no" or phrase.vague or part.negated:
        return None
    if pause == "," and (
        len(part.arguments) > 1
        or any(phrase.lead for phrase in part.phrases)
        or (last.times and last.times[-1].start > filled[-1].phrases[-1].end)
    ):
        return None
    if phrase.kind:
        for argument in reversed(filled):
            if (kind := argument.phrases[-1].kind) and kind.type == phrase.kind.type:
                return argument
    tail = filled[-1].phrases[-1]
    if pause == "," and (
        len(part.arguments) > 1
        or part.adverbs
        or part.times
        or phrase.adjectival != tail.adjectival
        or phrase.lowers[0] == "favourite"
        or tail.bare != phrase.bare
        or phrase.lowers[0] in CLASSES["empty_modifier"]
    ):
        return None
    return filled[-1] if tail.adjectival == phrase.adjectival or phrase.kind or tail.bare else None
