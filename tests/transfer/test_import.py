import io
import json
import zipfile

import pytest

from kg_ingest.english.extractor import EnglishExtractor
from kg_ingest.readers import sources
from kg_memory import InvalidInputError, Memory
from kg_memory.cli.app import main
from kg_memory.transfer import history

CHAT = """14/01/2024, 09:00 - Orla: I live in London.
14/01/2024, 09:01 - Bram: I live in Oslo.
14/01/2024, 09:02 - Bram: ok
14/01/2024, 09:02 - Bram: ok
14/01/2024, 09:03 - Bram: <Media omitted>
"""
LATER = "03/03/2024, 00:30 - Orla: I moved to Paris yesterday.\n"


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def conversation(id_, day, *texts):
    messages = [{"uuid": f"m{n}", "sender": "human", "created_at": day, "text": t} for n, t in enumerate(texts)]
    return json.dumps([{"uuid": id_, "chat_messages": messages}])


def homes(memory, user="u"):
    return [(f.object, f.dates) for f in memory.get_all(user, subject="me", relation="lives_in", history=True)]


def test_a_newer_export_adds_only_what_is_new(memory, write):
    options = {"user_id": "u", "me": "orla", "timezone": "Australia/Sydney"}
    first = memory.import_file(write("WhatsApp Chat with Bram.txt", CHAT), **options)
    assert (first.formats, first.read, first.new, first.learned, first.closed) == (["WhatsApp"], 5, 4, 2, 0)
    newer = write("export.zip", zipped({"_chat.txt": CHAT + LATER, "notes.txt": "2020-01-01: I live in Rome."}))
    second = memory.import_file(newer, **options)
    assert (second.new, second.learned, second.closed, second.skipped["already stored"]) == (1, 1, 1, 4)
    assert homes(memory) == [("London", "by 2024-01-14 until 2024-03-02"), ("Paris", "since 2024-03-02")]
    assert memory.episodes("u")[-1].observed_at.isoformat() == "2024-03-03T00:30:00+11:00"
    assert memory.ask("Where does Bram live?", user_id="u").values == ["Oslo"]
    assert memory.import_file(newer, **options).new == 0


def test_what_was_forgotten_does_not_come_back(memory, write):
    chat, facts = write("chat.txt", CHAT), write("facts.csv", "subject,relation,object\nme,plays,oboe\n")
    for path in (chat, facts):
        memory.import_file(path, user_id="u")
    memory.forget(memory.episodes("u")[0].id, "u")
    memory.forget(memory.get_all("u", relation="plays")[0].id, "u")
    assert [memory.import_file(path, user_id="u").new for path in (chat, facts)] == [0, 0]
    assert [fact.object for fact in memory.get_all("u")] == ["Oslo"]


def test_facts_are_stored_as_add_fact_stores_them(memory, write):
    rows = "Subject;Relation;Object;From;To\nme;lives in;Rome;2010;March 2015\nme;lives in;Oslo;14.03.2015;\n"
    rows += "me;plays;oboe;2020;2019\n"
    report = memory.import_file(write("facts.csv", rows), user_id="u")
    assert report.problems == ["facts.csv, line 4: valid_to (2019) is before valid_from (2020)."]
    memory.add_fact("me", "lives_in", "Rome", user_id="v", valid_from="2010", valid_to="2015-03")
    memory.add_fact("me", "lives_in", "Oslo", user_id="v", valid_from="2015-03-14")
    assert homes(memory) == homes(memory, "v") != []


def test_a_download_is_read_as_a_zip_a_folder_or_a_zip_in_a_zip(embedded, write):
    files = {
        "x/conversations-000.json": conversation("b", "2024-06-01T10:00:00Z", "I moved to Paris today."),
        "x/conversations-001.json": conversation("a", "2020-06-01T10:00:00Z", "I live in London."),
        "x/message_feedback.json": '[{"content": "I live in Rome."}]',
        "__MACOSX/x/._conversations.json": "\0",
    }
    folder = [write(f"folder/{name}", content) for name, content in files.items()][-1].parents[2]
    nested = write("outer.zip", zipped({"Activity/Conversations__1.zip": zipped(files), "report.html": ""}))
    for user, path in enumerate([write("data.zip", zipped(files)), folder, nested]):
        report = embedded.import_file(path, user_id=str(user))
        assert (report.new, report.learned, report.closed) == (2, 2, 1)
        assert [episode.observed_at.year for episode in embedded.episodes(str(user))] == [2020, 2024]


def test_a_folder_of_notes_reports_the_file_that_it_cannot_read(embedded, write):
    write("vault/2024/03/25.md", "I live in Oslo.")
    report = embedded.import_file(write("vault/ideas.md", "No dates.").parent, user_id="u")
    assert (homes(embedded), len(report.problems)) == ([("Oslo", "by 2024-03-25")], 1)


def test_a_servers_utc_is_read_on_the_speakers_clock(embedded, write):
    path = write("c.json", conversation("a", "2024-03-03T02:00:00Z", "I moved to Paris yesterday."))
    embedded.import_file(path, user_id="u", timezone="America/Los_Angeles")
    assert homes(embedded) == [("Paris", "since 2024-03-01")]


def test_an_interrupted_import_goes_on_to_the_same_result(embedded, write, monkeypatch):
    monkeypatch.setattr(history, "_BATCH", (2, 1000))
    path = write("chat.txt", CHAT + LATER)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        embedded.import_file(path, user_id="u", me="Orla", progress=interrupt)
    steps = []
    assert embedded.import_file(path, user_id="u", me="Orla", progress=lambda *step: steps.append(step)).new == 3
    assert steps == [(0, 5), (2, 5), (4, 5), (5, 5)]
    embedded.import_file(path, user_id="v", me="Orla")
    assert homes(embedded) == homes(embedded, "v")
    assert [(e.text, e.position) for e in embedded.episodes("u")] == [
        (e.text, e.position) for e in embedded.episodes("v")
    ]


def test_messages_are_redacted_and_limited_one_by_one(embedded, write):
    lines = [
        {"content": "My password is Zyx!qua77"},
        {"content": "Zyx!qua77 is weak.", "role": "assistant"},
        {"content": "a " * 150_000},
        {"content": "I live in Oslo."},
    ]
    report = embedded.import_file(write("m.jsonl", "\n".join(map(json.dumps, lines))), user_id="u")
    assert report.new == 3 and "line 3" in report.problems[0] and "limit" in report.problems[0]
    assert "qua77" not in str(embedded.episodes("u")) and homes(embedded)[0][0] == "Oslo"


def test_a_message_that_breaks_the_extractor_holds_no_other_up(embedded, write, monkeypatch):
    extract = EnglishExtractor.extract

    def fragile(self, turns, context=()):
        if any("Oslo" in turn.text for turn in turns):
            raise IndexError
        return extract(self, turns, context)

    monkeypatch.setattr(EnglishExtractor, "extract", fragile)
    report = embedded.import_file(write("chat.txt", CHAT + LATER), user_id="u", me="Orla")
    assert (report.new, len(homes(embedded)), embedded.stats("u").failed) == (4, 2, 1)
    assert report.problems[0].startswith("chat.txt, line 2")


def test_two_files_that_count_their_ids_from_one_lose_nothing(embedded, write):
    for text in ("One.", "Two."):
        embedded.import_file(write("m.json", [{"id": 1, "content": text}]), user_id="u")
    assert [episode.text for episode in embedded.episodes("u")] == ["One.", "Two."]


def test_mem0s_memories_of_several_users_are_not_mixed(embedded, write):
    results = [
        {"id": "1", "memory": "Lives in Oslo", "user_id": "orla", "created_at": "2024-07-20T01:30:00-07:00"},
        {"id": "2", "memory": "Lives in Rome", "user_id": "bram", "metadata": None},
    ]
    path = write("all.json", {"results": results})
    with pytest.raises(InvalidInputError, match=r"several users: 'orla', 'bram'. Choose one with --me"):
        embedded.import_file(path, user_id="u")
    assert embedded.import_file(path, user_id="u", me="orla").skipped == {"another user's": 1}
    assert homes(embedded) == [("Oslo", "by 2024-07-20")]


@pytest.mark.parametrize(
    ("name", "content", "options", "cause"),
    [
        ("chat.txt", CHAT, {"me": "Orly"}, "none of the speakers: 'Bram', 'Orla'"),
        ("chat.txt", CHAT, {"timezone": "Paris"}, "not a time zone"),
        ("chat.txt", CHAT, {"date_order": "uk"}, "dmy, mdy or ymd"),
        ("chat.txt", CHAT, {"encoding": "latin-99"}, "not an encoding"),
        ("c.json", conversation("a", "2024-01-01", "Hi")[:-1] + ', {"uuid', {}, "ends too soon"),
        ("data.zip", zipped({"conversations.json": "[]"})[:-9], {}, "damaged zip"),
        ("data.zip", zipped({"conversations.json": " " * 2_000_000}), {}, "past the limit"),
        ("data.zip", zipped({"photo.jpg": ""}), {}, "no file that can be imported"),
        ("facts.xlsx", zipped({"[Content_Types].xml": ""}), {}, "Save it as CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_refusal_names_its_cause_and_writes_nothing(embedded, write, monkeypatch, name, content, options, cause):
    monkeypatch.setattr(sources, "MAX_UNPACKED_BYTES", 1_000_000)
    with pytest.raises(InvalidInputError, match=cause):
        embedded.import_file(write(name, content), user_id="u", **options)
    assert embedded.users() == []


def run(capsys, *arguments):
    with pytest.raises(SystemExit) as exit_:
        main(list(map(str, arguments)))
    printed = capsys.readouterr()
    return exit_.value.code, printed.out + printed.err


def test_the_command_line_counts_and_a_dry_run_makes_no_file(capsys, write, tmp_path):
    db, path = tmp_path / "cli.db", write("chat.txt", CHAT + LATER)
    code, printed = run(capsys, "import", path, "--db", db, "--dry-run")
    assert (code, db.exists()) == (0, False) and "Read 6 (WhatsApp): 5 new." in printed
    code, printed = run(capsys, "import", path, "--db", db, "--me", "Orla")
    assert code == 0 and "3 learned, 1 closed" in printed and "Skipped 1: media" in printed
    assert run(capsys, "export", tmp_path / "MEMORY.md", "--db", db)[0] == 0
    assert "lives in Paris" in (tmp_path / "MEMORY.md").read_text()
    assert run(capsys, "import", write("bad.csv", "subject,relation,object\na,,b\n"), "--db", db)[0] == 2


def test_with_a_model_the_command_line_counts_the_calls_and_asks_first(capsys, write, tmp_path, monkeypatch):
    monkeypatch.setenv("KG_MEMORY_LLM_MODEL", "some-model")
    monkeypatch.setattr("kg_memory.llm.service.connect", lambda config: pytest.fail("It must ask first."))
    db, path = tmp_path / "cli.db", write("chat.txt", CHAT + LATER)
    code, printed = run(capsys, "import", path, "--db", db)
    assert code == 2 and "2 or more calls to some-model" in printed and "--yes" in printed
    monkeypatch.setattr("sys.stdin", typed := io.StringIO("n\n"))
    monkeypatch.setattr(typed, "isatty", lambda: True)
    code, printed = run(capsys, "import", path, "--db", db)
    assert code == 1 and "Go on?" in printed
    with Memory(db_path=db, llm_model=None) as memory:
        assert memory.users() == []


def test_accents_saved_as_separate_marks_give_the_same_facts(embedded, write):
    chat = "14/01/2024, 09:00 - Orla: I live in Zu\u0308rich.\n"
    embedded.import_file(write("chat.txt", chat), user_id="u", me="Orla")
    assert homes(embedded) == [("Z\u00fcrich", "by 2024-01-14")]
    assert embedded.ask("Do I live in Zu\u0308rich?", user_id="u").values == ["yes"]
