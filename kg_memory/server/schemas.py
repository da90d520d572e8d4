"""The bodies of requests, and the replies that the library has no type for."""

from __future__ import annotations

from typing import Annotated, Any, Literal, TypedDict

from fastapi import Query
from pydantic import BaseModel, Discriminator, Field, Tag

from kg_memory import Episode, Fact, Job, Row, Stats
from kg_memory.server.paging import CURSOR
from kg_memory.server.tokens import Token

_NOT_BLANK, _YEAR_FIRST = r"\S", r"^[0-9]{4}"
PATTERNS_IN_WORDS = {
    _NOT_BLANK: "Give text that is not blank",
    _YEAR_FIRST: "Give a time in ISO form, such as 2019, 2019-03 or 2019-03-14",
    CURSOR: "Give the next_cursor of the page before",
}

Text = Annotated[str, Field(pattern=_NOT_BLANK)]
Time = Annotated[
    str,
    Field(
        pattern=_YEAR_FIRST,
        description="ISO 8601, as precise as is known: a year, a month, a day or an instant.",
        examples=["2019", "2019-03", "2026-03-02", "2026-03-02T09:30:00+01:00"],
    ),
]
Metadata = dict[str, Any]


class Body(BaseModel, extra="forbid", strict=True):
    """A misspelt field is refused, since ignoring `as_of` would give a wrong answer that looks right."""


class Message(BaseModel, strict=True):
    """An OpenAI-style message. Its other fields are ignored, so that a chat can be sent as it is."""

    role: Literal["user", "assistant", "system", "developer", "tool", "function"] = "user"
    content: str | list[dict[str, Any]] | None = None
    name: str | None = Field(None, description="The speaker, in a group.")
    id: str | int | None = Field(None, description="A message with an id that is already stored is skipped.")
    observed_at: Time | None = None


# With a plain union, a fault in one message would also be reported as "should be a string".
Messages = Annotated[
    Annotated[str, Tag("text")] | Annotated[list[Message], Tag("list")],
    Discriminator(lambda value: "text" if isinstance(value, str) else "list"),
]


class NewEpisodes(Body):
    messages: Messages = Field(examples=["I moved to Paris last week."])
    observed_at: Time | None = None
    session_id: Text | None = None
    metadata: Metadata | None = None


class NewFact(Body):
    subject: Text = Field(description='"me" is the user.', examples=["me"])
    relation: Text = Field(examples=["lives_in"])
    object: Text = Field(examples=["Paris"])
    valid_from: Time | None = None
    valid_to: Time | None = None
    observed_at: Time | None = None


class Update(Body):
    text: Text = Field(examples=["I live in Lyon."])
    correction: bool = Field(False, description="The fact was never true, as opposed to no longer.")
    observed_at: Time | None = None


class Reflect(Body):
    dry_run: bool = Field(False, description="Only report what would be merged.")


class Merge(Body):
    keep: Text = Field(description="An entity's name or id.")
    other: Text


class Undo(Body):
    undo_id: Text


class Read(Body):
    ref_date: Time | None = Field(None, description="Take this as today.")
    as_of: Time | None = Field(None, description="What was true then.")
    known_at: Time | None = Field(None, description="Use only what had been said by then.")
    speaker: Text | None = Field(None, description='Who "I" is, in a group.')


class RecallQuery(Read):
    query: Text = Field(examples=["Suggest a restaurant near home."])
    budget_tokens: int = Field(600, ge=1, le=100_000)


class Question(Read):
    question: Text = Field(examples=["Where did I live before Paris?"])


class SearchQuery(Read):
    query: Text = Field(examples=["restaurants"])
    limit: int = Field(10, ge=1, le=1000)
    depth: int = Field(100, ge=1, le=1000, description="How many to rank, if more than `limit`. Pages divide these.")
    cursor: str | None = Field(None, pattern=CURSOR, description="The `next_cursor` of the page before.")
    metadata: Metadata | None = Field(None, description="Keep the messages that have these values, and their facts.")


class Viewpoint(TypedDict):
    ref_date: str | None
    as_of: str | None
    known_at: str | None
    speaker: str | None


async def viewpoint(
    ref_date: Annotated[Time | None, Query(description="Take this as today.")] = None,
    as_of: Annotated[Time | None, Query(description="What was true then.")] = None,
    known_at: Annotated[Time | None, Query(description="Use only what had been said by then.")] = None,
    speaker: Annotated[Text | None, Query(description='Who "I" is, in a group.')] = None,
) -> Viewpoint:
    return Viewpoint(ref_date=ref_date, as_of=as_of, known_at=known_at, speaker=speaker)


class Page(BaseModel):
    next_cursor: str | None = Field(description="Pass it as `cursor` for the next page. Null on the last.")


class FactPage(Page):
    items: list[Fact]


class EpisodePage(Page):
    items: list[Episode]


class JobPage(Page):
    items: list[Job]


class RowPage(Page):
    items: list[Row]


class Entity(BaseModel):
    id: str
    name: str
    type: str
    aliases: list[str]


class GraphPage(FactPage):
    entities: list[Entity] = Field(description="Those at either end of this page's facts.")


class Me(BaseModel):
    """`profile` and `stats` are null for a token that has no user of its own."""

    token: Token
    profile: str | None = None
    stats: Stats | None = None
