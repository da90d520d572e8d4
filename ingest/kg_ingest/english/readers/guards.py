"""Whether a phrase can be the object of a phrasing, where its type alone does not say."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from kg_ingest.catalogue import Relation
from kg_ingest.dates import TimePhrase
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import CLASSES, KINDS
from kg_ingest.english.mentions import split_role
from kg_ingest.english.readers.fitting import Fit, fit, looks_like_firm, rare_kind
from kg_ingest.english.readers.worth import is_specific
from kg_ingest.english.syntax.frames import PREQUELS, SEQUELS
from kg_ingest.english.syntax.phrases import Phrase
from kg_ingest.english.timing import Sense, dates, is_planned

_AWAY = frozenset(
    [
        "holiday",
        "holidays",
        "vacation",
        "trip",
        "conference",
        "visiting",
        "visit",
        "hotel",
        "airbnb",
        "travelling",
        "traveling",
        "honeymoon",
        "layover",
        "tourist",
        "sightseeing",
        "wedding",
        "weekend",
        "fortnight",
        "nights",
        "greetings",
    ]
)
_FORCES = ("army", "navy", "military", "force", "marine")


@dataclass(frozen=True)
class Phrasing:
    relation: Relation
    sense: Sense
    words: tuple[str, ...]  # those after the verb
    needs_evidence: bool


def object_fit(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit:
    """A relation's own guard decides where it has an opinion. Otherwise the object's type does."""
    relation = phrasing.relation
    is_open = (relation.independent and relation.name != "owns") or relation.name in (
        "studies",
        "works_on",
        "hobby",
        "led_by",
    )
    if is_open and not _worth_an_open_list(phrase, relation, clause):
        return Fit.NO
    guard = _GUARDS.get(relation.name)
    verdict = guard(phrase, phrasing, clause) if guard else None
    return verdict if verdict is not None else fit(phrase, "" if relation.inverse else relation.type, clause.discourse)


def _only_if(evident: object) -> Fit:
    return Fit.EVIDENT if evident else Fit.NO


def _possession(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    """Owning, using and subscribing share their verbs, so the object's kind tells them apart."""
    relation, verb = phrasing.relation.name, clause.frame.verb
    if phrase.pronoun:
        return None
    if relation == "owns" and verb in ("drive", "ride") and phrase.indefinite and not phrase.vague:
        return Fit.EVIDENT
    kind = phrase.kind or (rare_kind(phrase) if phrase.is_name or verb in ("drive", "bank", "use") else None)
    return _only_if(kind.relation == relation and verb != "go") if kind and kind.relation else None


def _institution(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    """A club, a school or a business is known by its noun."""
    relation, frame = phrasing.relation.name, clause.frame
    if phrase.pronoun:
        return None
    if relation == "member_of" and phrase.owner and not phrase.kind:
        return Fit.NO
    if (
        relation == "studies_at"
        and frame.verb in ("do", "start")
        and frame.direct
        and frame.direct[0].kind is KINDS["degree"]
    ):
        return _only_if(phrase not in frame.direct and phrase.is_name)
    wanted = {"member_of": "club", "studies_at": "school", "runs": "business"}[relation]
    if phrase.kind and phrase.kind.type == wanted:
        merely_has = relation == "runs" and frame.verb == "have" and phrase.lowers[0] != "own"
        habitual = frame.tense == "present" and not frame.progressive and phrase.bare
        errand = wanted == "school" and frame.verb in ("go", "be") and not (phrase.is_name or habitual)
        return Fit.POSSIBLE if merely_has or errand else Fit.EVIDENT
    if relation == "runs" and frame.verb in ("run", "own") and looks_like_firm(phrase):
        return Fit.EVIDENT
    found = fit(phrase, "organization", clause.discourse)
    return found if frame.verb == "attend" and frame.tense == "present" else min(found, Fit.POSSIBLE)


def _residence(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    """Arriving or being somewhere is living there only when nothing says that it is a visit."""
    frame = clause.frame
    if (frame.verb == "move" and frame.passive and not phrase.is_name) or (frame.verb == "stay" and phrase.determiner):
        return Fit.NO
    if (
        frame.verb in ("rent", "own")
        and frame.direct
        and not (frame.direct[0].kind is KINDS["property"] or frame.direct[0].head in ("room", "place", "studio"))
    ):
        return Fit.NO
    if frame.verb in ("land", "arrive", "leave"):
        moving = "for good" in frame.adverbs or bool(clause.sentence & {"moved", "move", "boxes", "unpacking"})
        return None if moving or clause.discourse.has_told("lives_in", "grew_up_in") else Fit.NO
    return Fit.NO if phrasing.needs_evidence and is_away(clause) else None


def _employer(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    """One can be "at" or "with" many things. Only some of them are employers."""
    frame, kind, last = clause.frame, phrase.kind, phrasing.words[-1:]
    named_firm = phrase.is_name and looks_like_firm(phrase)
    person = phrase.core[-1].entity == "PERSON" and not looks_like_firm(phrase)
    if phrasing.words == ("in",):
        labelled = phrase.is_name and phrase.core[-1].entity == "ORG" and not kind
        return _only_if(phrase.head in _FORCES or (frame.verb == "work" and (looks_like_firm(phrase) or labelled)))
    if not phrasing.needs_evidence:
        return None
    if last == ("at",) and phrase.bare:
        # In lower case, a firm's name may be an ordinary word.
        plain = clause.is_note and not kind and len(phrase.words) <= 2 and frame.adverbs & {"now", "still"}
        if (plain and fit(phrase, "organization", clause.discourse)) or (phrase.is_name and kind and kind.brands):
            return Fit.EVIDENT
    supplier = phrasing.words == ("with",) and kind and kind.type in ("service", "club", "subscription")
    favour = last == ("for",) and frame.verb != "work" and person
    visit = frame.verb in ("be", "stay") and (
        any(_names_a_day(time) for time in dates(frame))
        or (phrase.head in ("hotel", "hostel", "inn") and frame.verb == "stay")
    )
    if supplier or favour or visit or (kind and not kind.brands and kind.type != "business"):
        return Fit.NO
    if frame.verb == "leave":
        return None if named_firm or clause.discourse.has_told("works_at") else Fit.NO
    hired = frame.verb in ("start", "sign") and phrase.is_name
    career = bool(dates(frame)) and bool(clause.sentence & {"at", "job", "work"})
    if phrasing.words == ("with",):
        return None if (hired or career) and not person else _only_if(named_firm)
    return _only_if(named_firm) if frame.verb in ("move", "return", "go", "transfer") else None


def _names_a_day(time: TimePhrase) -> bool:
    said = time.reading()
    return time.role == "at" and said is not None and not said.first.coarse


def _occupation(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    """An unlisted noun is a job only where it is said of a person, or held at a firm."""
    frame = clause.frame
    if phrasing.words == ("in",):
        return _only_if(phrase.bare and not (phrase.is_name or phrase.vague) and len(frame.arguments) <= 2)
    if frame.verb == "make":
        return _only_if(frame.passive and phrase.bare and not phrase.adjectival)
    if not frame.verb and (
        phrase.plural
        or "same" in phrase.lowers
        or (phrase.determiner == "the" and frame.previous and not frame.previous.verb)
    ):
        return Fit.NO
    if phrase.kind:
        return None
    firms = frame.after("at", "for", "with")
    if frame.verb == "serve" or (frame.verb == "be" and not firms and all(p.type != "person" for p in clause.people)):
        return Fit.NO
    titled = phrase.determiner in ("a", "an", "the") and not (phrase.vague or split_role(phrase))
    held = frame.verb in ("be", "") and not phrasing.words and firms and firms[0].is_name
    return Fit.EVIDENT if titled and held and phrase.head not in CLASSES["no_occupation"] else None


def _charge(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit:
    """What someone leads is a piece of work. "I own" says that only of a project."""
    type_ = phrase.kind.type if phrase.kind else None
    if type_ not in (None, "project", "team", "tool", "occasion") or phrase.vague or split_role(phrase):
        return Fit.NO
    possessed = clause.first_person and clause.frame.verb == "own" and type_ != "project"
    return _only_if(not possessed and (phrase.alias or not phrase.indefinite))


def _partner(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    """Seeing Ana is dating her. Seeing Dr Lee on Friday is not."""
    frame = clause.frame
    if frame.verb == "be" and phrasing.words == ("with",) and (frame.after("at", "in") or phrase.plural):
        return Fit.NO  # "at the park with friends"
    if frame.verb != "see":
        return None
    appointment = any(time.role == "at" for time in dates(frame)) or phrase.lowers[0] in CLASSES["honorific"]
    return _only_if(
        frame.progressive and not appointment and (phrase.alias or phrase).is_name and not split_role(phrase)
    )


def _medicine(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    """A name that someone "takes" from day to day is a medicine."""
    frame = clause.frame
    daily = frame.verb == "take" and frame.tense == "present" and not frame.after("to")
    return Fit.EVIDENT if daily and phrase.is_name and phrase.bare and not phrase.kind else None


def _pastime(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    """Going hiking once is no hobby."""
    frame = clause.frame
    return Fit.NO if phrase.owner or (frame.verb == "go" and frame.tense == "past" and not frame.outer) else None


def _assignment(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    return Fit.NO if phrase.indefinite and not phrase.alias and clause.frame.verb != "work" else None


def _office(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    return None if clause.frame.verb else Fit.NO


def _club(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    return Fit.NO if clause.frame.verb == "sign" and not phrase.is_name else None


def _origin(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    return Fit.NO if clause.frame.has("back") else None


_GUARDS: dict[str, Callable[[Phrase, Phrasing, Clause], Fit | None]] = {
    **dict.fromkeys(("owns", "uses", "subscribes_to"), _possession),
    **dict.fromkeys(("member_of", "studies_at", "runs"), _institution),
    **dict.fromkeys(("on_team", "works_on"), _assignment),
    "lives_in": _residence,
    "works_at": _employer,
    "works_as": _occupation,
    "holds_position": _office,
    "led_by": _charge,
    "has_partner": _partner,
    "takes": _medicine,
    "hobby": _pastime,
    "plays_for": _club,
    "comes_from": _origin,
}


def _worth_an_open_list(phrase: Phrase, relation: Relation, clause: Clause) -> bool:
    """Anything at all can be liked, used or studied, so these relations need more than their verb."""
    frame = clause.frame
    if phrase.pronoun:
        meant = clause.mention(phrase)
        near = meant is not None and any(
            meant.text.lower() == claim.object.text.lower() for claim in clause.discourse.claims[-2:] if claim.object
        )
        return near and (frame.tense != "past" or relation.name not in ("likes", "dislikes"))
    if phrase.kind and phrase.kind.relation == relation.name and phrase.determiner not in ("this", "that", "some"):
        return True
    if not is_specific(phrase, dated=relation.name in ("led_by", "works_on", "prefers")):
        return False
    if relation.name in ("likes", "dislikes"):
        return (frame.tense == "present" or "use" in frame.outer) and not frame.progressive and not phrase.owner
    return bool(frame.subjects or phrase.is_name) and not (
        relation.name in ("uses", "studies") and is_planned(frame, "state") and not dates(frame)
    )


def is_away(clause: Clause) -> bool:
    """Whether being somewhere is a visit: the sentence says so, or the stay is short."""
    for phrase in dates(clause.frame):
        said = phrase.reading()
        if phrase.length:
            if phrase.length[1] in ("day", "week", "hour"):
                return True
        elif said and phrase.role != "since" and not phrase.lead.startswith("as of"):
            stay = (said.last or said.first).end - said.first.start
            if stay.days < 45 and (
                phrase.role != "until" or abs((said.first.start.date() - clause.now.date()).days) < 45
            ):
                return True
    frame = clause.frame
    passing = (
        frame.verb == "be"
        and frame.tense == "past"
        and not (dates(frame) or frame.adverbs & (SEQUELS | PREQUELS) or frame.has("before") or frame.has("after"))
    )
    return passing or not clause.sentence.isdisjoint(_AWAY)
