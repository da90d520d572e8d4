"""`Memory.ask` over one life, told in plain sentences."""

import pytest

from kg_memory import Memory

TODAY = "2026-01-15"
LIFE = {
    "2024-01-10": [
        "I live in Leeds.",
        "I work at Harbex as a data analyst.",
        "I drive a Honda Jazz.",
        "My sister Anja lives in Porto.",
        "Anja's husband Tomas works at Fernwick.",
        "Tomas is a pilot.",
        "I'm allergic to sesame and latex.",
        "I have a beagle called Biscuit.",
        "My manager is Priya.",
        "I bank with Monzo.",
        "I'm vegetarian.",
        "I speak Polish and English.",
        "My favourite film is Alien.",
        "I hate coriander.",
        "My dentist is Dr Okafor.",
        "My girlfriend is Lena.",
        "I subscribe to Netflix.",
        "I smoke.",
        "Please keep your answers short.",
        "My mum has diabetes.",
        "My son Emil goes to Oakfield School.",
        "I prefer aisle seats.",
    ],
    "2024-03-01": [
        "I lived in Krakow from 2012 to 2018.",
        "I moved to Leeds in 2018.",
        "I joined Harbex in March 2019.",
        "I worked at Volta from 2014 to 2019.",
        "Emil was born on 3 May 2017.",
    ],
    "2025-02-10": [
        "I moved to Bristol on 4 February.",
        "I started at Kestrel on 3 February.",
        "I sold the Jazz and bought a Kia Niro yesterday.",
        "My new manager is Owen.",
        "I switched to Starling.",
        "My rent went up to 1,200 euros this month.",
        "I quit smoking in January.",
        "I cancelled Netflix.",
    ],
    "2025-09-20": [
        "I broke my wrist on 6 September.",
        "Lena and I got married on 14 June.",
        "I got promoted to product manager in August.",
        "The Heron report is due on 30 November.",
        "I went to Lisbon in July.",
    ],
    "2025-12-01": [
        "The Heron report deadline moved to 15 March.",
        "I'm moving to Oslo in June 2026.",
        "My knee surgery is on 20 February.",
    ],
}

OPERATORS = {
    "now": {
        "Where do I live?": ["Bristol"],
        "Who's my boss?": ["Owen"],
        "Which town or city do I live in?": ["Bristol"],
        "What do I do?": ["product manager"],
        "How much rent do I pay?": ["1200"],
    },
    "at a date": {
        "Where did I live in 2015?": ["Krakow"],
        "Who was I working for in March 2021?": ["Harbex"],
        "Where will I be living in July 2026?": ["Oslo"],
        "Where did I go last July?": ["Lisbon"],
    },
    "before and after": {
        "Where did I live before Leeds?": ["Krakow"],
        "Which firm came after Volta?": ["Harbex"],
        "What did the Niro replace?": ["Honda Jazz"],
        "Who took over from Priya?": ["Owen"],
        "Which employer did I have between Volta and Kestrel?": ["Harbex"],
        "Who did I work for before this job?": ["Harbex"],
    },
    "first, last, previous and next": {
        "What was the first city I lived in?": ["Krakow"],
        "Who was my second employer?": ["Harbex"],
        "Who was my last employer?": ["Harbex"],
        "What was my old car?": ["Honda Jazz"],
        "What was the original deadline?": ["2025-11-30"],
        "Where am I moving?": ["Oslo"],
    },
    "during": {
        "Where did I live when Emil was born?": ["Krakow"],
        "Where did I live when I worked at Kestrel?": ["Bristol"],
        "What was I driving in my Leeds days?": ["Honda Jazz"],
        "Where was I working the year I got married?": ["Kestrel"],
        "What was my role at Harbex?": ["data analyst"],
    },
    "when": {
        "When did I break my wrist?": ["2025-09-06"],
        "When's my knee op?": ["2026-02-20"],
        "When is the Heron report due?": ["2026-03-15"],
        "When did I start at Kestrel?": ["2025-02-03"],
        "When did I leave Krakow?": ["2018"],
        "In which year did I join Harbex?": ["2019"],
        "When did I stop smoking?": ["2025-01"],
    },
    "how long": {
        "How long have I been at Kestrel?": ["P11M"],
        "How long did I live in Krakow?": ["P6Y"],
        "How long ago did I break my wrist?": ["P4M"],
        "How old is Emil?": ["8"],
    },
    "how many": {
        "How many languages do I speak?": ["2"],
        "How many employers have I had?": ["3"],
        "How many times have I changed jobs?": ["2"],
        "How many times has the Heron deadline moved?": ["1"],
    },
    "yes": {
        question: ["yes"]
        for question in (
            "Do I have a dog?",
            "Did I live in Krakow before Leeds?",
            "Was I at Harbex in 2022?",
            "Have I given up smoking?",
            "Is the Oslo move still happening?",
            "Was I already married when I broke my wrist?",
        )
    },
    "no": {
        question: ["no"]
        for question in (
            "Do I still have Netflix?",
            "Do I live in Madrid?",
            "Have I moved to Oslo yet?",
            "Have I had the surgery yet?",
            "Do I like coriander?",
            "Am I single?",
            "Do I eat meat?",
            "Do I want long answers?",
            "Is the Heron report still due in November?",
            "Was I married when I joined Kestrel?",
        )
    },
    "lists": {
        "What am I allergic to?": ["sesame", "latex"],
        "List every company I've worked for.": ["Volta", "Harbex", "Kestrel"],
    },
    "chains": {
        "Where does my sister's husband work?": ["Fernwick"],
        "What does my brother-in-law do?": ["pilot"],
        "wheres my sisters husband working": ["Fernwick"],
        "Who has diabetes?": ["mother"],
        "What breed is my dog?": ["beagle"],
        "Who is Anja?": ["sister"],
    },
    "either-or": {
        "Window or aisle?": ["aisle"],
        "Which came first, the wedding or the promotion?": ["wedding"],
        "Which came later, Krakow or Leeds?": ["Leeds"],
    },
    "two in one": {
        "Where do I live, and since when?": ["Bristol", "2025-02-04"],
        "Where do I work and who's my boss?": ["Kestrel", "Owen"],
        "Who is my sister and where does she live?": ["Anja", "Porto"],
        "Where do I work? And before that?": ["Kestrel", "Harbex"],
    },
    "other words": {
        "Filling in a form here, who do I put down as my employer?": ["Kestrel"],
        "The insurer asks when I broke my wrist.": ["2025-09-06"],
        "Before I forget, what's my dog called?": ["Biscuit"],
        "in which city i am living now": ["Bristol"],
        "Which town do I call home?": ["Bristol"],
        "Who looks after my teeth?": ["Dr Okafor"],
        "Which herb do I hate?": ["coriander"],
    },
}
ANSWERED = {question: values for questions in OPERATORS.values() for question, values in questions.items()}

NEAR_MISSES = [
    "What colour is my car?",
    "Which car did I crash?",
    "Who is my doctor?",
    "Who's my accountant?",
    "What's my salary?",
    "What's my favourite book?",
    "Where do I park?",
    "Where do I work out?",
    "Where do I want to live?",
    "Where does Tomas live?",
    "Where does Zed work?",
    "What is Emil allergic to?",
    "What is Zed allergic to?",
    "Who is Owen's boss?",
    "Why did I leave Harbex?",
    "When did I sell the Niro?",
    "When is my dentist appointment?",
    "Where did I live in 2001?",
    "Where did I live when I worked at Initech?",
    "What did I eat yesterday?",
    "How many people work at Kestrel?",
    "Do I have a cat?",
    "Do I like Bristol?",
    "Am I still angry with Priya?",
    "Have I ever lived in Madrid?",
]


def tell(memory, life, rename=lambda text: text):
    for day, messages in life.items():
        for number, message in enumerate(messages):
            memory.add(rename(message), user_id="u", observed_at=day, session_id=f"{day}-{number}")


@pytest.fixture(scope="module")
def told(tmp_path_factory):
    with Memory(db_path=tmp_path_factory.mktemp("answers") / "life.db", neo4j_uri=None, llm_model=None) as memory:
        tell(memory, LIFE)
        yield memory


@pytest.fixture
def ask(told):
    return lambda question, **options: told.ask(question, user_id="u", **{"ref_date": TODAY, **options})


@pytest.mark.parametrize("question", ANSWERED)
def test_a_question_is_answered_with_its_facts(ask, question):
    answer = ask(question)
    assert (answer.status, sorted(answer.values)) == ("answered", sorted(ANSWERED[question]))
    assert answer.facts


@pytest.mark.parametrize("question", NEAR_MISSES)
def test_a_near_miss_is_unknown(ask, question):
    answer = ask(question)
    assert (answer.status, answer.values, answer.facts) == ("unknown", [], [])


def test_letter_case_changes_no_answer(ask):
    for question in [*ANSWERED, *NEAR_MISSES]:
        assert ask(question.lower()) == ask(question) == ask(question.upper())


def test_other_names_give_the_same_answers(embedded):
    names = {"Leeds": "Quimper", "Harbex": "Zolvane", "Anja": "Ngozi", "Priya": "Ingrid", "Kestrel": "Abbotsley"}

    def rename(text):
        for name, other in names.items():
            text = text.replace(name, other)
        return text

    tell(embedded, LIFE, rename)
    for question, values in {**ANSWERED, **{question: [] for question in NEAR_MISSES}}.items():
        answer = embedded.ask(rename(question), user_id="u", ref_date=TODAY)
        assert sorted(answer.values) == sorted(map(rename, values)), question


def test_the_text_speaks_to_the_asker_with_dates(ask):
    assert ask("Where do I work?").text == "You work at Kestrel (since 3 February 2025)."
    assert ask("Where did I live in 2015?").text == "You lived in Krakow (from 2012 until 2018)."
    assert ask("Who is my dentist?").text == "Your dentist is Dr Okafor (as of 10 January 2024)."
    assert ask("How long have I been at Kestrel?").text.startswith("11 months. You work at Kestrel")


def test_a_chain_cites_each_link(ask):
    facts = ask("Where does my sister's husband work?").facts
    assert [fact.relation for fact in facts] == ["works_at", "has_sibling", "has_partner"]


def test_an_anchor_is_cited(ask):
    assert {fact.object for fact in ask("Where did I live when I worked at Kestrel?").facts} == {"Bristol", "Kestrel"}


def test_no_cites_the_fact_that_says_otherwise(ask):
    assert [fact.object for fact in ask("Do I live in Madrid?").facts] == ["Bristol"]
    assert [(fact.object, fact.status) for fact in ask("Do I still have Netflix?").facts] == [("Netflix", "past")]


def test_none_is_not_unknown(ask):
    answer = ask("Which subscriptions do I have?")
    assert (answer.status, answer.values, [fact.object for fact in answer.facts]) == ("none", [], ["Netflix"])


def test_a_date_that_was_not_stated_is_not_given(ask):
    answer = ask("When did I switch to Starling?")
    assert (answer.status, answer.values) == ("unknown", [])
    assert "by 10 February 2025" in answer.text


def test_as_of_asks_what_was_true_then(ask):
    assert ask("Where do I live?", as_of="2015").values == ["Krakow"]
    assert ask("Do I work at Harbex?", as_of="2022-06").values == ["yes"]
    assert ask("Who was my previous employer?", as_of="2022").values == ["Volta"]
    assert ask("How long have I worked at Harbex?", as_of="2022-06-01").values == ["P3Y"]
    assert ask("When is the Heron report due?", as_of="2025-10-01").values == ["2025-11-30"]


def test_known_at_uses_only_what_had_been_said(ask):
    assert ask("Where do I live?", known_at="2024-12-31").values == ["Leeds"]
    assert ask("Where did I live in 2015?", known_at="2024-02-01").status == "unknown"


def test_a_plan_takes_effect_once_its_date_has_passed(ask):
    answer = ask("Where do I live?", ref_date="2026-08-01")
    assert answer.values == ["Oslo"]
    assert "unconfirmed" in answer.text
