"""How later messages bear on earlier ones, and how facts are dated."""

import pytest

CHANGES = {
    "I live in Leeds. | I moved to Turin.": ["lives_in Leeds (past)", "lives_in Turin"],
    "I moved from Leeds to Turin.": ["lives_in Leeds (past)", "lives_in Turin"],
    "I work at Harbex. | I started a new job at Fernwick.": ["works_at Fernwick", "works_at Harbex (past)"],
    "I work at Harbex. | I also work at Fernwick.": ["works_at Fernwick", "works_at Harbex"],
    "I'm vegetarian. | I'm vegan now.": ["diet vegan", "diet vegetarian (past)"],
    "I work at Harbex. | I joined Fernwick, and the firm has replaced me.": [
        "works_at Fernwick",
        "works_at Harbex (past)",
    ],
    "From 2011 to 2015 I was a deckhand, living in Kodiak.": ["lives_in Kodiak (past)", "works_as deckhand (past)"],
    "I hate olives. | I love olives now.": ["dislikes olives (past)", "likes olives"],
    "My gym is Ironworks. | My gym is Flexhub.": ["member_of Flexhub", "member_of Ironworks (past)"],
    "I weigh 94kg. | down to 88kg now": ["attribute 88kg", "attribute 94kg (past)"],
    "I live in Leeds. I'm moving to Turin in November. | The move is off.": [
        "lives_in Leeds",
        "lives_in Turin (cancelled)",
    ],
    "I like jazz. | I like techno.": ["likes jazz", "likes techno"],
    "I live in Leeds. | I moved to Turin. | I moved back to Leeds.": [
        "lives_in Leeds",
        "lives_in Leeds (past)",
        "lives_in Turin (past)",
    ],
}
ENDINGS = {
    "I work at Harbex. | I quit my job.": ["works_at Harbex (past)"],
    "I work at Harbex. | I left Harbex.": ["works_at Harbex (past)"],
    "I work at Harbex. | I got laid off.": ["works_at Harbex (past)"],
    "I work at Harbex. | I don't work at Harbex anymore.": ["works_at Harbex (past)"],
    "I own a Ducati. | Sold the Ducati.": ["owns Ducati (past)"],
    "I take metformin. | I stopped taking metformin.": ["takes metformin (past)"],
    "I'm dating Sam. | Sam and I broke up.": ["has_partner Sam (past)"],
    "My wife is Ana. | My wife left me.": ["has_partner Ana (past)"],
    "I'm vegetarian and allergic to peanuts. | I'm no longer vegetarian.": [
        "allergic_to peanuts",
        "diet vegetarian (past)",
    ],
}
REPLACEMENTS = {
    "I use Vim. | I switched from Vim to Emacs.": ["uses Emacs", "uses Vim (past)"],
    "We use Jira. | Linear replaced Jira.": ["uses Jira (past)", "uses Linear"],
    "I drive a Honda Jazz. | I traded the Jazz for a Skoda Kamiq.": ["owns Honda Jazz (past)", "owns Skoda Kamiq"],
    "I drink coffee. | I drink tea instead of coffee now.": ["drinks coffee (past)", "drinks tea"],
}
CORRECTIONS = {
    "I live in Leeds. | Sorry, I meant Leek.": ["lives_in Leeds (retracted)", "lives_in Leek"],
    "I work at Harbex. | Correction: I work at Harbix, not Harbex.": ["works_at Harbex (retracted)", "works_at Harbix"],
    "My sister is called Ana. | Typo, my sister is called Anna.": ["has_sibling Ana (retracted)", "has_sibling Anna"],
    "I live in Leeds. | I moved to Turin. | I never moved to Turin, that was a mistake.": [
        "lives_in Leeds",
        "lives_in Turin (retracted)",
    ],
}
THE_PAST_TOLD_LATER = {
    "I live in Leeds. | I used to live in Rome.": ["lives_in Leeds", "lives_in Rome (past)"],
    "I live in Leeds. | I lived in Rome from 2010 to 2014.": ["lives_in Leeds", "lives_in Rome (past)"],
    "I work at Harbex. | Before Harbex I worked at Fernwick.": ["works_at Fernwick (past)", "works_at Harbex"],
    "I live in Leeds. Before that, Oslo.": ["lives_in Leeds", "lives_in Oslo (past)"],
    "I work at Harbex. | Back in 2015 I was working at Fernwick.": ["works_at Fernwick (past)", "works_at Harbex"],
}
PLANS = {
    "I live in Leeds. | I'm moving to Turin in June 2026.": ["lives_in Leeds", "lives_in Turin (planned)"],
    "I live in Leeds. | I'm moving to Turin in June.": ["lives_in Leeds (past)", "lives_in Turin (unconfirmed)"],
    "I'm moving to Turin in February. | I live in Turin now.": ["lives_in Turin"],
    "I live in Leeds. | I'm moving to Turin in June. | The move to Turin is off.": [
        "lives_in Leeds",
        "lives_in Turin (cancelled)",
    ],
    "I work at Harbex. | I start at Fernwick on 1 July. | I'm not joining Fernwick after all.": [
        "works_at Fernwick (cancelled)",
        "works_at Harbex",
    ],
}
STORIES = CHANGES | ENDINGS | REPLACEMENTS | CORRECTIONS | THE_PAST_TOLD_LATER | PLANS


@pytest.mark.parametrize("story", STORIES)
def test_a_story_leaves_these_facts(chat, story):
    chat.story(story)
    assert [line for line in chat.lines() if not line.startswith("not ")] == STORIES[story]


def test_a_town_named_for_its_port_keeps_its_years(chat):
    chat.say("I lived in Port Louis from 2010 to 2020.")
    assert chat.fact("Port Louis").dates == "from 2010 until 2020"


def test_a_corrected_value_never_answers_before(chat):
    chat.story("I live in Oslo. | I moved to Leeds. | Sorry, I meant Leek, not Leeds.")
    assert chat.ask("Where did I live before Leek?").values == ["Oslo"]


# Said on Wednesday 20 August 2025: the sentence, the first day of the range, and its precision.
BEGINNINGS = [
    ("I moved to Turin yesterday.", "2025-08-19", "day"),
    ("I moved to Turin last Friday.", "2025-08-15", "day"),
    ("I moved to Turin on 3 March 2021.", "2021-03-03", "day"),
    ("I moved to Turin last week.", "2025-08-11", "week"),
    ("I moved to Turin two months ago.", "2025-06-01", "month"),
    ("I moved to Turin two summers ago.", "2023-06-01", "season"),
    ("I moved to Turin in late 2020.", "2020-09-01", "year"),
    ("I've lived in Turin since 2019.", "2019-01-01", "year"),
    ("I've lived in Turin for three years.", "2022-01-01", "year"),
    ("I moved to Turin in March.", "2025-03-01", "month"),
    ("I'm moving to Turin in March.", "2026-03-01", "month"),
    ("I moved to Turin in October.", "2024-10-01", "month"),
    ("I will move to Turin in October.", "2025-10-01", "month"),
    ("I flew to Turin on Monday.", "2025-08-18", "day"),
    ("I fly to Turin on Monday.", "2025-08-25", "day"),
]


@pytest.mark.parametrize(("text", "start", "precision"), BEGINNINGS)
def test_a_date_keeps_its_precision_and_follows_the_tense(chat, text, start, precision):
    chat.say(text)
    fact = chat.fact("Turin")
    assert (fact.valid_from.date().isoformat(), fact.valid_from_precision) == (start, precision)
    assert fact.valid_from_basis == "stated"


def test_a_start_that_was_not_said_is_only_known_by_that_day(chat):
    chat.say("I live in Turin.")
    assert chat.fact("Turin").valid_from_basis == "known_by"
    assert chat.ask("When did I move to Turin?").status == "unknown"


def test_each_clause_keeps_its_own_date(chat):
    chat.say("I moved to Turin in 2019 and joined Harbex in 2022.")
    assert (chat.fact("Turin").valid_from.year, chat.fact("Harbex").valid_from.year) == (2019, 2022)


@pytest.mark.parametrize(
    ("story", "question", "value"),
    [
        (
            "The report is due on 10 June. | The report deadline moved to 24 June.",
            "When is the report due?",
            "2025-06-24",
        ),
        ("Our database is MySQL. | We migrated to Postgres.", "What is our database?", "Postgres"),
        ("The team's database is MySQL.", "What is the team's database?", "MySQL"),
        ("My favourite film is Alien. | My favourite film is now Heat.", "What is my favourite film?", "Heat"),
        ("My favourite film is Alien. | My favourite drink is cider.", "What is my favourite film?", "Alien"),
        ("My shoe size is 42.", "What is my shoe size?", "42"),
        ("My rent is 900. | My rent went up to 950.", "What is my rent?", "950"),
        ("My locker number is 17. | My locker number is 18 now.", "What was my locker number before?", "17"),
        ("My thesis topic is coral reefs.", "What is my thesis topic?", "coral reefs"),
        ("I collect stamps.", "What do I collect?", "stamps"),
        ("Answer me in French. | From now on, answer in German.", "What language should you answer in?", "German"),
    ],
)
def test_any_attribute_has_a_timeline(chat, story, question, value):
    chat.story(story)
    assert chat.ask(question).values == [value]
