import io
import json

import pytest

from kg_memory.cli.app import main


@pytest.fixture
def run(local, capsys, monkeypatch):
    """Runs a command on the `local` user's store. Gives its exit code and all that it printed."""
    monkeypatch.setenv("KG_MEMORY_DB_PATH", str(local.memory.config.db_path))
    monkeypatch.setenv("KG_MEMORY_USER", "u")
    local.says("I live in Leeds. I like gin and tea.", "Is Leeds rainy?", session_id="a")
    local.says("Anything on in Leeds?", session_id="b")

    def run_(*arguments, typed=""):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        with pytest.raises(SystemExit) as exit_:
            main(arguments)
        printed = capsys.readouterr()
        return exit_.value.code, printed.out if "--json" in arguments else printed.out + printed.err

    return run_


@pytest.mark.parametrize("typed", ["", "\n", "n\n", "9\n"])
def test_forget_shows_the_matches_and_erases_nothing_unless_told_to(run, local, typed):
    before = local.facts(), local.texts()
    for phrase in ("Leeds", "gin", "a drink"):
        assert "1. " in run("forget", phrase, typed=typed)[1]
    assert (local.facts(), local.texts()) == before


def test_forget_erases_what_was_chosen(run, local):
    assert run("forget", "gin", typed="y\n")[0] == 0
    assert run("forget", "a drink", "--yes")[0] == 1
    assert local.now() == ["Leeds", "tea"]
    assert run("forget", "Leeds", typed="all\n")[0] == 0
    assert local.now() == ["tea"] and "leeds" not in local.reads("home")


def test_a_fact_is_picked_out_by_words_or_by_id(run, local):
    assert run("hide", "likes")[0] == 2
    assert run("hide", "rum")[0] == 1
    assert run("hide", "gin")[0] == run("update", "lives in Leeds", "I live in York")[0] == 0
    assert local.now() == ["York", "tea"]
    assert run("restore", local.fact("gin").id)[0] == 0 and "gin" in local.now()


def test_delete_user_asks_first(run, local):
    assert run("delete-user", "u", typed="n\n")[0] == 1 and local.now()
    assert run("delete-user", "u", typed="y\n")[0] == 0 and local.memory.users() == []


def test_merge_and_undo(run, local):
    undo_id = json.loads(run("merge-entities", "gin", "tea", "--json")[1])["undo_id"]
    assert local.now() == ["Leeds", "gin"]
    assert run("undo", undo_id)[0] == 0 and "tea" in local.now()


def test_approval_and_pause(run, local, monkeypatch):
    monkeypatch.setenv("KG_MEMORY_REQUIRE_APPROVAL", "1")
    run("add", "I like rum.")
    assert "rum" in run("proposals")[1] and "rum" not in local.now()
    assert run("approve")[0] == 2
    assert run("approve", "rum")[0] == 0 and "rum" in local.now()
    assert run("pause")[0] == 0 and "paused" in run("add", "I like port.")[1]
    assert run("resume")[0] == 0 and not local.memory.stats("u").paused


def test_upkeep(run, local, extractor):
    extractor.before = lambda turns: 1 / 0
    assert run("add", "I like rum.")[0] == 1
    assert "failed" in run("jobs")[1]
    extractor.before = lambda turns: None
    assert run("retry")[0] == 0 and "rum" in local.now()
    assert run("check") == (0, "The stored facts match the claims.\n")
    assert run("rebuild", "--extract") == (0, "Nothing changed.\n")
    assert "stale" in run("reflect", "--dry-run", "--at", "2030")[1]
