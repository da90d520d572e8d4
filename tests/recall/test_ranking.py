"""What is found, and in what order."""

import numpy as np
import pytest

from kg_memory.recall.columns import descending
from kg_memory.stores.protocol import Batch

CHATTER = [
    "The train was late again.",
    "We repainted the hallway in pale green.",
    "The printer at work keeps jamming.",
    "Chess club starts an hour earlier from now on.",
    "The tomatoes finally ripened.",
    "That documentary on octopuses was wonderful.",
]


def said(memory, query, **more):
    return [row.text for row in memory.search(query, user_id="u", limit=50, **more) if row.type == "episode"]


def facts(memory, query, **more):
    return [row.text for row in memory.recall(query, user_id="u", **more).rows if row.type == "fact"]


def chatter(memory):
    for text in CHATTER:
        memory.add(text, user_id="u", observed_at="2025-01-05")


def note(memory, **notes):
    memory._engine.store.write("u", lambda tx: tx.apply(Batch(notes={**tx.head().notes, **notes})))


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("Which automobile do I drive?", "The car is a red Skoda."),
        ("ZX-4471", "The order number is ZX-4471."),
        ("京都", "来月は京都へ旅行に行きます。"),
        ("猫", "我家有一只白色的猫和两条狗。"),
        ("서울", "저는 서울에서 일하고 있어요."),
        ("กาแฟ", "ฉันชอบดื่มกาแฟตอนเช้า"),
        ("казани", "Я живу в Казани уже давно."),
        ("munchen", "Ich wohne in München."),
    ],
)
def test_a_message_is_found_by_meaning_or_by_words_in_any_script(embedded, query, text):
    chatter(embedded)
    for other in ("今日は雨が降っています。", "他每天早上跑步。", "오늘 날씨가 좋아요.", "Сегодня идёт дождь.", text):
        embedded.add(other, user_id="u", observed_at="2025-01-05")
    assert said(embedded, query)[0] == text
    assert text in embedded.recall(query, user_id="u").block


def test_the_end_of_a_long_message_is_found_by_meaning(embedded):
    chatter(embedded)
    text = "The quarterly figures were reviewed line by line. " * 50 + "\n" * 2 + "Our puppy chews every shoe. " * 8
    embedded.add(text, user_id="u")
    assert said(embedded, "dog behaviour")[0] == text


def test_an_unrelated_query_gets_only_the_profile(embedded):
    chatter(embedded)
    embedded.add_fact("me", "allergic_to", "peanuts", user_id="u")
    assert embedded.recall("Prove that the square root of two is irrational", user_id="u").block == embedded.profile(
        "u"
    )


def test_one_shared_word_does_not_fill_the_block_unless_it_is_the_whole_query(embedded):
    chatter(embedded)
    embedded.add(
        ["The court was too wet to play on.", *(f"Basketball practice {n} went well." for n in range(8))], user_id="u"
    )

    def messages(query):
        return sum(row.type == "episode" for row in embedded.recall(query, user_id="u").rows)

    assert messages("What does the Supreme Court do?") <= 4 < messages("practice")


def test_an_answer_is_found_through_its_question(embedded):
    chatter(embedded)
    turns = [{"role": "assistant", "content": "Which instrument did you play at school?"}, "Badly, for six years."]
    embedded.add(turns, user_id="u")
    block = embedded.recall("instrument at school", user_id="u").block
    assert "Badly, for six years" in block and "printer" not in block


def test_separate_calls_with_no_session_are_not_each_others_context(embedded):
    for text in ("The violin needs new strings.", "The drain is blocked."):
        embedded.add([{"role": "system", "content": "Be brief."}, text], user_id="u")
    assert "drain" not in embedded.recall("violin strings", user_id="u").block


def test_a_named_speaker_comes_first_and_so_does_whoever_asks(embedded):
    for name, dish in (("Orla Quinn", "ramen"), ("Bram Quinn", "paella")):
        embedded.add({"name": name, "content": f"My favourite dish is {dish}."}, user_id="u")
    assert "ramen" in said(embedded, "What is Orla's favourite dish?")[0]
    assert "paella" in said(embedded, "What is Bram Quinn's favourite dish?")[0]
    assert "ramen" in said(embedded, "What is my favourite dish?", speaker="Orla Quinn")[0]
    assert "paella" in said(embedded, "What is my favourite dish?", speaker="Bram Quinn")[0]


def test_the_assistants_words_come_first_only_when_asked_for(embedded):
    embedded.add({"role": "assistant", "content": "A good novel for the trip is Middlemarch."}, user_id="u")
    embedded.add("A good novel for the trip is Beloved.", user_id="u")
    assert "Beloved" in said(embedded, "Can you suggest a novel for the trip?")[0]
    assert "Middlemarch" in said(embedded, "Which novel did you suggest for the trip?")[0]


def test_a_date_in_the_query_picks_among_like_messages(embedded):
    for day, place in (("2025-02-10", "lake"), ("2025-06-10", "coast"), ("2025-10-10", "hills")):
        embedded.add(f"We went camping by the {place}.", user_id="u", observed_at=day)
    assert "coast" in said(embedded, "Where did we camp in June 2025?")[0]
    assert "lake" in said(embedded, "Where did we camp last month?", ref_date="2025-03-15")[0]
    assert "coast" in embedded.recall("What happened on 10 June 2025?", user_id="u").block


def test_metadata_keeps_those_messages_and_their_facts(memory):
    memory.add("I live in Leeds.", user_id="u", metadata={"app": "mail", "tags": ["a"]})
    memory.add("I work at Harbex.", user_id="u", metadata={"app": "chat"})
    rows = memory.search("about me", user_id="u", metadata={"tags": ["a"]})
    assert sorted(row.type for row in rows) == ["episode", "fact"]
    assert all("Leeds" in row.text and row.score == pytest.approx(sum(row.parts.values())) for row in rows)
    assert memory.search("about me", user_id="u", metadata={"app": "none"}) == []


def test_the_graph_leads_from_a_match_to_its_neighbours(embedded):
    embedded.add_fact("me", "is mentored by", "Ilse", user_id="u")
    embedded.add_fact("Ilse", "allergic_to", "celery", user_id="u")
    embedded.add_fact("Jorn", "allergic_to", "mustard", user_id="u")
    rows = embedded.search("What should I avoid cooking for my mentor?", user_id="u")
    by_value = {row.record.object: row for row in rows}
    assert by_value["celery"].parts["graph"] > 0 == by_value["mustard"].parts["graph"]
    assert "Ilse is allergic to celery." in facts(embedded, "What should I avoid cooking for my mentor?")


def test_a_fact_brings_the_one_before_it(embedded):
    for city, year in (("Tarnby", "2010"), ("Oskel", "2015"), ("Velmouth", "2020")):
        embedded.add_fact("me", "lives_in", city, user_id="u", valid_from=year)
    assert facts(embedded, "Velmouth")[:2] == ["User lives in Velmouth.", "User lived in Oskel."]


def test_trivia_fade_but_allergies_do_not_and_use_adds_a_little(embedded):
    old = embedded.add_fact("me", "collects", "stamps", user_id="u", observed_at="2015-01-01").added[0]
    embedded.add_fact("me", "collects", "coins", user_id="u", observed_at="2025-01-01")
    embedded.add_fact("me", "allergic_to", "latex", user_id="u", observed_at="2015-01-01")

    def rows():
        return {row.record.object: row for row in embedded.search("collect", user_id="u", ref_date="2025-02-01")}

    before = rows()
    assert before["stamps"].parts["recency"] < before["coins"].parts["recency"] < before["latex"].parts["recency"] == 0
    note(embedded, uses={old.id: 1000})
    assert 0 < rows()["stamps"].score - before["stamps"].score < 0.06


def test_a_doubtful_fact_is_marked_and_a_hidden_or_retracted_one_is_absent(embedded):
    embedded.add_fact("me", "lives_in", "Leeds", user_id="u")
    store = embedded._engine.store
    (edge,) = store.reader("u").edges()

    def block_with(**changes):
        store.write("u", lambda tx: tx.apply(Batch(edges=[edge.model_copy(update=changes)])))
        return embedded.recall("Leeds", user_id="u").block

    assert block_with(confidence=0.4).endswith("; doubtful)")
    assert block_with(hidden=True) == ""
    assert "Leeds" in block_with()
    assert block_with(state="retracted") == ""


@pytest.mark.parametrize("likely", [1, 3, 7, 100])
def test_rows_come_in_one_order_however_many_were_expected(likely):
    scores = np.array([0.2, 0.9, 0.2, -1.0, 0.5, 0.2, 0.9])
    assert list(descending(scores, likely)) == [1, 6, 4, 0, 2, 5, 3]
