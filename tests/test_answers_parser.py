"""Whatever is typed, `ask` gives a well-formed answer."""

import random
from datetime import UTC, datetime

import pytest

from kg_ingest.english.lexicon import items, load
from kg_memory.answers import question as parser
from kg_memory.answers.clause import SIDES
from kg_memory.answers.vocabulary import HELPERS, LIGHT, ORDERS, WH, plain

NOW = datetime(2026, 1, 15, tzinfo=UTC)
CONTENT = items("live, work, sister, Ana, Tarnby, Fernwick, car, move, leave, dog, age, 2019, yesterday, 31/02, many")
MARKS = [*"?,.;:()'\"[]`-", "'s", "or", "and", "\n", "İ", "ß", "²", "٣", "東京", "🙂", "\u200b", "\u202e", "zzname0zz"]
POOLS = [
    sorted(WH),
    sorted(HELPERS),
    sorted(LIGHT),
    sorted(ORDERS),
    sorted(SIDES),
    ["i", "my"],
    CONTENT,
    CONTENT,
    MARKS,
]


def jumble(chance):
    def word():
        if chance.random() < 0.05:
            return "".join(
                chr(chance.choice([chance.randrange(32, 0xD800), chance.randrange(0x10000, 0x20000)])) for _ in range(3)
            )
        return chance.choice(chance.choice(POOLS))

    return chance.choice([" ", " ", " ", ""]).join(word() for _ in range(chance.randint(1, 12))) + "?"


def test_any_text_gets_a_well_formed_answer(embedded):
    told = "I live in Tarnby. I worked at Fernwick from 2015 to 2019. My sister Ana has a dog. I sold my car yesterday."
    embedded.add(told, user_id="u", observed_at="2025-01-10")
    chance = random.Random(3)
    for question in (jumble(chance) for _ in range(800)):
        answer = embedded.ask(question, user_id="u", ref_date=NOW)
        assert answer.text, question
        assert bool(answer.values) == (answer.status == "answered"), question
        assert answer.facts or answer.status == "unknown", question


@pytest.mark.parametrize("unit", ["a", "my ", "when ", "what is ", "'s ", "x or ", "in my ", ", ", "and where ", "9"])
def test_the_work_on_a_long_text_is_bounded(embedded, monkeypatch, unit):
    lengths = []
    monkeypatch.setattr(parser, "plain", lambda text: lengths.append(len(text)) or plain(text))
    embedded.add_fact("Orla", "lives_in", "Tarnby", user_id="u")
    answer = embedded.ask(unit * (100_000 // len(unit)) + ". Where does Orla live?", user_id="u")
    assert "Tarnby" in answer.values
    assert 0 < sum(lengths) <= 2 * parser.LONGEST


def test_no_idiom_repeats_a_group_without_limit():
    """That is what lets a pattern take exponential time."""
    assert [idiom for idiom in load("questions")["idioms"] if ")+" in idiom or ")*" in idiom] == []
