"""Later words that lean on earlier ones: a date that moves, a value that is replaced, a story's next step."""

import pytest

SHIFTS = [
    ("The launch is on 3 November. | The launch has slipped two weeks.", "When is the launch?", "2025-11-17"),
    ("My interview is on 9 June. | They pushed my interview back a week.", "When is my interview?", "2025-06-16"),
    ("The report is due on 20 May. | We got an extra week on the report.", "When is the report due?", "2025-05-27"),
    ("The audit is on 20 May. | The audit was brought forward three days.", "When is the audit?", "2025-05-17"),
]


@pytest.mark.parametrize(("story", "question", "date"), SHIFTS)
def test_a_date_moves_by_a_length_of_time(chat, story, question, date):
    chat.story(story)
    assert chat.ask(question).values == [date]


def test_a_shift_of_what_has_no_date_is_no_fact(chat):
    chat.story("The launch has slipped two weeks.")
    assert chat.lines() == []


def test_a_shift_survives_a_rebuild_on_each_store(chat_on_each_store):
    chat = chat_on_each_store
    chat.story(SHIFTS[0][0])
    chat.memory.rebuild(chat.user)
    assert chat.ask(SHIFTS[0][1]).values == [SHIFTS[0][2]]


@pytest.mark.parametrize(
    ("story", "question", "values"),
    [
        ("I work at Harbex. | Quit my job and started at Quillon on Monday.", "Where do I work?", ["Quillon"]),
        ("I take sertraline. | Took my last pill yesterday.", "Do I still take sertraline?", ["no"]),
        ("My day rate is 450.", "What is my day rate?", ["450"]),
        ("I live in Ansan, in Korea.", "Where do I live?", ["Ansan"]),
        ("I am Syrian and I work at Harbex.", "What is my name?", []),
        ("I lived in Oskel from 2010 to 2015, then I moved to Tarnby.", "When did I move to Tarnby?", ["2015"]),
        ("We got the keys and moved to Tarnby on 3 January.", "When did we move to Tarnby?", ["2025-01-03"]),
        ("I play the cello. | Gave up the cello for the oboe.", "Which instrument came after the cello?", ["oboe"]),
    ],
)
def test_a_story_answers(chat, story, question, values):
    chat.story(story)
    assert chat.ask(question).values == values
