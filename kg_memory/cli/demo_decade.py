"""Ten years of a made-up person's chats, for the browser to show."""

from __future__ import annotations

from datetime import UTC, datetime

from dateutil.relativedelta import relativedelta

from kg_memory import Memory

# Each message is (when it was said, what was said). None names a year, so the whole story can move with the calendar.
DECADE = (
    ("2016-02-08", "Hi, I'm Iris. I live in Bristol and I work at Harbour Books."),
    ("2016-02-09", "I'm vegetarian, and I'm allergic to penicillin."),
    ("2016-04-17", "I used to live in Cardiff. My brother Owen still lives there."),
    ("2016-06-05", "I took up climbing last month and I'm hooked."),
    ("2016-10-02", "I started studying cartography in September."),
    ("2017-03-12", "We adopted a cat yesterday! Her name is Miso."),
    ("2017-08-20", "My best friend Hana lives in Kyoto. She works as a potter."),
    ("2018-06-30", "I finished studying cartography last week."),
    ("2018-09-04", "Big news: I moved to Berlin on Saturday!"),
    ("2018-09-18", "I started at Nordlicht Maps last Monday. I work as a cartographer."),
    ("2018-11-11", "I've been learning German since October."),
    ("2019-04-07", "I bought a Brompton yesterday."),
    ("2019-10-13", "I've been dating Tomas since the summer. Tomas works as a nurse."),
    ("2020-05-03", "I gave up climbing in March. I started running in April."),
    ("2020-11-22", "Owen moved to Glasgow last month."),
    ("2021-03-14", "I'm not vegetarian anymore, by the way."),
    ("2021-08-09", "We moved to Copenhagen last week."),
    ("2021-09-07", "I joined Fjord Labs on 1 September. My manager is Astrid."),
    ("2021-09-26", "Tomas started at Rigshospitalet this month."),
    ("2021-11-14", "Astrid lives in Malmö, so we only overlap three days a week."),
    ("2022-02-06", "I started learning Danish in January."),
    ("2022-06-19", "Tomas and I got married yesterday!"),
    ("2022-10-09", "I was diagnosed with asthma last week. I take Symbicort now."),
    ("2023-05-21", "Our daughter Freya was born on 12 May."),
    ("2023-09-03", "I sold the Brompton last week and bought a cargo bike."),
    ("2024-01-14", "Please keep your answers short."),
    ("2024-03-10", "I was promoted to design lead last week."),
    ("2024-07-07", "Hana moved to Osaka in June. She has a son called Ren."),
    ("2024-11-17", "I took up the cello last year, did I ever tell you?"),
    ("2025-02-02", "Freya is allergic to eggs."),
    ("2025-04-13", "I left Fjord Labs in March. I started at Atlas Studio last Monday."),
    ("2025-06-15", "We got a dog last weekend, a beagle called Pixel."),
    ("2025-08-24", "Owen works at Clyde Marine."),
    ("2025-09-14", "Tomas speaks Portuguese. He supports Benfica."),
    ("2025-10-05", "Freya loves dinosaurs."),
    ("2025-11-23", "Pixel is allergic to chicken. Any ideas for treats?"),
    ("2026-02-08", "We're moving to Lisbon in September next year."),
)


def tell_decade(memory: Memory, user_id: str, today: datetime) -> None:
    """The story ends within the year before `today`, so that its last plan is always still ahead."""
    days = [datetime.fromisoformat(day).replace(hour=18, tzinfo=UTC) for day, _ in DECADE]
    shift = relativedelta(years=relativedelta(today, days[-1]).years - (today < days[-1]))
    for number, (day, (_, text)) in enumerate(zip(days, DECADE, strict=True)):
        message = {"role": "user", "content": text, "id": f"decade-{number}"}
        memory.add([message], user_id=user_id, observed_at=day + shift, session_id=f"decade-{number}")
