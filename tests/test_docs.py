"""The README and the manual say what the product does."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from kg_memory.cli.app import build_app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL)


@pytest.fixture(autouse=True)
def _scratch_store(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KG_MEMORY_DB_PATH", str(tmp_path / "default.db"))


def test_the_readmes_python_prints_what_it_says(capsys):
    [example] = blocks(ROOT / "README.md", "python")
    exec(example, {})
    printed = capsys.readouterr().out
    assert printed.splitlines()[0] == re.search(r"# (\[.*\])", example)[1]
    assert "allergic to peanuts" in printed


def test_the_readmes_commands_answer():
    lines = [line for block in blocks(ROOT / "README.md", "sh") for line in block.splitlines()]
    typed = [shlex.split(line)[1:] for line in lines if line.startswith(("kg-memory add", "kg-memory ask"))]
    results = [CliRunner().invoke(build_app(), arguments) for arguments in typed]
    assert [result.exit_code for result in results] == [0, 0, 0]
    assert "Leeds" in results[-1].output


def test_the_mem0_example_finds_what_it_stored(capsys):
    [example] = blocks(ROOT / "docs" / "mem0.md", "python")
    names = {}
    exec(example, names)
    names["memory"].close()
    assert "Lisbon" in capsys.readouterr().out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", page.read_text("utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in readme] == []
