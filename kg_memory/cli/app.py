"""The entry point: gathers the commands of this package, and reports errors in one line."""

from __future__ import annotations

import importlib
import io
import pkgutil
import sys
from collections.abc import Sequence
from typing import Annotated, get_args

import typer

import kg_memory.cli
from kg_memory.cli.common import COMMANDS, Section
from kg_memory.cli.output import plain
from kg_memory.errors import InvalidInputError, KGMemoryError


def build_app() -> typer.Typer:
    for module in pkgutil.iter_modules(kg_memory.cli.__path__):
        importlib.import_module(f"kg_memory.cli.{module.name}")
    # A rich traceback would print local variables, which hold passwords and users' text.
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_root)
    for command in sorted(COMMANDS, key=lambda command: get_args(Section).index(command.section)):
        app.command(command.name, rich_help_panel=command.section)(command.function)
    return app


def main(arguments: Sequence[str] | None = None) -> None:
    """Exits with 0 on success, 2 for input that cannot be used, and 1 for any other error."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # a terminal that cannot show a character still shows the rest
    try:
        build_app()(arguments, prog_name="kg-memory")
    except (KGMemoryError, OSError) as error:
        print("Error:", *plain(str(error)).split(), file=sys.stderr)
        sys.exit(2 if isinstance(error, InvalidInputError) else 1)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print("kg-memory", version("temporal-kg-memory"))
        raise typer.Exit


def _root(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """A memory for AI assistants that knows when things were true. Try `kg-memory demo`."""
