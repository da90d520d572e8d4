"""What every command shares: its registration, its options, and the memory that they name."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

from typer import Option

from kg_ingest.periods import parse_period
from kg_memory import Config, InvalidInputError, Memory

Section = Literal["Try it", "Write", "Read", "Control", "Serve", "Maintain"]  # in the order of the help
F = TypeVar("F", bound=Callable[..., None])


class Command(NamedTuple):
    section: Section
    name: str
    function: Callable[..., None]


COMMANDS: list[Command] = []


def command(section: Section, name: str | None = None) -> Callable[[F], F]:
    """Make a function a command. Its docstring is its help, and its module imports heavy libraries late."""

    def register(function: F) -> F:
        COMMANDS.append(Command(section, name or function.__name__.replace("_", "-"), function))
        return function

    return register


DEFAULT_USER = "default"

User = Annotated[str, Option("--user", "-u", envvar="KG_MEMORY_USER", metavar="ID", help="Whose memory.")]
Db = Annotated[Path | None, Option("--db", metavar="FILE", help="An embedded store, instead of the default one.")]
Neo4j = Annotated[
    str | None, Option("--neo4j", metavar="URI", help="A Neo4j server. Its password is KG_MEMORY_NEO4J_PASSWORD.")
]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def time_option(flag: str, help: str) -> Any:
    """A wrong time is refused before any store is opened, under the name that the user typed."""

    def checked(value: str | None) -> str | None:
        if value is not None:
            parse_period(value, flag)
        return value

    return Option(flag, metavar="TIME", help=help, callback=checked)


At = Annotated[str | None, time_option("--at", "When this was said, if not now: 2025-06-01.")]
Today = Annotated[str | None, time_option("--at", "Take this date as today.")]
AsOf = Annotated[str | None, time_option("--as-of", "What was true then: 2019, 2019-03 or a day.")]
KnownAt = Annotated[str | None, time_option("--known-at", "Use only what had been said by then.")]
Speaker = Annotated[str | None, Option("--speaker", metavar="NAME", help='Who "I" is, in a group.')]


def make_config(db: Path | None, neo4j: str | None, **settings: Any) -> Config:
    """A store named on the command line wins over either kind of store in the environment."""
    if db is not None and neo4j is not None:
        raise InvalidInputError("Give --db or --neo4j, not both.")
    if neo4j is not None and not neo4j.strip():
        raise InvalidInputError("--neo4j is empty. Give a URI such as neo4j://localhost.")
    if db is not None or neo4j is not None:
        settings.update(db_path=db, neo4j_uri=neo4j)
    return Config(**settings)


def open_memory(db: Path | None, neo4j: str | None, **settings: Any) -> Memory:
    return Memory(make_config(db, neo4j, **settings))
