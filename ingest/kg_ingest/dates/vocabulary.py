"""The words that name times. The words around them, which say whether a time is meant, are in `context`."""

from __future__ import annotations

from typing import Literal

from kg_ingest.dates.phrases import Unit
from kg_ingest.periods import Precision

Part = Literal["early", "mid", "late", "end", "earlier", "later", "rest"]


def listed(words: str) -> frozenset[str]:
    return frozenset(words.split())


def _numbered(groups: str, first: int = 1, step: int = 1) -> dict[str, int]:
    return {word: first + step * at for at, group in enumerate(groups.split()) for word in group.split("/")}


MONTHS = _numbered(
    "january/jan february/feb/febuary march/mar april/apr may june/jun july/jul august/aug september/sep/sept "
    "october/oct november/nov december/dec"
)
WEEKDAYS = _numbered(
    "monday/mon tuesday/tue/tues wednesday/wed/weds/wensday thursday/thu/thur/thurs friday/fri saturday/sat sunday/sun",
    first=0,
)
SEASONS = _numbered("spring summer autumn/fall winter", first=3, step=3)  # the first month, north of the equator
DECADES = _numbered("twenties thirties forties fifties sixties seventies eighties nineties", first=20, step=10)
TENS = _numbered("twenty thirty forty fifty sixty seventy eighty ninety", first=20, step=10)
NUMBERS = TENS | _numbered(
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen "
    "eighteen nineteen"
)
ORDINALS = {"thirtieth": 30} | _numbered(
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth "
    "fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
VAGUE = listed("few several")

UNITS: dict[str, tuple[int, Unit]] = {
    "decade": (10, "year"),
    "year": (1, "year"),
    "quarter": (3, "month"),
    "month": (1, "month"),
    "fortnight": (2, "week"),
    "week": (1, "week"),
    "day": (1, "day"),
    "hour": (1, "hour"),
    "minute": (1, "minute"),
}
INITIALS = {"y": "year", "w": "week", "d": "day", "h": "hour"}  # as in "3w ago"; "m" has two meanings
SMALLER: dict[Unit, tuple[int, Unit]] = {
    "year": (12, "month"),
    "month": (30, "day"),
    "week": (7, "day"),
    "day": (24, "hour"),
    "hour": (60, "minute"),
}
# What "this", "last" and "next" count in. A quarter is known to about a season.
CALENDAR: dict[str, Precision] = {
    "decade": "decade",
    "year": "year",
    "quarter": "season",
    "month": "month",
    "week": "week",
}
DAYS = {"yesterday": -1, "today": 0, "tonight": 0, "tomorrow": 1}
DAY_PARTS = listed("morning afternoon evening night lunchtime")
HOURS = {"noon": 12, "midday": 12, "midnight": 0}
STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "current": 0, "next": 1, "coming": 1, "upcoming": 1}
STEPS |= {"following": 1}
WORKING = listed("working work business")
ENDS = {"eoy": "year", "eoq": "quarter", "eom": "month", "eow": "week"}
PRESENT = listed("now present date")
PARTS: dict[str, Part] = {
    "early": "early",
    "beginning": "early",
    "start": "early",
    "mid": "mid",
    "middle": "mid",
    "late": "late",
    "end": "end",
    "earlier": "earlier",
    "later": "later",
    "rest": "rest",
    "remainder": "rest",
    "remaining": "rest",
}

# (days from Easter,), (month, day), or (month, weekday, which one, days after it).
# Feasts whose date depends much on the country, such as Mother's Day, are left out.
HOLIDAYS: dict[str, tuple[int, ...]] = {
    "christmas": (12, 25),
    "christmas day": (12, 25),
    "christmas eve": (12, 24),
    "boxing day": (12, 26),
    "new year eve": (12, 31),
    "new years eve": (12, 31),
    "nye": (12, 31),
    "hogmanay": (12, 31),
    "new year": (1, 1),
    "new years": (1, 1),
    "new year day": (1, 1),
    "new years day": (1, 1),
    "valentines": (2, 14),
    "valentines day": (2, 14),
    "st patricks day": (3, 17),
    "st . patricks day": (3, 17),
    "saint patricks day": (3, 17),
    "april fools day": (4, 1),
    "earth day": (4, 22),
    "may day": (5, 1),
    "juneteenth": (6, 19),
    "halloween": (10, 31),
    "bonfire night": (11, 5),
    "memorial day": (5, 0, -1, 0),
    "labor day": (9, 0, 1, 0),
    "thanksgiving": (11, 3, 4, 0),
    "thanksgiving day": (11, 3, 4, 0),
    "black friday": (11, 3, 4, 1),
    "cyber monday": (11, 3, 4, 4),
    "mlk day": (1, 0, 3, 0),
    "presidents day": (2, 0, 3, 0),
    "columbus day": (10, 0, 2, 0),
    "veterans day": (11, 11),
    "canada day": (7, 1),
    "bastille day": (7, 14),
    "australia day": (1, 26),
    "anzac day": (4, 25),
    "shrove tuesday": (-47,),
    "pancake day": (-47,),
    "ash wednesday": (-46,),
    "palm sunday": (-7,),
    "good friday": (-2,),
    "easter": (0,),
    "easter day": (0,),
    "easter sunday": (0,),
    "easter monday": (1,),
}

_TYPED = {
    "yesterday": "yday yesterdy yest ystrdy ystdy ysterday",
    "today": "2day tdy tday",
    "tonight": "tonite 2nite 2night",
    "tomorrow": "tmrw tmr tmw tmrow tomoz tomorow tommorow tommorrow 2moro 2morrow 2mrw",
    "morning": "mornin",
    "evening": "evenin",
    "year": "yr",
    "years": "yrs",
    "month": "mth mnth mo",
    "months": "mths mnths mos",
    "week": "wk",
    "weeks": "wks",
    "weekend": "wknd wkend",
    "hour": "hr",
    "hours": "hrs",
    "minute": "min",
    "minutes": "mins",
    "night": "nite",
    "afternoon": "arvo",
    "next": "nxt",
    "christmas": "xmas",
    "valentines": "valentine's",
    "patricks": "patrick's",
    "fools": "fool's",
    "'": "’ ‘",
    "-": "– — ‑ ~",
}
SPELLINGS = {typed: word for word, forms in _TYPED.items() for typed in forms.split()}
# "Last week's meeting" names a time; "June's dog" does not.
SPELLINGS |= {f"{word}'s": word for word in (*UNITS, *DAYS, *DAY_PARTS, *SEASONS, *WEEKDAYS, "weekend")}
SPELLINGS |= {"yr's": "year", "mon's": "mon's", "sun's": "sun's"}

REPEATED = frozenset(
    {*SEASONS, *DAY_PARTS, *(day for day in WEEKDAYS if day.endswith("day")), "weekend", "weekday", "weeknight"}
)
FREQUENCIES = listed("hourly daily nightly weekly fortnightly monthly quarterly yearly annually everyday")
TIMES = listed("once twice thrice")

# A text with no digit and none of these names no time.
_NOUNS = {*UNITS, *REPEATED, *CALENDAR}
_TELLING = {*_NOUNS, *(f"{noun}s" for noun in _NOUNS), *MONTHS, *WEEKDAYS, *DECADES, *DAYS, *HOURS, *FREQUENCIES}
_TELLING |= {
    *ORDINALS,
    "clock",
    "oclock",
    "pm",
    "thousand",
    "nineteen",
    "twenty",
    "ytd",
    "hundred",
    "workweek",
    *ENDS,
    *(name.split()[-1] for name in HOLIDAYS),
}
TELLING = frozenset(_TELLING | {typed for typed, word in SPELLINGS.items() if word in _TELLING})
# Besides digits, the words with which a phrase can begin, once its preposition is set aside.
OPENING = frozenset(
    {*_TELLING, *NUMBERS, *VAGUE, *STEPS, *PARTS, *TIMES, *(name.split()[0] for name in HOLIDAYS)}
    | listed("the a an ' q h half couple every each per most another now calendar final")
)
