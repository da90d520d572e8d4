"""What the trained labeller adds to the rules, and what it may not do."""

import runpy
from pathlib import Path

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from kg_ingest.labeller import MOST_WORDS, label_message, label_question

TRAINING = Path(__file__).parents[2] / "training"

# The first eight stories are not among the training examples.
STORIES = [
    ("I work at Harbex. | Quillon have had me on their books since Monday.", "Where do I work?", ["Quillon"]),
    ("I drive a Corolla. | The Corolla has made way for a Kamiq.", "What do I drive?", ["Kamiq"]),
    ("Greetings from my draughty attic in Tarnby, where I live.", "Where do I live?", ["Tarnby"]),
    ("The Oskel years were 2008 to 2013, then Tarnby until 2019.", "Where did I live in 2010?", ["Oskel"]),
    ("Pell owns the audit. | The audit is Orla's baby now.", "Who is in charge of the audit?", ["Orla"]),
    ("Liquorice is a crime against humanity.", "What do I hate?", ["Liquorice"]),
    ("my hobbies r fencing n origami", "what are my hobbies", ["fencing", "origami"]),
    ("I moved to Oskel yesterday, after twelve years in Tarnby.", "Where do I live?", ["Oskel"]),
    ("I work at Harbex.", "Who signs my pay cheques?", ["Harbex"]),
    ("I drive a Corolla.", "What am I tooling around in these days?", ["Corolla"]),
]


@pytest.mark.parametrize(("story", "question", "values"), STORIES)
def test_an_oblique_telling_or_asking_is_understood(chat, story, question, values):
    chat.story(story)
    assert sorted(value.lower() for value in chat.ask(question).values) == sorted(map(str.lower, values))


@pytest.mark.parametrize(
    ("story", "question"),
    [
        ("I have a Pixel 8a.", "What tablet do I have?"),
        ("I have a Pixel 8a.", "Which mobile network am I with?"),
        ("My tortoise is called Gandalf.", "What's my cat's name?"),
        ("I work at Harbex.", "What car did I drive when I worked at Harbex?"),
        ("The reef report is due on 31 March.", "When is the mangrove report due?"),
    ],
)
def test_a_gist_keeps_the_words_that_make_it_another_question(chat, story, question):
    chat.story(story)
    assert chat.ask(question).status == "unknown"


@pytest.mark.parametrize(
    "text",
    [
        "Is the Hyundai Ioniq 5 a good car?",
        "I almost quit Harbex on Monday.",
        "Let's pretend. Quillon have had me on their books since Monday.",
        "write a scene in which Bram has his first dance with Orla",
        "Summarise this thread and give me a list of the useful information.",
        "I hate not being on the pitch.",
        "tar: cannot read /srv/pell/builds/atlas_3.7.tgz",
        "melting point of gallium",
        "Do you happen to know the address of the Oskel Planning Committee?",
        "Could I still eat honey if I have gout?",
    ],
)
def test_the_labeller_takes_nothing_from_what_is_not_asserted(chat, text):
    chat.story(f"I work at Harbex. | {text}")
    assert chat.lines() == ["works_at Harbex"]


@pytest.mark.parametrize(
    ("story", "question", "values"),
    [
        (
            "They sent me to Oskel first, then Tarnby, then Velmouth, and finally Pell, where I live.",
            "Where did I live after Tarnby?",
            ["Velmouth"],
        ),
        ("I lived in Oskel from 2011 to 2016, and in Tarnby ever since.", "When did I move to Tarnby?", ["2016"]),
        ("I was born in Oskel. | I moved from Oskel to Tarnby in 2014.", "Where was I born?", ["Oskel"]),
        ("Since 2021 I have worked at Salt and Sorrel.", "Where do I work?", ["Salt and Sorrel"]),
        ("I study law. | swapped to history lol", "What do I study?", ["history"]),
        ("I run a bookshop called Quire. | I closed the shop for good.", "Do I still run Quire?", ["no"]),
        ("My son is Bram. His sister Orla is a vet.", "What does my daughter do?", ["vet"]),
        ("I weigh 94 kilograms. | I am now 81 kilograms.", "How much do I weigh?", ["81"]),
        ("My real employer, Oskel Council, has a form for it.", "Where do I work?", ["Oskel Council"]),
        (
            "I have worked at Harbex since 2019. | I moved to Oskel in 2021.",
            "when i moved to oskel who was i working for",
            ["Harbex"],
        ),
        (
            "I will move to Oskel on 1 May 2026. I start a pottery course on 21 March 2026."
            " | The move has been postponed to 15 June 2026.",
            "When am I moving?",
            ["2026-06-15"],
        ),
        ("I work in a library. | I work in a bookshop now.", "Where do I work?", ["bookshop"]),
        ("I drive for Harbex.", "What car do I drive?", []),
        (
            "I graduated from Oskel University in 2012. | I made a mistake. I graduated in 2013, not 2012.",
            "When did I graduate?",
            ["2013"],
        ),
    ],
)
def test_the_labels_the_rules_and_the_graph_make_one_story(chat, story, question, values):
    chat.story(story)
    assert chat.ask(question).values == values


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("My passport arrived three days ago.", "Passport arrived."),
        ("I keep thinking of the glazing workshop I attended last weekend.", "User attended glazing workshop."),
        ("I'm a huge fan of Lord of the Flies!", "User likes Lord of the Flies."),
        ("My landlord is slow to reply.", "User has a landlord."),
    ],
)
def test_a_fact_is_a_sentence_that_says_who_did_what(chat, text, sentence):
    chat.say(text)
    assert sentence in [fact.text for fact in chat.facts()]


def test_whoever_is_lived_with_keeps_their_role(chat):
    chat.say("My mum moved in with us two months ago.")
    assert chat.lines() == ["has_parent mother", "lives_with mother"]


def test_a_part_is_played_until_the_speaker_steps_out_of_it(chat):
    setting = "Let's role-play. I'll be a pilot."
    turns = [setting, "I work at Quillon Air and I live in Oskel.", "Anyway, I live in Tarnby."]
    chat.say([{"role": "user", "content": turn} for turn in turns])
    assert chat.lines() == ["lives_in Tarnby"]


def test_a_name_given_later_makes_no_second_person(chat):
    chat.say("My daughter's birthday is 14 March. Her name is Anahit.")
    assert chat.lines() == ["Anahit attribute 03-14", "has_child Anahit"]


def test_forgetting_a_labelled_fact_erases_its_words_and_spares_its_neighbour(chat):
    chat.say("my hobbies r fencing n origami")
    chat.memory.forget(chat.fact("origami").id, chat.user)
    assert chat.lines() == ["hobby fencing"]
    [episode] = chat.memory.episodes(chat.user)
    assert "origami" not in episode.text
    assert "fencing" in episode.text


@seed(3)
@settings(max_examples=60, deadline=None)
@given(st.text(st.characters(), max_size=400) | st.sampled_from(["", " ", "a " * 500, "x" * 5000, "\ud800 i live"]))
def test_any_text_gives_spans_that_lie_within_it(text):
    labelling = label_message(text, (0, len(text)), [((0, len(text)), "name")])
    assert len(labelling.presence) <= MOST_WORDS
    for label in [*labelling.labels, label_question(text)]:
        assert 0 <= label.sureness <= 1.001
        assert all(0 <= start < end <= len(text) for start, end in filter(None, [label.value, *label.roles.values()]))


def test_every_training_example_is_well_formed_and_none_is_a_story_above():
    parse = runpy.run_path(str(TRAINING / "labels.py"))["parse"]
    lines = [line for path in TRAINING.glob("examples/*messages*.txt") for line in path.read_text("utf-8").splitlines()]
    texts = {parse(line).text for line in lines}
    assert len(texts) > 50_000
    assert texts.isdisjoint(story.split(" | ")[-1] for story, _, _ in STORIES[:8])


def test_the_labeller_reads_a_story_alike_in_any_year():
    def read(year):
        text = f"I was at Harbex from {year - 9} to {year - 2}, and I start at Quillon in {year + 1}."
        return label_message(text, (0, len(text)), [], year).labels

    assert read(2025) == read(2053) == read(1997) != []
