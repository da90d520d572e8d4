"""The words around a time: its preposition, and the signs that "May", "sat" or "2000" means something else."""

from __future__ import annotations

from kg_ingest.dates.phrases import Role
from kg_ingest.dates.vocabulary import listed

_LEADS: dict[Role, str] = {
    "at": "at, on, in, to, for, during, over, within, throughout, around, about, circa, as of, as from, as at, "
    "starting, effective, beginning, commencing",
    "since": "since, from, on or after, no earlier than, as early as",
    "until": "until, til, till, untill, thru, through, up to, up until, up till",
    "before": "before, prior to, earlier than",
    "after": "after, later than, greater than",
    "by": "by, no later than, not later than, on or before, as late as",
    "range": "between",
}
LEADS: dict[str, Role] = {lead: role for role, leads in _LEADS.items() for lead in leads.split(", ")}
OPEN_ENDS: dict[str, Role] = {"later": "since", "after": "since", "earlier": "by", "before": "by"}
STARTING = listed("starting effective beginning commencing")  # these may take a second preposition
THROUGH = listed("through thru")
JOINING = THROUGH | listed("- to until til till untill")
HEDGES = listed("about around roughly approximately approx exactly")
COUNT_HEDGES = listed("nearly almost just only over under like maybe")
COUNT_HEDGES |= {
    "more than",
    "less than",
    "at least",
    "close to",
}
BEING = listed("am is are was were be been m re im i'm not i you we he's she's it's")
SERVING = listed("work works worked working play plays played playing looking vote voted shop shopping")
PHRASAL = listed("i you we been go goes going went drop dropped stop stopped come came swing pass passed get got")
FILLERS = {"since": "ever", "in": "back", "around": "back"}
RETURNING = listed(
    "be am is are was were i'm im m re come came comes coming go goes went going get gets got getting move moves "
    "moved moving fly flew flying head heading switched"
)

# The prepositions after which a doubtful word is surely a time.
BOUNDING = frozenset(lead for lead, role in LEADS.items() if role == "until") | STARTING | {"since", "as of", "as from"}
BEFORE_MONTH = BOUNDING | {"in", "during", "throughout", "before", "after", "by", "prior to", "no later than"}
BEFORE_YEAR = BEFORE_MONTH - {"by", "up to"} | {"circa", "as at", "earlier than", "later than", "greater than"}
BEFORE_DAY = BOUNDING | {"on", "by", "before", "after", "from"}
BEFORE_HOUR = BOUNDING | {"at", "by", "before", "after", "from", "around"}
BEFORE_SEASON = BEFORE_MONTH | {"over", "for"}
BEFORE_HOLIDAY = BEFORE_DAY | {"at", "over", "for", "around", "during", "in"}

NAMED_FOR_DAYS = listed("school league roast best times service services")
ALSO_WORDS = listed("mon wed weds sat sun")
SCHEDULING = listed(
    "deadline due date dated booked book scheduled planned planning set slated pushed postponed delayed rescheduled "
    "moved shifted slipped bumped extended forward launch release wedding birthday anniversary exam appointment "
    "meeting trip flight lease contract starts start valid"
)
RESCHEDULING = listed("moved pushed postponed rescheduled shifted slipped bumped changed forward")
COPULAS = listed("is was be it's its now")
AUTHORING = listed(
    "written made painted recommended told taught run owned managed led named called invited sent look inspired"
)
AMOUNTS = listed(
    "rent price cost costs salary pay pays paid paying earn earns budget sold bought rating score raised rose "
    "increased dropped charge charges spend spent worth calories elo "
    "total fee sum pin code"
)
COUNTED = listed(
    "% $ € £ k euro euros eur dollar dollars usd bucks pound pounds gbp quid yen rupees kr francs words steps calories "
    "kcal miles km kg lbs metres meters feet ft people users pages points pieces rows lines items times percent rpm "
    "years months weeks days hours minutes seconds ms mg ml per"
)
DETERMINERS = listed("the a an my your his her our their whose that every each")
NEGATIONS = listed("t not never havent hasnt hadnt first best worst")
# After a length, these make it an age or a gap between events.
NOT_LENGTH = listed("old older younger later earlier apart late early away ahead behind pregnant")
MEASURING = listed("of from notice off left per")
# Words that cannot be the noun of "the 5th floor" or "a 2018 Corolla".
FUNCTION_WORDS = listed(
    "i we you he she they it my our his her their the a an and but or so then when while because as at in on to for "
    "from with by until till through after before since is was are were will now too instead though that this next "
    "last already still not if which where i'm im it's lol btw onwards onward"
)

# Enough of tense to choose between last Friday and next, where no parse is at hand.
PAST = listed("was were had did went got saw met took made came left bought sold ran began won lost gave found ate")
FUTURE = listed("will ll shall gonna going planning plan plans due booked scheduled excited")
