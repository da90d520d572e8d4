from datetime import UTC, datetime

import pytest

from kg_ingest.readers.items import Message, Note, Problem, Statement
from kg_memory import InvalidInputError

CLEAN = "subject,relation,object,from,to\nme,lives_in,Zürich,2015-03-14,2019-06-02\nOrla,plays,oboe,,\n"
FACTS = [("me", "lives_in", "Zürich", "2015-03-14", "2019-06-02"), ("Orla", "plays", "oboe", None, None)]


def dated(start, end):
    return CLEAN.replace("2015-03-14", start).replace("2019-06-02", end)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", ";"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace(",", " , "),
        CLEAN.replace("Zürich", ' "Zürich" ').replace("oboe", '"oboe"'),
        CLEAN.replace("\n", ",,\n"),
        CLEAN.replace("\n", "\n,,,,\n\n"),
        CLEAN.replace("oboe,,", "oboe"),
        CLEAN.replace("oboe,,", "oboe,N/A,present"),
        "My facts,,,,\nExported on Monday\n\n" + CLEAN,
        CLEAN.replace("subject,relation,object,from,to", "SUBJECT,Predicate,Object,Valid From,End date (optional)"),
        CLEAN.replace("Orla", "subject,relation,object,from,to\nOrla"),
        "to,object,subject,from,relation\n2019-06-02,Zürich,me,2015-03-14,lives_in\n,oboe,Orla,,plays",
        dated("14/03/2015", "02/06/2019"),
        dated("3/14/15", "6/2/19"),
        dated("14.03.2015", "2.6.2019"),
        dated("2015/3/14", "20190602"),
        dated("14-Mar-15", "2nd June 2019"),
        dated('"March 14, 2015"', '"Sun, 2 Jun 2019"'),
        dated("2015-03-14 00:00:00", "2019-06-02T00:00:00Z"),
        dated("42077", "43618"),
    ],
)
def test_a_table_as_people_save_it_gives_the_same_facts(read, content):
    found = read("facts.csv", content, Statement | Problem)
    assert [(s.subject, s.relation, s.object, s.start, s.end) for s in found] == FACTS


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2015", "2015"),
        ("2015.0", "2015"),
        ("2015-03", "2015-03"),
        ("3/2015", "2015-03"),
        ("March 2015", "2015-03"),
        ("14/03/62", "1962-03-14"),
        ("14 Mar 62", "1962-03-14"),
        ("2015-03-14 9:30 PM", "2015-03-14T21:30:00"),
        ("Sat Mar 14 2015 09:30:00 GMT+0100 (CET)", "2015-03-14T09:30:00+01:00"),
    ],
)
def test_a_date_keeps_the_precision_written(read, written, meant):
    assert read("facts.csv", dated(written, ""), Statement)[0].start == meant


@pytest.mark.parametrize(
    "written",
    ["Mar-15", "14 March", "2015-02-30", "2015-13", "soon", "15", "2015-2019", "9:30", "2015-03-14 09:30 IST"],
)
def test_a_date_in_doubt_is_never_guessed(read, written):
    [problem] = read("facts.csv", dated(written, ""), Problem)
    assert problem.where == "facts.csv, line 2" and written in problem.fault


def test_day_and_month_in_doubt_name_the_option_that_settles_them(read):
    with pytest.raises(InvalidInputError, match=r"line 2: 03/04/2015 could .* --date-order dmy"):
        read("facts.csv", dated("03/04/2015", "02/06/2019"), Statement)
    with pytest.raises(InvalidInputError, match=r"14/03/2015 has the day first, but 06/22/2019"):
        read("facts.csv", dated("14/03/2015", "06/22/2019"), Statement)
    assert read("facts.csv", dated("03/04/2015", ""), Statement, order="mdy")[0].start == "2015-03-04"


def test_bad_rows_are_reported_by_line_and_the_rest_are_read(read):
    text = 'Title\nsubject,relation,object\na,b,"two\nlines"\na,b,Fernwick, Inc.\na,,c\n'
    text += 'a,b,"c"d\na,b,e\na,b,"open\nx,y,z\n'
    assert [s.object for s in read("facts.csv", text, Statement)] == ["two lines", "e"]
    problems = read("facts.csv", text, Problem)
    assert [p.where for p in problems] == [f"facts.csv, line {n}" for n in (5, 6, 7, 9)]
    assert "up to line 10" in problems[-1].fault


def test_quotes_inside_a_value_keep_their_spaces(read):
    [message] = read("m.csv", 'role,content\nuser,"He said ""no"" ""twice"" , ""ok"" "\n', Message)
    assert message.text == 'He said "no" "twice" , "ok"'


def test_another_encoding_is_asked_for_and_not_guessed(read):
    with pytest.raises(InvalidInputError, match="--encoding windows-1252"):
        read("facts.csv", CLEAN.encode("cp1252"), Statement)
    assert read("facts.csv", CLEAN.encode("cp1252"), Statement, encoding="cp1252")[0].object == "Zürich"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("me,lives_in,Oslo\n", "no header"),
        ("subject,relation,value2,text\nme,a,b,c\n", "no header"),
        ("subject,relation,object,Object\n", "two columns"),
        ("", "empty"),
    ],
)
def test_a_table_that_cannot_be_read_says_why(read, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read("facts.csv", content, Statement)


def test_a_column_that_is_not_used_is_named(read):
    assert "Seit" in read("facts.csv", CLEAN.replace("from", "Seit"), Note)[0].text


@pytest.mark.parametrize(
    ("content", "at"),
    [
        ("Date;Time;Sender;Message\n25.03.2024;9:05 PM;Orla;Hi\n", datetime(2024, 3, 25, 21, 5)),
        ("created_at,author,text\n1711400700,Orla,Hi\n", datetime(2024, 3, 25, 21, 5, tzinfo=UTC)),
        ("timestamp_ms,from,body\n1711400700000,Orla,Hi\n", datetime(2024, 3, 25, 21, 5, tzinfo=UTC)),
        ("timestamp,name,content\n25/03/2024 21:05,Orla,Hi\n", datetime(2024, 3, 25, 21, 5)),
        ("2024 log\ntime\tspeaker\tcontent\n2024-03-25 21:05\tOrla\tHi\n", datetime(2024, 3, 25, 21, 5)),
    ],
)
def test_messages_keep_their_time_and_speaker(read, content, at):
    [message] = read("log.txt", content, Message)
    assert (message.at, message.speaker, message.text) == (at, "Orla", "Hi")
