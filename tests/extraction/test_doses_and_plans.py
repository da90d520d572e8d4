import pytest

UPPED = "I take 50 mcg levothyroxine. | Levothyroxine goes up to 75 mcg from today. | She upped me to 88 mcg."
WEDDING = (
    "Rosa and I are getting married on 16 May 2026 at Larch Barn. | The wedding is moving to 12 June 2026 at Pell Hall."
)


@pytest.mark.parametrize(
    ("story", "question", "values"),
    [
        (UPPED, "What do I take?", ["levothyroxine"]),
        (UPPED, "What dose of levothyroxine am I on?", ["88"]),
        (UPPED, "How much levothyroxine was I taking in April 2025?", ["75"]),
        ("I take metformin 500 mg and lisinopril 10 mg.", "What is my lisinopril dose?", ["10"]),
        ("I take lisinopril 10 mg. | I have stopped taking lisinopril.", "What is my lisinopril dose?", []),
        ("I take sertraline. Is 200 mg too much?", "What is my sertraline dose?", []),
        ("The doctor has added atorvastatin, 20 mg at bedtime.", "What car do I have?", []),
        ("I am allergic to walnuts. The test for shellfish was negative.", "What am I allergic to?", ["walnuts"]),
        (WEDDING, "When and where is my wedding?", ["2026-06-12", "Pell Hall"]),
        ("I work at Harbex. | I had an offer from Quillon last week and declined it.", "Where do I work?", ["Harbex"]),
        ("I live in Oskel. | also moved to Tarnby last month", "Where do I live?", ["Tarnby"]),
        ("I drive a Clio. | We've hired a Fiat Panda for the week.", "What do I drive?", ["Clio"]),
        ("I loathe jazz. | I've come round to jazz, I really love it now.", "Do I like jazz?", ["yes"]),
        ("My birthday is 21 March.", "Is my birthday 12 March?", ["no"]),
        ("My birthday is 21 March.", "Is my birthday 21 March?", ["yes"]),
        ("My viva is on 26 February. My cousin's viva is on 13 February.", "When is my viva?", ["2025-02-26"]),
        ("I am an only child.", "Do I have any brothers?", ["no"]),
        ("I teach chemistry at Pell College.", "What is my job?", ["chemistry teacher"]),
        ("I am six feet tall.", "What is my height?", ["six feet"]),
        ("Horses are my favourite animal.", "What pets do I have?", []),
        ("I sell insurance.", "Who was my previous insurer?", []),
        ("I broke my wrist on 1 January 2025.", "How many days ago did I break my wrist?", ["P374D"]),
    ],
)
def test_a_story_answers(chat, story, question, values):
    chat.story(story)
    assert chat.ask(question).values == values


def test_forgetting_a_medicine_forgets_the_dose_that_was_told_with_it(chat):
    chat.say("I live in Oskel. I take 50 mg sertraline.")
    chat.memory.forget(chat.fact("sertraline").id, chat.user)
    assert chat.lines() == ["lives_in Oskel"]
    assert not any("sertraline" in episode.text for episode in chat.memory.episodes(chat.user))
