"""A user's memory as a file. All but the backup leave hidden facts out, as every read does."""

from __future__ import annotations

import csv
import os
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from kg_memory import listing
from kg_memory.errors import InvalidInputError, NotFoundError
from kg_memory.records import Bound, Edge
from kg_memory.stores.protocol import Store
from kg_memory.transfer import backup
from kg_memory.view import View

_FORMATS = {".jsonl": "jsonl", ".graphml": "graphml", ".csv": "csv", ".md": "markdown"}
_COLUMNS = "subject", "relation", "object", "from", "to", "dates", "status", "negated", "scope", "text", "id"
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_MARKUP = re.compile(r"[\\`*_\[\]<>#|~&$]|^[-+=]|(?<=\d)[.)](?= )|(?<=\w):(?=//)")


def export(view: View, store: Store, path: Path, format: str | None) -> None:
    path, format = path.expanduser(), _FORMATS.get(path.suffix.lower()) if format is None else format
    if format is None or format not in _FORMATS.values():
        raise InvalidInputError(
            "Give a name that ends in .jsonl, .graphml, .csv or .md, or a format: jsonl, graphml, csv or markdown."
        )
    if not view.reader.head().version:  # a mistyped id must not replace a good backup with an empty one
        raise NotFoundError(f"There is no user {view.user_id!r}.")
    if path.exists() and Path(store.location).exists() and path.samefile(store.location):
        raise InvalidInputError(f"{path} is the store itself.")
    with _replacing(path) as out:
        write(view, store, out, format)


def write(view: View, store: Store, out: IO[str], format: str) -> None:
    """`out` must leave line ends as they are."""
    if format == "jsonl":
        backup.write(store, view.user_id, out)
    else:
        {"graphml": _graphml, "csv": _csv, "markdown": _markdown}[format](view, out)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[str]]:
    """A file that only its owner can read, and that takes the place of an older one only once it is whole."""
    try:
        if path.exists() and not path.is_file():  # a pipe or a device
            with path.open("w", encoding="utf-8", newline="") as out:
                yield out
            return
        path = path.resolve()
        handle, name = tempfile.mkstemp(dir=path.parent, prefix=".export-")
        try:
            with os.fdopen(handle, "w", encoding="utf-8", newline="") as out:
                yield out
                out.flush()
                os.fsync(handle)
            Path(name).replace(path)
        finally:
            Path(name).unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InvalidInputError(f"Cannot write {path}: {error.strerror}.") from error


def _graphml(view: View, out: IO[str]) -> None:
    """GraphML holds no lists, nulls or times. Gephi shows `label`, and needs each edge's id to be its own."""
    import networkx as nx

    graph = listing.graph(view, None, 1, True)
    for _, node in graph.nodes(data=True):
        _flatten(node, label=node["name"])
    for _, _, edge in graph.edges(data=True):
        _flatten(edge, label=edge["relation"])
    out.write('<?xml version="1.0" encoding="utf-8"?>\n')
    out.writelines(line + "\n" for line in nx.generate_graphml(graph, named_key_ids=False))


def _flatten(fields: dict[str, object], label: str) -> None:
    for name, value in {**fields, "label": label}.items():
        if isinstance(value, list | tuple):
            value = "; ".join(value)
        elif hasattr(value, "isoformat"):
            value = value.isoformat()
        if value is None or name == "id":
            del fields[name]
        else:
            fields[name] = _NOT_XML.sub("\ufffd", value) if isinstance(value, str) else value


def _csv(view: View, out: IO[str]) -> None:
    out.write("\ufeff")  # without it Excel reads the file in the machine's old code page
    writer = csv.writer(out, quoting=csv.QUOTE_ALL)  # so that no other delimiter can start a cell either
    writer.writerow(_COLUMNS)
    for edge in listing.edges(view, None, None, True, False):
        fact = edge.fact(view.now)
        cells = (
            *(fact.subject, fact.relation, fact.object, _stated(edge.start), _stated(edge.end), fact.dates),
            *(fact.status, str(fact.negated).lower(), fact.scope, fact.text, fact.id),
        )
        writer.writerow([f"'{cell}" if _FORMULA.match(cell) else cell for cell in cells])


def _stated(bound: Bound | None) -> str:
    return bound.iso() if bound and bound.basis == "stated" else ""


def _markdown(view: View, out: IO[str]) -> None:
    sections: dict[tuple[int, str], list[Edge]] = defaultdict(list)
    for edge in listing.edges(view, None, None, True, False):
        if edge.status(view.now) == "planned":
            sections[3, "Plans"].append(edge)
        elif not edge.holds(view.now):
            continue
        elif edge.kind != "semantic":
            sections[(1, "Instructions") if edge.kind == "procedural" else (4, "Events")].append(edge)
        else:
            sections[0 if edge.subject_id == view.me else 2, edge.subject].append(edge)
    out.write(f"# Memory of {_escaped(view.user_id)}\n\nWhat is true on {view.now.date()}.\n")
    for (_, title), edges in sorted(sections.items()):
        out.write(f"\n## {_escaped(title)}\n\n")
        for edge in sorted(edges, key=_place):
            fact = edge.fact(view.now)
            when = "; ".join(filter(None, (fact.dates, "unconfirmed" if fact.status == "unconfirmed" else "")))
            out.write(f"- {_escaped(fact.text)}{f' ({when})' if when else ''}\n")


def _place(edge: Edge) -> float:
    """Events by date, and the rest by importance."""
    return (edge.valid_from or edge.first_said).timestamp() if edge.kind == "episodic" else -edge.importance


def _escaped(text: str) -> str:
    return _MARKUP.sub(lambda found: "\\" + found[0], " ".join(_NOT_XML.sub(" ", text).split()))
