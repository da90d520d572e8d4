"""The examples of docs/time.md."""

import re
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs" / "time.md").read_text(encoding="utf-8")
BOUNDS = [[cell.strip(" `") for cell in row.split("|")[1:-1]] for row in re.findall(r"^\| I .*", PAGE, re.M)]


@pytest.mark.parametrize(("text", "dates", "start", "end"), BOUNDS)
def test_the_table_of_bounds(chat, text, dates, start, end):
    [fact] = chat.say(text).added
    assert (fact.dates, fact.valid_from_basis, fact.valid_to_basis) == (dates, start, end or "unknown")


def test_the_example_of_the_clocks_passes_its_own_assertions(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec(re.search(r"```python\n(.*?)```", PAGE, re.S)[1], {})


@pytest.mark.parametrize(
    ("today", "status"), [("2025-05-31", "planned"), ("2025-06-15", "planned"), ("2025-07-01", "unconfirmed")]
)
def test_a_plan_takes_effect_once_its_range_is_over(chat, today, status):
    chat.story("I live in Leeds. | I'm moving to Turin in June.")
    leeds = "lives_in Leeds" + " (past)" * (status == "unconfirmed")
    assert chat.lines(ref_date=today) == [leeds, f"lives_in Turin ({status})"]
