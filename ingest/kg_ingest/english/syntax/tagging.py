"""Parts of speech, lemmas and names. spaCy tags the words, after chat has been made to look like prose."""

from __future__ import annotations

import threading
from collections.abc import Collection, Sequence
from functools import cache
from itertools import pairwise
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from kg_ingest.english.lexicon import CLASSES, MEMBERS, NUMBERS, ROLES, kind_named, kind_of_member
from kg_ingest.english.syntax.dictionary import AUXILIARIES, BREAKS, FIXED, PREDICATES, SUBJECTS, lemmas
from kg_ingest.english.syntax.names import mark_names, restore_apostrophes
from kg_ingest.english.tokens import Word
from kg_ingest.errors import ModelUnavailableError

_SPACY = threading.Lock()  # a pipeline is shared by the process, and a memory zone is not thread-safe
_TAKES_PASTIME = frozenset({"do", "go", "like", "love", "enjoy", "into", "hate", "try", "teach", "play", "both"})
_AFTER_LEARNERS_VERB = {"NN": ("in", "at", "as", "for"), "JJ": ("in",)}  # "I am work at", "I am live in"
_STATES = frozenset(
    {
        "obsessed",
        "hooked",
        "called",
        "named",
        "based",
        "married",
        "engaged",
        "retired",
        "divorced",
        "done",
        "finished",
        "gone",
        "scheduled",
        "booked",
        "set",
        "cancelled",
        "employed",
    }
)


@cache
def _load(pipeline: str | Path) -> Language:
    try:
        return spacy.load(pipeline, exclude=["parser", "senter", "lemmatizer", "attribute_ruler"])
    except (OSError, ValueError) as error:
        raise ModelUnavailableError(f"Cannot load the spaCy pipeline {pipeline}: {error}") from error


class Tagger:
    """`verbs` are the lemmas that the extractor has a use for: in doubt, such a word is read as a verb."""

    def __init__(self, pipeline: str | Path, verbs: Collection[str]) -> None:
        with _SPACY:
            self._nlp = _load(pipeline)
        self._verbs = verbs

    def tag(self, sentences: Sequence[list[Word]]) -> None:
        """Fill in each word's tag, lemma and name. A sentence may gain words: a missing "is" or "'s"."""
        for sentence in sentences:
            mark_names(sentence)
            for word in sentence:
                word.name = word.name and not (
                    word.text.islower() and not lemmas(word.lower) and self._verb_lemmas(word.lower)
                )
            restore_apostrophes(sentence)
        shown = [self._as_prose(sentence) for sentence in sentences]
        # Every string that spaCy sees would otherwise stay in its vocabulary, which is a copy of users' words.
        with _SPACY, self._nlp.memory_zone():
            docs = self._nlp.pipe(Doc(self._nlp.vocab, [text for text, _ in pairs]) for pairs in shown)
            for pairs, doc in zip(shown, docs, strict=True):
                for (_, source), token in zip(pairs, doc, strict=True):
                    if source and not source.tag:
                        source.tag, source.entity = token.tag_, token.ent_type_
        for sentence in sentences:
            for at in range(len(sentence)):
                self._settle(sentence, at)
            self._find_missed_verbs(sentence)

    def _as_prose(self, sentence: list[Word]) -> list[tuple[str, Word | None]]:
        """Capitals for names, and "I" where a subject was dropped."""
        pairs: list[tuple[str, Word | None]] = []
        opening = True
        for word in sentence:
            if opening and self._verb_form(word) in ("VBD", "VBG") and not word.name:
                pairs += [("I", None), ("am", None)] if word.lower.endswith("ing") else [("I", None)]
            opening = (
                word.lower in BREAKS or FIXED.get(word.lower) == "," or (opening and FIXED.get(word.lower) == "RB")
            )
            stand_in = {"TIME": "today", "QUOTE": "something"}.get(word.tag) or (
                "," if FIXED.get(word.lower) == "," else ""
            )
            text = word.lower.title() if word.name or word.lower == "i" else word.lower.split()[-1]
            pairs.append((stand_in or text, word))
        return pairs

    def _verb_lemmas(self, word: str) -> tuple[str, ...]:
        """A verb of a user's own relations may be in no dictionary: "co-chairs"."""
        regular = (
            word,
            word.removesuffix("s"),
            word.removesuffix("d"),
            word.removesuffix("ed"),
            word.removesuffix("ing"),
        )
        return (
            lemmas(word).get("VERB") or tuple(form for form in regular if form in self._verbs and not lemmas(word))[:1]
        )

    def _verb_form(self, word: Word) -> str:
        """The tag that the word would have as one of our verbs, or nothing."""
        lemma = next((lemma for lemma in self._verb_lemmas(word.lower) if lemma in self._verbs), None)
        return _form(word.lower, lemma) if lemma and word.lower not in FIXED else ""

    def _settle(self, sentence: list[Word], at: int) -> None:
        word = sentence[at]
        word.lemma = word.lower
        if word.tag in ("TIME", "QUOTE", "POS!"):
            word.tag = word.tag.rstrip("!")
            return
        before = next((w for w in reversed(sentence[:at]) if w.tag != "RB"), None)
        after = sentence[at + 1] if at + 1 < len(sentence) else word
        if word.lower in BREAKS or word.lower == "*":
            word.tag = word.lower
        elif word.lower == "'s":
            _settle_s(
                word, before, sentence[at + 1 :], any(w.lower in ("at", "for") for w in sentence[max(at - 3, 0) : at])
            )
        elif word.lower == "were" and (before is None or before.tag in BREAKS) and after.lower.endswith("ing"):
            word.lemma, word.tag = "be", "VBP"  # "we're", without its apostrophe
        elif word.lower in AUXILIARIES:
            word.lemma, word.tag = AUXILIARIES[word.lower]
        elif word.lower in FIXED and not word.name and not _used_openly(word, before, after):
            word.tag = _settle_fixed(word, before, after)
        else:
            self._settle_open(word, before, after)

    def _settle_open(self, word: Word, before: Word | None, after: Word) -> None:
        verb = self._verb_lemmas(word.lower)
        opening = before is None or before.tag in (*BREAKS, "CC", "TIME")
        form = self._verb_form(word)
        if word.lower in NUMBERS or word.lower.lstrip("$€£₹¥")[:1].isdigit():
            word.tag = "CD"
        elif word.name:
            word.tag = "NNP"
        elif (kind := kind_of_member(word.lower)) and not verb and kind.type not in ("diet", "condition", ""):
            word.tag = "NN"
        elif before and before.tag in ("DT", "PRP$", "POS") and before.lower not in ("that", "this", "both"):
            word.tag = (
                word.tag if word.tag.startswith(("JJ", "NN")) else "JJ" if word.tag in ("VBN", "VBD", "RB") else "NN"
            )
        elif (
            verb
            and before
            and (before.lower in SUBJECTS - {"you"} or before.tag == "MD")
            and not word.tag.startswith("VB")
        ):
            word.tag = _form(word.lower, verb[0])
        elif (
            before
            and before.lower == "am"
            and form == "VBP"
            and word.lower not in MEMBERS
            and after.lower in _AFTER_LEARNERS_VERB.get(word.tag, ())
        ):
            word.tag = "VBG"
        elif (
            word.lower in MEMBERS
            and word.lower.endswith("ing")
            and before
            and (
                before.lemma in _TAKES_PASTIME
                or (before.tag in ("CC", ",") and after.tag != "DT" and after.lower in (*BREAKS, "and"))
            )
        ):
            word.tag = "NN"
        elif before and before.name and before.text.istitle() and word.text.islower() and _is_inflected(word, after):
            word.tag = "VBZ" if word.lower.endswith("s") else "VBD"
        elif opening and word.lower in MEMBERS and MEMBERS[word.lower].type == "occupation" and after.lower in MEMBERS:
            word.tag = "NN"  # "apprentice welder"
        elif opening and form in ("VBD", "VBG") and after.tag != "POS" and after.lower not in AUXILIARIES:
            word.tag = form if kind_of_member(word.lower) is None or after.lower not in (*BREAKS, "and") else "NN"
        elif word.tag.startswith("VB") and (
            not verb
            or (word.lower in MEMBERS and form == "" and word.tag != "VBG" and not (before and before.tag == "PRP"))
        ):
            word.tag = "NN"
        elif not word.tag.startswith(("VB", "JJ", "NN", "RB")):
            word.tag = "NN" if word.tag != "UH" else ","
        if word.tag.startswith("VB"):
            word.lemma = next((lemma for lemma in verb if lemma in self._verbs), verb[0] if verb else word.lower)
            word.lemma = "find" if word.lower == "found" else word.lemma
        elif word.tag.startswith("NN") and not word.name:
            regular = (
                word.lower.removesuffix("s") if kind_named(word.lower) and not word.lower.endswith("ss") else word.lower
            )
            word.lemma = lemmas(word.lower).get("NOUN", (regular,))[0]

    def _find_missed_verbs(self, sentence: list[Word]) -> None:
        """In a stretch with no verb, a word that can be one of ours and stands where a verb would is one."""
        cuts = [-1, *(at for at, word in enumerate(sentence) if word.tag in (*BREAKS, "CC", "SUB"))]
        for left, right in pairwise(cuts):
            part = [word for word in sentence[left + 1 : right] if word.tag != "RB"]
            if any(word.tag.startswith("VB") or word.tag == "MD" for word in part):
                continue
            for at, word in enumerate(part[:-1]):
                form = "" if word.name else self._verb_form(word)
                follows_subject = at > 0 and part[at - 1].tag.startswith(("NN", "PRP")) and part[at - 1].tag != "PRP$"
                leads = at == 0 and form == "VBP" and not kind_named(word.lower) and word.lower not in ROLES
                if (follows_subject and form in ("VBZ", "VBD")) or (leads and part[1].tag != "POS"):
                    word.tag, word.lemma = form, next(v for v in self._verb_lemmas(word.lower) if v in self._verbs)
                    break


def _is_inflected(word: Word, after: Word) -> bool:
    """Whether a word after a name is its verb, whatever the tagger thought: "Leila studies medicine"."""
    verb = lemmas(word.lower).get("VERB", ())
    inflected = (word.lower.endswith("s") and verb and word.lower not in verb) or (
        word.lower.endswith("ed") and not lemmas(word.lower)
    )
    return (
        bool(inflected)
        and not word.tag.startswith("VB")
        and not after.tag.startswith("VB")
        and after.lower not in BREAKS
        and word.lower not in CLASSES["trade"]
        and not kind_named(word.lower)
        and not after.time
    )


def _form(word: str, lemma: str) -> str:
    if word == lemma:
        return "VBD" if lemma in ("quit", "split", "shut", "hurt") else "VBP"
    return "VBG" if word.endswith("ing") else "VBZ" if word.endswith("s") else "VBD"


def _used_openly(word: Word, before: Word | None, after: Word) -> bool:
    """Whether a word of a closed class is here an ordinary verb, noun or adjective."""
    if word.lower == "sorry":
        return before is not None and before.lemma == "be"
    if word.lower in ("well", "update", "bless", "k"):
        return not ((before is None or before.tag in BREAKS) and (after.lower in BREAKS or after.lower in SUBJECTS))
    if word.lower == "like":
        return word.tag.startswith("VB") or (before is not None and (before.lower in SUBJECTS or before.lemma == "do"))
    if word.lower in ("back", "right", "next", "only", "will", "can", "full-time", "part-time", "very", "pretty"):
        return before is not None and before.tag in ("DT", "PRP$", "POS") and before.lower not in ("that", "this")
    return word.lower in ("given", "considering") and before is not None and before.tag.startswith(("VB", "PRP"))


def _settle_fixed(word: Word, before: Word | None, after: Word) -> str:
    nominal_next = after.name or (after.tag.startswith(("NN", "JJ", "CD")) and after.lower not in FIXED)
    if word.lower == "her":
        return "PRP$" if nominal_next and not (before and before.lemma in ("call", "name")) else "PRP"
    if word.lower == "its" and (not nominal_next or before is None or before.tag in BREAKS):
        return "ITS"
    if word.lower in ("this", "that", "these", "those", "both") and not (nominal_next and word.tag == "DT"):
        if word.lower == "that" and before and before.tag.startswith(("NN", "VB", "JJ")) and word.tag != "DT":
            return "WH" if word.tag == "WDT" else "SUB"
        return "RB" if word.lower == "both" else "PRP"
    if word.lower == "no" and (after.lower in BREAKS or after.lower in FIXED):
        return ","
    if word.lower == "since" and (after.lower in BREAKS or after.lower in ("and", "but")):
        return "RB"
    if word.lower == "all" and not (nominal_next or after.lower in CLASSES["possessive"]):
        return "RB"
    if word.lower == "yet" and after.lower in BREAKS:
        return "RB"
    if word.lower == "so" and before and before.tag.startswith("VB") and after.tag.startswith(("JJ", "RB")):
        return "RB"
    return FIXED[word.lower]


def _settle_s(word: Word, before: Word | None, rest: list[Word], shop: bool) -> None:
    """A possessive, "is" or "has"."""
    after = next((w for w in rest if FIXED.get(w.lower) != "RB"), word)
    pronoun = before is not None and (before.tag in ("PRP", "WH") or before.lower in ("there", "here"))
    clause = []
    for other in rest:
        if other.lower in BREAKS or FIXED.get(other.lower) in ("CC", "SUB"):
            break
        clause.append(other)
    verbal = after.lower in FIXED or after.lower in PREDICATES or after.tag == "TIME" or after is not rest[0]
    verbal = verbal or (after.tag in ("VBG", "VBN", "VBD") and not any(w.lower in AUXILIARIES for w in clause[1:]))
    verbal = verbal or (before is not None and before.lower == "name")
    if (
        before
        and before.name
        and (rest[0].lower in BREAKS or (shop and (rest[0].time or rest[0].lower in ("and", "as", "in"))))
    ):
        word.tag, word.name = "NNP", True  # a shop's name: "at Koshy's"
        return
    if not (pronoun or word.tag == "VBZ" or verbal) or after.lower in BREAKS:
        word.tag = "POS"
        return
    moved = (
        after.lower == "gone"
        and len(clause) > 1
        and clause[-1] is not after
        and not clause[clause.index(after) + 1].time
    )
    moved = moved and FIXED.get(clause[clause.index(after) + 1].lower) != "RB"
    perfect = (
        moved or after.lower in ("been", "got", "had") or (after.tag in ("VBN", "VBD") and after.lower not in _STATES)
    )
    word.tag, word.lemma = "VBZ", "have" if perfect else "be"
