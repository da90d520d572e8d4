from datetime import datetime

import pytest

from kg_ingest.readers.items import Message, Problem, Skip
from kg_memory import InvalidInputError

EVENING = datetime(2024, 3, 25, 21, 5)


@pytest.mark.parametrize(
    "stamp",
    [
        "3/25/24, 9:05 PM - ",
        "3/25/24, 9:05\u202fpm - ",
        "25/03/2024, 21:05 - ",
        "25/03/2024 21:05 - ",
        "25/3/24, 9:05\u00a0p.\u00a0m. - ",
        "25.03.24, 21:05 - ",
        "25.03.24, 9:05 nachm. - ",
        "25.03.24, 9:05 abends - ",
        "25-03-2024 21:05 - ",
        "25/03/24 21.05 - ",
        "25.3.2024 klo 21.05 - ",
        "25/03/2024 à 21:05 - ",
        "25/03/2024 9:05 da noite - ",
        "25.03.24 г., 21:05 ч. - ",
        "25.03.2024 ÖS 9:05 - ",
        "2024-03-25, 9:05 p.m. - ",
        "2024-03-25 21 h 05 - ",
        "2024. 03. 25. 21:05 - ",
        "2024/3/25 晚上9:05 - ",
        "2024/03/25 午後9:05 - ",
        "2024. 3. 25. 오후 9:05 - ",
        "25/3/2567 21:05 - ",
        "٢٥\u200f/٣\u200f/٢٠٢٤، ٩:٠٥ م - ",
        "25/03/2024, 21:05 – ",
        "25 Mar 2024 21:05 - ",
        "[25.03.24, 21:05:00] ",
        "\u200e[25/03/2024, 21:05:00] ",
        "[3/25/24, 9:05:00\u202fPM] ",
        "[25/3/24 21.05.00] ",
        "[2024/3/25 下午9:05:00] ",
        "[21:05, 25/03/2024] ",
        "[9:05 pm, 25/03/2024] ",
        "25/03/2024, 21:05:00: ",
        "3/25/24, 9:05:00 PM: ",
    ],
)
def test_each_locale_gives_the_same_message(read, stamp):
    [message] = read("chat.txt", f"{stamp}Orla: Tea: at 5 - yes?\r\nSecond line\r\n", Message)
    assert (message.at, message.speaker, message.text) == (EVENING, "Orla", "Tea: at 5 - yes?\nSecond line")


@pytest.mark.parametrize(
    ("clock", "hour"),
    [("12:05 AM", 0), ("12:05 PM", 12), ("00:05 a. m.", 0), ("中午12:05", 12), ("凌晨1:05", 1), ("1:05 nachts", 1)],
)
def test_the_hours_around_noon_and_midnight(read, clock, hour):
    assert read("chat.txt", f"25/03/24, {clock} - Orla: Hi", Message)[0].at.hour == hour


def test_what_nobody_typed_is_left_out(read):
    android = """25/03/24, 21:05 - Messages and calls are end-to-end encrypted.
25/03/24, 21:05 - Orla changed the subject from "Trip: May" to "Trip: June"
25/03/24, 21:05 - Orla hat den Betreff zu „Reise: Mai“ geändert
25/03/24, 21:05 - Orla: <Media omitted>
25/03/24, 21:05 - Orla: <Médias omis>
25/03/24, 21:05 - Orla: <Без медиафайлов>
25/03/24, 21:05 - Orla: This message was deleted
25/03/24, 21:05 - Orla: null
25/03/24, 21:05 - Orla: IMG-20240325-WA0001.jpg (file attached)
My new bike
25/03/24, 21:05 - Bram "B" Holt: I play the oboe <This message was edited>
25/03/24, 21:05 - \u202a+44 7700 900123\u202c: see notes.txt (the long one)
"""
    assert [(m.speaker, m.text) for m in read("chat.txt", android, Message)] == [
        ("Orla", "My new bike"),
        ('Bram "B" Holt', "I play the oboe"),
        ("+44 7700 900123", "see notes.txt (the long one)"),
    ]
    assert len(read("chat.txt", android, Skip)) == 8
    ios = """[25.03.24, 21:05:01] Trip: \u200eNachrichten und Anrufe sind Ende-zu-Ende-verschlüsselt.
\u200e[25.03.24, 21:05:02] Orla: \u200eBild weggelassen
\u200e[25.03.24, 21:05:03] Orla: \u200e<Anhang: 00000012-PHOTO.jpg>
\u200e[25.03.24, 21:05:04] Orla: plan.pdf • \u200e3 Seiten \u200eDokument weggelassen
\u200e[25.03.24, 21:05:05] Orla: My new bike \u200eimage omitted
[25.03.24, 21:05:06] ~\u202fBram: Hallo \u200e<Diese Nachricht wurde bearbeitet.>
"""
    assert [(m.speaker, m.text) for m in read("_chat.txt", ios, Message)] == [
        ("Orla", "My new bike"),
        ("Bram", "Hallo"),
    ]


def test_a_pasted_message_stays_inside_the_one_that_quotes_it(read):
    [message] = read("chat.txt", "25/03/24, 21:05 - Orla: He said\n[10:00, 01/02/2020] Bram: I live in Oslo", Message)
    assert message.text.endswith("Bram: I live in Oslo")


def chat(*days):
    return "".join(f"{day}, 21:05 - Orla: Hi\n" for day in days)


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (["03/04/24", "13/04/24"], "2024-04-03"),
        (["03/04/24", "04/13/24"], "2024-03-04"),
        (["11/04/24", "02/05/24"], "2024-04-11"),  # the other way round, the chat would run backwards
        (["04/11/24", "05/02/24"], "2024-04-11"),
        (["03.04.24"], "2024-04-03"),
        (["04/04/24"], "2024-04-04"),
        (["24/03/30", "24/04/02"], "2024-03-30"),
    ],
)
def test_the_whole_file_settles_the_order_of_a_date(read, days, first):
    assert str(read("chat.txt", chat(*days), Message)[0].at.date()) == first


@pytest.mark.parametrize(
    ("days", "order", "first"),
    [(["03/04/24", "03/05/24"], "mdy", "2024-03-04"), (["24/03/15", "24/03/16"], "ymd", "2024-03-15")],
)
def test_an_order_in_doubt_is_asked_for(read, days, order, first):
    with pytest.raises(InvalidInputError, match=rf"chat.txt, line 1: {days[0]} could .*--date-order"):
        read("chat.txt", chat(*days), Message)
    assert str(read("chat.txt", chat(*days), Message, order=order)[0].at.date()) == first


def test_a_bad_stamp_is_reported_with_its_line(read):
    text = chat("25/03/24", "31/02/24") + "25/03/24, 9:05 qq - Orla: Hi\n25/03/24, 25:05 - Orla: Hi\n"
    assert [problem.where for problem in read("chat.txt", text, Problem)] == [f"chat.txt, line {n}" for n in (2, 3, 4)]
    assert [message.text for message in read("chat.txt", text, Message)] == ["Hi"]


def test_a_calendar_that_is_not_known_is_not_taken_for_ours(read):
    assert not read("chat.txt", "1403/01/05, 21:05 - Orla: Hi", Message)


def test_a_chat_is_told_from_a_journal(read):
    assert {m.speaker for m in read("a.txt", "A note\n" * 6 + chat(*["25/03/24"] * 8), Message)} == {"Orla"}
    journal = "[2024-03-25 09:30] Plan: swim.\n[2024-03-26 09:30] I swam.\n[2024-03-27 09:30] Rain."
    assert [m.text for m in read("a.txt", journal, Message)] == ["Plan: swim.", "I swam.", "Rain."]
