"""The forms in which names and words are compared."""

from __future__ import annotations

import re
import threading
import unicodedata
from functools import lru_cache

from Stemmer import Stemmer

_WORD = re.compile(r"\w+[+#]*")
_POSSESSIVE = re.compile(r"(?<=\w)['’]s\b")
_ACCENTS = dict.fromkeys(range(0x300, 0x370))
_stemmer, _stemming = Stemmer("english"), threading.Lock()


def words(text: str) -> list[str]:
    """Lower-case words without accents or possessive endings: "Zoë's C++" gives "zoe" and "c++"."""
    plain = unicodedata.normalize("NFKD", text.casefold()).translate(_ACCENTS)
    return _WORD.findall(_POSSESSIVE.sub("", plain))


def key(text: str) -> str:
    """Equal for two spellings of one name that differ only in case, accents or punctuation."""
    return " ".join(words(text)) or text.strip()


@lru_cache(maxsize=50_000)
def stem(word: str) -> str:
    with _stemming:
        return str(_stemmer.stemWord(word))


def stems(text: str) -> list[str]:
    return [stem(word) for word in words(text)]
