"""The three files here are written for the test, in the shapes of the public ones."""

import json
import runpy
from pathlib import Path

import pytest

BENCHMARKS = Path(__file__).parents[2] / "benchmarks"
TEXT = "I live in Tarnby."
LOCOMO = {
    "sample_id": "c1",
    "conversation": {
        "session_1_date_time": "1:56 pm on 8 May, 2023",
        "session_1": [{"speaker": "Orla", "dia_id": "D1:1", "text": TEXT}],
    },
    "qa": [
        {"question": "Where does Orla live?", "answer": "Tarnby", "evidence": ["D1:1"], "category": 4},
        {"question": "When was Orla born?", "answer": 1990, "evidence": [], "category": 2},
        {"question": "A trick?", "evidence": [], "category": 5},
    ],
}
LONGMEMEVAL = {
    "question_id": "q1",
    "question_type": "single-session-user",
    "question": "Where do I live?",
    "answer": "Tarnby",
    "question_date": "2023/05/30 (Tue) 23:40",
    "haystack_dates": ["2023/05/20 (Sat) 02:21"],
    "haystack_sessions": [[{"role": "user", "content": TEXT}]],
}
BEAM = {
    "conversation_id": "1",
    "chat": [
        [{"role": "user", "content": TEXT, "time_anchor": "March-15-2024"}, {"role": "assistant", "content": "Ok"}]
    ],
    "probing_questions": str({"extraction": [{"question": "Where do I live?", "rubric": ["Tarnby", "by the sea"]}]}),
}


@pytest.fixture
def run(server, monkeypatch, capsys, tmp_path):
    def serve(body):
        system, asked = (message["content"] for message in body["messages"])
        if body["model"] == "judge":
            return {"correct": json.loads(asked)["expected"] in json.loads(asked)["response"]}
        return {"claims": []} if body["model"] == "extractor" else "Tarnby" if "Tarnby" in system else "No idea."

    def run(sample, *arguments):
        (tmp_path / "data.jsonl").write_text(json.dumps(sample) + "\n")
        models = [part for role in ("reader", "judge") for part in (f"--{role}", role, f"--{role}-url", server.url)]
        main([str(tmp_path / "data.jsonl"), "--run", str(tmp_path / "run"), *models, *arguments])
        return " ".join(capsys.readouterr().out.split())

    monkeypatch.syspath_prepend(BENCHMARKS)
    main, server.always = runpy.run_path(BENCHMARKS / "answer_accuracy.py")["main"], serve
    return run


@pytest.mark.parametrize(
    ("sample", "calls", "result"), [(LOCOMO, 5, "50.0% of 2"), (LONGMEMEVAL, 3, "100.0% of 1"), (BEAM, 4, "50.0% of 1")]
)
def test_the_cost_comes_first_and_nothing_is_paid_for_twice(server, run, sample, calls, result):
    options = "--extractor", "extractor", "--extractor-url", server.url, "--extractor-price", "0", "1000"
    assert "extractor extractor: 1 calls" in (cost := run(sample, *options)) and "700 out, about 0.70" in cost
    assert server.requests == []
    assert run(sample, *options, "--yes").endswith(f"all {result}")
    assert run(sample, *options, "--yes").endswith(f"all {result}")
    assert len(server.requests) == calls


def test_a_failed_call_stops_the_run_and_is_not_scored(server, run, monkeypatch):
    monkeypatch.setenv("JUDGE_API_KEY", "for-the-judge")
    server.script({"claims": []}, "Tarnby", server.error(401, "Bad key"))
    options = "--extractor", "extractor", "--extractor-url", server.url, "--yes"
    with pytest.raises(SystemExit, match="resume"):
        run(LONGMEMEVAL, *options)
    assert run(LONGMEMEVAL, *options).endswith("all 100.0% of 1")
    sent = [(request.body["model"], "for-the-judge" in str(request.headers)) for request in server.requests]
    assert sent == [("extractor", False), ("reader", False), ("judge", True), ("judge", True)]
    with pytest.raises(SystemExit, match="other settings"):
        run(LONGMEMEVAL, "--budget", "100", *options)


def test_another_kind_of_file_is_refused(run):
    with pytest.raises(SystemExit, match="not a LoCoMo"):
        run({"title": "a recipe"})
