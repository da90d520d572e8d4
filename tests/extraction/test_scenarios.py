"""A floor under the score on two sets of scenarios, and the scorer that measures it."""

import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).parents[2]
benchmark = SimpleNamespace(**runpy.run_path(str(ROOT / "benchmarks" / "understanding.py")))


@pytest.mark.parametrize(("name", "right", "wrong"), [("round2", 0.87, 0.04), ("round14", 0.83, 0.06)])
def test_the_score_keeps_to_its_floor(embedded, name, right, wrong):
    scenarios = benchmark.read(ROOT / "tests" / "data" / "scenarios" / f"{name}.jsonl")
    shares = benchmark.shares([result for scenario in scenarios for result in benchmark.play(embedded, scenario)])
    assert shares["right"] >= right
    assert shares["wrong"] <= wrong


@pytest.mark.parametrize(
    ("expected", "values", "outcome"),
    [
        ([], [], "right"),
        ([], ["Leeds"], "wrong"),
        (["Leeds"], [], "silent"),
        (["Kamiq"], ["a blue Skoda kamiq"], "right"),
        (["Kamiq"], ["a big blue Skoda Kamiq"], "wrong"),
        (["Ana"], ["Anabel"], "wrong"),
        (["4|four"], ["4"], "right"),
        (["2025"], ["2025-03"], "wrong"),
        (["no"], ["no idea"], "wrong"),
        (["Ana", "Rui"], ["Rui"], "silent"),
        (["Ana", "Rui"], ["Ana and Rui"], "silent"),
        (["tea", "green tea"], ["green tea", "tea"], "right"),
    ],
)
def test_an_answer_is_right_wrong_or_silent(expected, values, outcome):
    assert benchmark.judge(expected, values, cited=bool(values)) == outcome


def test_an_answer_that_cites_nothing_is_not_right():
    assert benchmark.judge(["Leeds"], ["Leeds"], cited=False) == "silent"


@pytest.mark.parametrize(
    ("when", "date", "moved"), [("yesterday", "2025-08-19", "2025-09-23"), ("in 2019", "2019", "2047")]
)
def test_a_rewrite_moves_the_expected_answers_with_the_text(embedded, when, date, moved):
    scenario = {
        "id": "move",
        "today": "2026-01-10",
        "sessions": [{"date": "2025-08-20", "messages": [f"My sister Priya moved to Turin {when}."]}],
        "questions": [
            {"ask": "When did Priya move to Turin?", "expect": [date]},
            {"ask": "Who is my sister?", "expect": ["Priya"]},
        ],
    }
    before = benchmark.play(embedded, scenario)
    shift, swap = benchmark.shift(1, scenario), benchmark.swap_names(scenario)
    assert shift.of(scenario)["questions"][0]["expect"] == [moved]
    assert "Priya" not in str(swap.of(scenario))
    assert benchmark.changed(embedded, scenario, before, shift) == []
    assert benchmark.changed(embedded, scenario, before, swap) == []
    harmful = benchmark.Rewrite(text=lambda text: text.replace("My sister", "My friend"))
    assert [new.question for _, new in benchmark.changed(embedded, scenario, before, harmful)] == ["Who is my sister?"]
