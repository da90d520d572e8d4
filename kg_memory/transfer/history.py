"""Messages and facts from files, sent down the same path as `add` and `add_fact`."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, timezone, tzinfo

from kg_ingest.extractor import Turn
from kg_ingest.readers import formats
from kg_ingest.readers.items import Format, Item, Message, Note, Problem, Skip, Statement
from kg_ingest.readers.sources import Source, UnknownFormatError
from kg_ingest.readers.times import Order
from kg_ingest.words import key
from kg_memory import learning, stating
from kg_memory.engine import Engine
from kg_memory.errors import ExtractionError, InvalidInputError
from kg_memory.intake import Intake, read_messages
from kg_memory.records import Entry, StoredEpisode, make_id
from kg_memory.transfer import backup
from kg_memory.transfer.report import STORED, Tally
from kg_memory.transfer.spool import Spool

_BATCH = 500, 400_000  # records, characters
_PAID_BATCH = 50, 40_000  # an interruption loses the batch in hand, and a model's calls cost money


@dataclass
class _Waiting:
    where: str
    record: StoredEpisode | Entry
    account: str | None
    secrets: set[str]  # what was masked in it, which its session may repeat


class History:
    def __init__(self, engine: Engine, user_id: str, spool: Spool, tally: Tally, zone: tzinfo, me: str | None) -> None:
        if engine.paused(user_id):
            raise InvalidInputError("This user's memory is paused. Resume it before you import.")
        self._engine, self._user, self._spool, self._tally = engine, user_id, spool, tally
        self._zone, self._me = zone, me
        self._speakers, self._accounts = Counter[str](), Counter[str]()
        self._account: str | None = None
        self._last: tuple[str | None, float] = None, 0
        self._undated = 0

    def read(self, sources: Sequence[Source], date_order: Order | None, *, alone: bool) -> None:
        unknown = []
        for source in sources:
            try:
                if backup.is_backup(source):
                    raise UnknownFormatError(f"{source.name} is a backup. Import it by itself.")
                for item in formats.read(source, date_order):
                    self._put(item, source)
            except UnknownFormatError as error:
                unknown.append(error)
                self._tally.problem(str(error))
        if len(unknown) == len(sources):
            raise unknown[0] if alone else InvalidInputError(f"No file could be imported. {unknown[0]}")
        self._settle_who()
        if self._undated:
            self._tally.note("Messages that have no time are dated by this import, and so count as the newest.")

    def run(self, *, dry_run: bool) -> Iterator[int]:
        """Yields the size of each batch, once it is written."""
        for batch in self._spool.batches(*(_PAID_BATCH if self._engine.config.llm_model else _BATCH)):
            self._take(batch, dry_run=dry_run)
            yield len(batch)
        if self._engine.config.require_approval and self._tally.new and not dry_run:
            self._tally.note("The new facts await approval.")

    def _take(self, batch: list[_Waiting], *, dry_run: bool) -> None:
        ours = [waiting for waiting in batch if waiting.account in (None, self._account)]
        self._tally.skipped["another user's"] += len(batch) - len(ours)
        reader, ids = self._engine.store.reader(self._user), [waiting.record.id for waiting in ours]
        known = {episode.id for episode in reader.episodes(ids=ids) if episode.state != "failed"}
        known |= {entry.id for entry in reader.entries(ids=ids)}
        new = [waiting for waiting in ours if waiting.record.id not in known]
        self._tally.skipped[STORED] += len(ours) - len(new)
        self._tally.new += len(new)
        messages = [waiting for waiting in new if isinstance(waiting.record, StoredEpisode)]
        entries = [waiting.record for waiting in new if isinstance(waiting.record, Entry)]
        if dry_run:
            self._tally.model_calls += sum(map(_calls, _intakes(messages))) if self._engine.config.llm_model else 0
            return
        if messages:
            self._learn(messages)
        if entries:
            stating.add_entries(self._engine, self._user, entries)

    def _learn(self, messages: list[_Waiting]) -> None:
        """A message on which the built-in extractor fails is found by halving, so that it holds no other up."""
        try:
            changes = learning.add_many(self._engine, self._user, _intakes(messages))
        except ExtractionError as error:
            if self._engine.config.llm_model:
                raise ExtractionError(f"{error} Import again to go on from there.") from error
            if len(messages) == 1:
                self._tally.new -= 1
                self._tally.problem(f"{messages[0].where}: {error}")
            else:
                self._learn(messages[: len(messages) // 2])
                self._learn(messages[len(messages) // 2 :])
        else:
            self._tally.model_calls += changes.usage.get("calls", 0)

    def _put(self, item: Item, source: Source) -> None:
        match item:
            case Format(name):
                self._tally.formats[name] = None
            case Note(text):
                self._tally.note(text)
            case Skip(reason):
                self._tally.skipped[reason] += 1
            case Problem(where, fault):
                self._tally.problem(f"{where}: {fault}")
            case _:
                try:
                    self._put_record(item, source)
                except InvalidInputError as error:
                    self._tally.problem(f"{item.where}: {str(error).removeprefix('message 0: ')}")

    def _put_record(self, item: Message | Statement, source: Source) -> None:
        at = item.at and self._local(item.at)
        rank = at.timestamp() if at else math.inf
        record: StoredEpisode | Entry
        if isinstance(item, Statement):
            triple = ("me" if self._is_me(item.subject) else item.subject), item.relation, item.object
            triple = (*triple[:2], "me") if self._is_me(item.object) else triple
            start, end = map(self._bound, (item.start, item.end))
            record = stating.fact_entry(self._engine, self._user, triple, start, end, at, repeatable=True)
            self._speakers.update(name for name in (item.subject, item.object) if self._is_me(name))
            size, secrets = len(item.object), set[str]()
        else:
            intake = self._intake(item, at)
            if not intake.episodes:
                self._tally.skipped[intake.skipped[0].reason] += 1
                return
            record, size, secrets = intake.episodes[0], len(item.text), intake.secrets
            record = record.model_copy(update={"id": self._id(item, record.text, source)})
            if item.threaded and self._last[0] == item.session:
                rank = max(rank, self._last[1])
            self._last = item.session, rank
            self._undated += at is None
            self._speakers.update([item.speaker] if item.speaker and item.role == "user" else [])
        self._accounts.update([item.account] if item.account else [])
        if not self._spool.put(record.id, rank, size, _Waiting(item.where, record, item.account, secrets)):
            self._tally.skipped["given twice"] += 1

    def _intake(self, item: Message, at: datetime | None) -> Intake:
        name = None if item.speaker and self._is_me(item.speaker) else item.speaker
        message = {"role": item.role, "content": item.text, "name": name}
        redact = self._engine.config.redact
        return read_messages(message, self._user, self._zone, at, item.session, item.metadata, redact)

    def _id(self, item: Message, redacted: str, source: Source) -> str:
        """Made from the redacted text, since an id made from a secret could be used to check a guess at it."""
        parts = *item.key, "" if item.threaded else " ".join(redacted.split())
        # Repeats are counted within a file, so that two exports of one chat in a folder give the same ids.
        times = 1 if item.unique else self._spool.times_seen(make_id("", source.name, *parts))
        return make_id("e", self._user, "import", *parts, times)

    def _is_me(self, name: str) -> bool:
        return self._me is not None and key(name) == key(self._me)

    def _local(self, at: datetime) -> datetime:
        """UTC is how a server stamps things, and says nothing of which day "yesterday" was for the speaker."""
        if at.tzinfo is None:
            at = at.replace(tzinfo=self._zone)
        elif not at.utcoffset():
            at = at.astimezone(self._zone)
        return at.replace(tzinfo=timezone(at.utcoffset() or timedelta()))

    def _bound(self, text: str | None) -> str | datetime | None:
        return self._local(datetime.fromisoformat(text)) if text and "T" in text else text

    def _settle_who(self) -> None:
        """One import is one person's memory. A wrong guess here would give them somebody else's life."""
        accounts, speakers = self._accounts, self._speakers
        self._account = next((name for name in (self._me, self._user) if name in accounts), None)
        if self._account is None and len(accounts) > 1:
            raise InvalidInputError(f"The file holds several users: {_some(accounts)}. Choose one with --me.")
        self._account = self._account or next(iter(accounts), None)
        if self._me and speakers and not any(map(self._is_me, [*speakers, *accounts])):
            raise InvalidInputError(f"--me {self._me!r} is none of the speakers: {_some(speakers)}.")
        if not self._me and speakers and key(self._user) not in map(key, speakers):
            self._tally.note(f"No --me was given, so each speaker is a person of that name: {_some(speakers)}.")


def _some(names: Counter[str]) -> str:
    return ", ".join(repr(name) for name, _ in names.most_common(10)) + (" and others" if len(names) > 10 else "")


def _intakes(messages: Sequence[_Waiting]) -> list[Intake]:
    sessions: dict[str | None, Intake] = {}
    for place, waiting in enumerate(messages):
        episode = waiting.record
        assert isinstance(episode, StoredEpisode)
        intake = sessions.setdefault(episode.session_id, Intake())
        intake.episodes.append(episode.model_copy(update={"job": intake.job, "position": len(intake.episodes)}))
        intake.places[episode.id] = place
        intake.secrets |= waiting.secrets
    return list(sessions.values())


def _calls(intake: Intake) -> int:
    from kg_ingest.llm.transcript import pieces

    turns = [Turn(each.role, each.text, each.observed_at, each.speaker or "") for each in intake.episodes]
    return sum(1 for _ in pieces(turns)) if any(turn.role == "user" for turn in turns) else 0
