import json
import socket
import sqlite3
from contextlib import closing
from datetime import UTC, datetime
from types import SimpleNamespace

import pytest

from kg_ingest.downloads import embedding_folder, spacy_pipeline
from kg_memory import Config, Fact
from kg_memory.cli.app import main
from kg_memory.cli.bars import Axis, bar


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in 80 columns, with a store of its own in the environment."""
    monkeypatch.setenv("KG_MEMORY_DB_PATH", str(tmp_path / "env.db"))
    monkeypatch.setenv("COLUMNS", "80")
    monkeypatch.delenv("FORCE_COLOR", raising=False)

    def run(*arguments, code=0):
        with pytest.raises(SystemExit) as stopped:
            main(list(map(str, arguments)))
        out, err = capsys.readouterr()
        assert stopped.value.code == code, err
        return json.loads(out) if "--json" in arguments else SimpleNamespace(out=out, err=err)

    return run


@pytest.fixture
def store(store_settings, monkeypatch):
    """The option that names each back end."""
    for name, value in store_settings.items():
        if name not in ("db_path", "neo4j_uri") and value is not None:
            monkeypatch.setenv(f"KG_MEMORY_{name.upper()}", str(value))
    uri = store_settings.get("neo4j_uri")
    return ("--neo4j", uri) if uri else ("--db", store_settings["db_path"])


@pytest.fixture
def moved(run):
    run("add-fact", "me", "lives_in", "Leeds", "--at", "2024-11-20")
    run("add-fact", "me", "lives_in", "Turin", "--from", "2025-05", "--at", "2025-09-01")


def objects(facts):
    return [fact["object"] for fact in facts]


def test_chat_in_and_an_answer_out(run, store):
    run("add", "I live in Leeds", "--user", "u", "--at", "2024-11-20", *store)
    added = run("add", "I moved to Turin last week", "--user", "u", "--at", "2025-06-01", *store).out
    assert [line.split()[0] for line in added.splitlines()] == ["added", "closed"]
    assert run("ask", "Where did I live before Turin?", "--user", "u", "--json", *store)["values"] == ["Leeds"]
    assert "Leeds" in run("ask", "Where did I live before Turin?", "--user", "u", *store).out.splitlines()[0]


def test_the_demo_gives_the_same_twice_on_one_store(run, store):
    first = run("demo", "--json", *store)
    counts = run("stats", "--json", *store)
    assert run("demo", "--json", *store) == first
    assert run("stats", "--json", *store) == counts
    homes = [fact for fact in first["facts"] if fact["relation"] == "lives_in" and fact["subject"] == "Maya"]
    assert [(fact["object"], fact["dates"]) for fact in homes] == [
        ("London", "by 2026-01-14 until 2026-03-02"),
        ("Paris", "since 2026-03-02"),
    ]
    assert first["answers"]["Where did I live before Paris, and when did I move?"]["values"] == ["London", "2026-03-02"]
    assert "peanut" in first["recall"]["block"].splitlines()[0]


def test_the_demo_fits_a_terminal_and_leaves_the_usual_store_alone(run, tmp_path, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "dumb")
    shown = run("demo").out
    assert "█" in shown
    assert max(map(len, shown.splitlines())) <= 80
    assert not (tmp_path / "env.db").exists()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ((), ["Turin"]),
        (("--history",), ["Leeds", "Turin"]),
        (("--as-of", "2025-01"), ["Leeds"]),
        (("--at", "2025-01-01"), ["Leeds"]),
        (("--known-at", "2025-08-31"), ["Leeds"]),
        (("--relation", "works_at"), []),
        (("--user", "other"), []),
    ],
)
def test_facts(run, moved, options, expected):
    assert objects(run("facts", "--json", *options)) == expected


@pytest.mark.parametrize("read", [("facts",), ("timeline",), ("profile",), ("recall", "home"), ("search", "home")])
def test_a_read_shows_the_fact_or_says_whose_memory_is_empty(run, moved, read):
    assert "Turin" in run(*read).out
    assert "Turin" in json.dumps(run(*read, "--json"))
    empty = run(*read, "--user", "other")
    assert (empty.out, "'other'" in empty.err) == ("", True)


def test_options_win_over_the_environment(run, monkeypatch, tmp_path):
    monkeypatch.setenv("KG_MEMORY_USER", "ana")
    run("add-fact", "me", "lives_in", "Leeds")
    assert objects(run("facts", "--json", "--user", "ana")) == ["Leeds"]
    assert run("facts", "--json", "--user", "bo") == run("facts", "--json", "--db", tmp_path / "other.db") == []


def test_stored_text_is_never_markup_or_control_codes(run):
    odd = "[/b]:cat:\x1b[2J\x9b"
    printed = run("add-fact", "me", "likes", odd).out + run("add", f"Something odd: {odd}").out
    assert "[/b]:cat:\\x1b[2J" in printed
    for read in [("facts",), ("timeline",), ("episodes",), ("recall", "odd"), ("search", "odd")]:
        shown = run(*read).out
        assert "[/b]:cat:" in shown
        assert not {"\x1b", "\x9b"} & set(printed + shown)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("add", "I live in Leeds", "--at", "2024-13-45"), "--at: '2024-13-45' is not a time"),
        (("facts", "--as-of", "last year"), "--as-of: 'last year' is not a time"),
        (("add", "I live in Leeds", "--role", "pilot"), "unknown role 'pilot'"),
        (("add", "  "), "not empty"),
        (("add", "I live in Leeds", "--user", ""), "not empty"),
        (("add-fact", "me", "lives_in", "Leeds", "--from", "2020", "--to", "2010"), "is before"),
        (("facts", "--db", "a.db", "--neo4j", "neo4j://127.0.0.1"), "not both"),
        (("recall", "home", "--budget", "-1"), "budget"),
    ],
)
def test_bad_input_is_one_line_and_writes_nothing(run, arguments, words):
    failed = run(*arguments, code=2)
    [line] = failed.err.splitlines()
    assert (failed.out, line.startswith("Error: "), words in line) == ("", True, True)
    assert run("stats", "--json")["users"] == 0


def test_a_wrong_setting_is_named(run, monkeypatch):
    monkeypatch.setenv("KG_MEMORY_TIMEZONE", "Paris")
    assert "'Paris' is not a time zone" in run("facts", code=2).err


def test_a_file_that_is_not_a_store_is_refused_and_left_alone(run, tmp_path):
    (tmp_path / "notes.txt").write_text("Buy milk. " * 50)
    with closing(sqlite3.connect(tmp_path / "other.db")) as other:
        other.execute("CREATE TABLE recipes (name)")
    for path in (tmp_path / "notes.txt", tmp_path / "other.db"):
        before = path.read_bytes()
        [line] = run("add-fact", "me", "likes", "tea", "--db", path, code=1).err.splitlines()
        assert path.name in line
        assert path.read_bytes() == before


def test_a_store_from_a_newer_release_is_refused(run, moved, tmp_path):
    with closing(sqlite3.connect(tmp_path / "env.db")) as store:
        store.execute("PRAGMA user_version = 999")
    [line] = run("facts", code=1).err.splitlines()
    assert "newer" in line


def test_a_server_that_does_not_answer_is_named(run):
    with socket.socket() as held:  # bound and not listening, so that it refuses connections
        held.bind(("127.0.0.1", 0))
        uri = f"bolt://127.0.0.1:{held.getsockname()[1]}"
        [line] = run("facts", "--neo4j", uri, code=1).err.splitlines()
    assert uri in line


def test_a_wrong_password_is_not_printed(run, neo4j_settings, monkeypatch):
    monkeypatch.setenv("KG_MEMORY_NEO4J_PASSWORD", "not-this-one")
    [line] = run("facts", "--neo4j", neo4j_settings["neo4j_uri"], code=1).err.splitlines()
    assert "password" in line
    assert "not-this-one" not in line


def test_a_named_model_folder_needs_no_download(run, moved, monkeypatch, tmp_path):
    cache = Config().cache_dir
    monkeypatch.setenv("KG_MEMORY_EMBEDDING_DIR", str(embedding_folder(cache)))
    monkeypatch.setenv("KG_MEMORY_SPACY_MODEL", str(spacy_pipeline(cache)))
    monkeypatch.setenv("KG_MEMORY_CACHE_DIR", str(tmp_path / "cache"))
    assert objects(run("add", "I work at Harbex.", "--json")["added"]) == ["Harbex"]
    assert list(tmp_path.glob("cache/*.lock")) == []


@pytest.mark.parametrize("setting", ["KG_MEMORY_EMBEDDING_DIR", "KG_MEMORY_SPACY_MODEL"])
def test_a_folder_with_no_model_in_it_is_named(run, monkeypatch, tmp_path, setting):
    monkeypatch.setenv(setting, str(tmp_path))
    [line] = run("add", "I work at Harbex.", code=1).err.splitlines()
    assert str(tmp_path) in line
    assert run("stats", "--json")["episodes"] == 0


def year(number):
    return datetime(number, 1, 1, tzinfo=UTC)


def bound(side, number, basis="stated", precision="day"):
    return {f"valid_{side}": year(number), f"valid_{side}_basis": basis, f"valid_{side}_precision": precision}


@pytest.mark.parametrize(
    ("fields", "drawn"),
    [
        ({**bound("from", 2021), **bound("to", 2023), "status": "past"}, "    ████      "),
        ({**bound("from", 2021)}, "    ███████►  "),
        ({**bound("from", 2021, "known_by")}, "  ░░███████►  "),
        ({**bound("from", 2021, precision="year")}, "    ░░█████►  "),
        ({**bound("from", 2020), **bound("to", 2023, "known_by"), "status": "past"}, "  ████░░      "),
        ({**bound("to", 2023, "known_by"), "status": "past"}, "     ░░░      "),
        (
            {**bound("from", 2020), **bound("to", 2022, precision="year"), "status": "past", "dates": "2022"},
            "  ████░░      ",
        ),
        ({**bound("from", 2023), **bound("to", 2025)}, "        ███·  "),
        ({**bound("from", 2025), "status": "planned"}, "            ··"),
        ({**bound("from", 2021), **bound("to", 2021), "status": "retracted"}, "    ×         "),
        ({**bound("from", 2021), **bound("to", 2021), "status": "past", "kind": "episodic"}, "    ◆         "),
    ],
)
def test_a_bar_claims_no_more_than_is_known(fields, drawn):
    fact = Fact(
        **dict.fromkeys(("id", "subject", "relation", "object", "text", "subject_id", "object_id"), ""), **fields
    )
    assert bar(fact, Axis(year(2020), year(2025), 14), today=year(2024)) == drawn
