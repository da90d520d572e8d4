"""Dated statements about third parties, as in a CV or an encyclopaedia. Their long names are taken verbatim."""

from __future__ import annotations

import re
from datetime import datetime

from kg_ingest.catalogue import Catalogue, Relation
from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.dates import find_times
from kg_ingest.english.lexicon import CLASSES
from kg_ingest.english.syntax.dictionary import inflect

_PERSONAL = re.compile(
    r"^(The )?[Uu]ser |\b(I(?= [a-z]| $)|i|[Mm]y|[Ww]e|[Oo]ur|[Hh]e|[Ss]he|[Hh]is|[Hh]er|[Tt]hey|then|but|not"
    r"|never|also)\b"
)
_OFFICE = re.compile(r" (?:is|was) the ((?:[a-z]+ )+?(?:of the [a-z]+ )?)of (?=\S)")
_LONGEST = 400


class Statements:
    def __init__(self, catalogue: Catalogue) -> None:
        self._relations: dict[str, Relation] = {}
        for relation in catalogue.values():
            if relation.type not in ("organization", "position") and relation.name != "owned_by":
                continue
            for phrasing in relation.phrasings:
                verb, *rest = phrasing.removesuffix("?").split()
                if (verb == "be" and phrasing.endswith("?")) or {"*", "_"} & set(rest):
                    continue
                forms = ["is", "was"] if verb == "be" else [inflect(verb, "VBZ"), inflect(verb, "VBD")]
                forms = [f"{be} {inflect(verb, 'VBN')}" for be in ("is", "was")] if rest == ["by"] else forms
                for form in forms:
                    self._relations.setdefault(" ".join([form, *rest]), relation)
        self._relations = {text: relation for text, relation in self._relations.items() if relation.name != "runs"}
        options = (text.replace(" ", " (?:a |an |the )?") for text in sorted(self._relations, key=len, reverse=True))
        self._predicate = re.compile(f" ({'|'.join(options)}) ")

    def read(self, text: str, now: datetime) -> list[Claim]:
        """The claim of a message that is one such statement, else nothing."""
        if len(text) > _LONGEST or text[:1].islower() or text.rstrip().endswith("?"):
            return []
        times = find_times(text, now)
        if not times or times[-1].role != "range" or text[times[-1].end :].strip(" .") or not (said := times[-1].past):
            return []
        body = text[: times[-1].start].strip()
        office, predicate = _OFFICE.search(body), self._predicate.search(body)
        found = office if office and not (predicate and predicate.start() <= office.start()) else predicate
        if found is None or any(phrase.role in ("range", "since", "until") and phrase.lead for phrase in times[:-1]):
            return []
        left, right = body[: found.start()].strip(), body[found.end() :].strip()
        first = left.split()[0].lower() if left else "a"
        if (
            not right
            or _PERSONAL.search(f"{left} ")
            or first in CLASSES["preposition"] | CLASSES["subordinator"] | CLASSES["adverb"]
            or " as a" in right
        ):
            return []
        when = {
            "aspect": Aspect.BEGAN,
            "start": said.first,
            "end": said.last,
            "last_day": said.inclusive,
            "span": (0, len(text)),
            "confidence": 0.95,
        }
        if found is office:
            fields = {
                "subject": _exactly(right),
                "relation": "has_contact",
                "scope": found[1].strip(),
                "object": _exactly(left, "person"),
            }
        else:
            relation = self._relations[re.sub(r" (a|an|the)\b", "", found[1])]
            fields = {
                "subject": _exactly(left),
                "relation": relation.name,
                "object": _exactly(right, relation.type),
                "importance": relation.importance,
            }
        return [Claim.model_validate({**fields, **when})]


def _exactly(name: str, type_: str = "") -> Mention:
    return Mention(name=name, type=type_, whole=True)
