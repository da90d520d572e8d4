"""Rewrite a frame that says something in a roundabout way as the plain frame that the readers know."""

from __future__ import annotations

from itertools import pairwise

from kg_ingest.english.clause import Clause
from kg_ingest.english.mentions import split_role
from kg_ingest.english.syntax.frames import Argument, Frame
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.tokens import Word

_SAID_OF_ONESELF = frozenset(
    {"live", "work", "speak", "drive", "own", "have", "hate", "love", "prefer", "like", "study", "play"}
)
_BELONGING = frozenset(
    {("contact", "at"), ("trip", "to"), ("move", "to"), ("job", "at"), ("offer", "from"), ("relocation", "to")}
)


def normalise(clause: Clause) -> None:
    frame = clause.frame
    frame.arguments = [
        a for a in frame.arguments if a.preposition or a.phrases[0].pronoun not in ("myself", "ourselves")
    ]
    _done_to_me(frame)
    _had_it_done(frame)
    _late_subject(frame)
    _attach(frame)
    if (
        frame.verb in ("do", "finish")
        and not frame.subjects
        and frame.arguments
        and frame.arguments[0].preposition == "with"
    ):
        frame.verb = "finish"  # "done with"
    if (
        frame.verb in ("give", "issue", "gift", "lend", "hand")
        and len(frame.arguments) > 1
        and frame.direct
        and frame.direct[0].pronoun == "me"
        and not frame.arguments[1].preposition
        and frame.subjects
        and frame.subjects[0].pronoun != "you"
    ):
        if (kind := frame.arguments[1].phrases[0].kind) and kind.relation in ("owns", "has_pet"):
            frame.verb, frame.subjects, frame.arguments = "receive", frame.direct, frame.arguments[1:]
    if frame.verb in ("quit", "finish", "end") and len(frame.subjects) == 2 and not frame.arguments:
        frame.verb = "split"  # "Ana and I called it a day"
    _preference(frame)
    _day_as_object(frame)
    if (
        frame.modal == "can"
        and frame.negated
        and frame.verb in ("have", "eat", "drink")
        and frame.direct
        and frame.direct[0].bare
    ):
        frame.verb, frame.modal, frame.adverbs, frame.asserted = (
            "avoid",
            "",
            frame.adverbs - {"not"},
            not frame.question,
        )
    if frame.passive and frame.form in ("VB", "VBP") and frame.verb in ("work", "live", "study"):
        frame.passive = False  # "I am work in a bank"
    if (
        frame.direct
        and frame.direct[0].lowers[0] in ("them", "either", "both")
        and frame.previous
        and len(listed := frame.previous.direct) > 1
    ):
        next(a for a in frame.arguments if not a.preposition).phrases = listed  # "olives and liver, can't stand either"
    if (
        frame.verb in ("move", "change")
        and frame.direct
        and frame.direct[0].lowers in (["flat"], ["house"], ["apartment"], ["home"])
    ):
        frame.verb, frame.arguments = "move", [argument for argument in frame.arguments if argument.preposition]
    if frame.verb == "give" and any(
        a.phrases and a.phrases[0].head in ("boot", "axe", "chop", "sack") for a in frame.arguments[1:]
    ):
        frame.verb, frame.arguments = "drop", frame.arguments[:1]
    if frame.verb == "take" and frame.passive and frame.has("off"):
        frame.verb, frame.passive = "come", False
    if (
        frame.verb in ("stick", "base", "unpack", "subscribe", "employ", "locate")
        and not frame.passive
        and (not frame.subjects or frame.subjects[0].lowers == ["all"])
    ):
        frame.subjects, frame.tense = [], "present"  # "stuck at Fernwick"
    if (
        frame.imperative
        and frame.verb in _SAID_OF_ONESELF
        and "please" not in frame.adverbs
        and (clause.is_note or frame.verb != "have")
    ):
        frame.imperative = False
    _relative_place(frame)
    _there(clause)
    if frame.verb in ("stand", "bear", "abide") and frame.modal == "can" and frame.negated:
        frame.verb, frame.modal, frame.adverbs = "hate", "", frame.adverbs - {"not"}
    if not frame.verb and frame.arguments and frame.adverbs & {"never"}:
        frame.tense = "past"


def _done_to_me(frame: Frame) -> None:
    """Read "the doctor put me on statins" as "I was put on statins"."""
    direct = frame.direct
    if (
        frame.verb in ("employ", "hire", "poach", "recruit", "headhunt")
        and direct
        and direct[0].pronoun == "me"
        and frame.subjects
        and not frame.subjects[0].pronoun
    ):
        frame.subjects, frame.arguments = direct, [Argument("by", frame.subjects), *frame.arguments[1:]]
        return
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
        frame.subjects, frame.passive = direct, frame.verb == "take"
        frame.arguments = [argument for argument in frame.arguments if argument.phrases is not direct]


def _had_it_done(frame: Frame) -> None:
    """Read "I had the dog put down" as "the dog was put down"."""
    last = frame.previous
    if last and last.verb in ("have", "get") and frame.opener == "that" and not last.arguments and frame.subjects:
        frame.passive = frame.form in ("VBN", "VBD") and not frame.direct
        if frame.passive and (last.progressive or last.tense == "future"):
            frame.tense = "future"


def _preference(frame: Frame) -> None:
    """Read "I'll take tea over coffee" and "always an aisle seat" as preferring."""
    chosen = frame.verb in ("take", "pick", "choose", "") and bool(frame.direct) and bool(frame.after("over"))
    habitual = (
        frame.verb in ("", "choose", "pick") and "always" in frame.adverbs and bool(frame.direct) and not frame.negated
    )
    if (chosen or habitual) and not frame.direct[0].pronoun and not frame.question:
        frame.verb, frame.tense, frame.modal, frame.asserted = "prefer", "present", "", True


def _day_as_object(frame: Frame) -> None:
    """In "I prefer Fridays for meetings", the days are what is preferred."""
    habit = next(
        (word for word in frame.times if word.time and word.time.role == "recurring" and not word.time.lead), None
    )
    if habit and frame.verb in ("prefer", "like", "love", "hate") and not frame.direct:
        frame.times.remove(habit)
        days = Word(habit.text, habit.lower, habit.start, habit.end, tag="NNS", lemma=habit.lower)
        frame.arguments.insert(0, Argument("", [Phrase([days], start=days.start)]))


def _attach(frame: Frame) -> None:
    """Keep "my contact at Fernwick" together wherever it stands."""
    for first, second in pairwise(frame.arguments):
        if (
            first.phrases
            and second.phrases
            and (first.phrases[-1].head, second.preposition) in _BELONGING
            and second.phrases[0].is_name
        ):
            first.phrases[-1].attached = [(second.preposition, second.phrases[0])]


def _late_subject(frame: Frame) -> None:
    """A note leaves out "is": read "rent now 795" and "Ana gone" as whole clauses."""
    if (
        frame.verb
        or len(frame.arguments) < 2
        or frame.arguments[0].preposition
        or frame.arguments[0].phrases[0].pronoun
    ):
        return
    first, second = frame.arguments[0].phrases[0], frame.arguments[1]
    placed = second.preposition in ("in", "at") and (first.is_name or split_role(first)) and not first.kind
    if (
        not second.preposition or placed or (second.preposition in ("off", "over") and not second.phrases)
    ) and not first.vague:
        frame.subjects, frame.verb, frame.tense = frame.arguments.pop(0).phrases, "be", "present"


def _relative_place(frame: Frame) -> None:
    """Read "Rotterdam, where I live" as "I live in Rotterdam"."""
    last = frame.previous
    if frame.opener != "where" or last is None or frame.question:
        return
    names = [phrase for argument in last.arguments for phrase in argument.phrases if phrase.is_name]
    at_place = last.verb in ("move", "live", "relocate", "settle") and frame.verb not in (
        "live",
        "grow",
        "bear",
        "base",
        "be",
        "stay",
    )
    if names and not at_place:
        nearest = max(names, key=lambda phrase: phrase.start)
        frame.arguments.append(Argument("in" if frame.verb in ("live", "grow", "bear", "base") else "at", [nearest]))


def _there(clause: Clause) -> None:
    """Give "there" and "here" the preposition and the name that they stand for."""
    frame = clause.frame
    if (
        not frame.adverbs & {"there", "here"}
        or frame.after("at", "in")
        or (not frame.subjects and frame.verb == "be" and not frame.perfect)
    ):
        return
    if "here" in frame.adverbs and clause.discourse.has_told("lives_in"):
        return
    lives = frame.verb in ("live", "move", "grow", "relocate")
    mention = clause.discourse.latest("place") if lives else clause.discourse.latest("organization", "place")
    if mention and mention.name and not (frame.verb == "be" and frame.opener in ("while", "when")):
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
