"""Read a user's relations file as people write it, into the form of the built-in catalogue."""

from __future__ import annotations

import re
import tomllib
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

from kg_ingest.errors import InvalidInputError

PHRASE_FIELDS = ("phrasings", "begins", "ends")
LIST_FIELDS = (*PHRASE_FIELDS, "nouns", "asks", "one_for")
_ARTICLES = frozenset({"a", "an", "the"})
_NOT_VERBS = _ARTICLES | {"i", "we", "you", "he", "she", "they", "my", "our", "x", "user", "someone", "not", "no"}
_PHRASING = re.compile(r"[^\W\d_][\w'’-]*( ([\w'’-]+|\*))*\??")
_TYPES = {"organisation": "organization", "company": "organization", "people": "person", "location": "place"}


def read_tables(path: Path) -> dict[str, dict[str, Any]]:
    """The file's tables by relation name, with their lists, letter case and verb forms made regular."""
    try:
        written = tomllib.loads(unicodedata.normalize("NFKC", path.read_text(encoding="utf-8-sig")))
    except (OSError, UnicodeError, tomllib.TOMLDecodeError) as error:
        raise InvalidInputError(f"Cannot read the relations file {path} as UTF-8 TOML: {error}") from error
    tables = {}
    for heading, table in written.items():
        name = re.sub(r"[\s-]+", "_", heading.strip().lower())
        if not isinstance(table, dict):
            raise InvalidInputError(f"{path}: {heading!r} is not a table. Start each relation with [its_name].")
        if not re.fullmatch(r"[a-z][a-z0-9_]*", name):
            raise InvalidInputError(f"{path}: [{heading}] must start with a letter, and hold only a-z, 0-9 and _.")
        if name in tables:
            raise InvalidInputError(f"{path}: [{name}] is there twice.")
        tables[name] = {key.lower(): _field(key.lower(), value, f"{path}: [{name}]") for key, value in table.items()}
    return tables


def wording_of(phrasing: str) -> tuple[str, str]:
    """The present and past of a phrasing as written: "mentor" gives "mentors" and "mentored"."""
    from lemminflect import getInflection

    verb, *rest = [word for word in phrasing.removesuffix("?").split() if word not in ("*", "_")]
    verb = _base(verb)
    present, past = ("is", "was") if verb == "be" else (getInflection(verb, tag)[0] for tag in ("VBZ", "VBD"))
    return " ".join([present, *rest]), " ".join([past, *rest])


def base_form(phrasing: str) -> str:
    """As the extractor matches it: "is the mentor of" is "be mentor of", and "is coached by" is "coach by"."""
    verb, *rest = phrasing.removesuffix("?").split()
    verb, words = _base(verb), [word for word in rest if word not in _ARTICLES]
    if verb in ("be", "have", "get") and rest and _is_participle(rest[0]):
        verb, words = _base(rest[0]), words[1:]
    return " ".join([verb, *words]) + "?" * phrasing.endswith("?")


def _field(key: str, value: Any, where: str) -> Any:
    if key in ("values", "kind", "type") and isinstance(value, str):
        word = value.strip().rstrip(".").lower()
        return _TYPES.get(word, word)
    if key == "wording":
        forms = _texts(value, f"{where} {key}", str)
        if len(forms) not in (1, 2):
            raise InvalidInputError(f'{where} wording: give the present and the past, as ["mentors", "mentored"].')
        return forms if len(forms) == 2 else (forms[0], wording_of(forms[0])[1])
    if key not in LIST_FIELDS:
        return value
    texts = _texts(value, f"{where} {key}", str.lower)
    for text in texts if key in PHRASE_FIELDS else ():
        if not _PHRASING.fullmatch(text) or text.split()[0] in _NOT_VERBS:
            raise InvalidInputError(
                f'{where} {key}: {text!r} must start with its verb and leave out subject and object, as "mentors" '
                'or "is the mentor of" do. For "my mentor is Ana", write nouns = ["mentor"].'
            )
    return texts


def _texts(value: Any, where: str, case: Callable[[str], str]) -> tuple[str, ...]:
    listed = value.split(",") if isinstance(value, str) else value
    if not isinstance(listed, list) or not all(isinstance(text, str) for text in listed):
        raise InvalidInputError(f"{where}: must be text, or a list of texts.")
    return tuple(case(" ".join(text.split())) for text in listed if text.strip())


def _base(verb: str) -> str:
    from lemminflect import getAllLemmas, getAllLemmasOOV

    known = getAllLemmas(verb, "VERB").get("VERB", ())
    if not known and re.search(r"([^su]s|ed|ing)$", verb):
        known = getAllLemmasOOV(verb, "VERB").get("VERB", ())
    return verb if verb in known or not known else str(known[0])


def _is_participle(word: str) -> bool:
    return not word.endswith("s") and _base(word) != word
