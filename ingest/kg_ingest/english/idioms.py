"""Rewrite a frame that says something in a roundabout way as the plain frame that the readers know."""

from __future__ import annotations

from kg_ingest.english.clause import Clause
from kg_ingest.english.frames import Argument, Frame
from kg_ingest.english.phrases import Phrase
from kg_ingest.english.tokens import Word


def normalise(clause: Clause) -> None:
    frame = clause.frame
    _done_to_me(frame)
    _relative_place(frame)
    _there(clause)
    if frame.verb in ("stand", "bear", "abide") and frame.modal == "can" and frame.negated:
        frame.verb, frame.modal, frame.adverbs = "hate", "", frame.adverbs - {"not"}
    if frame.verb == "have" and frame.previous is None and not frame.subjects:
        frame.imperative = False
    if not frame.verb and frame.arguments and frame.adverbs & {"never"}:
        frame.tense = "past"


def _done_to_me(frame: Frame) -> None:
    """Read "the doctor put me on statins" as "I was put on statins"."""
    direct = frame.direct
    acted = frame.verb in (
        "put",
        "switch",
        "move",
        "promote",
        "start",
        "take",
        "prescribe",
        "hire",
        "fire",
        "lay",
        "diagnose",
        "transfer",
        "make",
        "assign",
    )
    if (
        acted
        and direct
        and direct[0].pronoun in ("me", "us", "him", "her")
        and frame.subjects
        and frame.subjects[0].pronoun not in ("i", "we")
    ):
        frame.subjects = direct
        frame.arguments = [argument for argument in frame.arguments if argument.phrases is not direct]


def _relative_place(frame: Frame) -> None:
    """Read "Rotterdam, where I live" as "I live in Rotterdam"."""
    last = frame.previous
    if frame.opener != "where" or last is None or frame.question:
        return
    names = [phrase for argument in last.arguments for phrase in argument.phrases if phrase.is_name]
    if names:
        frame.arguments.append(Argument("in" if frame.verb in ("live", "grow", "bear", "base") else "at", names[-1:]))


def _there(clause: Clause) -> None:
    """Give "there" and "here" the preposition and the name that they stand for."""
    frame = clause.frame
    if (
        not frame.adverbs & {"there", "here"}
        or frame.after("at", "in")
        or not frame.subjects
        and frame.verb == "be"
        and not frame.perfect
    ):
        return
    lives = frame.verb in ("live", "move", "grow", "relocate")
    mention = clause.discourse.latest("place") if lives else clause.discourse.latest("organization", "place")
    if mention and mention.name:
        word = Word(
            mention.name,
            mention.name.lower(),
            frame.start,
            frame.start,
            tag="NNP",
            lemma=mention.name.lower(),
            name=True,
        )
        phrase = Phrase([word], start=frame.start)
        clause.discourse.fix(phrase, mention)
        preposition = "to" if frame.verb in ("move", "relocate") else "in" if mention.type == "place" else "at"
        frame.arguments.append(Argument(preposition, [phrase]))
