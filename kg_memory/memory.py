"""The public facade. Each call checks its arguments and hands on to the module that does the work."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self

from kg_ingest.periods import TimeLike
from kg_memory import learning, listing
from kg_memory.config import Config
from kg_memory.engine import Engine
from kg_memory.errors import NotFoundError
from kg_memory.intake import Messages, checked_text, checked_user, read_messages
from kg_memory.results import Answer, Changes, Episode, Fact, Recall, Row, Stats

if TYPE_CHECKING:
    import networkx as nx


class Memory:
    """A temporal knowledge graph for each of many users. Thread-safe; close it, or use it in a `with` block.

    Reads take `ref_date` (today), and where it makes sense `as_of` (what was true then), `known_at` (only what
    had been said by then) and `speaker` (who "I" is in a group). A time is a datetime, a date or ISO text.
    """

    def __init__(self, config: Config | None = None, **settings: Any) -> None:
        if config is None or settings:
            inherited = dict(config or {})
            if settings.get("db_path") is not None:
                inherited.pop("neo4j_uri", None)
            config = Config(**{**inherited, **settings})
        self._engine = Engine(config)

    @property
    def config(self) -> Config:
        return self._engine.config

    def add(
        self,
        messages: Messages,
        *,
        user_id: str,
        observed_at: TimeLike | None = None,
        session_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Changes:
        """Store a message, or OpenAI-style messages, and the facts in them. Sending the same again adds nothing."""
        zone = self.config.zone(checked_user(user_id))
        intake = read_messages(messages, user_id, zone, observed_at, session_id, metadata)
        return learning.add(self._engine, user_id, intake)

    def add_fact(
        self,
        subject: str,
        relation: str,
        object: str,
        *,
        user_id: str,
        valid_from: TimeLike | None = None,
        valid_to: TimeLike | None = None,
        observed_at: TimeLike | None = None,
    ) -> Changes:
        """Store one fact as given. The subject "me" is the user."""
        triple = subject, relation, object
        return learning.add_fact(self._engine, checked_user(user_id), triple, valid_from, valid_to, observed_at)

    def recall(
        self,
        query: str,
        *,
        user_id: str,
        budget_tokens: int = 600,
        ref_date: TimeLike | None = None,
        as_of: TimeLike | None = None,
        known_at: TimeLike | None = None,
        speaker: str | None = None,
    ) -> Recall:
        """A dated block for the prompt, within the budget: the profile, then the facts and messages that bear on it."""
        view = self._engine.view(user_id, ref_date, as_of, known_at, speaker)
        return self._engine.recaller.recall(view, checked_text(query, "query"), budget_tokens)

    def prompt_block(
        self,
        query: str,
        *,
        user_id: str,
        budget_tokens: int = 600,
        ref_date: TimeLike | None = None,
        as_of: TimeLike | None = None,
        known_at: TimeLike | None = None,
        speaker: str | None = None,
    ) -> tuple[str, list[Row]]:
        """The block and the rows of `recall`."""
        view = self._engine.view(user_id, ref_date, as_of, known_at, speaker)
        recalled = self._engine.recaller.recall(view, checked_text(query, "query"), budget_tokens)
        return recalled.block, recalled.rows

    def search(
        self,
        query: str,
        *,
        user_id: str,
        limit: int = 10,
        metadata: Mapping[str, Any] | None = None,
        ref_date: TimeLike | None = None,
        as_of: TimeLike | None = None,
        known_at: TimeLike | None = None,
        speaker: str | None = None,
    ) -> list[Row]:
        """Facts and messages, best first. `metadata` keeps the messages that have those values, and their facts."""
        view = self._engine.view(user_id, ref_date, as_of, known_at, speaker)
        return self._engine.recaller.search(view, checked_text(query, "query"), limit, metadata)

    def ask(
        self,
        question: str,
        *,
        user_id: str,
        ref_date: TimeLike | None = None,
        as_of: TimeLike | None = None,
        known_at: TimeLike | None = None,
        speaker: str | None = None,
    ) -> Answer:
        """Answer from the graph, citing its facts. Where the status is `unknown`, fall back on `recall`."""
        from kg_memory.answers.service import answer

        view = self._engine.view(user_id, ref_date, as_of, known_at, speaker)
        return answer(view, checked_text(question, "question"), self._engine.similarity)

    def get(
        self, fact_id: str, user_id: str, *, ref_date: TimeLike | None = None, known_at: TimeLike | None = None
    ) -> Fact:
        """The fact with this id, or the one that it has since become part of."""
        view = self._engine.view(user_id, ref_date, known_at=known_at)
        edge = view.graph.edge_of_claim(checked_text(fact_id, "fact_id"))
        if edge is None:
            raise NotFoundError(f"This user has no fact {fact_id!r}.")
        return edge.fact(view.now)

    def get_all(
        self,
        user_id: str,
        *,
        subject: str | None = None,
        relation: str | None = None,
        history: bool = False,
        hidden: bool = False,
        ref_date: TimeLike | None = None,
        as_of: TimeLike | None = None,
        known_at: TimeLike | None = None,
        speaker: str | None = None,
    ) -> list[Fact]:
        """What holds now, or with `history` every fact, in timeline order. `hidden` adds the hidden ones."""
        view = self._engine.view(user_id, ref_date, as_of, known_at, speaker)
        return [edge.fact(view.now) for edge in listing.edges(view, subject, relation, history, hidden)]

    def episodes(
        self,
        user_id: str,
        *,
        session_id: str | None = None,
        ref_date: TimeLike | None = None,
        known_at: TimeLike | None = None,
    ) -> list[Episode]:
        """The stored messages, oldest first."""
        session_id = None if session_id is None else checked_text(session_id, "session_id")
        return listing.episodes(self._engine.view(user_id, ref_date, known_at=known_at), session_id)

    def graph(
        self,
        user_id: str,
        *,
        around: str | None = None,
        hops: int = 2,
        history: bool = False,
        ref_date: TimeLike | None = None,
        as_of: TimeLike | None = None,
        known_at: TimeLike | None = None,
        speaker: str | None = None,
    ) -> nx.MultiDiGraph[str]:
        """Entities by id, with `name`, `type` and `aliases`; edges keyed by fact id, with the fields of `Fact`."""
        return listing.graph(self._engine.view(user_id, ref_date, as_of, known_at, speaker), around, hops, history)

    def profile(
        self,
        user_id: str,
        *,
        ref_date: TimeLike | None = None,
        as_of: TimeLike | None = None,
        known_at: TimeLike | None = None,
        speaker: str | None = None,
    ) -> str:
        """What an assistant should always know, in at most 120 words. Allergies and instructions come first."""
        return self._engine.recaller.profile(self._engine.view(user_id, ref_date, as_of, known_at, speaker))

    def stats(self, user_id: str | None = None) -> Stats:
        """Counts for one user, or for the whole store."""
        return self._engine.store.stats(None if user_id is None else checked_user(user_id))

    def update(
        self,
        fact_id: str,
        text: str,
        user_id: str,
        *,
        correction: bool = False,
        observed_at: TimeLike | None = None,
    ) -> Changes:
        """Close the fact and learn the text in its place. With `correction`, the fact was never true."""
        return learning.update(self._engine, checked_user(user_id), fact_id, text, correction, observed_at)

    def delete_user(self, user_id: str) -> None:
        """Erase everything about this user, for good."""
        checked_user(user_id)
        try:
            self._engine.store.delete_user(user_id)
        finally:
            self._engine.writer.forget_user(user_id)
            self._engine.recaller.discard(user_id)

    def close(self) -> None:
        self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
