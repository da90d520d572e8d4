"""Tagged words to noun phrases and verb groups."""

from __future__ import annotations

from collections.abc import Iterator

from kg_ingest.english.lexicon import CLASSES, MEMBERS
from kg_ingest.english.syntax.apposition import appose
from kg_ingest.english.syntax.phrases import Chunk, Phrase, VerbGroup
from kg_ingest.english.tokens import Word

_NOMINAL = ("NN", "JJ", "CD")
_AUXILIARIES = ("be", "have", "do")
# After "be" these describe a state, however they are tagged.
_STATES = frozenset(
    [
        "married",
        "engaged",
        "retired",
        "divorced",
        "done",
        "finished",
        "gone",
        "unemployed",
        "scheduled",
        "booked",
        "set",
        "obsessed",
        "dead",
        "due",
        "unchanged",
    ]
)


def chunks(sentence: list[Word]) -> list[Chunk]:
    return appose(list(_chunk(sentence)))


def _chunk(sentence: list[Word]) -> Iterator[Chunk]:
    at = 0
    while at < len(sentence):
        word = sentence[at]
        titled = at > 0 and sentence[at - 1].lemma == "promote"  # "promoted to design lead"
        if titled and word.lower == "to" and sentence[at + 1].tag.startswith("VB"):
            sentence[at + 1].tag = "NN"
        infinitive = word.lower == "to" and _verb_follows(sentence, at + 1)
        if word.tag.startswith("VB") or word.tag == "MD" or infinitive:
            group, at = _verb_group(sentence, at + infinitive, infinitive)
            yield group
        elif word.tag == "PRP":
            yield Phrase([word], start=word.start)
            at += 1
        elif word.tag.startswith((*_NOMINAL, "DT", "PRP$")):
            phrase, at = _noun_phrase(sentence, at)
            yield phrase
        else:
            yield word
            at += 1


def _verb_follows(sentence: list[Word], at: int) -> bool:
    word = next((word for word in sentence[at : at + 3] if word.tag != "RB"), None)
    return word is not None and word.tag in ("VB", "VBP")


def _verb_group(sentence: list[Word], at: int, infinitive: bool) -> tuple[VerbGroup, int]:
    verbs: list[Word] = []
    adverbs: list[Word] = []
    end = at
    for place in range(at, len(sentence)):
        word = sentence[place]
        if word.tag == "RB" and word.lower not in ("here", "there"):
            adverbs.append(word)
            continue
        if verbs and verbs[-1].lemma == "be" and word.lower in _STATES:
            word.tag, word.lemma = "JJ", word.lower
        elif verbs and verbs[-1].lemma == "get" and word.lower in ("married", "engaged", "divorced"):
            word.tag, word.lemma = "VBN", {"married": "marry", "engaged": "engage", "divorced": "divorce"}[word.lower]
        if not (word.tag.startswith("VB") or word.tag == "MD") or (verbs and not _helps(verbs[-1], word)):
            break
        verbs.append(word)
        end = place + 1
    if not verbs:
        return VerbGroup(sentence[at], [], [], infinitive), at + 1
    return VerbGroup(verbs[-1], verbs[:-1], [a for a in adverbs if a.start < verbs[-1].start], infinitive), end


def _helps(helper: Word, verb: Word) -> bool:
    if helper.lemma == "get":
        return verb.tag in ("VBN", "VBD") and verb.lemma != "be"
    if helper.lemma == "do":
        return verb.tag in ("VB", "VBP") and helper.tag != "VBG"
    if helper.lemma == "have":
        return verb.tag in ("VBN", "VBD") or verb.lower in ("come", "run", "become", "put", "cut")
    return helper.tag == "MD" or (helper.lemma == "be" and verb.lower not in ("is", "was", "are", "am"))


def _noun_phrase(sentence: list[Word], at: int) -> tuple[Phrase, int]:
    first = sentence[at]
    determiner = first.lower if first.tag == "DT" else ""
    owner = Phrase([first], start=first.start) if first.tag == "PRP$" else None
    at += bool(determiner or owner)
    words: list[Word] = []
    while at < len(sentence) - 1:
        word, after = sentence[at], sentence[at + 1]
        if word.tag == "POS" and words:
            owner, determiner, words = Phrase(words, determiner, owner, start=first.start, possesses=True), "", []
        elif (word.tag.startswith(_NOMINAL) and not (words and _starts_anew(words, word))) or (
            words and _joins(words[-1], word, after)
        ):
            words.append(word)
        elif word.tag == "DT" and determiner == "all" and not words:
            determiner = word.lower
        elif word.tag == "PRP$" and determiner == "all" and not words:
            determiner, owner = "", Phrase([word], start=word.start)
        elif (
            word.tag == "RB"
            and (word.lower == "ever" or not words)
            and (determiner or owner)
            and after.tag.startswith(_NOMINAL)
        ):
            pass
        elif (
            word.tag == "VBG"
            and words
            and (determiner or owner or words[-1].name)
            and after.tag.startswith("NN")
            and not after.name
            and after.lemma
            in ("club", "class", "lesson", "team", "group", "app", "test", "tool", "software", "system", "project")
        ):
            words.append(word)
        else:
            break
        at += 1
    if not words:
        return owner or Phrase([first], start=first.start), at
    return Phrase(words, determiner, owner, start=first.start), at


def _starts_anew(words: list[Word], word: Word) -> bool:
    """An adjective after a noun is said of it, and two languages in a row are a list with no comma."""
    kind, pair = MEMBERS.get(word.lower), f"{words[-1].lower} {word.lower}"
    if (
        kind
        and kind.type in ("language", "medicine", "subscription")
        and MEMBERS.get(words[-1].lower) is kind
        and pair not in MEMBERS
    ):
        return True
    return word.lower in ("allergic", "due", "fluent", "gone", "dead", "booked") and words[-1].tag.startswith(
        ("NN", "CD")
    )


def _joins(before: Word, word: Word, after: Word) -> bool:
    if word.lower == "&":
        return after.tag.startswith("NN") and before.tag.startswith("NN")
    if word.lower == "of" and before.lower in ("head", "director", "vp", "university", "bank", "chief"):
        return after.tag.startswith("NN")
    return word.lower in CLASSES["name_joiner"] and before.name and after.name and after.text[:1].isupper()
