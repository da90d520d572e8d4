"""Parts of speech, lemmas and names. spaCy tags the words, after chat has been made to look like prose."""

from __future__ import annotations

import threading
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

import lemminflect
import spacy
from spacy.language import Language
from spacy.tokens import Doc

from kg_ingest.english.lexicon import CLASSES, IRREGULAR, MEMBERS, NUMBERS, ROLES, kind_named, kind_of_member, role_of
from kg_ingest.english.tokens import Word
from kg_ingest.errors import ModelUnavailableError

BREAKS = frozenset({",", ";", ":", "(", ")", ".", "?"})
_SPACY = threading.Lock()  # a pipeline is shared by the process, and a memory zone is not thread-safe
SUBJECTS = frozenset({"i", "we", "he", "she", "they", "you"})
_AUXILIARIES = {
    **dict.fromkeys(("am", "are"), ("be", "VBP")),
    **dict.fromkeys(("was", "were"), ("be", "VBD")),
    **{"is": ("be", "VBZ"), "be": ("be", "VB"), "been": ("be", "VBN"), "being": ("be", "VBG")},
    **{"have": ("have", "VBP"), "has": ("have", "VBZ"), "had": ("have", "VBD")},
    **{"do": ("do", "VBP"), "does": ("do", "VBZ"), "did": ("do", "VBD")},
}
_FIXED_TAGS = (
    ("filler", ","), ("adverb", "RB"), ("possessive", "PRP$"), ("pronoun", "PRP"), ("determiner", "DT"),
    ("wh", "WH"), ("modal", "MD"), ("conjunction", "CC"), ("subordinator", "SUB"), ("preposition", "IN"), ("particle", "RP"),
)  # fmt: skip
_FIXED = {word: tag for name, tag in reversed(_FIXED_TAGS) for word in CLASSES[name]}
_NEW_NOUNS = frozenset({"emoji", "emojis", "euro", "euros", "app", "apps", "podcast", "wifi", "sous", "backend", "frontend", "go-live"})
_NEW_VERBS = frozenset({"vape", "rehome", "onboard", "unsubscribe", "resubscribe", "freelance", "headhunt", "rebook", "text", "message", "ghost", "bartend", "prepone", "reorg", "flog", "offboard"})
# What may follow "is" and could not follow a plural noun that starts a clause.
_PREDICATES = frozenset({"allergic", "going", "gone", "got", "been", "due", "off", "now", "a", "an", "not", "still", "called"})


@lru_cache(maxsize=50_000)
def lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """By part of speech. Empty for a word that is in no dictionary."""
    found: dict[str, tuple[str, ...]] = lemminflect.getAllLemmas(word)
    for verb in _NEW_VERBS:
        if word in (verb, verb + "s", verb.removesuffix("e") + "ed", verb.removesuffix("e") + "ing"):
            return {**found, "VERB": (verb,)}
    return found


@lru_cache(maxsize=10_000)
def inflect(lemma: str, tag: str) -> str:
    return str(next(iter(lemminflect.getInflection(lemma, tag)), lemma))


def is_ordinary(word: str) -> bool:
    """Whether a lower-case word is English vocabulary, and so no name on its own evidence."""
    if word in _FIXED or word in _AUXILIARIES or word in NUMBERS or not word[:1].isalpha():
        return True
    if kind := kind_of_member(word):
        return not kind.brands
    known = bool(lemmas(word) or role_of(word) or kind_named(word)) or word in CLASSES["vague"] | _NEW_NOUNS
    return known or ("-" in word and all(lemmas(part) or part in _FIXED or part.isdigit() for part in word.split("-")))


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
            _mark_names(sentence)
            _restore_apostrophes(sentence)
        shown = [self._as_prose(sentence) for sentence in sentences]
        # Every string that spaCy sees would otherwise stay in its vocabulary, which is a copy of users' words.
        with _SPACY, self._nlp.memory_zone():
            docs = self._nlp.pipe(Doc(self._nlp.vocab, [text for text, _ in pairs]) for pairs in shown)
            for pairs, doc in zip(shown, docs, strict=True):
                for (_, word), token in zip(pairs, doc, strict=True):
                    if word and not word.tag:
                        word.tag, word.entity = token.tag_, token.ent_type_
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
            opening = word.lower in BREAKS or _FIXED.get(word.lower) == "," or (opening and _FIXED.get(word.lower) == "RB")
            stand_in = {"TIME": "today", "QUOTE": "something"}.get(word.tag) or ("," if _FIXED.get(word.lower) == "," else "")
            text = word.lower.title() if word.name or word.lower == "i" else word.lower.split()[-1]
            pairs.append((stand_in or text, word))
        return pairs

    def _verb_form(self, word: Word) -> str:
        """The tag that the word would have as one of our verbs, or nothing."""
        lemma = next((lemma for lemma in lemmas(word.lower).get("VERB", ()) if lemma in self._verbs), None)
        return _form(word.lower, lemma) if lemma and word.lower not in _FIXED else ""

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
            _settle_s(word, before, sentence[at + 1 :], any(w.lower in ("at", "for") for w in sentence[max(at - 3, 0) : at]))
        elif word.lower == "were" and (before is None or before.tag in BREAKS) and after.lower.endswith("ing"):
            word.lemma, word.tag = "be", "VBP"  # "we're", without its apostrophe
        elif word.lower in _AUXILIARIES:
            word.lemma, word.tag = _AUXILIARIES[word.lower]
        elif word.lower in _FIXED and not word.name and not _used_openly(word, before, after):
            word.tag = _settle_fixed(word, before, after)
        else:
            self._settle_open(word, before, after)

    def _settle_open(self, word: Word, before: Word | None, after: Word) -> None:
        verb = lemmas(word.lower).get("VERB", ())
        opening = before is None or before.tag in (*BREAKS, "CC", "TIME")
        form = self._verb_form(word)
        if word.lower in NUMBERS or word.lower.lstrip("$€£₹¥")[:1].isdigit():
            word.tag = "CD"
        elif word.name:
            word.tag = "NNP"
        elif (kind := kind_of_member(word.lower)) and not verb and kind.type not in ("diet", "condition", ""):
            word.tag = "NN"
        elif before and before.tag in ("DT", "PRP$", "POS") and before.lower not in ("that", "this", "both"):
            word.tag = word.tag if word.tag.startswith(("JJ", "NN")) else "JJ" if word.tag in ("VBN", "VBD", "RB") else "NN"
        elif verb and before and (before.lower in SUBJECTS - {"you"} or before.tag == "MD") and not word.tag.startswith("VB"):
            word.tag = _form(word.lower, verb[0])
        elif word.lower in MEMBERS and word.lower.endswith("ing") and before and (before.lemma in _TAKES_PASTIME or before.tag in ("CC", ",") and after.tag != "DT" and after.lower in (*BREAKS, "and")):
            word.tag = "NN"
        elif before and before.name and before.text.istitle() and word.text.islower() and _is_inflected(word, after):
            word.tag = "VBZ" if word.lower.endswith("s") else "VBD"
        elif opening and word.lower in MEMBERS and MEMBERS[word.lower].type == "occupation" and after.lower in MEMBERS:
            word.tag = "NN"  # "apprentice welder"
        elif opening and form in ("VBD", "VBG") and after.tag != "POS" and after.lower not in _AUXILIARIES:
            word.tag = form if kind_of_member(word.lower) is None or after.lower not in (*BREAKS, "and") else "NN"
        elif word.tag.startswith("VB") and (not verb or (word.lower in MEMBERS and form == "" and word.tag != "VBG" and not (before and before.tag == "PRP"))):
            word.tag = "NN"
        elif not word.tag.startswith(("VB", "JJ", "NN", "RB")):
            word.tag = "NN" if word.tag != "UH" else ","
        if word.tag.startswith("VB"):
            word.lemma = next((lemma for lemma in verb if lemma in self._verbs), verb[0] if verb else word.lower)
            word.lemma = "find" if word.lower == "found" else word.lemma
        elif word.tag.startswith("NN") and not word.name:
            regular = word.lower.removesuffix("s") if kind_named(word.lower) and not word.lower.endswith("ss") else word.lower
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
                    word.tag, word.lemma = form, next(v for v in lemmas(word.lower)["VERB"] if v in self._verbs)
                    break


_TAKES_PASTIME = frozenset({"do", "go", "like", "love", "enjoy", "into", "hate", "try", "teach"})


def _is_inflected(word: Word, after: Word) -> bool:
    """Whether a word after a name is its verb, whatever the tagger thought: "Leila studies medicine"."""
    verb = lemmas(word.lower).get("VERB", ())
    inflected = (word.lower.endswith("s") and verb and word.lower not in verb) or (word.lower.endswith("ed") and not lemmas(word.lower))
    return bool(inflected) and not word.tag.startswith("VB") and not after.tag.startswith("VB") and after.lower not in BREAKS and word.lower not in CLASSES["trade"] and not kind_named(word.lower) and not after.time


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
    nominal_next = after.name or after.tag.startswith(("NN", "JJ", "CD")) and after.lower not in _FIXED
    if word.lower == "her":
        return "PRP$" if nominal_next and not (before and before.lemma in ("call", "name")) else "PRP"
    if word.lower == "its" and (not nominal_next or before is None or before.tag in BREAKS):
        return "ITS"
    if word.lower in ("this", "that", "these", "those", "both") and not (nominal_next and word.tag == "DT"):
        if word.lower == "that" and before and before.tag.startswith(("NN", "VB", "JJ")) and word.tag != "DT":
            return "WH" if word.tag == "WDT" else "SUB"
        return "RB" if word.lower == "both" else "PRP"
    if word.lower == "no" and (after.lower in BREAKS or after.lower in _FIXED):
        return ","
    if word.lower == "since" and (after.lower in BREAKS or after.lower in ("and", "but")):
        return "RB"
    if word.lower == "all" and not (nominal_next or after.lower in CLASSES["possessive"]):
        return "RB"
    if word.lower == "yet" and after.lower in BREAKS:
        return "RB"
    if word.lower == "so" and before and before.tag.startswith("VB") and after.tag.startswith(("JJ", "RB")):
        return "RB"
    return _FIXED[word.lower]


def _settle_s(word: Word, before: Word | None, rest: list[Word], shop: bool) -> None:
    """A possessive, "is" or "has"."""
    after = next((w for w in rest if _FIXED.get(w.lower) != "RB"), word)
    pronoun = before is not None and (before.tag in ("PRP", "WH") or before.lower in ("there", "here"))
    clause = []
    for other in rest:
        if other.lower in BREAKS or _FIXED.get(other.lower) in ("CC", "SUB"):
            break
        clause.append(other)
    verbal = after.lower in _FIXED or after.lower in _PREDICATES or after.tag == "TIME" or after is not rest[0]
    verbal = verbal or (after.tag in ("VBG", "VBN", "VBD") and not any(w.lower in _AUXILIARIES for w in clause[1:]))
    verbal = verbal or (before is not None and before.lower == "name")
    if before and before.name and (rest[0].lower in BREAKS or (shop and (rest[0].time or rest[0].lower in ("and", "as", "in")))):
        word.tag, word.name = "NNP", True  # a shop's name: "at Koshy's"
        return
    if not (pronoun or word.tag == "VBZ" or verbal) or after.lower in BREAKS:
        word.tag = "POS"
        return
    moved = after.lower == "gone" and len(clause) > 1 and clause[-1] is not after and not clause[clause.index(after) + 1].time
    moved = moved and _FIXED.get(clause[clause.index(after) + 1].lower) != "RB"
    perfect = moved or after.lower in ("been", "got", "had") or (after.tag in ("VBN", "VBD") and after.lower not in _STATES)
    word.tag, word.lemma = "VBZ", "have" if perfect else "be"


_STATES = frozenset({"obsessed", "hooked", "called", "named", "based", "married", "engaged", "retired", "divorced", "done", "finished", "gone", "scheduled", "booked", "set", "cancelled", "employed"})


_PERSONAL_VERBS = frozenset({"lives", "works", "owns", "joined", "reports", "leads", "manages", "studies", "resigned", "married", "teaches", "took"})


def _may_be_anyone(word: str) -> bool:
    return not (role_of(word) or kind_named(word) or kind_of_member(word) or word in CLASSES["vague"]) and "ADV" not in lemmas(word) and word not in IRREGULAR and not word.endswith("ed")


def _mark_names(sentence: list[Word]) -> None:
    shouting = all(word.text.isupper() for word in sentence if word.text.isalpha()) and len(sentence) > 3
    # Someone who capitalises names has not left one in lower case.
    cased = not shouting and any(word.text.istitle() and len(word.text) > 1 and not word.time for word in sentence[1:])
    for at, word in enumerate(sentence):
        if word.tag or not any(map(str.isalpha, word.text)) or word.lower in ("i", "'s") or word.lower in _AUXILIARIES:
            continue
        first = at == 0 or sentence[at - 1].lower in (":", "(", ";")
        capital = word.text != word.text.lower() and not shouting and word.text.lower().rstrip(".") == word.lower
        if word.lower in _FIXED:
            in_title = at > 0 and sentence[at - 1].name and sentence[at - 1].text.istitle() and word.lower not in CLASSES["pronoun"] | CLASSES["wh"]
            word.name = capital and not first and word.text.istitle() and (in_title or word.lower in ("will", "may"))
        elif word.lower in CLASSES["honorific"]:
            word.name = word.lower not in ("miss", "coach", "professor") or (capital and sentence[at + 1].text.istitle())
        elif capital and not first:
            emphasis = word.text.isupper() and is_ordinary(word.lower) and len(word.text) > 3
            word.name = not emphasis and not (word.lower in ROLES and sentence[at - 1].text.islower())
        else:
            follows = sentence[at + 1] if at + 1 < len(sentence) else word
            titled = capital and follows.text.istitle() and follows.lower not in _FIXED and not follows.tag
            plain = "VERB" in lemmas(word.lower) and word.lower != "project" or role_of(word.lower)
            given = word.lower in CLASSES["given_name"] and "VERB" not in lemmas(word.lower)
            after_title = at > 0 and sentence[at - 1].lower in CLASSES["honorific"] and sentence[at - 1].name
            acts = (first or sentence[at - 1].lower in BREAKS) and follows.lower in _PERSONAL_VERBS and _may_be_anyone(word.lower)
            word.name = not is_ordinary(word.lower) or (titled and not plain) or given or after_title or acts
            word.name = word.name and not (cased and word.text.islower() and word.lower not in MEMBERS)
            word.name = word.name and not (word.text.islower() and len(word.lower) > 7 and word.lower.endswith(("ed", "ly", "ness", "tion")))


def _is_of(noun: str, after: Word) -> bool:
    """Whether what follows gives the noun a value: "phones an iPhone", "deadlines Friday"."""
    kind = kind_named(noun)
    if after.time:
        return noun in ("birthday", "deadline", "wedding", "demo", "launch", "exam") and after.time.role != "recurring"
    return (bool(kind and kind.brands) or noun in ("rent", "job", "address")) and after.lower in ("a", "an", "now")


def _restore_apostrophes(sentence: list[Word]) -> None:
    """Split off the "s" that should have had an apostrophe: "my sons birthday", "dads in hospital"."""
    for at in range(len(sentence) - 2, -1, -1):
        word, after = sentence[at], sentence[at + 1]
        base = word.lower[:-1]
        if word.lower == "its":
            if after.lower in _FIXED or after.tag or at == 0 or sentence[at - 1].lower in BREAKS | {"and", "but", "so"} or after.name:
                sentence[at : at + 1] = [Word("it", "it", word.start, word.end), Word("'s", "'s", word.end, word.end)]
            continue
        if word.tag or not word.lower.endswith("s") or word.lower.endswith("ss") or len(base) < 3 or word.lower in _FIXED:
            continue
        if word.lower in _AUXILIARIES or after.lower in _AUXILIARIES and after.lower != "been" or after.lower == "'s":
            continue
        counted = at > 0 and (sentence[at - 1].lower in NUMBERS or sentence[at - 1].lower[:1].isdigit() or sentence[at - 1].lower in ("no", "both"))
        unknown = word.name and word.text.islower() and word.lower not in CLASSES["name_in_s"] and word.lower not in MEMBERS
        person = (base in ROLES and base not in ("parent", "kid", "twin", "folk")) and not counted
        near = sentence[max(at - 2, 0) : at]
        near = [] if near and near[-1].lower in BREAKS else near
        opens = all(w.lower in _FIXED or w.lower in BREAKS or w.lower in ROLES for w in near)
        opens = opens and (at == 0 or _FIXED.get(sentence[at - 1].lower) != "IN")
        owned = after.lower in CLASSES["property_noun"] or after.lower in ("birthday", "job", "wedding", "school", "teacher", "car", "house", "dog", "cat")
        noun_next = owned or role_of(after.lower) is not None or (person and "NOUN" in lemmas(after.lower))
        noun = ("NOUN" in lemmas(base) or base in MEMBERS) and not counted and after.lower in _PREDICATES - {"a", "an", "now", "off", "not", "still"}
        verb_like = "VERB" in lemmas(base) and at > 0 and sentence[at - 1].lower in SUBJECTS
        if verb_like or (at and sentence[at - 1].lower in ("its", "is", "'s", "not", "meant")):
            continue
        if (person or unknown) and opens and (after.lower in _PREDICATES or after.lower in ("in", "at", "on") or after.lower.endswith(("ing", "ed"))):
            tag = ""
        elif (noun and opens) or (base == "name" and after.lower not in _FIXED) or (opens and _is_of(base, after)):
            tag = ""
        elif (person or (unknown and (opens or role_of(after.lower)))) and noun_next and after.lower not in _FIXED and not after.name:
            tag = "POS!"
        else:
            continue
        stem = Word(word.text[:-1], base, word.start, word.end - 1, name=word.name and not is_ordinary(base))
        sentence[at : at + 1] = [stem, Word("'s", "'s", word.end - 1, word.end, tag=tag)]
