"""Where no label is taken, however sure the labeller is.

A missed fact is still found by search, in its message. A false one is recited to the user.
"""

from __future__ import annotations

import re
from itertools import pairwise

from kg_ingest.claims import Aspect, Claim
from kg_ingest.english.discourse import FIRST_PERSON
from kg_ingest.english.learned.passage import Passage
from kg_ingest.english.learned.topics import is_off_topic
from kg_ingest.english.learned.values import DATED
from kg_ingest.english.lexicon import VERBS, kind_of
from kg_ingest.english.readers.instructions import is_one_off
from kg_ingest.english.syntax.dictionary import is_ordinary
from kg_ingest.english.tokens import Word
from kg_ingest.labeller import Label, Span

_FAIRLY_SURE, _SURE, _CERTAIN = 0.75, 0.8, 0.9
_RID_OF = ("takes", "has_condition", "habit")  # "pill-free" is no pill, though "gluten-free" is a diet
_OF_THEIRS = re.compile(r" of (?:his|hers|theirs)\b")
_THEIRS_IS = re.compile(r"(?i)\b(?:hers|his|theirs) (?:is|was|are) (?:an? |the )?$")
_OWN_DOINGS = {"lives_in": ("live", "move"), "works_at": ("work",), "has_pet": ("adopt",)}
_ASKING = ("can", "could", "what", "how", "why", "is", "are", "does", "do", "which")
_NOT_AFTER = {
    "owns": re.compile(r"(?i)\bsent from my $"),
    "works_at": re.compile(r"(?i)\bwork(?:s|ing)? out (?:at|in) (?:the )?$"),
}
_LENT = frozenset({"hire", "rent", "borrow"})
_PATH = re.compile(r"\w/\w+/\w")
_CODE = re.compile(r"[\\_=<>{}@]|(?<!\d)/|\$[a-z]")


def is_barred(label: Label, claim: Claim, passage: Passage) -> bool:
    assert label.value
    frame, sentence = passage.frame(label.value), passage.sentence(label.value)
    own = any(word.lower in FIRST_PERSON for word in sentence)
    owned = (phrase := passage.phrase(label.value)) and phrase.owner
    least = _FAIRLY_SURE if "fix" not in label.flags else 0.5  # "my wife says it was 1989, not 1990"
    affirms = label.mode in ("is", "began") or label.relation == "dislikes"
    return bool(
        (frame and frame.made_up and not (frame.reported and label.sureness > least))
        or _only_says_when(label, passage)
        or is_off_topic(label, claim, passage)
        or is_nobodys(claim, passage)
        or _is_only_considered(label, passage)
        or (label.relation in _NOT_AFTER and _NOT_AFTER[label.relation].search(passage.text, 0, label.value[0]))
        or (label.relation in DATED and frame and frame.tense == "past" and "want" in frame.outer)
        or passage.said(label.value).lower().endswith((" there", " here"))
        or (label.sureness < _SURE and _is_no_name(label, claim, passage))
        or (frame and frame.opener in ("if", "unless") and not frame.asserted and label.mode == "is" and not owned)
        or (claim.subject.speaker and not own and _only_asks(passage, label.value))
        or (claim.object and not any(map(str.isalnum, claim.object.text)))
        or (affirms and _is_negated(passage.words, label.value[0]))
        or (claim.object and claim.object.text.endswith("-free") and label.relation in _RID_OF)
        or (claim.subject.speaker and _is_anothers(label, passage))
        or (claim.relation == "named" and label.sureness < _CERTAIN)  # a new name changes every fact
        or _CODE.search(f"{claim.subject.text} {claim.scope} {claim.object.text if claim.object else ''}")
        or (not own and any(_PATH.search(word.text) for word in sentence))  # a line of a program's output
        or (is_one_off(passage.text) and (label.relation == "instruction" or (not own and _is_task(sentence))))
    )


def is_nobodys(claim: Claim, passage: Passage) -> bool:
    """Whether it comes from a question that has no "I" or "my", or its value is "something" or a hired car."""
    sentence = passage.sentence(claim.span) if claim.span else []
    asks = len(sentence) > 1 and sentence[-1].lower == "?" and sentence[0].lower in _ASKING
    own = any(word.lower in FIRST_PERSON for word in sentence)
    anything = claim.object is not None and claim.object.noun.startswith(("something ", "anything "))
    lent = (claim.relation, claim.scope) == ("owns", "vehicle") and not _LENT.isdisjoint(claim.cues)
    return anything or lent or (asks and not own and claim.subject.speaker and claim.kind != "procedural")


def is_no_medicine(claim: Claim) -> bool:
    """People take classes and photos too."""
    said = claim.object.text.lower().split() if claim.object and claim.relation == "takes" else []
    kind = kind_of(said) if said else None
    return bool(said) and is_ordinary(said[-1]) and not (kind and kind.relation == "takes")


def _is_only_considered(label: Label, passage: Passage) -> bool:
    """ "I am thinking of upgrading to a Kamiq" has none yet."""
    frame, phrase = passage.frame(label.value) if label.value else None, passage.phrase(label.value)
    weighed = frame and not frame.asserted and any(verb.startswith(("think", "consider")) for verb in frame.outer)
    return bool(weighed and phrase and phrase.indefinite and label.mode in ("is", "began"))


def _is_no_name(label: Label, claim: Claim, passage: Passage) -> bool:
    """Whether a home or an employer is only a common noun, as any talk is full of: "the supermarket"."""
    phrase = passage.phrase(label.value, named=True)
    undated = not (claim.start or claim.end or claim.aspect is Aspect.ENDED)
    return label.relation in ("lives_in", "works_at", "studies_at") and undated and bool(phrase and not phrase.is_name)


def _is_anothers(label: Label, passage: Passage) -> bool:
    """Whether the words give it to someone else: "her cat", "that wife of his", "the records live in Baserow"."""
    assert label.value
    noun = passage.phrase(label.roles.get("k") or label.value)
    theirs = noun is not None and noun.owner is not None and noun.owner.pronoun in ("his", "her", "their")
    theirs = theirs or bool(_OF_THEIRS.match(passage.text, label.value[1]))
    if label.relation.startswith("has_") and label.relation != "has_contact" and theirs:
        return True
    frame = passage.frame(label.value)
    if _THEIRS_IS.search(passage.text, 0, label.value[0]):
        return True
    if frame is None or frame.passive or frame.opener == "who" or frame.verb not in _OWN_DOINGS.get(label.relation, ()):
        return False
    own = any(word.lower in FIRST_PERSON for word in passage.words_in((frame.start, frame.end)))
    return not own and any(one.pronoun != "they" and one.determiner for one in frame.subjects)


def _only_asks(passage: Passage, value: Span) -> bool:
    """Whether the value is in a question, or in a message that is all questions."""
    frame, stops = passage.frame(value), [word for word in passage.words if word.lower in (".", "?")]
    questions = all(stop.lower == "?" for stop in stops) or passage.words[0].lower in ("what", "how", "why")
    if frame and frame.asserted and frame.verb and not frame.subjects and not frame.imperative:
        return False  # "paying for Netflix, worth it?"
    sentence = passage.sentence(value)
    said = [word.lower for word in sentence if word.start < value[0]]
    tagged = any(word.lower == "," and word.start >= value[1] for word in sentence)  # "best game is Hades, recs?"
    if said[:2] == ["guess", "who"] or (tagged and "favourite" in said[:1]):
        return False
    return bool(frame and frame.question) or (questions and not any(w.lower in FIRST_PERSON for w in passage.words))


def _only_says_when(label: Label, passage: Passage) -> bool:
    """ "Before the Kia" is no news of the Kia."""
    frame = passage.frame(label.value) if label.value else None
    preposition = passage.preposition(label.value) or (
        "before" if frame and frame.opener == "before" and frame.tense == "past" else ""
    )
    return preposition == "between" or (label.mode == "is" and preposition in ("before", "after", "until"))


def _is_negated(words: list[Word], start: int) -> bool:
    """Whether "not" stands before the value, or before a gerund that leads to it: "I hate not being outdoors"."""
    earlier = [word for word in words if word.end <= start][-4:]
    gerund = any(one.lower == "not" and other.lower.endswith("ing") for one, other in pairwise(earlier))
    return gerund or any(word.lower == "not" for word in earlier[-1:])


def _is_task(sentence: list[Word]) -> bool:
    return any(word.lower in VERBS["request"] for word in sentence[:2])
