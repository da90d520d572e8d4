"""Text to sentences of words in standard spelling, each with its place in the text. A date is one word."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime

from kg_ingest.dates import TimePhrase, find_times
from kg_ingest.english.lexicon import CLASSES, IDIOMS, SPELLINGS, VERBS
from kg_ingest.words import stem

_TOKEN = re.compile(
    r"""
    (?:[A-Za-z]\.){2,}(?![a-z])             # F.C.
    | [$€£₹¥]?\d[\d,.:/]*\d(?:%|\w*)        # 1,200.50 and 10:30am
    | w/o?(?!\w)
    | [$€£₹¥]?\w+(?:(?:[-&/'@]|\.(?=[a-z]{2,3}\b|[A-Z]{2})|(?<=\b[A-Z])\.(?=[A-Z]))\w+)*(?:\+\+|[+\#%](?!\w))?
    | -> | \.{2,} | \n | \S
    """,
    re.VERBOSE,
)
# Somebody else's words, code, and a note in square brackets.
_QUOTED = re.compile(
    r"""```.{0,5000}?```|"[^"\n]{1,1000}"|“[^”\n]{1,1000}”|(?<![\w'])'[^\n]{1,300}?'(?!\w)|\[[^\]\n]{1,500}\]""", re.S
)
# Shown to the date reader in plainer words of the same length, so that offsets hold.
_CHAT_LINKS = re.compile(r"(?<= )(?:n|right up to|all the way to|right through to)(?= )")
_CLITICS = {"'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would", "'s": "'s", "n't": "not"}
_CLIPPED = {"ca": "can", "wo": "will", "sha": "shall", "ai": "am"}
_BREAKS = {",": ",", ";": ";", ":": ":", "(": "(", ")": ")", "-": ";", "–": ";", "—": ";", "|": ";", "…": ";", "/": ","}
_PHRASES = {phrase for name in ("filler", "adverb") for phrase in CLASSES[name] if " " in phrase}
_VERB_STEMS = {stem(phrase.split()[0]) for listed in VERBS.values() for phrase in listed} | set(
    map(
        stem,
        (
            "work",
            "live",
            "play",
            "study",
            "rent",
            "pay",
            "ride",
            "use",
            "date",
            "teach",
            "run",
            "eat",
            "drink",
            "learn",
        ),
    )
)
_LONGEST_PHRASE = max(len(phrase.split()) for phrase in _PHRASES)


@dataclass(slots=True)
class Word:
    """`text` is as typed and `lower` in standard spelling. Tagging fills in the rest."""

    text: str
    lower: str
    start: int
    end: int
    time: TimePhrase | None = None
    tag: str = ""
    lemma: str = ""
    name: bool = False  # it looks like part of a name
    entity: str = ""  # spaCy's label


def sentences(text: str, now: datetime) -> list[list[Word]]:
    """Each sentence ends with its full stop, or with a question mark."""
    found: list[list[Word]] = [[]]
    for word in _join_phrases(list(_plain_idioms(list(_words(text, now))))):
        current = found[-1]
        if word.lower in (".", "!", "?", "\n"):
            if word.lower == "." and current and current[-1].end == word.start and _abbreviated(current[-1]):
                current[-1].text, current[-1].end = current[-1].text + ".", word.end
            elif current and current[-1].lower != ":":
                current.append(Word(word.text, "?" if word.lower == "?" else ".", word.start, word.end))
                found.append([])
        else:
            current.append(word)
    if found[-1]:
        found[-1].append(Word("", ".", len(text), len(text)))
    return [sentence for sentence in found if sentence]


def _same_length(match: re.Match[str]) -> str:
    return {"n": ","}.get(match[0], "until").rjust(len(match[0]))


def _abbreviated(word: Word) -> bool:
    initial = len(word.text) == 1 and word.text.isupper() and word.text != "I"
    return initial or word.lower in ("dr", "mr", "mrs", "ms", "prof", "st", "mt", "vs", "approx")


def _words(text: str, now: datetime) -> Iterator[Word]:
    text = text.replace("’", "'").replace("‘", "'")
    quotes = [(match.start(), match.end(), None) for match in _QUOTED.finditer(text)]
    times = [(phrase.start, phrase.end, phrase) for phrase in find_times(_CHAT_LINKS.sub(_same_length, text), now)]
    at = 0
    for start, end, phrase in sorted([*quotes, *times], key=lambda span: span[0]):
        if start < at:
            continue
        yield from _plain_words(text, at, start)
        inner = text[start + 1 : end - 1]
        if phrase:
            yield Word(text[start:end], text[start:end].lower(), start, end, phrase, "TIME")
        elif text[start] not in "[`" and len(inner.split()) <= 3 and not re.search(r"(?i)\b(i|my|we)\b", inner):
            yield from _plain_words(text, start + 1, end - 1)
        else:
            yield Word(text[start:end], "“”", start, end, tag="QUOTE")
            if inner.endswith((".", "!", "?")):
                yield Word("", ".", end, end)
        at = end
    yield from _plain_words(text, at, len(text))


def _plain_words(text: str, start: int, end: int) -> Iterator[Word]:
    for match in _TOKEN.finditer(text, start, end):
        typed, span = match[0], match.span()
        lower = typed.lower()
        clitic = next((ending for ending in _CLITICS if lower.endswith(ending) and len(lower) > len(ending)), "")
        if clitic:
            base, cut = lower.removesuffix(clitic), span[1] - len(clitic)
            base = _CLIPPED.get(base, base) if clitic == "n't" else SPELLINGS.get(base, base)
            yield Word(typed[: -len(clitic)], base, span[0], cut)
            yield Word(typed[-len(clitic) :], _CLITICS[clitic], cut, span[1])
        elif lower in SPELLINGS and not (len(typed) == 1 and typed.isupper()):
            parts = SPELLINGS[lower].split()
            yield from (Word(part, part, *span) for part in parts)
        elif (
            len(lower) > 3
            and lower.endswith("in")
            and (typed.islower() or (typed.istitle() and not text[: span[0]].rstrip()[-1:].isalpha()))
            and lower != "begin"
            and stem(lower + "g") in _VERB_STEMS
        ):
            yield Word(lower + "g", lower + "g", *span)  # "workin"
        elif typed == "'" and text[span[0] - 1 : span[0]] == "s":
            yield Word(typed, "'s", *span)
        elif typed in _BREAKS or typed.startswith(".."):
            yield Word(typed, _BREAKS.get(typed, ";"), *span)
        elif typed[-1].isalnum() or len(typed) > 1 or typed in ".!?\n&*":
            yield Word(typed, lower, *span)
        elif ord(typed) > 0x2000 and typed not in "“”":  # an emoji does the work of a comma
            yield Word(typed, ",", *span)


def _plain_idioms(words: Sequence[Word]) -> Iterator[Word]:
    lowers, at = [word.lower for word in words], 0
    while at < len(words):
        size = next((size for size in (5, 4, 3, 2, 1) if tuple(lowers[at : at + size]) in IDIOMS), 0)
        if size and not (at and words[at].text.istitle() and words[at].lower != "i" and lowers[at - 1] not in ".!?"):
            start, end = words[at].start, words[min(at + size, len(words)) - 1].end
            yield from (Word(plain, plain, start, end) for plain in IDIOMS[tuple(lowers[at : at + size])])
        else:
            size = 1
            yield words[at]
        at += size


def _join_phrases(words: Sequence[Word]) -> Iterator[Word]:
    """Fixed phrases, such as "no longer", become one word."""
    at = 0
    while at < len(words):
        for size in range(min(_LONGEST_PHRASE, len(words) - at), 1, -1):
            phrase = " ".join(word.lower for word in words[at : at + size])
            if phrase in _PHRASES and not _runs_on(phrase, words, at, size):
                yield Word(phrase, phrase, words[at].start, words[at + size - 1].end)
                at += size
                break
        else:
            yield words[at]
            at += 1


def _runs_on(phrase: str, words: Sequence[Word], at: int, size: int) -> bool:
    """Whether the words have their ordinary sense here: "what kind of", "a lot of", "do you know"."""
    before = words[at - 1].lower if at else ""
    after = words[at + size].lower if at + size < len(words) else ""
    if phrase in ("kind of", "sort of"):
        return before in CLASSES["wh"] | CLASSES["determiner"]
    if phrase in ("after all", "after that", "before that", "at first", "at last"):
        return after in CLASSES["possessive"] | {"the", "of", "job", "one"}
    return after == "of" or (phrase == "you know" and before in ("do", "did", "if"))
