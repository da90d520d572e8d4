import csv
import json

import networkx as nx
import pytest
from markdown_it import MarkdownIt

from kg_memory import InvalidInputError, Memory, NotFoundError
from kg_memory.transfer import restoring

TODAY = "2026-06-01"
QUESTIONS = "Where do I live?", "Where did I live before Paris?", "What do I speak?", "Where does Wen Halloway work?"


def fact(memory, name, user="maya"):
    return next(each for each in memory.get_all(user, history=True, hidden=True) if each.object == name)


def live_a_life(memory):
    """One of everything that a backup has to carry."""
    first = ["I live in London. I speak Welsh.", {"role": "assistant", "content": "Welsh is lovely."}]
    memory.add(first, user_id="maya", observed_at="2024-01-14T09:00+05:30", session_id="s", metadata={"a": [1, None]})
    memory.add({"name": "Maya", "content": "I moved to Paris today."}, user_id="maya", observed_at="2024-03-02")
    memory.add("My parrot is called Zyxqua. I like tea.", user_id="maya", observed_at="2024-04-01")
    memory.add("A line\u2028and another 😀", user_id="maya", observed_at="2024-04-02")
    for employer in ("Fernwick", "Harbex"):  # said at one instant, so only their order of arrival tells them apart
        memory.add(f"I work at {employer} now.", user_id="maya", observed_at="2024-05-01")
    memory.add_fact("Wen Halloway", "works_at", "Oskel", user_id="maya", valid_from="2019", observed_at="2024-06-01")
    memory.add_fact("Dr H", "plays", "chess", user_id="maya", observed_at="2024-06-02")
    memory.merge_entities("Wen Halloway", "Dr H", "maya")
    memory.hide(fact(memory, "Welsh").id, "maya")
    memory.forget(fact(memory, "Zyxqua").id, "maya")


def everything(memory, user="maya", *, entity_ids=True):
    facts = memory.get_all(user, history=True, hidden=True, ref_date=TODAY)
    left_out = set() if entity_ids else {"subject_id", "object_id"}
    return {
        "facts": {each.id: each.model_dump(exclude=left_out) for each in facts},
        "episodes": [(e.id, e.text, e.observed_at.isoformat(), e.position, e.metadata) for e in memory.episodes(user)],
        "answers": [memory.ask(question, user_id=user, ref_date=TODAY).text for question in QUESTIONS],
        "found": memory.search("Where is home?", user_id=user, ref_date=TODAY)[0].id,
    }


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("backup")
    with Memory(db_path=folder / "first.db") as memory:
        live_a_life(memory)
        memory.export("maya", folder / "maya.jsonl")
        yield memory, folder / "maya.jsonl"


def test_a_backup_goes_to_neo4j_and_back(saved, neo4j_settings, embedded, tmp_path):
    original, path = saved
    with Memory(**neo4j_settings) as server:
        server.import_file(path, user_id="maya")
        assert everything(server) == everything(original)
        server.export("maya", tmp_path / "back.jsonl")
    embedded.import_file(tmp_path / "back.jsonl", user_id="maya")
    assert everything(embedded) == everything(original)
    embedded.export("maya", tmp_path / "again.jsonl")
    records = [each.read_bytes().splitlines()[1:-1] for each in (path, tmp_path / "again.jsonl")]
    assert records[0] == records[1] and b"Zyxqua" not in path.read_bytes()


def test_controls_still_work_after_a_restore(saved, memory):
    memory.import_file(saved[1], user_id="maya")
    assert "Welsh" not in str(memory.episodes("maya"))
    memory.restore(fact(memory, "Welsh").id, "maya")
    assert "Welsh is lovely." in str(memory.episodes("maya"))
    assert memory.add("My parrot is called Zyxqua. I like tea.", user_id="maya", observed_at="2024-04-01").added == []
    assert memory.import_file(saved[1], user_id="maya").new == 0


def test_under_another_user_merges_and_the_owner_carry_over(saved, memory):
    memory.import_file(saved[1], user_id="other")
    assert everything(memory, "other", entity_ids=False) == everything(saved[0], entity_ids=False)


def test_into_a_user_who_has_data_both_are_kept(saved, embedded):
    embedded.add("I moved to Rome today.", user_id="maya", observed_at="2025-01-01")
    embedded.import_file(saved[1], user_id="maya")
    assert [f.object for f in embedded.get_all("maya", relation="lives_in", history=True)] == [
        "London",
        "Paris",
        "Rome",
    ]
    embedded.forget(fact(embedded, "tea").id, "maya")
    embedded.forget(fact(embedded, "chess").id, "maya")
    assert embedded.import_file(saved[1], user_id="maya").new == 0
    assert embedded.check("maya") == []


def test_an_interrupted_restore_shows_nothing_hidden_and_goes_on(saved, embedded, monkeypatch):
    monkeypatch.setattr(restoring, "_BATCH", (2, 1000))

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embedded.import_file(saved[1], user_id="maya", progress=interrupt)
    assert [each.object for each in embedded.get_all("maya")] == ["London"]
    embedded.import_file(saved[1], user_id="maya")
    assert everything(embedded) == everything(saved[0])


def test_the_queue_proposals_and_a_pause_are_restored(embedded, tmp_path, monkeypatch):
    with Memory(db_path=tmp_path / "first.db", require_approval=True) as first, monkeypatch.context() as patch:
        first.add("I live in Oslo.", user_id="u")
        patch.setattr("kg_memory.jobs.Worker.accept", lambda self, job: job)
        first.add_async("I speak Welsh.", user_id="u")
        first.pause("u")
        first.export("u", tmp_path / "u.jsonl")
    embedded.import_file(tmp_path / "u.jsonl", user_id="u")
    assert embedded.stats("u").paused and [each.object for each in embedded.proposals("u")] == ["Oslo"]
    embedded.resume("u")
    embedded.flush()
    assert [each.object for each in embedded.get_all("u")] == ["Welsh"]


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda lines: lines[:-1], "ends too soon"),
        (lambda lines: [*lines[:3], lines[3][:40]], "line 4: the backup is damaged"),
        (lambda lines: lines[:2] + lines[3:], "changed, added or lost"),
        (lambda lines: [line.replace(b"London", b"Lisbon") for line in lines], "changed, added or lost"),
        (lambda lines: [line.replace(b'"observed_at"', b'"at"') for line in lines], "line 2: .* observed_at"),
        (lambda lines: lines + lines, "does not belong"),
        (lambda lines: lines[1:], "no header"),
        (lambda lines: [lines[0].replace(b'backup": 1', b'backup": 2'), *lines[1:]], "newer release"),
    ],
)
def test_a_damaged_or_newer_backup_writes_nothing(saved, embedded, write, damage, cause):
    path = write("bad.jsonl", b"\n".join(damage(saved[1].read_bytes().splitlines())))
    with pytest.raises(InvalidInputError, match=cause):
        embedded.import_file(path, user_id="maya")
    assert embedded.users() == []


def test_a_backup_survives_an_editor_and_a_dry_run_writes_nothing(saved, embedded, write):
    lines = [json.dumps(json.loads(line), sort_keys=True) for line in saved[1].read_bytes().splitlines()]
    report = embedded.import_file(write("b.txt", "\r\n".join(lines).encode("utf-16")), user_id="maya", dry_run=True)
    assert (report.formats, report.new, embedded.users()) == (["backup"], len(lines) - 2, [])


AWKWARD = ['=HYPERLINK("x")', "@SUM(1)", "+1;=2", "<b>![a](b)</b>\n# Title \x07"]


@pytest.fixture
def awkward(embedded):
    embedded.add_fact("me", "lives_in", "Rome", user_id="u", valid_from="2010", valid_to="2015-03")
    embedded.add_fact("me", "lives_in", "Oslo", user_id="u", valid_from="2015-03")
    embedded.add("I don't speak Welsh.", user_id="u")
    embedded.hide(embedded.add_fact("me", "likes", "Zyxqua", user_id="u").added[0].id, "u")
    for text in AWKWARD:
        embedded.add_fact("me", "noted", text, user_id="u")
    return embedded


def test_csv_holds_no_formula_and_can_be_read_again(awkward, tmp_path):
    awkward.export("u", path := tmp_path / "facts.csv")
    with path.open(encoding="utf-8-sig", newline="") as file:
        cells = [cell for row in csv.reader(file) for cell in row]
    assert "'@SUM(1)" in cells and not any(cell.startswith(tuple("=+-@")) or "Zyxqua" in cell for cell in cells)
    awkward.import_file(path, user_id="v")
    read_again = {each.object: each.dates for each in awkward.get_all("v", history=True)}
    assert read_again["Rome"] == "from 2010 until 2015-03" and "@SUM(1)" in read_again and "Welsh" not in read_again


def test_graphml_is_read_by_networkx(awkward, tmp_path):
    awkward.export("u", path := tmp_path / "graph.graphml")
    graph = nx.read_graphml(path, force_multigraph=True)
    edges = {graph.nodes[end]["label"]: (key, data) for _, end, key, data in graph.edges(keys=True, data=True)}
    key, rome = edges["Rome"]
    assert (key, rome["label"], rome["valid_to"][:7]) == (fact(awkward, "Rome", "u").id, "lives_in", "2015-03")
    assert "valid_to" not in edges["Oslo"][1] and len(edges) == 7


def test_the_page_says_what_is_true_now_and_holds_no_markup(awkward, tmp_path):
    awkward.export("u", path := tmp_path / "MEMORY.md")
    page = MarkdownIt().render(path.read_text(encoding="utf-8"))
    assert "<li>User lives in Oslo. (since 2015-03)</li>" in page and page.count("<h1>") == 1
    assert not any(word in page for word in ("Rome", "Zyxqua", "<b>", "<img"))


def test_an_export_that_fails_leaves_the_older_file(awkward, write, tmp_path):
    path = write("old.jsonl", "older")
    with pytest.raises(NotFoundError):
        awkward.export("nobody", path)
    for target, format, cause in [
        (tmp_path / "a.xls", None, "graphml"),
        (tmp_path / "missing" / "a.csv", None, "Cannot write"),
        (awkward.config.db_path, "jsonl", "the store itself"),
    ]:
        with pytest.raises(InvalidInputError, match=cause):
            awkward.export("u", target, format=format)
    assert path.read_text() == "older"
