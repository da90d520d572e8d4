"""A backup into a store, under any user id. What the user already has stays as it is."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from kg_ingest.readers.sources import Source
from kg_ingest.words import key
from kg_memory import masking
from kg_memory.engine import Engine
from kg_memory.log import Log
from kg_memory.records import Entry, StoredEpisode, make_id
from kg_memory.stores.protocol import Batch, Reader
from kg_memory.transfer import backup
from kg_memory.transfer.backup import Group, Header
from kg_memory.transfer.report import STORED, Tally
from kg_memory.transfer.spool import Spool
from kg_memory.writer import R, Writing, counts

_BATCH = 1000, 1_000_000  # groups, characters
_OF_THE_STORE = ("seq", "rules", "rewritten", "restoring", "awaiting", "veils")  # notes that a store works out


class Restore:
    def __init__(self, engine: Engine, user_id: str, spool: Spool, tally: Tally, source: Source) -> None:
        self._engine, self._user, self._spool, self._tally = engine, user_id, spool, tally
        tally.formats["backup"] = None
        self._log: list[Entry] = []  # kept only where merges must be carried over to another user's entity ids
        self._decisions: list[Entry] = []
        self._kept = 0
        for read in backup.read(source):
            if isinstance(read, Header):
                self._header = read
                continue
            self._log += read.entries if self._header.user_id != user_id else []
            if read.episode is None and read.entries[0].control:
                self._decisions += read.entries
            else:
                size = len(read.episode.text) if read.episode else 0
                spool.put(read.first.id, read.first.observed_at.timestamp(), size, read)
        if not any(entry.control and entry.control.action == "merge" for entry in self._decisions):
            self._log = []
        self._name = make_id("b", self._header.user_id, self._header.notes)

    def run(self, *, dry_run: bool) -> Iterator[int]:
        """Yields the size of each batch, once it is written."""
        # Hiding comes first, so that a restore that is cut short shows nothing that was hidden.
        self._take([Group(None, [entry]) for entry in self._decisions if not _regroups(entry)], dry_run=dry_run)
        for batch in self._spool.batches(*_BATCH):
            self._take(batch, dry_run=dry_run)
            yield len(batch)
        self._finish(dry_run=dry_run)

    def _take(self, batch: list[Group], *, dry_run: bool) -> None:
        engine = self._engine
        new = [self._as_ours(group) for group in self._new(engine.store.reader(self._user), batch, tally=True)]
        if dry_run or not new:
            return
        shown = [group.episode for group in new if group.episode and group.episode.state == "done"]
        vectors = engine.recaller.encode_episodes(shown) | engine.claim_vectors(e for g in new for e in g.entries)

        def work(writing: Writing) -> None:
            groups, shift = self._new(writing.tx, new, tally=False), self._begin(writing)
            episodes = [_shifted(group.episode, shift) for group in groups if group.episode]
            entries = [_shifted(entry, shift) for group in groups for entry in group.entries]
            ids = {episode.id for episode in episodes} | {entry.id.partition("~")[0] for entry in entries}
            writing.commit(Batch(episodes, entries, vectors={id_: vectors[id_] for id_ in ids & vectors.keys()}))

        engine.write(self._user, work)

    def _finish(self, *, dry_run: bool) -> None:
        engine, reader = self._engine, self._engine.store.reader(self._user)
        groups = self._new(reader, [Group(None, [e]) for e in self._decisions if _regroups(e)], tally=True)
        if self._kept:
            self._tally.note(f"{self._kept} records that are forgotten in the backup are still held by this user.")
        untouched = not (self._tally.new or "restoring" in reader.head().notes) and reader.head().version
        if dry_run or untouched:
            return

        def work(writing: Writing) -> None:
            shift = self._begin(writing)
            entries = [_shifted(group.entries[0], shift) for group in self._new(writing.tx, groups, tally=False)]
            del writing.notes["restoring"]
            if self._log:
                entries = self._carried_over(entries, writing)
            writing.commit(Batch(entries=entries), rebuild=bool(entries))
            if shift and masking.veiled(writing):  # each side may hold words that the other has hidden
                masking.remask(engine, writing, writing.tx.episodes())

        engine.write(self._user, work)
        rules = self._header.notes.get("rules")
        if rules and rules != reader.head().notes.get("rules", rules):
            self._tally.note("The backup was made with other relations or another release, so facts may differ.")

    def _new(self, reader: Reader, groups: Sequence[Group], *, tally: bool) -> list[Group]:
        """A stored episode keeps the claims that it has, so an old backup brings back nothing that was forgotten."""
        ids = [group.first.id for group in groups]
        stored: dict[str, StoredEpisode | Entry] = {episode.id: episode for episode in reader.episodes(ids=ids)}
        stored |= {entry.id: entry for entry in reader.entries(ids=ids)}
        new = [group for group in groups if group.first.id not in stored]
        if tally:
            self._tally.new += sum(map(len, new))
            self._tally.skipped[STORED] += sum(map(len, groups)) - sum(map(len, new))
            self._kept += sum(_cut(g.first) and not _cut(stored[g.first.id]) for g in groups if g.first.id in stored)
        return new

    def _begin(self, writing: Writing) -> int:
        """How far the backup's order of arrival moves, to follow the user's own. A second attempt moves it as far."""
        begun = counts(writing.notes, "restoring")
        if self._name not in begun:
            ours, theirs = (notes.get("seq", 0) for notes in (writing.notes, self._header.notes))
            assert isinstance(ours, int)
            writing.notes["seq"] = ours + (theirs if isinstance(theirs, int) else 0)
            begun[self._name] = ours
            writing.notes["restoring"] = dict(begun)
            for name, value in self._header.notes.items():
                held = writing.notes.get(name, value)
                if name not in _OF_THE_STORE:
                    writing.notes[name] = value | held if isinstance(value, dict) and isinstance(held, dict) else held
        return begun[self._name]

    def _as_ours(self, group: Group) -> Group:
        """A speaker who is called by the user id is the owner, and stays so under the new id."""
        episode, old = group.episode, key(self._header.user_id)
        if episode and episode.state == "done" and not self._engine.config.store_episodes:
            episode = episode.tombstone()
        if self._header.user_id == self._user:
            return Group(episode, group.entries)
        renamed = {"speaker": self._user}
        return Group(
            episode.model_copy(update=renamed) if episode and key(episode.speaker or "") == old else episode,
            [entry.model_copy(update=renamed) if key(entry.speaker or "") == old else entry for entry in group.entries],
        )

    def _carried_over(self, decisions: Sequence[Entry], writing: Writing) -> list[Entry]:
        """Entity ids are made from the user id. Those of a merge are matched through the claims about them."""
        catalogue, moved, ids = self._engine.catalogue, list[Entry](), dict[str, str]()
        theirs, ours = [entry for entry in self._log if not _regroups(entry)], writing.tx.entries()
        for entry in sorted(decisions, key=lambda entry: entry.seq):
            assert entry.control
            carried = entry
            if entry.control.action == "merge":
                if not ids.keys() >= set(entry.control.targets):
                    old = Log(self._header.user_id, catalogue, theirs).as_approved()
                    ids |= _matched(old, Log(self._user, catalogue, ours + moved).as_approved())
                targets = tuple(ids.get(id_, id_) for id_ in entry.control.targets)
                carried = entry.model_copy(update={"control": entry.control.model_copy(update={"targets": targets})})
            theirs.append(entry)
            moved.append(carried)
        return moved


def _matched(old: Log, new: Log) -> dict[str, str]:
    ours, ids = {assertion.id: assertion for assertion in new.assertions()}, {old.owner_id: new.owner_id}
    for assertion in old.assertions():
        if same := ours.get(assertion.id):
            ids.setdefault(assertion.subject, same.subject)
            if assertion.object and same.object:
                ids.setdefault(assertion.object, same.object)
    return ids


def _regroups(entry: Entry) -> bool:
    return entry.control is not None and entry.control.action not in ("hide", "restore", "strike")


def _cut(record: StoredEpisode | Entry) -> bool:
    if isinstance(record, Entry):
        return not (record.claim or record.control)
    return record.state == "erased" or record.trimmed


def _shifted(record: R, shift: int) -> R:
    return record.model_copy(update={"seq": record.seq + shift}) if shift else record
