"""The commands that bring history in, and take a memory out."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
from typer import Argument, Option

from kg_memory import Config, InvalidInputError, Memory
from kg_memory.cli.common import DEFAULT_USER, Db, Json, Neo4j, Today, User, command, make_config, open_memory
from kg_memory.cli.output import console, print_json, say
from kg_memory.stores import embedded_path
from kg_memory.transfer.report import STORED, ImportReport

_PROBLEMS_SHOWN = 20


@command("Write", "import")
def import_(
    path: Annotated[Path, Argument(help="A file, a zip or a folder. Its format is told from its content.")],
    me: Annotated[str | None, Option("--me", metavar="NAME", help="Your name among the file's speakers.")] = None,
    timezone: Annotated[
        str | None, Option("--timezone", metavar="ZONE", help="Where its times were written: Europe/Paris.")
    ] = None,
    date_order: Annotated[
        str | None, Option("--date-order", metavar="ORDER", help="How to read 03/04/24: dmy, mdy or ymd.")
    ] = None,
    encoding: Annotated[
        str, Option("--encoding", metavar="NAME", help="Of a file with no byte-order mark: windows-1252.")
    ] = "utf-8",
    dry_run: Annotated[bool, Option("--dry-run", help="Count what would be imported, and write nothing.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Call the language model without asking first.")] = False,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
    json: Json = False,
) -> None:
    """Import ChatGPT, Claude or WhatsApp chats, messages, journals, facts, or a backup."""
    options: dict[str, Any] = {"user_id": user, "me": me, "timezone": timezone, "date_order": date_order}
    options["encoding"] = encoding
    with _opened(make_config(db, neo4j), dry_run) as memory:
        if memory.config.llm_model and not dry_run:
            _ask_first(memory, _import(memory, path, options, dry_run=True), yes)
        report = _import(memory, path, options, dry_run=dry_run)
    if json:
        print_json(report)
    else:
        _print(report, dry_run)
    if report.problems and not (report.new or report.skipped.get(STORED)):
        raise InvalidInputError(f"Nothing could be imported. {report.problems[0]}")


@command("Maintain")
def export(
    path: Annotated[Path, Argument(help="The file to write: .jsonl (a backup), .graphml, .csv or .md.")],
    format: Annotated[
        str | None, Option("--format", metavar="NAME", help="jsonl, graphml, csv or markdown, whatever the name.")
    ] = None,
    at: Today = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
) -> None:
    """Write a user's memory as a backup, a graph for Gephi, a table, or a page to read."""
    options: dict[str, Any] = {"format": format, "ref_date": at}
    with open_memory(db, neo4j) as memory:
        memory.export(user, path, **options)
    say(f"Wrote {path}.", stderr=True)


@contextmanager
def _opened(config: Config, dry_run: bool) -> Iterator[Memory]:
    """A dry run does not even make the store's file."""
    path = embedded_path(config)
    if dry_run and config.neo4j_uri is None and not path.exists():
        with TemporaryDirectory() as folder, Memory(config, db_path=Path(folder, "empty.db")) as memory:
            yield memory
    else:
        with Memory(config) as memory:
            yield memory


def _import(memory: Memory, path: Path, options: dict[str, Any], *, dry_run: bool) -> ImportReport:
    from rich.progress import MofNCompleteColumn, Progress

    out = console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(*columns, console=out, transient=True, disable=not out.is_terminal) as bar:
        task = bar.add_task("Reading", total=None)

        def advance(done: int, total: int) -> None:
            bar.update(task, description="Checking" if dry_run else "Learning", completed=done, total=total)

        try:
            return memory.import_file(path, **options, dry_run=dry_run, progress=advance)
        except KeyboardInterrupt:
            bar.stop()
            say("Stopped. Run the same command again to go on from here.", stderr=True)
            raise typer.Exit(130) from None


def _ask_first(memory: Memory, plan: ImportReport, yes: bool) -> None:
    if not plan.model_calls:
        return
    say(f"This makes {plan.model_calls:,} or more calls to {memory.config.llm_model}.", stderr=True)
    if not yes and not sys.stdin.isatty():
        raise InvalidInputError("Pass --yes to allow those calls. Nothing was imported.")
    if not yes:
        typer.confirm("Go on?", abort=True, err=True)


def _print(report: ImportReport, dry_run: bool) -> None:
    say(f"Read {report.read:,} ({', '.join(report.formats) or 'no records'}): {report.new:,} new.", "bold")
    if not dry_run:
        say(f"Facts: {report.learned:,} learned, {report.closed:,} closed.")
    for reason, count in report.skipped.items():
        say(f"Skipped {count:,}: {reason}.")
    for problem in report.problems[:_PROBLEMS_SHOWN]:
        say(f"  {problem}", "red")
    if report.problems[_PROBLEMS_SHOWN:]:
        say("  --json lists more.")
    for note in report.notes:
        say(note, "yellow")
    if report.model_calls:
        say(f"Model calls: {report.model_calls:,}{' or more' if dry_run else ''}.")
    if dry_run:
        say("This was a dry run. Nothing was written.")
