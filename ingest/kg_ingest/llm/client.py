"""Calls to any server that speaks the OpenAI protocol. A call gives a usable reply, or an error that says why not."""

from __future__ import annotations

import os
import re
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import urlsplit

import openai

from kg_ingest.errors import InvalidInputError
from kg_ingest.extractor import FailedCallError
from kg_ingest.llm.replies import BadReplyError, Completion, CutOffError, Reply, ShapeT, WrongShapeError, shaped

Message = Mapping[str, Any]

OPENAI_URL = "https://api.openai.com/v1"
RETRIES = 2  # after a timeout, a 429 or a 5xx. The SDK does them, and honours Retry-After
MAX_OUTPUT_TOKENS = 8192
_SHOWN = 300  # characters of a server's complaint

# What servers refuse, in the order in which it is given up, and the words by which they name it.
_REFUSALS = {
    "temperature": "temperature",
    "max_tokens": "max_tokens",
    "max_completion_tokens": "max_completion_tokens",
    "json_schema": r"response.format|json.?schema|structured.output|grammar",
    "json_object": r"response.format|json.(object|mode)",
    "tools": r"\btools?\b|tool_choice",
}


class TooLongError(FailedCallError):
    """The request or its reply did not fit the model. A shorter request may."""


def endpoint(base_url: str | None, api_key: str | None) -> tuple[str, str | None, bool]:
    """The URL, the key to send there, and whether it is OpenAI's. OPENAI_API_KEY goes to OpenAI and nowhere else."""
    url = (base_url or os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).strip()
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not re.search(r"\s", url)
    except ValueError:
        usable = False
    if not usable:
        raise InvalidInputError("Setting llm_base_url: give a whole URL, such as http://localhost:11434/v1.")
    at_openai = parts.scheme == "https" and f".{parts.hostname}".endswith(".api.openai.com")
    key = (api_key or (os.environ.get("OPENAI_API_KEY", "") if at_openai else "")).strip()
    if not (key.isascii() and key.isprintable()):
        raise InvalidInputError("Setting llm_api_key: the key holds characters that no key has.")
    return url, key or None, at_openai


class Client:
    """Thread-safe. Each method adds to `usage` what the call spent, whether or not it succeeds."""

    def __init__(self, model: str, base_url: str | None = None, api_key: str | None = None, timeout: float = 120):
        self.model, self._timeout = model, timeout
        url, self._key, self._at_openai = endpoint(base_url, api_key)
        self._host = urlsplit(url).netloc.rpartition("@")[2]
        self._refused: frozenset[str] = frozenset()
        self._learning = threading.Lock()
        # The SDK adds headers from the environment that are meant for OpenAI.
        ambient = [line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()]
        foreign = () if self._at_openai else ("OpenAI-Organization", "OpenAI-Project", *filter(None, ambient))
        headers: dict[str, Any] = {name: openai.Omit() for name in foreign if name.lower() != "authorization"}
        key = self._key or "none"
        self._sdk = openai.OpenAI(
            base_url=url,
            api_key=key,
            timeout=timeout,
            max_retries=RETRIES,
            default_headers={**headers, "Authorization": f"Bearer {key}"},
        )

    def structured(self, system: str, user: str, shape: type[ShapeT], usage: Counter[str]) -> ShapeT:
        """A reply of this shape. The model gets one chance to mend a wrong one, since asking again would repeat it."""
        messages = [{"role": "system", "content": system}, {"role": "user", "content": user}]
        schema = {"name": shape.__name__.lower(), "strict": True, "schema": shape.model_json_schema()}
        while True:
            text = self._complete(messages, usage, {"temperature": 0, "json_schema": schema}).text
            try:
                return shaped(text, shape)
            except WrongShapeError as error:
                if len(messages) > 2:
                    raise self._failure(str(error), usage) from None
                complaint = f"That cannot be used: {error}. Reply with the JSON object alone, filled in as described."
                messages += [{"role": "assistant", "content": text[:2000]}, {"role": "user", "content": complaint}]

    def chat(
        self,
        messages: Sequence[Message],
        usage: Counter[str],
        *,
        tools: Sequence[Message] = (),
        temperature: float | None = None,
    ) -> Reply:
        """A reply in words, or calls of the tools."""
        return self._complete(messages, usage, {"temperature": temperature, "tools": list(tools) or None})

    def close(self) -> None:
        self._sdk.close()

    def _complete(self, messages: Sequence[Message], usage: Counter[str], wanted: dict[str, Any]) -> Reply:
        if self._at_openai and not self._key:
            raise self._failure("there is no key. Set llm_api_key or OPENAI_API_KEY, or name a llm_base_url", usage)
        refused = self._refused
        while True:
            options = _options(wanted, refused)
            usage["calls"] += 1
            try:
                body = self._post(messages, options)
                break
            except openai.APIStatusError as error:
                if not (name := _refusal(error, options)):
                    raise self._refused_outright(error, usage) from None  # the cause may hold the key
                refused |= {name}
            except openai.APITimeoutError:
                raise self._failure(f"no reply within llm_timeout, {self._timeout:g} s", usage) from None
            except openai.OpenAIError as error:
                raise self._failure(f"cannot reach it: {error.__cause__ or error}", usage) from None
        with self._learning:  # only now is it known that what was given up was the trouble
            self._refused |= refused
        try:
            completion = Completion.read(body)
            usage.update(completion.tokens())
            return completion.reply()
        except BadReplyError as error:
            kind = TooLongError if isinstance(error, CutOffError) else FailedCallError
            raise self._failure(str(error), usage, kind) from None

    def _post(self, messages: Sequence[Message], options: dict[str, dict[str, Any]]) -> bytes:
        sent: Any = list(messages)
        fields = {field: value for option in options.values() for field, value in option.items()}
        raw = self._sdk.chat.completions.with_raw_response.create(model=self.model, messages=sent, extra_body=fields)
        return raw.content

    def _refused_outright(self, error: openai.APIStatusError, usage: Counter[str]) -> FailedCallError:
        complaint = _complaint(error)
        too_long = error.status_code == 413 or re.search(r"(?i)context[ _](length|size|window)", complaint)
        hint = " (check llm_api_key)" if error.status_code in (401, 403) else ""
        reason = f"status {error.status_code}{hint}: {complaint}"
        return self._failure(reason, usage, TooLongError if too_long else FailedCallError)

    def _failure(
        self, reason: str, usage: Counter[str], kind: type[FailedCallError] = FailedCallError
    ) -> FailedCallError:
        reason = " ".join((reason.replace(self._key, "***") if self._key else reason).split())[:_SHOWN]
        return kind(f"The model {self.model} at {self._host} failed: {reason.rstrip('.')}.", usage)


def _options(wanted: dict[str, Any], refused: frozenset[str]) -> dict[str, dict[str, Any]]:
    """The request's fields by the name under which each may be refused: of each kind, the best that has not been."""
    kinds: list[dict[str, dict[str, Any]]] = [
        {name: {name: MAX_OUTPUT_TOKENS} for name in ("max_tokens", "max_completion_tokens")}
    ]
    kinds += [{name: {name: wanted[name]}} for name in ("temperature", "tools") if wanted.get(name) is not None]
    if schema := wanted.get("json_schema"):
        formats = {"json_schema": {"json_schema": schema}, "json_object": {}}
        kinds.append({name: {"response_format": {"type": name, **more}} for name, more in formats.items()})
    return dict(left[0] for kind in kinds if (left := [pair for pair in kind.items() if pair[0] not in refused]))


def _refusal(error: openai.APIStatusError, options: Mapping[str, object]) -> str | None:
    """The option that the server names as the trouble. Some say so with a 404 or a 500."""
    if error.status_code not in (400, 404, 422, 500, 501):
        return None
    said = f"{error.param or ''} {_complaint(error)}"
    return next((name for name, words in _REFUSALS.items() if name in options and re.search(words, said, re.I)), None)


def _complaint(error: openai.APIStatusError) -> str:
    body = error.body
    return str(body.get("message") or body) if isinstance(body, dict) else str(body or error.message)
