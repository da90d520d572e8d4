"""What one message gives, and what must give nothing."""

import pytest

ATOMIC = {
    "I live in Leeds.": ["lives_in Leeds"],
    "I'm vegetarian and allergic to peanuts.": ["allergic_to peanuts", "diet vegetarian"],
    "I'm a nurse at Fernwick.": ["works_as nurse", "works_at Fernwick"],
    "I live in Leeds and work at Harbex.": ["lives_in Leeds", "works_at Harbex"],
    "I speak Polish, German and Dutch.": ["speaks Dutch", "speaks German", "speaks Polish"],
    "I was born in Lagos but grew up in Leeds.": ["born_in Lagos", "grew_up_in Leeds (past)"],
    "I have a cat called Miso.": ["has_pet Miso"],
    "I drive a Honda Jazz.": ["owns Honda Jazz"],
    "I have asthma.": ["has_condition asthma"],
    "I play the guitar.": ["hobby guitar"],
    "I love jazz but I hate opera.": ["dislikes opera", "likes jazz"],
    "I study chemistry at Durham University.": ["studies chemistry", "studies_at Durham University"],
}
CHATTY_OR_SLOPPY = {
    "Can you suggest a dinner? I'm allergic to shellfish, by the way.": ["allergic_to shellfish"],
    "As a vegan, what should I order at a steakhouse?": ["diet vegan"],
    "Since I live in Oslo, which tyres do I need?": ["lives_in Oslo"],
    "What should I get my sister Ana for her birthday?": ["has_sibling Ana"],
    "I am work in Siemens as engineer.": ["works_as engineer", "works_at Siemens"],
    "I am live in Berlin.": ["lives_in Berlin"],
    "oh ya moved to taguig btw": ["lives_in Taguig"],
    "I play both curling and squash.": ["hobby curling", "hobby squash"],
    "I am coach for the under 12s.": ["works_as coach"],
    "im a nurse btw": ["works_as nurse"],
    "i live in new york": ["lives_in New York"],
    "i live in new york city .": ["lives_in New York City"],
    "i m a truck driver .": ["works_as truck driver"],
    "my dog s name is rex .": ["has_pet Rex"],
    "moved to lisbon last month lol": ["lives_in Lisbon"],
    "Work at Harbex, live in Leeds.": ["lives_in Leeds", "works_at Harbex"],
    "I am living in Munich since 2019.": ["lives_in Munich"],
    "My brother he live in Porto.": ["User's brother lives_in Porto", "has_sibling brother"],
    "I’M ALLERGIC TO PENICILLIN!!!": ["allergic_to penicillin"],
    "I live in Leeds 🎉🎉": ["lives_in Leeds"],
}
NOT_FACTS = [
    "Thanks for sharing it with me.",
    "It shows my progress and serves as a reminder.",
    "I love the idea of joining a choir.",
    "I'm curious - do Olympic swimmers wear caps?",
    "I had an issue at the supermarket.",
    "I was at the park with friends.",
    "I should get a contract before taking on more clients.",
    "Do I live in Paris?",
    "Should I move to Berlin?",
    "should i quit and join harbex",
    "What is it like to work at Harbex?",
    "I wish I lived in Paris.",
    "I'd love to work at Harbex one day.",
    "I want to move to Lisbon.",
    "I hope to get a dog.",
    "I might move to Oslo.",
    "Maybe I'll go vegan.",
    "I'm thinking about moving to Oslo.",
    "If I lived in Rome, I would drive a Vespa.",
    "Suppose I work at Harbex. What tax would I pay?",
    "Imagine I have a cat called Miso.",
    "Let's role play. I am a pirate and I live in Tortuga.",
    "Pretend I'm a doctor.",
    "Write a story that begins: I live in Paris and I work at Harbex.",
    'The novel opens with "I live in Paris".',
    'A stranger shouted "I am a pilot".',
    "Translate into French: I live in Paris.",
    "How do you say 'I am allergic to peanuts' in Thai?",
    "Fix the grammar: I works at Harbex.",
    "I dreamt that I lived in Tokyo.",
    "I almost moved to Madrid.",
    "I live in Narnia, just kidding.",
    "Thanks, that was really helpful!",
    "I see what you mean.",
    "I have a question.",
]


@pytest.mark.parametrize("text", ATOMIC | CHATTY_OR_SLOPPY)
def test_a_message_gives_one_fact_for_each_thing_it_says(chat, text):
    chat.say(text)
    assert [line.lower() for line in chat.lines()] == [line.lower() for line in (ATOMIC | CHATTY_OR_SLOPPY)[text]]


@pytest.mark.parametrize("text", NOT_FACTS)
def test_what_is_not_asserted_is_no_fact(chat, text):
    chat.say(text)
    assert chat.lines() == []


@pytest.mark.parametrize(
    "text",
    ["I'm in Rome for the weekend.", "I flew to Rome last week.", "We're on holiday in Rome.", "I'm visiting Rome."],
)
def test_a_trip_is_never_a_home(chat, text):
    chat.story(f"I live in Leeds. | {text}")
    assert chat.lines(relation="lives_in") == ["lives_in Leeds"]
    assert chat.fact("Rome").kind == "episodic"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("I live in Leeds.", "semantic"),
        ("I like jazz.", "semantic"),
        ("I ran the Berlin Marathon last Sunday.", "episodic"),
        ("I visited Kyoto in April.", "episodic"),
        ("Always answer in French.", "procedural"),
        ("Please keep your answers short.", "procedural"),
    ],
)
def test_each_fact_has_a_kind(chat, text, kind):
    assert [fact.kind for fact in chat.say(text).added] == [kind]


@pytest.mark.parametrize("hedged", ["I think I'm allergic to kiwi.", "I'm probably allergic to kiwi."])
def test_a_hedge_lowers_confidence(chat, hedged):
    chat.story(f"I'm allergic to peanuts. | {hedged}")
    assert 0 < chat.fact("kiwi").confidence < chat.fact("peanuts").confidence <= 1


def test_saying_it_again_raises_confidence(chat):
    [first] = chat.say("I live in Leeds.", "2025-01-01").added
    [again] = chat.say("I still live in Leeds.", "2025-02-01").confirmed
    assert again.id == first.id
    assert again.confidence > first.confidence


def test_an_allergy_matters_more_than_a_home_and_a_home_more_than_a_taste(chat):
    chat.say("I like jazz. I live in Leeds. I'm allergic to peanuts.")
    assert chat.fact("jazz").importance < chat.fact("Leeds").importance < chat.fact("peanuts").importance


OTHER_LANGUAGES = [
    ("Ich wohne in Hamburg und arbeite bei einer Bank.", "Hamburg"),
    ("Je suis allergique aux arachides.", "arachides"),
    ("Vivo en Sevilla con mi hermana.", "hermana"),
    ("Ik heb een hond en die is heel lief.", "hond"),
    ("Mijn broer is in Utrecht.", "broer"),
    ("Was hast du am Montag in Bonn gemacht?", "Montag"),
    ("Io lavoro a Milano come medico.", "medico"),
    ("Jag bor i Lund och har en katt.", "katt"),
    ("Я живу в Казани.", "Казани"),
    ("أعيش في القاهرة", "القاهرة"),
    ("我住在北京，我对花生过敏。", "花生"),
    ("私は京都に住んでいます。", "京都"),
    ("저는 부산에 살아요.", "부산"),
]


@pytest.mark.parametrize(("text", "word"), OTHER_LANGUAGES)
def test_another_language_gives_no_fact_and_is_found_by_search(chat, text, word):
    chat.say([{"role": "user", "content": other} for other, _ in OTHER_LANGUAGES if other != text])
    assert chat.say(text).added == []
    assert text in chat.memory.search(word, user_id=chat.user)[0].text
