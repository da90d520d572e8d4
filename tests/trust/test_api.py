import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import kg_memory
from kg_memory import (
    AsyncMemory,
    Config,
    InvalidInputError,
    KGMemoryError,
    Memory,
    NotFoundError,
    StoreError,
    arguments,
)

DOCS = Path(__file__).parents[2] / "docs"
CALLS = {name: call for name, call in inspect.getmembers(Memory, inspect.isfunction) if not name.startswith("_")}
EXPORTS = """Answer AsyncMemory Changes Config Episode ExtractionError Fact Finding ImportReport InvalidInputError Job
    JobTimeoutError KGMemoryError Memory ModelUnavailableError NotFoundError Recall Reflection Row Stats StoreError"""
METHODS = """add add_async add_fact approve approve_all ask check close delete delete_user episodes export flush forget
    get get_all graph hide import_file jobs merge_entities pause profile prompt_block proposals rebuild recall
    record_use reflect restore resume retry search stats undo update users"""


def parameters(name):
    return dict(list(inspect.signature(CALLS[name]).parameters.items())[1:])


def test_the_public_names():
    assert sorted(kg_memory.__all__) == EXPORTS.split()
    assert sorted(CALLS) == METHODS.split()
    assert all(inspect.iscoroutinefunction(getattr(AsyncMemory, name)) for name in CALLS)


def test_the_reference_has_every_call_setting_and_field():
    page = (DOCS / "api.md").read_text(encoding="utf-8")
    models = [getattr(kg_memory, name) for name in kg_memory.__all__]
    fields = [field for model in models for field in getattr(model, "model_fields", ())]
    names = [*kg_memory.__all__, *CALLS, *fields, *(name for call in CALLS for name in parameters(call))]
    code = " ".join(re.findall(r"`+([^`]+)`+", page))
    assert {name for name in names if not re.search(rf"\b{name}\b", code)} == set()


@pytest.mark.parametrize("page", ["answers.md", "api.md", "trust.md"])
def test_the_examples_in_the_docs_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples = re.findall(r"```python\n(.*?)```", (DOCS / page).read_text(encoding="utf-8"), re.DOTALL)
    assert examples
    for example in examples:
        exec(example, {})


def test_the_limits_in_the_docs_are_the_real_ones():
    page = (DOCS / "limits.md").read_text(encoding="utf-8")
    assert [
        name for name, most in vars(arguments).items() if name.startswith("MAX_") and f"| {most:,} " not in page
    ] == []


def test_importing_loads_no_heavy_library():
    program = "import sys, kg_memory; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert {"spacy", "numpy", "onnxruntime", "neo4j", "openai", "networkx", "detect_secrets"} & set(loaded) == set()


@pytest.fixture
def given(tmp_path):
    """Good required arguments for each call, with the ids of the user `u`."""

    def make(memory):
        [fact] = memory.add_fact("Zyxqua", "lives_in", "Tarnby", user_id="u").added
        memory.add_fact("Quillon", "likes", "Velmouth", user_id="u")
        (tmp_path / "facts.csv").write_text("subject,relation,object\nme,likes,tea\n")
        values = {
            **{"user_id": "u", "fact_id": fact.id, "id": fact.id, "fact_ids": [fact.id], "job_id": "j1"},
            **{"undo_id": memory.merge_entities("Tarnby", "Velmouth", "u").undo_id, "keep": fact.subject_id},
            **{
                "other": "Quillon",
                "query": "parrot",
                "question": "Where does my parrot live?",
                "messages": "I like tea.",
            },
            **{
                "subject": "me",
                "relation": "likes",
                "object": "tea",
                "text": "I like tea.",
                "path": tmp_path / "facts.csv",
            },
        }
        return lambda name: {key: values[key] for key, p in parameters(name).items() if p.default is p.empty}

    return make


def test_no_call_reaches_another_users_data(memory, given, extractor, tmp_path):
    required = given(memory)
    episode = memory.add("My parrot is Zyxqua.", user_id="u", session_id="s").episode_ids[0]
    extractor.before = lambda turns: 1 / 0
    with pytest.raises(KGMemoryError):
        memory.add("Zyxqua sings.", user_id="u")
    extractor.before = lambda turns: None
    reader, job = memory._engine.store.reader("u"), memory.jobs("u")[0]
    before = reader.head(), reader.edges(), reader.episodes()

    ids = {"fact_id", "id", "fact_ids", "job_id", "undo_id", "keep"}
    for other in ("U", "u' OR '1'='1"):
        for name in (name for name in CALLS if "user_id" in parameters(name)):
            call = required(name) | {"user_id": other} | ({"job_id": job.id} if name == "retry" else {})
            if ids & call.keys():
                with pytest.raises(NotFoundError):
                    getattr(memory, name)(**call)
            elif name == "export":
                memory.add("Hello.", user_id=other)
                memory.export(other, tmp_path / "out.jsonl")
                assert "Zyxqua" not in (tmp_path / "out.jsonl").read_text()
            elif name != "pause":
                result = getattr(memory, name)(**call)
                assert "Zyxqua" not in repr(result.nodes(data=True) if name == "graph" else result), name
        with pytest.raises(NotFoundError):
            memory.forget(episode, other)
        with pytest.raises(NotFoundError):
            memory.graph(other, around=required("merge_entities")["keep"])
        memory.pause(other)
    assert (reader.head(), reader.edges(), reader.episodes()) == before


def test_a_wrong_type_in_any_argument_is_one_clear_error_and_writes_nothing(embedded, given):
    required, wrong = given(embedded), []
    before = embedded.users(), embedded._engine.store.reader("u").head()
    for name in CALLS:
        for key, parameter in parameters(name).items():
            for value in (None, -7, float("nan"), b"u", object(), [None], {1: object()}, "", True):
                fine = (value is None and parameter.default is None) or (value is True and parameter.default is False)
                if fine or (key == "messages" and value == ""):
                    continue
                try:
                    getattr(embedded, name)(**required(name) | {key: value})
                    wrong.append((name, key, value))
                except InvalidInputError:
                    pass
    assert wrong == []
    assert (embedded.users(), embedded._engine.store.reader("u").head()) == before


@pytest.mark.parametrize(
    "message",
    [
        {"role": "wizard", "content": "x"},
        {"role": ["user"], "content": "x"},
        {"content": 5},
        {"text": "x"},
        {"content": "x", "name": 0},
        {"content": "x", "id": {}},
        {"content": "x", "observed_at": "last week"},
        {"content": "x", "observed_at": 1700000000},
    ],
)
def test_one_bad_message_refuses_the_call_and_is_named(embedded, message):
    with pytest.raises(InvalidInputError, match="message 1"):
        embedded.add(["I like gin.", message], user_id="u")
    assert embedded.users() == []


@pytest.mark.parametrize(
    "settings",
    [
        {"db": "x"},
        {"timezone": "Mars/Base"},
        {"db_path": 5},
        {"db_path": "a\0b"},
        {"db_path": ""},
        {"redact": "perhaps"},
        {"embedder": 5},
        {"config": "x.db"},
        {"_env_file": "x"},
    ],
)
def test_a_bad_setting_is_refused(settings, tmp_path):
    with pytest.raises(InvalidInputError):
        Memory(**{"db_path": tmp_path / "m.db", **settings})


def test_a_setting_that_is_passed_in_overrides_the_environment(monkeypatch, tmp_path):
    monkeypatch.setenv("KG_MEMORY_LLM_MODEL", "some-model")
    monkeypatch.setenv("KG_MEMORY_NEO4J_PASSWORD", "hunter22")
    assert (Config().llm_model, Config(llm_model=None).llm_model) == ("some-model", None)
    assert "hunter22" not in repr(Config())
    with Memory(Config(db_path=tmp_path / "m.db", llm_model=None), timezone="Asia/Tokyo") as memory:
        assert (memory.config.llm_model, memory.config.timezone) == (None, "Asia/Tokyo")


def nested(depth):
    return {"a": nested(depth - 1)} if depth else 1


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.add("x" * (arguments.MAX_MESSAGE + 1), user_id="u"),
        lambda m: m.add_async(["x"] * (arguments.MAX_BATCH + 1), user_id="u"),
        lambda m: m.add(["x" * arguments.MAX_MESSAGE] * 26, user_id="u"),
        lambda m: m.add("x", user_id="u" * (arguments.MAX_NAME + 1)),
        lambda m: m.add("x", user_id="u", metadata={"a": ["é" * 100] * 700}),
        lambda m: m.add("x", user_id="u", metadata=nested(arguments.MAX_NESTING + 1)),
        lambda m: m.add_fact("me", "likes", "x" * (arguments.MAX_VALUE + 1), user_id="u"),
        lambda m: m.ask("x" * (arguments.MAX_MESSAGE + 1), user_id="u"),
        lambda m: m.recall("x", user_id="u", budget_tokens=arguments.MAX_BUDGET + 1),
        lambda m: m.search("x", user_id="u", limit=arguments.MAX_ROWS + 1),
    ],
)
def test_input_past_a_limit_is_refused_before_any_work(embedded, extractor, call):
    with pytest.raises(InvalidInputError, match=r"limit|from 1 to"):
        call(embedded)
    assert (embedded.users(), extractor.seen) == ([], [])


def test_input_at_the_limits_comes_back_unchanged(memory):
    name, metadata = "𝒵" * arguments.MAX_NAME, nested(arguments.MAX_NESTING) | {"trip": {"legs": [1, "b", None]}}
    memory.add({"content": "Hello.", "name": name, "id": name}, user_id=name, session_id=name, metadata=metadata)
    [fact] = memory.add_fact(
        "𝒵" * arguments.MAX_VALUE, name, "ö " * (arguments.MAX_VALUE // 2 - 1) + "ö", user_id=name
    ).added
    [episode] = memory.episodes(name, session_id=name)
    assert (episode.speaker, episode.metadata) == (name, metadata)
    assert memory.get_all(name, relation=name) == [fact] and len(fact.subject) == arguments.MAX_VALUE


def test_add_is_idempotent(user):
    add, turns = user.memory.add, ["I live in Leeds.", {"role": "assistant", "content": "Nice."}]
    assert len(add(turns, user_id="u", session_id="s").episode_ids) == 2
    grown = add([*turns, "I like gin."], user_id="u", session_id="s")
    assert (len(grown.episode_ids), [skip.index for skip in grown.skipped]) == (1, [0, 1])
    assert [episode.position for episode in user.memory.episodes("u", session_id="s")] == [0, 1, 2]
    assert [len(add({"id": 7, "content": text}, user_id="u").episode_ids) for text in ("Hi.", "Edited.")] == [1, 0]
    assert [len(add("Hi.", user_id="u", observed_at="2020-01-01").episode_ids) for _ in range(2)] == [1, 0]
    assert [len(add("Hi.", user_id="u").episode_ids) for _ in range(2)] == [1, 1]
    assert [
        len(user.memory.add_fact("me", "likes", "tea", user_id="u", valid_from="2019").skipped) for _ in range(2)
    ] == [0, 1]


def test_a_recalled_block_is_not_stored_again(local):
    local.says("I live in Leeds. I am allergic to peanuts.")
    block = local.memory.recall("Where do I live?", user_id="u").block
    changes = local.says(block, f"{block}\n\nI like gin.")
    assert [(skip.index, skip.reason) for skip in changes.skipped] == [(0, "a recalled block")]
    assert (local.texts()[1:], changes.confirmed) == (["I like gin."], [])


def test_every_read(user):
    memory = user.memory
    user.says("I live in Leeds. My sister Ana lives in Oslo.", observed_at="2020-01-01", metadata={"app": "a"})
    user.says("I moved to Turin in March 2022.", observed_at="2023-01-01", session_id="s")

    def homes(**when):
        return [fact.object for fact in memory.get_all("u", subject="me", relation="lives in", **when)]

    assert [homes(), homes(history=True), homes(as_of="2021"), homes(known_at="2022-06")] == [
        ["Turin"],
        ["Leeds", "Turin"],
        ["Leeds"],
        ["Leeds"],
    ]
    assert memory.get(user.fact("Leeds").id, "u").status == "past"
    assert memory.ask("Where did I live before Turin?", user_id="u").values == ["Leeds"]
    recalled = memory.recall("my home", user_id="u", budget_tokens=100, ref_date="2024")
    assert "Turin" in recalled.block and recalled.tokens <= 100 and "Turin" in memory.profile("u")
    assert memory.prompt_block("my home", user_id="u", budget_tokens=100, ref_date="2024") == (
        recalled.block,
        recalled.rows,
    )
    rows = memory.search("live", user_id="u", metadata={"app": "a"})
    assert rows and not any("Turin" in row.text for row in rows)
    assert [len(memory.episodes("u", **only)) for only in ({}, {"session_id": "s"}, {"known_at": "2019"})] == [2, 1, 0]
    assert {name for _, name in memory.graph("u", around="Oslo", hops=2).nodes(data="name")} == {"Oslo", "Ana", "User"}
    stats = memory.stats("u")
    assert (stats.episodes, stats.facts, stats.open_facts, memory.users()) == (2, 4, 3, ["u"])


def test_a_closed_memory_says_so(memory):
    memory.close()
    memory.close()
    for call in (lambda: memory.add_async("Hi.", user_id="u"), lambda: memory.get_all("u"), memory.flush):
        with pytest.raises(StoreError, match="closed"):
            call()
