"""The public facade. Each call checks its arguments and hands on to the module that does the work."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Self

from kg_ingest.periods import TimeLike
from kg_memory import control, erasure, jobs, learning, reflection, stating, upkeep
from kg_memory.arguments import (
    MAX_VALUE,
    checked_callback,
    checked_flag,
    checked_name,
    checked_path,
    checked_text,
    checked_user,
    optional_text,
)
from kg_memory.config import Config
from kg_memory.engine import Engine
from kg_memory.errors import InvalidInputError
from kg_memory.intake import Messages, read_messages
from kg_memory.reads import Reads
from kg_memory.results import Changes, Fact, Finding, Job, Reflection

if TYPE_CHECKING:
    from kg_memory.transfer.report import ImportReport


class Memory(Reads):
    """A temporal knowledge graph for each of many users. Thread-safe; close it, or use it in a `with` block."""

    def __init__(self, config: Config | None = None, **settings: Any) -> None:
        if config is not None and not isinstance(config, Config):
            raise InvalidInputError('config must be a Config. Give settings by name: Memory(db_path="memory.db").')
        if config is None or settings:
            inherited = dict(config or {})
            if settings.get("db_path") is not None:
                inherited.pop("neo4j_uri", None)
            config = Config(**{**inherited, **settings})
        self._engine = Engine(config)
        self._worker = jobs.Worker(self._engine)
        try:
            self._worker.resume()
        except BaseException:
            self._engine.close()
            raise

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
        intake = read_messages(messages, user_id, zone, observed_at, session_id, metadata, self.config.redact)
        return learning.add(self._engine, user_id, intake)

    def add_async(
        self,
        messages: Messages,
        *,
        user_id: str,
        observed_at: TimeLike | None = None,
        session_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Job:
        """Return once the messages are stored. Their facts follow in the background, or in the next process."""
        zone = self.config.zone(checked_user(user_id))
        intake = read_messages(messages, user_id, zone, observed_at, session_id, metadata, self.config.redact)
        return self._worker.accept(learning.enqueue(self._engine, user_id, intake))

    def flush(self, timeout: float | None = None) -> None:
        """Wait for the jobs that are pending. Raises `ExtractionError`, once, for jobs that have failed."""
        if timeout is not None and (type(timeout) not in (int, float) or not 0 <= timeout <= threading.TIMEOUT_MAX):
            raise InvalidInputError("timeout must be a number of seconds, or None.")
        self._worker.flush(timeout)

    def jobs(self, user_id: str | None = None) -> list[Job]:
        """The jobs that are pending or have failed, for one user or for all."""
        return jobs.waiting(self._engine, None if user_id is None else checked_user(user_id))

    def retry(self, job_id: str, user_id: str) -> Changes:
        """Extract a job's messages now."""
        return jobs.retry(self._engine, checked_user(user_id), checked_name(job_id, "job_id"))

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
        return stating.add_fact(self._engine, checked_user(user_id), triple, valid_from, valid_to, observed_at)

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
        return stating.update(
            self._engine, checked_user(user_id), fact_id, text, checked_flag(correction, "correction"), observed_at
        )

    def hide(self, fact_id: str, user_id: str) -> Changes:
        """Stop using a fact, and mask its words in the messages, until it is restored."""
        return control.set_hidden(self._engine, checked_user(user_id), fact_id, True)

    delete = hide

    def restore(self, fact_id: str, user_id: str) -> Changes:
        """Use a hidden fact again."""
        return control.set_hidden(self._engine, checked_user(user_id), fact_id, False)

    def forget(self, id: str, user_id: str) -> None:
        """Erase a fact or an episode, with its words and their echoes, for good."""
        erasure.forget(self._engine, checked_user(user_id), checked_name(id, "id"))

    def delete_user(self, user_id: str) -> None:
        """Erase everything about this user, for good."""
        erasure.delete_user(self._engine, checked_user(user_id))

    def merge_entities(self, keep: str, other: str, user_id: str) -> Changes:
        """Make two entities one. Each is a name or an entity id. `undo` takes the result's `undo_id`."""
        names = checked_text(keep, "keep", MAX_VALUE), checked_text(other, "other", MAX_VALUE)
        return control.merge_entities(self._engine, checked_user(user_id), *names)

    def reflect(
        self, user_id: str | None = None, *, dry_run: bool = False, ref_date: TimeLike | None = None
    ) -> Reflection:
        """Merge what is surely the same, and list what needs a person. With no user, do so for everyone."""
        user_id = None if user_id is None else checked_user(user_id)
        return reflection.reflect(self._engine, user_id, checked_flag(dry_run, "dry_run"), ref_date)

    def undo(self, undo_id: str, user_id: str) -> Changes:
        """Take back what `merge_entities` or `reflect` merged for this user."""
        return control.undo(self._engine, checked_user(user_id), checked_name(undo_id, "undo_id"))

    def proposals(self, user_id: str) -> list[Fact]:
        """The facts that await approval, as they would be. To reject one, `forget` it."""
        return control.proposals(self._engine, checked_user(user_id))

    def approve(self, fact_id: str, user_id: str) -> Changes:
        """Let a proposed fact count."""
        return control.approve(self._engine, checked_user(user_id), checked_name(fact_id, "fact_id"))

    def approve_all(self, user_id: str) -> Changes:
        """Let every proposed fact count."""
        return control.approve(self._engine, checked_user(user_id), None)

    def pause(self, user_id: str) -> None:
        """Store nothing new for this user and recall nothing. What is stored stays, and can be listed."""
        control.set_paused(self._engine, checked_user(user_id), True)

    def resume(self, user_id: str) -> None:
        """End a pause."""
        control.set_paused(self._engine, checked_user(user_id), False)

    def record_use(self, fact_ids: Sequence[str], user_id: str) -> None:
        """Count these facts as useful, which raises their rank a little. No read counts anything by itself."""
        control.record_use(self._engine, checked_user(user_id), fact_ids)

    def check(self, user_id: str | None = None) -> list[Finding]:
        """Where the stored facts differ from what the claims give. Empty when all is well; `rebuild` mends the rest."""
        return upkeep.check(self._engine, None if user_id is None else checked_user(user_id))

    def rebuild(self, user_id: str | None = None, *, extract: bool = False) -> Changes:
        """Compute the facts again from the claims. With `extract`, first read the stored messages again."""
        user_id = None if user_id is None else checked_user(user_id)
        return upkeep.rebuild(self._engine, user_id, checked_flag(extract, "extract"))

    def import_file(
        self,
        path: str | PathLike[str],
        *,
        user_id: str,
        me: str | None = None,
        timezone: str | None = None,
        date_order: Literal["dmy", "mdy", "ymd"] | None = None,
        encoding: str = "utf-8",
        dry_run: bool = False,
        progress: Callable[[int, int], None] | None = None,
    ) -> ImportReport:
        """Read a chat export, messages, a journal, facts or a backup: a file, a zip or a folder. Only what is new."""
        from kg_memory.transfer.importing import import_file

        report = import_file(
            self._engine, checked_user(user_id), checked_path(path), me=optional_text(me, "me"),
            timezone=optional_text(timezone, "timezone"), date_order=date_order,
            encoding=checked_name(encoding, "encoding"), dry_run=checked_flag(dry_run, "dry_run"),
            progress=checked_callback(progress, "progress"),
        )  # fmt: skip
        self._worker.resume()  # a backup may hold pending jobs
        return report

    def export(
        self,
        user_id: str,
        path: str | PathLike[str],
        *,
        format: Literal["jsonl", "graphml", "csv", "markdown"] | None = None,
        ref_date: TimeLike | None = None,
    ) -> None:
        """Write a backup (.jsonl), a graph (.graphml), a table (.csv) or a page (.md). The suffix gives the format."""
        from kg_memory.transfer.exporting import export

        export(self._engine.view(user_id, ref_date), self._engine.store, checked_path(path), format)

    def close(self) -> None:
        """Finish the jobs that were given to this memory, and let go of the store."""
        try:
            self._worker.close()
        finally:
            self._engine.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
