"""Secrets that their shape gives away: vendors' keys, private keys, card numbers, credentials in URLs and headers."""

from __future__ import annotations

import importlib
import re
from collections.abc import Iterator
from functools import cache

Span = tuple[int, int]

_PLUGINS = (
    *("artifactory", "aws", "azure_storage_key", "discord", "github_token", "gitlab_token", "jwt", "mailchimp"),
    *("openai", "pypi_token", "sendgrid", "slack", "square_oauth", "stripe", "telegram_token", "twilio"),
)
# Formats that are newer than those plugins.
_PREFIXED = re.compile(
    r"(?<![A-Za-z0-9])(?:sk-|[sr]k_(?:live|test)_|whsec_|github_pat_|hf_|npm_|gsk_|xai-|pplx-|r8_|xapp-|xox[a-z]-"
    r"|shp(?:at|ss)_|do[pro]_v1_|ya29\.|AIza|GOCSPX-|AGE-SECRET-KEY-)(?=[\w-]{0,80}?[A-Z0-9])[\w-]{20}",
    re.ASCII,
)
_RUN = re.compile(r"[\w+/=:.-]{20,}", re.ASCII)
_KEY_END = re.compile(r"[\w+/=.-]*", re.ASCII)
_LOOKED_AT = 400  # characters of a run: the library's patterns are not linear
_PRIVATE_KEY = re.compile(
    r"(?:-{4,5} ?BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY[A-Z ]{0,10}-{4,5}|PuTTY-User-Key-File-\d)"
    r"(?:(?:(?!-{4} ?BEGIN).){0,20000}?(?:-{4,5} ?END [A-Z0-9 ]{5,50}-{4,5}|Private-MAC: \w+)|(?:\s+[\w+/=]{16,})*)",
    re.DOTALL,
)
_IN_CONTEXT = [
    re.compile(r"://[^\s:/@]{0,200}:([^\s/]{1,200})@(?=[\w\[])"),
    re.compile(r"://([\w-]{24,200})@"),
    re.compile(
        r"(?i)[?&#](?:[a-z_-]{0,20}(?:token|secret|password|signature|api_?key)|key|sig|pwd|pass)=(?![{$<])([^\s&#\"']{6,})"
    ),
    re.compile(
        r"(?i)\b(?:bearer|authorization\W{1,4}(?:basic|token)) +"
        r"((?=[a-z]{0,40}[\d_=.+/-]|(?-i:\w[a-z]*[A-Z]))[\w+/=.~-]{11,}[\w=])"
    ),
    re.compile(r"\bcurl\b[^\n]{0,200}? (?:-u|--user) ['\"]?[^\s:]{1,100}:([^\s'\"]+)"),
]
_CARD = re.compile(
    r"(?<![\w.,/-])[2-6]\d{3}(?:\d{9,15}|(?:[ -]\d{4}){3}(?:[ -]\d{3}\b)?|[ -]\d{6}[ -]\d{4,5})(?!\w|[.,]\d)"
)


def find(text: str) -> Iterator[Span]:
    yield from (found.span() for found in _PRIVATE_KEY.finditer(text))
    yield from (found.span(1) for pattern in _IN_CONTEXT for found in pattern.finditer(text))
    for found in _CARD.finditer(text):
        # Three more digits are part of a long number, or else the security code. They go either way.
        digits = re.sub(r"\D", "", found[0])
        if _luhn(digits) or (not found[0].isdigit() and _luhn(digits[:16])):
            yield found.span()
    for run in _RUN.finditer(text):
        if re.search(r"\d|[A-Z].*[A-Z]", start := run[0][:_LOOKED_AT]):
            for key in filter(None, (pattern.search(start) for pattern in (_PREFIXED, *_vendor_patterns()))):
                if len(key[0]) >= 20 and not (key.start() and start[key.start() - 1 : key.start() + 1].isalnum()):
                    rest = _KEY_END.match(text, run.start() + key.end())
                    assert rest
                    yield run.start() + key.start(), rest.start() + len(rest[0].rstrip("."))


@cache
def _vendor_patterns() -> list[re.Pattern[str]]:
    """Loaded only once a text holds something that could be a key. Their `verify`, which calls out, is never used."""
    from detect_secrets.plugins.base import RegexBasedDetector

    modules = [importlib.import_module(f"detect_secrets.plugins.{name}").__name__ for name in _PLUGINS]
    detectors = [kind for kind in RegexBasedDetector.__subclasses__() if kind.__module__ in modules]
    return [pattern for kind in detectors for pattern in vars(kind)["denylist"]]


def _luhn(digits: str) -> bool:
    return sum(sum(divmod(int(digit) * (1 + n % 2), 10)) for n, digit in enumerate(reversed(digits))) % 10 == 0
