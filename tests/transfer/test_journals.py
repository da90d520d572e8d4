import pytest

from kg_ingest.readers.items import Message, Problem
from kg_memory import InvalidInputError


def entries(read, text, name="journal.md"):
    return [(str(message.at.date()), message.text) for message in read(name, text, Message)]


@pytest.mark.parametrize(
    "text",
    [
        "# My year\n\n## 2024-03-25\nI live in Oslo.",
        "## Monday, March 25th, 2024\n\nI live in Oslo.\n\n---\n",
        "# 2024\n## 25 March\nI live in Oslo.",
        "### 25. March 2024 (Mon)\n- I live in Oslo.",
        "## Oslo, 25/03/2024\nI live in Oslo.",
        "25 March 2024\n=============\nI live in Oslo.",
        "**2024-03-25**\nI live in Oslo.",
        "**2024-03-25:** I live in Oslo.",
        "- 2024-03-25: I live in Oslo.",
        "2024-03-25 I live in Oslo.",
        "2024-03-25 - I live in Oslo.",
        "2024-03-25 09:30 - I live in Oslo.",
        "[2024-03-25 09:30 AM] I live in Oslo.",
        "\tDate:\tMarch 25, 2024 at 9:05:00 PM GMT+1\n\nI live in Oslo.",
        "---\ntitle: Home\ndate: '2024-03-25'\ntags:\n  - a\n---\nI live in Oslo.",
    ],
)
def test_the_usual_ways_to_date_an_entry(read, text):
    assert entries(read, text) == [("2024-03-25", "I live in Oslo.")]


@pytest.mark.parametrize("name", ["2024-03-25.md", "note_20240325.txt", "March 25, 2024.md"])
def test_a_daily_note_is_dated_by_its_name(read, name):
    assert entries(read, "I live in Oslo.", name) == [("2024-03-25", "I live in Oslo.")]


def test_a_date_inside_the_text_opens_no_entry(read):
    text = "# 2024-03-25\n4 March 2019 was hot.\nI moved on\n5 May 2020.\n\n```\n# 2001-01-01\n```\n# 2024-03-26\nRain."
    assert [day for day, _ in entries(read, text)] == ["2024-03-25", "2024-03-25", "2024-03-26"]


def test_text_under_a_bad_date_does_not_join_the_day_before(read):
    text = "# 2024-02-28\nSun.\n# 2024-02-30\nRain.\n# 2024-03-01\nSnow."
    assert entries(read, text) == [("2024-02-28", "Sun."), ("2024-03-01", "Snow.")]
    assert [problem.where for problem in read("journal.md", text, Problem)] == ["journal.md, line 3"]


def test_text_with_no_date_is_refused(read):
    with pytest.raises(InvalidInputError, match="A journal needs dates"):
        entries(read, "# Notes\nI live in Oslo.")
