"""An import reads and checks everything first, and only then writes, oldest first and a batch at a time."""

from __future__ import annotations

import itertools
from collections.abc import Callable
from datetime import tzinfo
from pathlib import Path
from typing import get_args
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kg_ingest.readers.sources import open_sources
from kg_ingest.readers.times import Order
from kg_memory.engine import Engine
from kg_memory.errors import InvalidInputError
from kg_memory.transfer import backup
from kg_memory.transfer.history import History
from kg_memory.transfer.report import ImportReport, Tally
from kg_memory.transfer.restoring import Restore
from kg_memory.transfer.spool import open_spool


def import_file(
    engine: Engine,
    user_id: str,
    path: Path,
    *,
    me: str | None,
    timezone: str | None,
    date_order: Order | None,
    encoding: str,
    dry_run: bool,
    progress: Callable[[int, int], None] | None,
) -> ImportReport:
    if date_order is not None and date_order not in get_args(Order):
        raise InvalidInputError("The date order must be dmy, mdy or ymd.")
    zone, tally = engine.config.zone(user_id) if timezone is None else _zone(timezone), Tally()
    with open_spool() as spool:
        job: Restore | History
        with open_sources(path.expanduser(), encoding) as (sources, others):
            if len(sources) == 1 and backup.is_backup(sources[0]):
                job = Restore(engine, user_id, spool, tally, sources[0])
            else:
                job = History(engine, user_id, spool, tally, zone, me)
                job.read(sources, date_order, alone=len(sources) == 1 and not others)
        if others:
            tally.note(f"Other files were left alone: {', '.join(others[:3])}{', ...' if others[3:] else '.'}")
        before, done = {} if dry_run else _closed(engine, user_id), 0
        for step in itertools.chain([0], job.run(dry_run=dry_run)):
            done += step
            if progress:
                progress(done, spool.count)
    # A fact may open and close within one import, so the writes' own reports would miscount.
    after = _closed(engine, user_id) if tally.new and not dry_run else before
    closed = sum(ended and not before.get(id_) for id_, ended in after.items())
    return tally.report(len(after.keys() - before.keys()), closed)


def _closed(engine: Engine, user_id: str) -> dict[str, bool]:
    """For each fact, whether it has an end. An event is over as it happens, which closes nothing."""
    edges = engine.store.reader(user_id).edges()
    return {edge.id: edge.end is not None and edge.kind != "episodic" for edge in edges}


def _zone(name: str) -> tzinfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InvalidInputError(f"{name!r} is not a time zone. Use a name such as Europe/Paris.") from error
