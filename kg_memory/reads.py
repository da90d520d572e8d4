"""The half of the public facade that only reads."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from kg_ingest.periods import TimeLike
from kg_memory import listing
from kg_memory.arguments import (
    MAX_BUDGET,
    MAX_NAME,
    MAX_ROWS,
    checked_count,
    checked_flag,
    checked_metadata,
    checked_text,
    checked_user,
    composed,
    optional_text,
)
from kg_memory.engine import Engine
from kg_memory.results import Answer, Episode, Fact, Recall, Row, Stats

if TYPE_CHECKING:
    import networkx as nx


class Reads:
    """Reads take `ref_date` (today), and where it makes sense `as_of` (what was true then), `known_at` (only what
    had been said by then) and `speaker` (who "I" is in a group). A time is a datetime, a date or ISO text.
    """

    _engine: Engine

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
        query, budget = self._query(query), checked_count(budget_tokens, "budget_tokens", MAX_BUDGET)
        if view.paused:
            return Recall(block="", rows=[], tokens=0)
        return self._engine.recaller.recall(view, query, budget)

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
        recalled = self.recall(
            query,
            user_id=user_id,
            budget_tokens=budget_tokens,
            ref_date=ref_date,
            as_of=as_of,
            known_at=known_at,
            speaker=speaker,
        )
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
        asked = self._query(query), checked_count(limit, "limit", MAX_ROWS), checked_metadata(metadata)
        return [] if view.paused else self._engine.recaller.search(view, *asked)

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
        question = self._query(question, "question")
        if view.paused:
            return Answer(text="This user's memory is paused.", status="unknown")
        found = answer(view, question, self._engine.similarity)
        if found.status != "unknown" or not (self._engine.config.llm_answers and self._engine.llm):
            return found
        from kg_memory.llm.service import ANSWER_BUDGET

        recalled, usage = self._engine.recaller.recall(view, question, ANSWER_BUDGET), Counter[str]()
        try:
            return self._engine.llm.answer(view, question, recalled, usage) or found.model_copy(
                update={"usage": dict(usage)}
            )
        finally:
            self._engine.tally(user_id, "usage", usage)

    def get(
        self, fact_id: str, user_id: str, *, ref_date: TimeLike | None = None, known_at: TimeLike | None = None
    ) -> Fact:
        """The fact with this id, or the one that it has since become part of."""
        view = self._engine.view(user_id, ref_date, known_at=known_at)
        return listing.edge(view.graph, fact_id).fact(view.now)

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
        filters = optional_text(subject, "subject"), optional_text(relation, "relation", MAX_NAME)
        found = listing.edges(view, *filters, checked_flag(history, "history"), checked_flag(hidden, "hidden"))
        return [edge.fact(view.now) for edge in found]

    def episodes(
        self,
        user_id: str,
        *,
        session_id: str | None = None,
        ref_date: TimeLike | None = None,
        known_at: TimeLike | None = None,
    ) -> list[Episode]:
        """The stored messages, oldest first, or those of one session in its own order."""
        session_id = optional_text(session_id, "session_id", MAX_NAME)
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
        view = self._engine.view(user_id, ref_date, as_of, known_at, speaker)
        reach = optional_text(around, "around"), checked_count(hops, "hops", MAX_ROWS)
        return listing.graph(view, *reach, checked_flag(history, "history"))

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
        view = self._engine.view(user_id, ref_date, as_of, known_at, speaker)
        return "" if view.paused else self._engine.recaller.profile(view)

    def stats(self, user_id: str | None = None) -> Stats:
        """Counts for one user, or for the whole store."""
        return listing.stats(self._engine.store, None if user_id is None else checked_user(user_id))

    def users(self) -> list[str]:
        """Everyone of whom the store holds anything, sorted."""
        return self._engine.store.users()

    def _query(self, text: str, name: str = "query") -> str:
        """A query may go to a remote embedder or a model, so it is redacted too."""
        return self._engine.redact(composed(checked_text(text, name)))
