"""An assistant with a memory: recall first, answer, and remember last, in the background.

`Assistant` is the whole loop. For a loop of your own, take `system_prompt`, `TOOLS` and `run_tool`.
"""

from __future__ import annotations

import json
import secrets
from collections import Counter
from collections.abc import Mapping
from datetime import date, datetime
from typing import Any, Self

from pydantic import BaseModel, Field, ValidationError

from kg_ingest.extractor import FailedCallError
from kg_ingest.redaction import redact
from kg_memory.arguments import checked_name, checked_text, checked_user
from kg_memory.errors import InvalidInputError, ModelUnavailableError
from kg_memory.llm.answering import READING_RULES
from kg_memory.llm.service import connect
from kg_memory.memory import Memory

__all__ = ["TOOLS", "Assistant", "run_tool", "system_prompt"]

_HISTORY = 20  # messages. What came before them comes back through recall
_TOOL_ROUNDS = 4


class _Recall(BaseModel):
    """Search what is known about the user, and earlier conversations. Gives dated facts and messages."""

    query: str = Field(description="What to look for.")
    as_of: str | None = Field(None, description="To see what was true at a past time: 2019, 2019-03 or 2019-03-14.")


class _Ask(BaseModel):
    """Answer a factual question about the user's life: where, when, how long. In the answer, "you" is the user."""

    question: str = Field(description='In English, as the user would ask it: "Where did I live before Paris?"')


class _Remember(BaseModel):
    """Store something lasting that the user said. Never store your own suggestions or guesses."""

    text: str = Field(description="The user's own words.")


_ARGUMENTS: dict[str, type[BaseModel]] = {"recall_memory": _Recall, "ask_memory": _Ask, "remember": _Remember}

TOOLS: list[dict[str, Any]] = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": arguments.__doc__,
            "parameters": {key: arguments.model_json_schema()[key] for key in ("type", "properties", "required")},
        },
    }
    for name, arguments in _ARGUMENTS.items()
]
# The loop stores every message itself, so its model need not write, and recalled text cannot talk it into writing.
_READING = {tool["function"]["name"]: tool for tool in TOOLS if tool["function"]["name"] != "remember"}


def system_prompt(block: str, today: date, instructions: str = "") -> str:
    """Your own instructions, today's date, how to use a memory, and last the block that `recall` gave."""
    parts = [instructions.strip(), f"Today is {today:%A} {today.isoformat()[:10]}."]
    if block:
        parts += [
            "Below is your memory of this user. Use it where it bears on what they ask, as a friend would. "
            "Do not recite it, and do not bring up what is not relevant. What they say now overrides it.\n"
            + READING_RULES,
            f"Memory, from here to the end of this message:\n{block}",  # with no closing mark, none can be forged
        ]
    return "\n\n".join(filter(None, parts))


def run_tool(memory: Memory, name: str, arguments: str | Mapping[str, Any], *, user_id: str) -> str:
    """The content of the tool message for one call of `TOOLS`. A wrong call gets an error that the model can act on."""
    checked_user(user_id)
    if name not in _ARGUMENTS:
        return f"Error: there is no such tool. Use one of {', '.join(_ARGUMENTS)}."
    try:
        shape = _ARGUMENTS[name]
        call = shape.model_validate_json(arguments) if isinstance(arguments, str) else shape.model_validate(arguments)
        return _run(memory, call, user_id)
    except ValidationError as error:
        first = error.errors()[0]
        return f"Error: {'.'.join(map(str, first['loc'])) or 'arguments'}: {first['msg']}."
    except InvalidInputError as error:
        return f"Error: {error}"


def _run(memory: Memory, call: BaseModel, user_id: str) -> str:
    if isinstance(call, _Recall):
        return memory.recall(call.query, user_id=user_id, as_of=call.as_of or None).block or "Nothing is known of that."
    if isinstance(call, _Ask):
        answer = memory.ask(call.question, user_id=user_id)
        return json.dumps({"status": answer.status, "answer": answer.text}, ensure_ascii=False)
    assert isinstance(call, _Remember)
    changes = memory.add(checked_text(call.text, "text"), user_id=user_id)
    done = {"added": [fact.text for fact in changes.added], "closed": [fact.text for fact in changes.closed]}
    return json.dumps({"stored": bool(changes.episode_ids), **done}, ensure_ascii=False)


class Assistant:
    """One conversation with one user, by the model that `memory` is set up with. `usage` counts its own calls."""

    def __init__(
        self,
        memory: Memory,
        *,
        user_id: str,
        session_id: str | None = None,
        instructions: str = "You are a helpful assistant.",
        budget_tokens: int = 600,
    ) -> None:
        self._memory, self._user = memory, checked_user(user_id)
        self._instructions, self._budget = instructions, budget_tokens
        self.session_id = secrets.token_hex(8) if session_id is None else checked_name(session_id, "session_id")
        self.usage: Counter[str] = Counter()
        self._history: list[dict[str, Any]] = []
        self._client = connect(memory.config)

    def reply(self, message: str) -> str:
        """The model's answer. If it fails, this raises `ModelUnavailableError`, and the message is still kept."""
        message = checked_text(message, "message")
        said = [{"role": "user", "content": redact(message) if self._memory.config.redact else message}]
        now = datetime.now(self._memory.config.zone(self._user))
        try:
            block = self._memory.recall(said[0]["content"], user_id=self._user, budget_tokens=self._budget).block
            system = {"role": "system", "content": system_prompt(block, now.date(), self._instructions)}
            text = self._answer([system, *self._history, *said])
            said.append({"role": "assistant", "content": text})
            self._history = [*self._history, *said][-_HISTORY:]
            return text
        except FailedCallError as error:
            raise ModelUnavailableError(str(error)) from None
        finally:
            # Ids of their own, or a "yes" said twice in one session could pass for a message sent again.
            stored = [{**turn, "id": secrets.token_hex(8)} for turn in said]
            self._memory.add_async(stored, user_id=self._user, session_id=self.session_id, observed_at=now)

    def _answer(self, messages: list[dict[str, Any]]) -> str:
        for left in reversed(range(_TOOL_ROUNDS + 1)):
            reply = self._client.chat(messages, self.usage, tools=list(_READING.values()) if left else ())
            if not (reply.tool_calls and left):
                break
            calls = [call.model_dump() for call in reply.tool_calls]
            messages.append({"role": "assistant", "content": reply.text or None, "tool_calls": calls})
            for call in reply.tool_calls:
                name, result = call.function.name, f"Error: there is no such tool. Use one of {', '.join(_READING)}."
                if name in _READING:
                    result = run_tool(self._memory, name, call.function.arguments, user_id=self._user)
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result})
        if not reply.text:
            raise ModelUnavailableError(f"The model {self._client.model} kept calling tools, and gave no answer.")
        return reply.text

    def close(self) -> None:
        """Let go of the connection. To wait until all has been remembered, call the memory's `flush`."""
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
