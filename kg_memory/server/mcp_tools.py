"""The MCP tools. A docstring here is what the calling model reads."""

from collections.abc import Callable
from typing import Annotated, Any, Self

from mcp.server.mcpserver import Context
from pydantic import BaseModel, Field, model_validator

from kg_ingest.periods import parse_period
from kg_memory import Changes, Episode, Fact, InvalidInputError, KGMemoryError, Memory
from kg_memory.arguments import MAX_NAME, MAX_VALUE, checked_text
from kg_memory.server import mcp_text

Call = Context[Any, Any]
Id = Annotated[str, Field(description="An id from an earlier result, where it stands in square brackets.")]
AsOf = Annotated[str | None, Field(description="What was true then: 2019, 2019-03 or 2019-03-14.")]
KnownAt = Annotated[str | None, Field(description="Use only what had been said by then.")]
Said = Annotated[str | None, Field(description="When this was said, in ISO 8601. Leave it out for now.")]

_SEARCH_DEPTH = 500  # rows of both kinds, among which the messages are picked


class DatedFact(BaseModel, extra="forbid"):
    subject: str = Field(description='"me" for the user, else a name.')
    relation: str = Field(description="One of the known relations if one fits, else a short verb phrase.")
    object: str
    valid_from: str | None = Field(None, description="When it began, only as precise as was said: 2019, 2019-03.")
    valid_to: str | None = Field(None, description="When it ended, if it has.")

    @model_validator(mode="after")
    def _usable(self) -> Self:
        """Each fact is a write of its own, so all are checked before the first is made."""
        for name, most in ("subject", MAX_VALUE), ("relation", MAX_NAME), ("object", MAX_VALUE):
            checked_text(getattr(self, name), name, most)
        start = None if self.valid_from is None else parse_period(self.valid_from, "valid_from")
        end = None if self.valid_to is None else parse_period(self.valid_to, "valid_to")
        if start and end and end.end <= start.start:
            raise InvalidInputError("valid_to is before valid_from.")
        return self


class Tools:
    """`user_of` gives the user of a call. No tool has an argument that could name one."""

    def __init__(self, memory: Memory, user_of: Callable[[Call], str]) -> None:
        self._memory, self._user = memory, user_of

    def store(
        self,
        call: Call,
        text: Annotated[str | None, Field(description="The user's own words, in the first person.")] = None,
        facts: Annotated[list[DatedFact] | None, Field(max_length=50, description="Facts that you extracted.")] = None,
        observed_at: Said = None,
    ) -> str:
        """Remember what the user said about their life. Give their words as `text`, or extract `facts` yourself,
        which is better for long or indirect statements and for other languages than English. A new home or job
        closes the old one, which stays as history. Store only what the user asserted, never your own suggestions.
        """
        if text is None and not facts:
            raise InvalidInputError("Give text, facts or both.")
        user, writes = self._user(call), list[Changes]()
        try:
            if text is not None:
                writes.append(self._memory.add(checked_text(text, "text"), user_id=user, observed_at=observed_at))
            for fact in facts or ():
                writes.append(self._memory.add_fact(**fact.model_dump(), user_id=user, observed_at=observed_at))
        except KGMemoryError as error:
            if not writes:
                raise
            done = [mcp_text.short(str(error)), "Only this much was stored:", *mcp_text.changes(writes)]
            raise KGMemoryError(mcp_text.bounded(done)) from error
        return mcp_text.bounded(mcp_text.changes(writes))

    def recall(
        self,
        call: Call,
        query: Annotated[str, Field(description="The user's message, or its topic.")],
        budget_tokens: Annotated[int, Field(ge=50, le=3000)] = 600,
        as_of: AsOf = None,
        known_at: KnownAt = None,
        ids: Annotated[bool, Field(description="List the rows with their ids, for update or forget.")] = False,
    ) -> str:
        """What is known about the user that bears on a topic: their profile, dated facts and past messages.
        Call it before any answer that could depend on who they are.
        """
        found = self._memory.recall(
            query, user_id=self._user(call), budget_tokens=budget_tokens, as_of=as_of, known_at=known_at
        )
        lines = found.block.splitlines()
        if ids:
            records = [row.record for row in found.rows]
            lines = [mcp_text.fact(r) if isinstance(r, Fact) else mcp_text.message(r, query) for r in records]
        return mcp_text.bounded(lines) or "Nothing is remembered about this."

    def ask(
        self,
        call: Call,
        question: Annotated[str, Field(description='In English, as the user would ask: "Where did I live in 2019?"')],
        as_of: AsOf = None,
        known_at: KnownAt = None,
    ) -> str:
        """Answer one factual question from the dated facts: now, then, before, when, how long or how many.
        The status "unknown" means never told. It does not mean no.
        """
        found = self._memory.ask(question, user_id=self._user(call), as_of=as_of, known_at=known_at)
        return mcp_text.bounded(mcp_text.answer(found))

    def search_conversations(
        self,
        call: Call,
        query: Annotated[str, Field(description="Words, a topic or a date.")],
        limit: Annotated[int, Field(ge=1, le=20)] = 8,
    ) -> str:
        """Find what was said in past conversations, best match first. It may be out of date by now."""
        rows = self._memory.search(query, user_id=self._user(call), limit=_SEARCH_DEPTH)
        found = [row.record for row in rows if isinstance(row.record, Episode)][:limit]
        return mcp_text.bounded(mcp_text.message(episode, query) for episode in found) or "No message matches."

    def graph(
        self,
        call: Call,
        around: Annotated[str, Field(description='A person, place or thing, by name. "me" is the user.')] = "me",
        hops: Annotated[int, Field(ge=1, le=3)] = 1,
        history: Annotated[bool, Field(description="Also what has ended or is planned.")] = False,
        as_of: AsOf = None,
        limit: Annotated[int, Field(ge=1, le=100)] = 40,
    ) -> str:
        """The facts around one entity, with their dates and ids, most important first."""
        found = self._memory.graph(self._user(call), around=around, hops=hops, history=history, as_of=as_of)
        facts = sorted((data for *_, data in found.edges(data=True)), key=lambda data: -data["importance"])
        lines = [mcp_text.fact(Fact.model_construct(**data)) for data in facts[:limit]]
        if len(facts) > limit:
            lines.insert(0, f"{limit} of {len(facts)} facts. Name another entity, or use recall, for the rest.")
        return mcp_text.bounded(lines) or "No facts."

    def status(self, call: Call) -> str:
        """Whose memory this is, how much it holds, and whether it is paused."""
        user = self._user(call)
        counts = self._memory.stats(user).model_dump(exclude={"users", "claims", "usage"})
        return "\n".join(f"{name}: {mcp_text.short(str(value))}" for name, value in {"user": user, **counts}.items())

    def update(
        self,
        call: Call,
        fact_id: Id,
        text: Annotated[str, Field(description='What is so instead, as the user would say it: "I live in Lyon."')],
        correction: Annotated[bool, Field(description="True if the fact was never true. False if it changed.")] = False,
        observed_at: Said = None,
    ) -> str:
        """Replace one fact. A change keeps the old one as history; a correction retracts it."""
        done = self._memory.update(fact_id, text, self._user(call), correction=correction, observed_at=observed_at)
        return mcp_text.bounded(mcp_text.changes([done]))

    def forget(self, call: Call, id: Id) -> str:
        """Erase a fact with the words that told it, or a message with its facts. This cannot be undone.
        Use it only when the user asks to have something forgotten. For what is no longer true, use update.
        """
        self._memory.forget(id, self._user(call))
        return "Erased."

    def reflect(
        self, call: Call, dry_run: Annotated[bool, Field(description="Only report what would be merged.")] = False
    ) -> str:
        """Tidy the memory: merge what is surely the same, and list what only the user can settle."""
        return mcp_text.bounded(mcp_text.reflection(self._memory.reflect(self._user(call), dry_run=dry_run), dry_run))
