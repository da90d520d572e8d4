"""A label of an event, or of a state that the catalogue lacks, as a fact under its own verb."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile
from typing import Any

from kg_ingest.catalogue import Catalogue
from kg_ingest.claims import Mention
from kg_ingest.english.discourse import FIRST_PERSON, Discourse
from kg_ingest.english.learned.passage import Passage, overlap
from kg_ingest.english.lexicon import IRREGULAR, role_of
from kg_ingest.english.syntax.dictionary import inflect, is_ordinary
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.tokens import Word
from kg_ingest.labeller import Label, Span

_JOINING = ("RP", "IN", "TO")
_POSSESSIVES = ("his", "her", "their", "its")


def owned_by(subject: Mention, phrase: Phrase, discourse: Discourse, expected: str = "") -> Mention | None:
    """The phrase's mention. In a fact's value, "his" and "her" are its subject's, and "their" is nobody's."""
    if (
        not phrase.owner
        or phrase.owner.pronoun not in _POSSESSIVES
        or (role_of(phrase.head) and expected != "occupation")
    ):
        return discourse.mention(phrase, expected)
    value = discourse.mention(replace(phrase, owner=None, determiner="the"), expected)
    own = value and subject.text and not value.name and expected in ("", "vehicle", "device", "organization")
    return value.model_copy(update={"owner": subject}) if value and own else value


def under_own_verb(
    label: Label, subject: Mention, passage: Passage, discourse: Discourse, catalogue: Catalogue
) -> dict[str, Any] | None:
    """The fields of its claim. None where the words would not make a sentence."""
    assert label.value
    bare, frame = "bare" in label.flags, passage.frame(label.value)
    verbs = _verbs(label, passage)
    if bare and "fix" in label.flags and "from" in label.roles and not (frame and frame.verb and frame.subjects):
        return {"subject": Mention(), "relation": "", "guessed": True, "kind": "semantic"}  # only its date is put right
    got = label.mode in ("began", "ended") and label.roles.keys() & {"from", "to"}  # "braces since May"
    if (bare and (not verbs or label.relation == "other")) or (label.relation == "other" and not (verbs or got)):
        return None
    if frame and not bare and "s" not in label.roles and not _is_the_speakers(frame, label.value, bool(verbs)):
        return None
    phrase = None if bare else passage.whole_phrase(label.value)
    joining = [] if bare or not verbs or not phrase else _joining(passage, verbs[0], (phrase.start, phrase.end))
    value = owned_by(subject, phrase, discourse) if phrase and not phrase.vague else None
    if joining is None or not (value or bare) or (value and value.text.isdigit()):
        return None
    later = passage.frame((verbs[0].start, verbs[0].end)) if verbs and not bare else None
    if later and later is not frame and later.start > label.value[0] and later.opener in ("when", "where", "while"):
        return None  # the verb is another clause's: "at the church, when I took part in the procession"
    lemma = IRREGULAR.get(verbs[0].lower, verbs[0].lemma or verbs[0].lower) if verbs else "have"
    rest = list(
        dict.fromkeys(
            [*(word.lower for word in verbs[1:2] if word.tag in (("RP",) if bare else (*_JOINING, "RB"))), *joining]
        )
    )
    verb, past, present, participle = (
        " ".join([inflect(lemma, tag) if tag else lemma, *rest]) for tag in ("", "VBD", "VBZ", "VBN")
    )
    fields = {"relation": verb.replace(" ", "_"), "object": value, "cues": (lemma,), "importance": 0.4}
    if fields["relation"] in catalogue:
        return None
    if label.relation == "other":
        return {**fields, "wording": (present, past)}
    own_doing = frame and verbs and any(overlap(label.value, (one.start, one.end)) for one in frame.subjects)
    if (
        own_doing and verbs[0].start > label.value[0] and frame and not bare and "s" not in label.roles
    ):  # "my passport came"
        past, fields["subject"] = f"was {participle}" if frame.passive else past, value
    if bare or "subject" in fields:
        fields["object"] = Mention(name=past, type="none")
    return {**fields, "kind": "episodic", "wording": (f"is going to {verb}", past)}


def _is_the_speakers(frame: Frame, value: Span, has_verb: bool) -> bool:
    """Whether the clause tells what the speaker did or had, or what the value did."""
    if any(overlap(value, (one.start, one.end)) for one in frame.subjects):
        return has_verb or frame.verb == "be"  # "the flood was in 2017"
    another = frame.subjects and not any(one.pronoun in FIRST_PERSON | {"they", "it"} for one in frame.subjects)
    had = not frame.verb or any(overlap(value, (one.start, one.end)) for one in frame.direct)
    if another and frame.passive:
        return False  # "my street was hit by a flood"
    return (has_verb or had) and not (another and has_verb and frame.direct and not frame.direct[0].owner)


def _verbs(label: Label, passage: Passage) -> list[Word]:
    """The marked verb with its particle, or else the one that leads to the value."""
    assert label.value
    marked = passage.words_in(label.value if "bare" in label.flags else label.roles.get("v"))
    marked = [word for word in marked if not word.time]
    while marked and not (is_ordinary(marked[0].lower) and marked[0].tag.startswith(("VB", "NN", "JJ"))):
        marked.pop(0)
    frame = passage.frame(label.value)
    if marked or "bare" in label.flags or not frame or frame.verb in ("", "be", "have"):
        return marked
    return [word for word in passage.words_in((frame.start, label.value[0])) if word.lemma == frame.verb][:1]


def _joining(passage: Passage, verb: Word, value: Span) -> list[str] | None:
    """The small words that lead from the verb to the value. None if another phrase stands between them."""
    between = [word for word in passage.words if verb.end <= word.start < value[0] and not word.time]
    leading = [word.lower for word in takewhile(lambda word: word.tag in _JOINING, between)]
    rest = [] if between and between[-1].lower in ("and", ",") else between[len(leading) :]  # one of a list
    return None if any(word.tag.startswith(("NN", "VB", "IN")) for word in rest) else leading[:2]
