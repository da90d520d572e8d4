import re
import subprocess
import sys
from datetime import UTC, datetime, timedelta, timezone

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from kg_ingest.dates import context, find_times, resolve_relative, tokens, vocabulary
from kg_ingest.periods import YEARS

NOW = datetime(2025, 8, 20, 10, tzinfo=timezone(timedelta(hours=10)))  # a Wednesday


def only(text, now=NOW):
    (phrase,) = find_times(text, now)
    return phrase


def show(period):
    """A day as its date; a longer period as its first and last days, with its precision."""
    if period.coarse:
        return f"{period.start.date()} {(period.end - timedelta(days=1)).date()} {period.precision}"
    return period.iso()


def table(rows):
    return [tuple(cell.strip() for cell in row.split("|")) for row in rows.strip().splitlines()]


@pytest.mark.parametrize(
    ("text", "expected"),
    table("""
    yday | 2025-08-19
    2day | 2025-08-20
    tmrw | 2025-08-21
    this morning | 2025-08-20
    last night | 2025-08-19
    day before yesterday | 2025-08-18
    the night before last | 2025-08-18
    last Friday | 2025-08-15
    last Wednesday | 2025-08-13
    next Tuesday | 2025-08-26
    Friday next week | 2025-08-29
    a week ago today | 2025-08-13
    exactly two weeks ago | 2025-08-06
    three years ago today | 2022-08-20
    two weeks from tomorrow | 2025-09-04
    two weeks before August 11, 2023 | 2023-07-28
    twenty-one days ago | 2025-07-30
    14 aug 2025 | 2025-08-14
    Thursday, the 14th of August, 2025 | 2025-08-14
    Sept. 3rd, 2021 | 2021-09-03
    14-Aug-25 | 2025-08-14
    2019/Aug/01 | 2019-08-01
    the fifth of May nineteen ninety-six | 1996-05-05
    the 3rd of next month | 2025-09-03
    Monday 25 | 2025-08-25
    2024-03-05 | 2024-03-05
    25/03/2024 | 2024-03-25
    3/25/24 | 2024-03-25
    04.04.2024 | 2024-04-04
    Christmas 2024 | 2024-12-25
    Easter 2024 | 2024-03-31
    St. Patrick's Day 2020 | 2020-03-17
    last Thanksgiving | 2024-11-28
    New Year’s Day 2026 | 2026-01-01
    the first Monday of March 2024 | 2024-03-04
    tmr at 3pm | 2025-08-21T15:00
    7:45 a.m. on 3 May 2024 | 2024-05-03T07:45
    tonight at 8 | 2025-08-20T20:00
    tomorrow at 7 | 2025-08-21
    2024-03-05T09:30:00Z | 2024-03-05T09:30
    two hours ago | 2025-08-20T08:00
    two years ago | 2023-01-01 2023-12-31 year
    a year and a half ago | 2024-01-01 2024-12-31 year
    five months ago | 2025-03-01 2025-03-31 month
    a couple of months back | 2025-06-01 2025-06-30 month
    three wks ago | 2025-07-28 2025-08-03 week
    a few days ago | 2025-08-15 2025-08-18 week
    in two weeks | 2025-09-03
    in 3 months' time | 2025-11-01 2025-11-30 month
    two or three years ago | 2022-01-01 2023-12-31 year
    a year or two ago | 2023-01-01 2024-12-31 year
    half a year ago | 2025-02-01 2025-02-28 month
    3y ago | 2022-01-01 2022-12-31 year
    this time last year | 2024-08-01 2024-08-31 month
    a year ago this week | 2024-08-19 2024-08-25 week
    in the new year | 2026-01-01 2026-04-30 year
    late last week | 2025-08-14 2025-08-17 week
    last weekend | 2025-08-16 2025-08-17 week
    the week after next | 2025-09-01 2025-09-07 week
    in the past two weeks | 2025-08-06 2025-08-20 week
    last summer | 2024-06-01 2024-08-31 season
    two summers ago | 2023-06-01 2023-08-31 season
    winter 2020 | 2019-12-01 2020-02-29 season
    late 2020 | 2020-09-01 2020-12-31 year
    end of April 2025 | 2025-04-21 2025-04-30 month
    earlier this year | 2025-01-01 2025-08-20 year
    the first ten days of May 2024 | 2024-05-01 2024-05-10 month
    last June | 2025-06-01 2025-06-30 month
    last August | 2024-08-01 2024-08-31 month
    March last year | 2024-03-01 2024-03-31 month
    last year in March | 2024-03-01 2024-03-31 month
    May of this year | 2025-05-01 2025-05-31 month
    aug '23 | 2023-08-01 2023-08-31 month
    2019-03 | 2019-03-01 2019-03-31 month
    Q3 2024 | 2024-07-01 2024-09-30 season
    last quarter | 2025-04-01 2025-06-30 season
    week 3 of 2027 | 2027-01-18 2027-01-24 week
    the 90s | 1990-01-01 1999-12-31 decade
    the early nineties | 1990-01-01 1992-12-31 decade
    2019 | 2019-01-01 2019-12-31 year
    """),
)
def test_a_date_keeps_the_precision_said(text, expected):
    phrase = only(text)
    assert (text[phrase.start : phrase.end], phrase.role) == (text, "at")
    assert show(phrase.reading().first) == expected
    assert only(text.upper()) == only(text.lower()) == phrase


@pytest.mark.parametrize(
    ("text", "past", "future"),
    table("""
    on sat | 2025-08-16 | 2025-08-23
    on Wednesday | 2025-08-13 | 2025-08-27
    this friday | 2025-08-15 | 2025-08-22
    on the 1st | 2025-08-01 | 2025-09-01
    the 31st | 2025-07-31 | 2025-08-31
    August 20 | 2025-08-20 | 2025-08-20
    29 February | 2024-02-29 | 2028-02-29
    in August | 2025-08 | 2025-08
    in march | 2025-03 | 2026-03
    new yrs eve | 2024-12-31 | 2025-12-31
    Boxing Day | 2024-12-26 | 2025-12-26
    at Halloween | 2024-10-31 | 2025-10-31
    at 3pm | 2025-08-19T15:00 | 2025-08-20T15:00
    """),
)
def test_tense_chooses_between_two_readings(text, past, future):
    phrase = only(text)
    assert (phrase.reading("past").first.iso(), phrase.reading("future").first.iso()) == (past, future)


@pytest.mark.parametrize(
    ("marked", "role", "lead"),
    table("""
    I lived there <back in 2019>. | at | in
    I came back <in May>. | at | in
    Vegan <ever since 2022> | since | since
    <As of today> I am a manager | at | as of
    900 euros, <starting from Monday> | at | starting
    I'm starting <Monday> | at |
    It was moved <to May 15> | at | to
    The launch was pushed <to June>. | at | to
    We booked it <for December> | at | for
    <From June> I work at Harbex | since | from
    Harbex, <2019 to present> | since |
    my boss <til march 2023>, then Kwabena | until | til
    <before 2018> | before | before
    <after Easter> | after | after
    done <before the end of the year> | by | before
    <by Friday> | by | by
    I left <about five years ago> | at | about
    here <for exactly three years>, which is long | duration | for
    I haven't smoked <in two years> | duration | in
    Then I spent <five years> in Doha | duration |
    I play <tuesdays> | recurring |
    gym <every Monday and Thursday> | recurring |
    tea <in the mornings> | recurring | in
    I swim <twice a week> | recurring |
    Rent is 900 euros <a month> | recurring |
    Who was I working for <last summer>? | at |
    Which city did I live in <two years ago>? | at |
    What was I working on <last week>? | at |
    What did we talk about <yesterday>? | at |
    I work <Monday to Friday> | recurring |
    It is due <on the 1st of every month> | recurring | on
    I was there <for 2-3 years> | duration | for
    I sold it <around 2019> | at | around
    I like <Mondays> | recurring |
    """),
)
def test_span_role_and_lead(marked, role, lead):
    phrase = only(marked.replace("<", "").replace(">", ""))
    assert (phrase.start, phrase.end) == (marked.index("<"), marked.index(">") - 1)
    assert (phrase.role, phrase.lead) == (role, lead)


@pytest.mark.parametrize(
    ("text", "first", "last", "inclusive"),
    table("""
    2015-2019 | 2015 | 2019 |
    2015–19 | 2015 | 2019 |
    between 2007 and 2009 | 2007 | 2009 |
    from Jan, 1981 to Jan, 1984 | 1981-01 | 1984-01 |
    March to June 2020 | 2020-03 | 2020-06 |
    November to February 2020 | 2019-11 | 2020-02 |
    May through October | 2025-05 | 2025-10 | yes
    from 2017 to the end of 2021 | 2017 | 2021 | yes
    3-7 May 2020 | 2020-05-03 | 2020-05-07 | yes
    May 3-7, 2020 | 2020-05-03 | 2020-05-07 | yes
    from next Wednesday to Sunday | 2025-08-27 | 2025-08-31 | yes
    from now until Friday | 2025-08-20 | 2025-08-22 | yes
    for two weeks starting 1 May 2024 | 2024-05-01 | 2024-05-15 |
    """),
)
def test_ranges(text, first, last, inclusive):
    phrase = only(text)
    reading = phrase.past
    assert (phrase.role, phrase.start, phrase.end) == ("range", 0, len(text))
    assert (reading.first.iso(), reading.last.iso(), reading.inclusive) == (first, last, bool(inclusive))


def test_an_end_is_inclusive_when_it_names_the_last_day_or_says_so():
    assert all(only(text).past.inclusive for text in ("until 23 October", "thru march", "until the end of 2021"))
    assert not any(only(text).past.inclusive for text in ("until March", "until 2008", "on 23 October"))


def test_a_rescheduling_may_run_backwards():
    reading = only("The exam moved from September 15 to September 1").future
    assert (reading.first.iso(), reading.last.iso()) == ("2025-09-15", "2025-09-01")


@pytest.mark.parametrize(
    ("text", "length", "since"),
    [
        ("for three years", (3, "year"), "2022"),
        ("for 6 yrs now", (6, "year"), "2019"),
        ("for the past two months", (2, "month"), "2025-06"),
        ("for a decade", (10, "year"), "2015"),
        ("for two and a half years", (2.5, "year"), "2023"),
        ("for 2 years and 3 months", (27, "month"), "2023-05"),
        ("a fortnight", (2, "week"), "2025-08"),
    ],
)
def test_durations(text, length, since):
    phrase = only(text)
    assert (phrase.role, phrase.end, phrase.length, phrase.past.first.iso()) == ("duration", len(text), length, since)


def test_what_a_phrase_leaves_out():
    assert not only("June 18").has_year
    assert only("June 18, 2020").has_year
    assert only("on Friday").has_year
    assert not only("at 9:30").has_date
    assert only("I read it in two days").reading("past") is None


def test_a_length_before_a_full_range_leaves_the_range_whole():
    assert [p.role for p in find_times("for three years, from 2018 to 2021", NOW)] == ["duration", "range"]


def test_a_wrapped_line_runs_on_and_a_short_one_does_not():
    wrapped = "We lived in a small flat over the old bakery by the canal until August\n2019."
    assert only(wrapped).past.first.iso() == "2019-08"
    assert only("see you in August\n3 things to bring").past.first.precision == "month"


def test_a_list_vouches_for_its_members():
    assert [p.past.first.iso() for p in find_times("It was 2022, not 2021.", NOW)] == ["2022", "2021"]


@pytest.mark.parametrize(
    "text",
    """I may march on. These 2 may be wrong. This may not work. She sat in the sun. They plan to wed.
    I talked to June. A gift from April. May is my sister. It was written by May. June's dog barks.
    I own a Pixel 7. I drive a 2018 Corolla. It costs 2000 euros. I teach Year 11. It runs Windows 2000.
    I have an RTX 2080. I live in flat 2019. My rent went to 1950. Rent rose from 1900 to 2100. I paid $2019.
    Say it in 2000 words. She is 17 years old. My 5-year-old sings. Get a second opinion. It is my last day.
    That was the last time. It is my first day. I quit the day job. I work night shifts. My last year at school.
    I live on the 5th floor. I am in my 30s. We use monday.com here. I drive an Audi Q3. Open 24/7. See John 3:16.
    We have a Christmas tree. I took a two week holiday. One day I will. The next day we left. Two years later we met.
    We are in week 10. Call 555-2019. Use version 1.2.30. Due 03/04/2024. On 31 February 2024. On 2024-13-45.
    I teach Sunday school. I love the Black Friday sales. I get 25 days of leave. I live at 1942. My 1930s Leica.
    That was 9999 years ago. I drank three quarters of it.""".replace("\n    ", " ").split(". "),
)
def test_no_phrase(text):
    assert find_times(text, NOW) == []


def test_the_speakers_wall_clock_decides_the_day():
    now = datetime.fromisoformat("2025-05-02T00:30+10:00")
    assert only("yesterday", now).past.first.start == datetime(2025, 5, 1, tzinfo=UTC)


def test_resolve_relative_dates_only_what_depends_on_now():
    text = "I went yesterday, as in May 2019 and two years ago. I swim on Mondays."
    assert resolve_relative(text, NOW) == (
        "I went yesterday [2025-08-19], as in May 2019 and two years ago [2023]. I swim on Mondays."
    )


@pytest.mark.parametrize(
    "expected",
    [
        "I went there on Friday [2025-08-15].",
        "On Friday [2025-08-15], I adopted a cat.",
        "I'll go on Monday [2025-08-25].",
        "It was moved to Monday [2025-08-25].",
        "We met last week [2025-08-11/2025-08-17].",
        "We met last summer [2024-06/2024-08].",
        "I was born on June 18.",
    ],
)
def test_resolve_relative_follows_tense_and_gives_a_stretch_by_its_ends(expected):
    assert resolve_relative(re.sub(r" \[.*\]", "", expected), NOW) == expected


def test_a_weekday_says_which_date_is_likelier():
    assert only("Saturday the 13th").reading().first.iso() == "2025-09-13"


WORDS = sorted({*vocabulary.OPENING, *context.LEADS, *vocabulary.listed("now and / . : ' 0 1 12 31 99 9999")})
COMMON = st.sampled_from(sorted(vocabulary.listed("the a of ago from to in last next - , 2 15 2020 May week years")))
TEXTS = st.text() | st.lists(
    st.tuples(st.sampled_from(WORDS) | COMMON | st.text(max_size=2), st.sampled_from([" ", " ", ""])).map("".join)
).map("".join)
MOMENTS = st.datetimes(datetime(YEARS[0], 1, 1), datetime(YEARS[-1], 12, 31), timezones=st.just(UTC))


@seed(1)
@settings(max_examples=1500, deadline=None, database=None)
@given(TEXTS, st.just(NOW) | MOMENTS)
def test_any_text_gives_ordered_phrases_with_real_periods(text, now):
    done = 0
    for phrase in find_times(text, now):
        assert done <= phrase.start < phrase.end <= len(text)
        done = phrase.end
        assert (phrase.reading() is None) == (phrase.role == "recurring")
        for reading in filter(None, (phrase.past, phrase.future)):
            assert (reading.last is not None) == (phrase.role == "range")
            for period in filter(None, (reading.first, reading.last)):
                assert period.start < period.end
                assert period.start.year in YEARS
    assert len(resolve_relative(text, now)) >= len(text)


@pytest.mark.parametrize(
    "piece", ["1", "1-", "1/", "late ", "a day after ", "May to ", "about 2 ", "every monday, ", "2 years and ", "é1"]
)
def test_work_grows_in_step_with_the_text(piece, monkeypatch):
    looks, look = [], tokens.Tokens.__getitem__
    monkeypatch.setattr(tokens.Tokens, "__getitem__", lambda self, at: looks.append(at) or look(self, at))
    find_times(piece * 100, NOW)
    short = len(looks)
    find_times(piece * 1000, NOW)
    assert len(looks) - short <= 12 * short


def test_importing_loads_no_parser():
    code = "import sys, kg_ingest.dates; sys.exit('spacy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


@pytest.mark.parametrize(
    ("text", "last"),
    [
        ("I joined in 2012. Two years later I left.", "2014"),
        ("We met in March 2019 and married six months later.", "2019-09"),
        ("I was there from 2010 to 2014, and moved the following year.", "2015"),
        ("I retired in 2020, and sold up a year earlier.", "2019"),
        ("I got Mochi in October 2021, after Kuro died in August that year.", "2021-08"),
        ("I joined in 2012. Three weeks later I left.", "2012"),
        ("I joined in 2012. Ninety years later it will be over.", "2012"),
    ],
)
def test_a_date_is_counted_from_the_one_before_it_if_that_is_fine_enough(text, last):
    assert find_times(text, datetime(2025, 8, 20, tzinfo=UTC))[-1].past.first.iso() == last
