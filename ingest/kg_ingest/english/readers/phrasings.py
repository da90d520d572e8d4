"""Match a frame against the catalogue's phrasings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Claim
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import CLASSES, KINDS
from kg_ingest.english.readers.catalogued import Match, claims_of, job_extras
from kg_ingest.english.readers.fitting import Fit
from kg_ingest.english.readers.guards import Phrasing, object_fit
from kg_ingest.english.syntax.frames import Argument, Frame
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.timing import Sense

_LINKS = CLASSES["preposition"] | CLASSES["particle"]


class Phrasings:
    """The catalogue, indexed by verb."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.by_verb: dict[str, list[Phrasing]] = defaultdict(list)
        for relation in catalogue.values():
            senses: dict[Sense, tuple[str, ...]] = {
                "state": relation.phrasings,
                "begin": relation.begins,
                "end": relation.ends,
            }
            for sense, texts in senses.items():
                for text in texts:
                    verb, *rest = text.lower().removesuffix("?").split() or [""]
                    words = tuple(word for word in rest if word not in ("a", "an", "the"))
                    self.by_verb[verb].append(Phrasing(relation, sense, words, text.endswith("?")))

    def read(self, clause: Clause) -> list[Claim]:
        """The best reading of each argument: "I work at Acme as a nurse" has two."""
        best: dict[Argument | None, Match] = {}
        for phrasing in self.by_verb.get(clause.frame.verb or "be", ()):
            for match in _matches(phrasing, clause):
                if match.argument not in best or match.score > best[match.argument].score:
                    best[match.argument] = match
        alone = best.pop(None, None)
        matches = list(best.values())
        if alone and (
            not matches or (alone.phrasing.sense != "end" and all(m.phrasing.sense == "end" for m in matches))
        ):
            matches.append(alone)  # "moved here from Leeds"
        # "Moved from A to B" is one change.
        arrivals = {match.phrasing.relation.name for match in matches if match.phrasing.sense == "begin"}
        matches = [m for m in matches if m.phrasing.sense != "end" or not arrivals]
        first: dict[str, Match] = {}
        for match in matches:
            first.setdefault(match.phrasing.relation.name, match)
        claims = [claim for match in first.values() for claim in claims_of(match, clause)]
        return claims + (job_extras(clause, claims) if claims else [])


def _matches(phrasing: Phrasing, clause: Clause) -> Iterator[Match]:
    frame = clause.frame
    for argument in _slots(phrasing.words, frame):
        if argument is None:
            if _stands_alone(phrasing, clause):
                yield Match(phrasing, None, [], len(phrasing.words))
            continue
        first = next((a for a in frame.arguments if a.phrases and a.phrases[0].pronoun != "me"), None)
        if (
            not frame.verb
            and phrasing.needs_evidence
            and argument is not first
            and not (frame.direct and frame.direct[0].pronoun == "me")
        ):
            continue
        phrases = argument.members
        fits = {phrase: object_fit(phrase, phrasing, clause) for phrase in phrases}
        least = Fit.EVIDENT if phrasing.needs_evidence or (not frame.verb and not phrasing.words[1:]) else Fit.POSSIBLE
        objects = [phrase for phrase in phrases if fits[phrase] >= least]
        if objects and len(phrases) > 1 and phrasing.relation.type != "occupation":  # a list is of one kind
            objects = [phrase for phrase in phrases if phrase in objects or (phrase.is_name and not phrase.kind)]
        if phrasing.relation.type == "place" and (
            phrasing.sense == "begin" or phrasing.relation.permanent or (frame.tense == "present" and not frame.perfect)
        ):
            objects = objects[:1]  # "Lyon, France"
        if objects:
            typed = any(phrase.kind and phrase.kind.relation == phrasing.relation.name for phrase in objects)
            yield Match(phrasing, argument, objects, 2 * len(phrasing.words) + max(fits.values()) + 2.5 * typed)


def _slots(words: tuple[str, ...], frame: Frame) -> Iterator[Argument | None]:
    """The arguments that may be the object, once the phrasing's own words are found in the frame."""
    arguments = [a for a in frame.arguments if a.preposition or not _is_filler(a.phrases[0], words)]
    phrasal = (
        arguments and not arguments[0].phrases and arguments[0].preposition in ("up", "out", "off", "down", "away")
    )
    if (
        phrasal
        and arguments[0].preposition not in words
        and frame.verb not in ("move", "live", "be", "work", "start", "settle", "go", "")
    ) or (phrasal and (frame.verb, arguments[0].preposition) == ("work", "out") and "out" not in words):
        return  # "sign up for" is not "sign for"
    at, slot = 0, None
    for place, word in enumerate(words):
        rest = arguments[at:]
        if word in ("*", "_"):
            if rest and not rest[0].preposition:
                slot, at = rest[0] if word == "_" else slot, at + 1
            continue
        if word in _LINKS:
            dwelling = (
                frame.verb in ("live", "move")
                and rest
                and rest[0].phrases
                and rest[0].phrases[0].kind is KINDS["property"]
            )
            if rest and not rest[0].preposition and not (at and rest[0].phrases[0].adjectival) and not dwelling:
                return  # a direct object that the phrasing does not allow for: "moved the desk to"
            found = [argument for argument in rest if argument.preposition == word]
            if place == len(words) - 1:
                yield from (argument for argument in found if argument.phrases)
                if found and not found[0].phrases and word in CLASSES["particle"]:
                    following = arguments[arguments.index(found[0]) + 1 :][:1]
                    yield following[0] if following and not following[0].preposition else None
                return
            if not found:
                return
            at = arguments.index(found[0]) + (not found[0].phrases or words[place + 1] in _LINKS)
        elif rest and rest[0].phrases and word in (rest[0].phrases[0].head, rest[0].phrases[0].lowers[-1]):
            at += 1
        elif slot and slot.phrases[0].lowers[-1] == word and len(slot.phrases[0].words) > 1:
            slot = Argument("", [Phrase(slot.phrases[0].words[:-1], start=slot.phrases[0].start)])  # "call Leeds home"
        elif word not in frame.adverbs:
            return
    following = arguments[at : at + 1]
    if slot or (following and not following[0].preposition):
        yield slot or following[0]
    elif not following or following[0].phrases or len(arguments) > at + 1:
        yield None


def _is_filler(phrase: Phrase, wanted: tuple[str, ...]) -> bool:
    """A direct object that a phrasing looks past: "work nights at", "move house to"."""
    empty = (
        phrase.vague
        or phrase.pronoun in ("myself", "me")
        or (phrase.bare and phrase.head in ("house", "job", "shift", "weekend"))
    )
    return empty and phrase.head not in wanted


def _stands_alone(phrasing: Phrasing, clause: Clause) -> bool:
    """Whether a phrasing may do without an object: "we broke up", "I moved here in May"."""
    if phrasing.needs_evidence or not clause.people:
        return False
    if phrasing.relation.name == "has_partner" and phrasing.words in (
        ("done",),
        ("over",),
        ("finished",),
        ("through",),
        ("history",),
    ):
        return len(clause.people) == 2 and not any(a.phrases for a in clause.frame.arguments[1:])
    if phrasing.sense == "end" and phrasing.words[-1:] not in (
        ("from",),
        ("with",),
        ("of",),
        ("at",),
        ("by",),
        ("to",),
    ):
        return not clause.frame.direct or clause.frame.verb == "be" or bool(phrasing.words)
    here = bool(clause.frame.adverbs & {"here", "there"})
    return phrasing.relation.name == "lives_in" and not phrasing.words and here
