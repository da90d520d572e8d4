"""Talk to an assistant that remembers."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from typing import Annotated

from typer import Exit, Option

from kg_memory.cli.common import DEFAULT_USER, Db, Neo4j, User, command, make_config
from kg_memory.cli.output import say
from kg_memory.errors import InvalidInputError, ModelUnavailableError
from kg_memory.memory import Memory


@command("Try it")
def chat(
    model: Annotated[str | None, Option(metavar="NAME", help="The language model, if not KG_MEMORY_LLM_MODEL.")] = None,
    base_url: Annotated[
        str | None, Option(metavar="URL", help="Its server, if not OpenAI. Its key is KG_MEMORY_LLM_API_KEY.")
    ] = None,
    session: Annotated[str | None, Option(metavar="ID", help="The conversation to file this under.")] = None,
    user: User = DEFAULT_USER,
    db: Db = None,
    neo4j: Neo4j = None,
) -> None:
    """Talk to a language model that remembers you. Each line is a message; /quit or Ctrl-D ends."""
    named = {"llm_model": model, "llm_base_url": base_url}
    config = make_config(db, neo4j, **{name: value for name, value in named.items() if value is not None})
    if not config.llm_model:
        raise InvalidInputError("chat needs a language model. Name one with --model, or in KG_MEMORY_LLM_MODEL.")
    from kg_memory.assistant import Assistant

    failed = False
    with Memory(config) as memory, Assistant(memory, user_id=user, session_id=session) as assistant:
        for line in _lines():
            try:
                say(assistant.reply(line))
            except (ModelUnavailableError, InvalidInputError) as error:
                failed = True
                say(f"Error: {error}", "red", stderr=True)
        memory.flush()
    raise Exit(int(failed))


def _lines() -> Iterator[str]:
    while True:
        try:
            line = input("> " if sys.stdin.isatty() else "").removeprefix("\ufeff").strip()
        except (EOFError, KeyboardInterrupt):
            return
        except UnicodeDecodeError as error:
            raise InvalidInputError(f"The input is not {error.encoding} text.") from None
        if line == "/quit":
            return
        if line:
            yield line
