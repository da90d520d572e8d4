"""Mask secrets: those that a format gives away, those that the words around them name, and their repeats."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import cast

from pydantic import JsonValue

from kg_ingest import redaction_formats, redaction_prose

MASK = "[secret]"
_SHORTEST_ECHO = 3
_START = re.compile(r"[A-Za-z0-9]+|\S")


def redact(text: str, found: set[str] | None = None) -> str:
    """The text with each secret replaced by `[secret]`, wherever it stands. The secrets are added to `found`."""
    spans = sorted([*redaction_formats.find(text), *redaction_prose.find(text)])
    spans = [(start, end) for start, end in spans if not text.startswith(MASK, start)]
    secrets = {text[start:end] for start, end in spans}
    if found is not None:
        found |= secrets
    return Known(secrets).mask(_masked(text, spans))


class Known:
    """Secrets that have been seen, looked up by first word so that their number costs no time."""

    def __init__(self, secrets: Iterable[str] = ()) -> None:
        self._secrets = {secret.strip().lower() for secret in secrets if len(secret.strip()) >= _SHORTEST_ECHO}
        self._secrets.discard(MASK.strip("[]"))
        self._lengths: dict[str, set[int]] = {}
        for secret in self._secrets:
            self._lengths.setdefault(_START.findall(secret)[0], set()).add(len(secret))

    def mask(self, text: str) -> str:
        """Mask them, in any letter case, where they stand as whole words."""
        spans = [
            (word.start(), end)
            for word in (_START.finditer(text) if self._secrets else ())
            for end in (word.start() + length for length in self._lengths.get(word[0].lower(), ()))
            if text[word.start() : end].lower() in self._secrets
            and not _START.fullmatch(text[end - 1 : end + 1].ljust(2))
        ]
        return _masked(text, sorted(spans))


def may_follow(text: str) -> bool:
    """Whether `after` could change this text."""
    return any(redaction_prose.code_like(text))


def after(previous: str, text: str, *, assistant: bool) -> str:
    """Mask what only the redacted turn before gives away: an echo of its secret, or the answer to its request."""
    echoes = assistant and MASK in previous
    if not echoes and not (len(text) < 80 and redaction_prose.asks_for_secret(previous)):
        return text
    said = {previous[start:end] for start, end in redaction_prose.code_like(previous)}
    return _masked(text, [span for span in redaction_prose.code_like(text) if text[slice(*span)] not in said])


def names_secret(label: str) -> bool:
    """Whether the value that goes with this key or relation is a secret: "apiKey", "has wifi password"."""
    return redaction_prose.is_label(re.sub(r"(?<=[a-z])(?=[A-Z])|[_.-]", " ", label))


def redact_fields(fields: dict[str, JsonValue], known: Known | None = None) -> dict[str, JsonValue]:
    """The same shape, with secrets masked in keys and values, and every value under a key that names one."""
    seen = known or Known()

    def walk(value: JsonValue, named: bool) -> JsonValue:
        if isinstance(value, dict):
            return {seen.mask(redact(key)): walk(item, named or names_secret(key)) for key, item in value.items()}
        if isinstance(value, list):
            return [walk(item, named) for item in value]
        if value is None or isinstance(value, bool) or (isinstance(value, int | float) and not named):
            return value  # one long id in ten would pass for a card number
        return MASK if named else seen.mask(redact(str(value)))

    return cast("dict[str, JsonValue]", walk(fields, False))


def _masked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    pieces, at = [], 0
    for start, end in spans:
        if start >= at:
            pieces += [text[at:start], MASK]
        at = max(at, end)
    return "".join([*pieces, text[at:]])
