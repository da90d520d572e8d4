"""From the body of a response to what the model said. No fault here ever reads as an empty answer."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict, JsonValue, ValidationError, model_validator

# Some chat templates put the opening tag in the prompt, so that the reply has only the closing one.
_REASONING = re.compile(r"\A(?:\s*<think(?:ing)?>|(?!\s*[{`])).*?</think(?:ing)?>|\A\s*<think(?:ing)?>.*", re.DOTALL)
_FENCED = re.compile(r"^[ \t]*```\w*\s*(\{.*?\})\s*```\s*?$", re.DOTALL | re.MULTILINE)


class BadReplyError(Exception):
    """Its message says what is wrong, and quotes nothing that the model wrote: that may be users' text."""


class CutOffError(BadReplyError):
    pass


class WrongShapeError(BadReplyError):
    pass


def _strict(schema: dict[str, Any]) -> None:
    for part in (schema, *schema["properties"].values()):
        for word in ("title", "description", "default"):
            part.pop(word, None)
    schema.update(required=list(schema["properties"]), additionalProperties=False)


class Shape(BaseModel):
    """What a model is asked to fill in. The schema requires every field, as strict servers demand.

    Other servers do not enforce it, so a field that has a default may be missing, null or empty in the reply.
    """

    model_config = ConfigDict(json_schema_extra=_strict, coerce_numbers_to_str=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        optional = {name for name, field in cls.model_fields.items() if not field.is_required()}
        return {name: value for name, value in data.items() if name not in optional or value not in (None, "", [])}


ShapeT = TypeVar("ShapeT", bound=Shape)


class _Function(Shape):
    name: str
    arguments: str = "{}"


class ToolCall(Shape):
    id: str
    type: str = "function"
    function: _Function


@dataclass(frozen=True)
class Reply:
    text: str
    tool_calls: tuple[ToolCall, ...]


class _Part(Shape):
    text: str = ""


class _Message(Shape):
    content: str | tuple[_Part, ...] = ""
    refusal: str = ""
    tool_calls: tuple[ToolCall, ...] = ()


class _Choice(Shape):
    message: _Message = _Message()
    finish_reason: str = ""
    error: JsonValue = None


class _Usage(Shape):
    prompt_tokens: int = 0
    completion_tokens: int = 0


class Completion(Shape):
    choices: tuple[_Choice, ...] = ()
    usage: _Usage = _Usage()
    error: JsonValue = None

    @classmethod
    def read(cls, body: bytes) -> Completion:
        try:
            return cls.model_validate_json(body)
        except ValidationError:
            raise BadReplyError("its response is not a chat completion. Does llm_base_url end in /v1?") from None

    def tokens(self) -> dict[str, int]:
        return {"input_tokens": self.usage.prompt_tokens, "output_tokens": self.usage.completion_tokens}

    def reply(self) -> Reply:
        choice = self.choices[0] if self.choices else _Choice()
        if error := self.error or choice.error:  # OpenRouter reports some failures inside a 200
            raise BadReplyError(f"it reported an error: {error.get('message') if isinstance(error, dict) else error}")
        if choice.finish_reason == "length":
            raise CutOffError("the reply was cut off at the token limit")
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise BadReplyError("it refused to answer")
        if choice.finish_reason == "error":
            raise BadReplyError("it stopped with an error")
        content = choice.message.content
        text = content if isinstance(content, str) else "".join(part.text for part in content)
        text = _REASONING.sub("", text, count=1).strip()
        if not text and not choice.message.tool_calls:
            raise BadReplyError("the reply is empty")
        return Reply(text, choice.message.tool_calls)


def shaped(text: str, shape: type[ShapeT]) -> ShapeT:
    """The object in a reply: the last one in a fence, else all from the first brace to the last."""
    fenced = _FENCED.findall(text)
    try:
        return shape.model_validate_json(fenced[-1] if fenced else text[text.find("{") : text.rfind("}") + 1])
    except ValidationError as error:
        first = error.errors()[0]
        if first["type"] == "json_invalid":
            raise WrongShapeError("the reply is not a JSON object") from None
        place = ".".join(map(str, first["loc"]))
        raise WrongShapeError(f"the reply has the wrong shape ({place}: {first['msg']})") from None
