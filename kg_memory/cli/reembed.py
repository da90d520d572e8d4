"""The command that moves a store to another embedder."""

from __future__ import annotations

import pkgutil
from contextlib import closing
from typing import Annotated

from typer import Option

from kg_memory.cli.common import Db, Json, Neo4j, command, make_config
from kg_memory.cli.output import console, print_json, say
from kg_memory.engine import Engine
from kg_memory.errors import InvalidInputError

Own = Annotated[
    str | None, Option("--embedder", metavar="MODULE:NAME", help="An embedder object of your own, to be imported.")
]


@command("Maintain")
def reembed(embedder: Own = None, db: Db = None, neo4j: Neo4j = None, json: Json = False) -> None:
    """Move the store to the embedder that the settings name. It can be stopped and run again, and extracts nothing."""
    from rich.progress import MofNCompleteColumn, Progress

    from kg_memory.recall import reembedding

    config = make_config(db, neo4j, **({"embedder": _imported(embedder)} if embedder else {}))
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with closing(Engine(config)) as engine, Progress(*columns, console=console(stderr=True), transient=True) as bar:
        task, encoder = bar.add_task("Embedding", total=None), engine.recaller.encoder
        written = reembedding.reembed(
            engine.store, engine.catalogue, encoder, lambda done, total: bar.update(task, completed=done, total=total)
        )
    if json:
        print_json({"embedder": encoder.embedder.name, "embedded": written})
    else:
        say(f"The store now uses {encoder.embedder.name}. Messages and claims embedded: {written}.")


def _imported(name: str) -> object:
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InvalidInputError(f"--embedder: cannot import {name}: {error}. Is its folder in PYTHONPATH?") from error
