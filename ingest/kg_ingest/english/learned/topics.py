"""Whether a label fits what its message is about.

The labeller has seen more talk of jobs, homes and partners than of shopping and sightseeing, and finds them there too.
Such a fact would close the true one.
"""

from __future__ import annotations

from kg_ingest.claims import Claim
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.lexicon import TOPICS, kind_of_member
from kg_ingest.labeller import Label
from kg_ingest.words import stems


def _stems(words: str) -> frozenset[str]:
    return frozenset(stems(words))


_SHOPPING = _stems(
    "buy bought order purchase sale discount loyalty points rewards coupon cashback price "
    "jeans dress shirt shoes pair earnings redeem flyer"
)
_SIGHTSEEING = _stems("visit trip layover flight hike hikes hotel itinerary explore sightseeing vacation tour museum")
_WORK = _stems("job boss manager shift employer hired joined quit resigned salary payroll colleague career worked cv")
_HOME = _stems("live living place move home flat apartment house rent settled based years born grew neighbour")
_COUPLE = _stems(
    "date dated dating together split broke break dump dumped ex single marry married divorce wedding engaged proposed "
    "partner boyfriend girlfriend bf gf wife husband seeing love relationship anniversary done over ended quits left "
    "official couple with was"
)
_LOSS = _stems("late passed died death lost funeral miss")
_STANDING = _stems("always never ever future onwards default prefer answers replies responses stop general now")
# For each relation, the words of other talk, and those that show the message to be about it all the same.
_ELSEWHERE = {"works_at": (_SHOPPING, _WORK), "lives_in": (_SIGHTSEEING, _HOME)}


def is_off_topic(label: Label, claim: Claim, passage: Passage) -> bool:
    assert label.value
    said, value = set(stems(passage.text)), passage.said(label.value)
    if label.relation in _ELSEWHERE:
        other, own = _ELSEWHERE[label.relation]
        near = set(stems(" ".join(word.text for word in passage.sentence(label.value))))
        return bool(near & other) and not said & own and label.roles.keys().isdisjoint(("old", "to", "before", "after"))
    match label.relation:
        case "has_partner":
            near = set(stems(" ".join(word.text for word in passage.sentence(label.value))))
            return label.mode != "ended" and not ({"k", "from", "old"} & label.roles.keys() or near & _COUPLE)
        case "has_parent" | "has_child" | "has_sibling":
            return label.mode == "was" and not said & _LOSS  # "I used to ride with my dad"
        case "instruction":
            listed = any(claim.scope == topic.name for topic in TOPICS) or claim.scope.endswith(("name", "language"))
            listed = listed or "old" in label.roles
            return label.mode != "not" and not listed and (value[:1].isdigit() or not said & _STANDING)
        case "habit" | "drinks":
            return any(word.time for word in passage.words_in(label.value)) or (
                label.relation == "habit"
                and " " not in value
                and not kind_of_member(value.lower())
                and label.mode == "is"
            )
        case "owns":
            words = passage.words_in(label.value)
            part = bool(words) and words[-1].lower.endswith("inch")
            return part or (not claim.scope and passage.preposition(label.value) in ("from", "at"))
        case "attribute":
            priced_person = label.scope == "price" and claim.subject.type == "person" and not claim.subject.speaker
            return priced_person or (label.scope == "salary" and not any(map(str.isdigit, value)) and " " not in value)
    return False
