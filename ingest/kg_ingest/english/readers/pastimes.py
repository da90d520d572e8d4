"""Habits, hobbies and likings that are said with a verb of their own."""

from __future__ import annotations

from kg_ingest.claims import Claim, Mention
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import VERBS
from kg_ingest.english.readers.worth import is_specific
from kg_ingest.english.syntax.dictionary import inflect
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import dates

_HABITS = {"smoke": "smoking", "vape": "vaping", "drink": "drinking", "gamble": "gambling"}
_HABIT_NOUNS = {
    "smoker": "smoking",
    "cigarette": "smoking",
    "cigs": "smoking",
    "vape": "vaping",
    "vaper": "vaping",
    "alcohol": "drinking",
    "booze": "drinking",
}
_PASTIMES = {
    "run": "running",
    "swim": "swimming",
    "climb": "climbing",
    "cycle": "cycling",
    "knit": "knitting",
    "paint": "painting",
    "row": "rowing",
    "surf": "surfing",
    "ski": "skiing",
    "hike": "hiking",
    "box": "boxing",
    "bake": "baking",
    "sew": "sewing",
    "garden": "gardening",
    "dance": "dancing",
    "sail": "sailing",
    "fish": "fishing",
    "jog": "jogging",
    "meditate": "meditation",
    "boulder": "bouldering",
    "crochet": "crochet",
    "sing": "singing",
    "draw": "drawing",
}
ACTIVITY_VERBS = frozenset({*_HABITS, *_PASTIMES})


def read_liking(clause: Clause) -> list[Claim]:
    """Liking to do something: "I like to ski", "I hate doing dishes"."""
    frame = clause.frame
    feeling = {"like": "likes", "love": "likes", "enjoy": "likes", "hate": "dislikes", "prefer": "prefers"}.get(
        frame.outer[0].removesuffix(" to") if frame.outer else ""
    )
    if (
        feeling is None
        or frame.verb in ("live", "work", "prefer")
        or (frame.verb in VERBS["idle"] and frame.verb not in ("go", "do", "take", "make", "help", "explore"))
        or frame.tense != "present"
    ):
        return []
    first = next((a for a in frame.arguments if a.phrases), None)
    if (first and not is_specific(first.phrases[0], dated=True)) or (first is None and frame.verb in VERBS["idle"]):
        return []
    said = f"{first.preposition} {first.phrases[0].determiner} {spelled(first.phrases[0].words)}" if first else ""
    value = Mention(noun=" ".join(f"{inflect(frame.verb, 'VBG')} {said}".split()))
    if frame.negated and feeling == "likes":
        feeling, frame.adverbs = "dislikes", frame.adverbs - {"not"}
    return [claim for person in clause.people for claim in clause.claim(person, feeling, value)]


def read_pastime(clause: Clause) -> list[Claim]:
    """A habit or a hobby that is a verb: "I vape", "I took up climbing", "I swim on Sundays"."""
    frame = clause.frame
    direct = [phrase for phrase in frame.direct if not phrase.vague]
    simple = frame.tense == "present" and not frame.progressive and not frame.perfect
    if not (
        frame.outer
        or simple
        or (frame.perfect and dates(frame))
        or frame.negated
        or (frame.tense == "past" and any(p.role == "range" or p.length for p in dates(frame)))
    ):
        return []
    if "learn" in frame.outer and not direct and frame.verb not in VERBS["idle"]:
        skill = Mention(noun=inflect(frame.verb, "VBG"), type="subject")
        return [claim for person in clause.people for claim in clause.claim(person, "studies", skill)]
    if (
        frame.verb in _HABITS
        and not (frame.after("in", "at") and frame.verb == "drink")
        and (not direct or (direct[0].kind and direct[0].kind.type == "habit"))
    ):
        value = Mention(noun=_HABITS[frame.verb], type="habit")
        return [claim for person in clause.people for claim in clause.claim(person, "habit", value, cues=(value.noun,))]
    if (
        frame.verb in _PASTIMES
        and not direct
        and not frame.imperative
        and not frame.after("in", "with", "out", "into", "on", "to")
    ):
        value = Mention(noun=_PASTIMES[frame.verb], type="hobby", wider=("hobby",))
        return [claim for person in clause.people for claim in clause.claim(person, "hobby", value)]
    return []


def habit_of(phrase: Phrase) -> Mention:
    last = phrase.words[-1]
    return Mention(noun=_HABIT_NOUNS.get(last.lemma) or _HABIT_NOUNS.get(last.lower, last.lower), type="habit")
