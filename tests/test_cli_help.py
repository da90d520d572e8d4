import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.main import get_command

from kg_memory.cli.app import build_app

DOCS = Path(__file__).parent.parent / "docs"


def leaves(group, path=()):
    for name, command in group.commands.items():
        if hasattr(command, "commands"):
            yield from leaves(command, (*path, name))
        else:
            yield " ".join((*path, name)), command


COMMANDS = dict(leaves(get_command(build_app())))


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_and_each_of_its_parameters_has_help(name):
    assert COMMANDS[name].help
    assert [parameter.name for parameter in COMMANDS[name].params if not parameter.help] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_is_in_the_docs(name):
    pages = [page.read_text(encoding="utf-8") for page in DOCS.glob("*.md")]
    assert any(re.search(rf"kg-memory {name}(?![\w-])", page) for page in pages), f"no page has `kg-memory {name}`"


def test_help_imports_no_heavy_library():
    heavy = {"spacy", "onnxruntime", "numpy", "networkx", "neo4j", "openai", "hnswlib", "tokenizers", "uvicorn", "mcp"}
    program = "import sys, kg_memory.cli.app as a\ntry: a.main(['-h'])\nfinally: print(*sys.modules, file=sys.stderr)"
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True)
    assert "Usage: kg-memory" in ran.stdout
    assert heavy & set(ran.stderr.split()) == set()
