"""Match a frame against the catalogue's phrasings."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from kg_ingest.dates import TimePhrase
from dataclasses import dataclass

from kg_ingest.catalogue import Catalogue, Relation
from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import ANYONE, PERSONAL, Clause, denied
from kg_ingest.english.fitting import Fit, fit, looks_like_firm, rare_kind
from kg_ingest.english.frames import PREQUELS, SEQUELS, Argument, Frame
from kg_ingest.english.lexicon import CLASSES, KINDS, Kind, kind_named
from kg_ingest.english.mentions import split_role
from kg_ingest.english.phrases import Phrase, spelled
from kg_ingest.english.timing import Sense, dates, is_planned
from kg_ingest.english.worth import is_specific

_AWAY = frozenset("holiday holidays vacation trip conference visiting visit hotel airbnb travelling traveling honeymoon layover tourist sightseeing wedding weekend fortnight nights greetings".split())
_LINKS = CLASSES["preposition"] | CLASSES["particle"]


@dataclass(frozen=True)
class Phrasing:
    relation: Relation
    sense: Sense
    words: tuple[str, ...]  # those after the verb
    needs_evidence: bool


@dataclass
class Match:
    phrasing: Phrasing
    argument: Argument | None
    objects: list[Phrase]
    score: float


class Phrasings:
    """The catalogue, indexed by verb."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.by_verb: dict[str, list[Phrasing]] = defaultdict(list)
        for relation in catalogue.values():
            senses: dict[Sense, tuple[str, ...]] = {"state": relation.phrasings, "begin": relation.begins, "end": relation.ends}
            for sense, texts in senses.items():
                for text in texts:
                    verb, *rest = text.lower().removesuffix("?").split() or [""]
                    words = tuple(word for word in rest if word not in ("a", "an", "the"))
                    self.by_verb[verb].append(Phrasing(relation, sense, words, text.endswith("?")))

    def read(self, clause: Clause) -> list[Claim]:
        """The best reading of each argument: "I work at Acme as a nurse" has two."""
        best: dict[Argument | None, Match] = {}
        for phrasing in self.by_verb.get(clause.frame.verb or "be", ()):
            for match in _matches(phrasing, clause):
                if match.argument not in best or match.score > best[match.argument].score:
                    best[match.argument] = match
        alone = best.pop(None, None)
        matches = list(best.values())
        if alone and (not matches or (alone.phrasing.sense != "end" and all(m.phrasing.sense == "end" for m in matches))):
            matches.append(alone)  # "moved here from Leeds"
        # "Moved from A to B" is one change.
        arrivals = {match.phrasing.relation.name for match in matches if match.phrasing.sense == "begin"}
        matches = [m for m in matches if m.phrasing.sense != "end" or not arrivals]
        first: dict[str, Match] = {}
        for match in matches:
            first.setdefault(match.phrasing.relation.name, match)
        claims = [claim for match in first.values() for claim in _claims(match, clause)]
        return claims + (_job_extras(clause, claims) if claims else [])


def _matches(phrasing: Phrasing, clause: Clause) -> Iterator[Match]:
    frame = clause.frame
    for argument in _slots(phrasing.words, frame):
        if argument is None:
            if _stands_alone(phrasing, clause):
                yield Match(phrasing, None, [], len(phrasing.words))
            continue
        first = next((a for a in frame.arguments if a.phrases and a.phrases[0].pronoun != "me"), None)
        if not frame.verb and phrasing.needs_evidence and argument is not first and not (frame.direct and frame.direct[0].pronoun == "me"):
            continue
        phrases = [member for phrase in argument.phrases for member in phrase.expanded()]
        fits = {phrase: object_fit(phrase, phrasing, clause) for phrase in phrases}
        least = Fit.EVIDENT if phrasing.needs_evidence or not frame.verb and not phrasing.words[1:] else Fit.POSSIBLE
        objects = [phrase for phrase in phrases if fits[phrase] >= least]
        if objects and len(phrases) > 1 and phrasing.relation.type != "occupation":  # a list is of one kind
            objects = [phrase for phrase in phrases if phrase in objects or (phrase.is_name and not phrase.kind)]
        if phrasing.relation.type == "place" and (phrasing.sense == "begin" or phrasing.relation.permanent or (frame.tense == "present" and not frame.perfect)):
            objects = objects[:1]  # "Lyon, France"
        if objects:
            typed = any(phrase.kind and phrase.kind.relation == phrasing.relation.name for phrase in objects)
            yield Match(phrasing, argument, objects, 2 * len(phrasing.words) + max(fits.values()) + 2.5 * typed)


def _slots(words: tuple[str, ...], frame: Frame) -> Iterator[Argument | None]:
    """The arguments that may be the object, once the phrasing's own words are found in the frame."""
    arguments = [a for a in frame.arguments if a.preposition or not _is_filler(a.phrases[0], words)]
    phrasal = arguments and not arguments[0].phrases and arguments[0].preposition in ("up", "out", "off", "down", "away")
    if phrasal and arguments[0].preposition not in words and frame.verb not in ("move", "live", "be", "work", "start", "settle", "go", ""):
        return  # "sign up for" is not "sign for"
    at, slot = 0, None
    for place, word in enumerate(words):
        rest = arguments[at:]
        if word in ("*", "_"):
            if rest and not rest[0].preposition:
                slot, at = rest[0] if word == "_" else slot, at + 1
            continue
        if word in _LINKS:
            dwelling = frame.verb in ("live", "move") and rest and rest[0].phrases and rest[0].phrases[0].kind is KINDS["property"]
            if rest and not rest[0].preposition and not (at and rest[0].phrases[0].adjectival) and not dwelling:
                return  # a direct object that the phrasing does not allow for: "moved the desk to"
            found = [argument for argument in rest if argument.preposition == word]
            if place == len(words) - 1:
                yield from (argument for argument in found if argument.phrases)
                if found and not found[0].phrases and word in CLASSES["particle"]:
                    following = arguments[arguments.index(found[0]) + 1 :][:1]
                    yield following[0] if following and not following[0].preposition else None
                return
            if not found:
                return
            at = arguments.index(found[0]) + (not found[0].phrases or words[place + 1] in _LINKS)
        elif rest and rest[0].phrases and word in (rest[0].phrases[0].head, rest[0].phrases[0].lowers[-1]):
            at += 1
        elif slot and slot.phrases[0].lowers[-1] == word and len(slot.phrases[0].words) > 1:
            slot = Argument("", [Phrase(slot.phrases[0].words[:-1], start=slot.phrases[0].start)])  # "call Leeds home"
        elif word not in frame.adverbs:
            return
    following = arguments[at : at + 1]
    if slot or (following and not following[0].preposition):
        yield slot or following[0]
    elif not following or following[0].phrases or len(arguments) > at + 1:
        yield None


def _is_filler(phrase: Phrase, wanted: tuple[str, ...]) -> bool:
    """A direct object that a phrasing looks past: "work nights at", "move house to"."""
    empty = phrase.vague or phrase.pronoun in ("myself", "me") or (phrase.bare and phrase.head in ("house", "job", "shift", "weekend"))
    return empty and phrase.head not in wanted


def object_fit(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit:
    """A relation's own guard decides where it has an opinion. Otherwise the object's type does."""
    relation = phrasing.relation
    is_open = (relation.independent and relation.name != "owns") or relation.name in ("studies", "works_on", "hobby", "led_by")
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
    if relation == "studies_at" and frame.verb in ("do", "start") and frame.direct and frame.direct[0].kind is KINDS["degree"]:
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
    if frame.verb == "move" and frame.passive and not phrase.is_name:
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
        return _only_if(phrase.head in _FORCES or (frame.verb == "work" and looks_like_firm(phrase)))
    if not phrasing.needs_evidence:
        return None
    if last == ("at",) and phrase.bare:
        # In lower case, a firm's name may be an ordinary word.
        plain = clause.is_note and not kind and len(phrase.words) <= 2 and frame.adverbs & {"now", "still"}
        if (plain and fit(phrase, "organization", clause.discourse)) or (phrase.is_name and kind and kind.brands):
            return Fit.EVIDENT
    supplier = phrasing.words == ("with",) and kind and kind.type in ("service", "club", "subscription")
    favour = last == ("for",) and frame.verb != "work" and person
    visit = frame.verb in ("be", "stay") and any(_names_a_day(time) for time in dates(frame))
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
    if not frame.verb and (phrase.plural or "same" in phrase.lowers):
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
    if frame.verb != "see":
        return None
    appointment = any(time.role == "at" for time in dates(frame)) or phrase.lowers[0] in CLASSES["honorific"]
    return _only_if(frame.progressive and not appointment and (phrase.alias or phrase).is_name and not split_role(phrase))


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
    return Fit.NO if phrase.plural and not clause.frame.verb else None


def _club(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    return Fit.NO if clause.frame.verb == "sign" and not phrase.is_name else None


def _origin(phrase: Phrase, phrasing: Phrasing, clause: Clause) -> Fit | None:
    return Fit.NO if clause.frame.has("back") else None


_FORCES = ("army", "navy", "military", "force", "marine")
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
        near = meant is not None and any(meant.text.lower() == claim.object.text.lower() for claim in clause.discourse.claims[-2:] if claim.object)
        return near and (frame.tense != "past" or relation.name not in ("likes", "dislikes"))
    if phrase.kind and phrase.kind.relation == relation.name and phrase.determiner not in ("this", "that", "some"):
        return True
    if not is_specific(phrase, dated=relation.name in ("led_by", "works_on", "prefers")):
        return False
    if relation.name in ("likes", "dislikes"):
        return (frame.tense == "present" or "use" in frame.outer) and not frame.progressive and not phrase.owner
    return bool(frame.subjects or phrase.is_name) and not (relation.name == "uses" and is_planned(frame, "state"))


def is_away(clause: Clause) -> bool:
    """Whether being somewhere is a visit: the sentence says so, or the stay is short."""
    for phrase in dates(clause.frame):
        said = phrase.reading()
        if phrase.length:
            if phrase.length[1] in ("day", "week", "hour"):
                return True
        elif said and phrase.role != "since" and not phrase.lead.startswith("as of"):
            stay = (said.last or said.first).end - said.first.start
            if stay.days < 45 and (phrase.role != "until" or abs((said.first.start.date() - clause.now.date()).days) < 45):
                return True
    frame = clause.frame
    passing = frame.verb == "be" and frame.tense == "past" and not (dates(frame) or frame.adverbs & (SEQUELS | PREQUELS) or frame.has("before") or frame.has("after"))
    return passing or not clause.sentence.isdisjoint(_AWAY)


def _stands_alone(phrasing: Phrasing, clause: Clause) -> bool:
    """Whether a phrasing may do without an object: "we broke up", "I moved here in May"."""
    if phrasing.needs_evidence or not clause.people:
        return False
    if phrasing.relation.name == "has_partner" and phrasing.words in (("done",), ("over",), ("finished",), ("through",), ("history",)):
        return len(clause.people) == 2 and not any(a.phrases for a in clause.frame.arguments[1:])
    if phrasing.sense == "end" and not phrasing.words[-1:] in (("from",), ("with",), ("of",), ("at",), ("by",), ("to",)):
        return not clause.frame.direct or clause.frame.verb == "be" or bool(phrasing.words)
    here = bool(clause.frame.adverbs & {"here", "there"})
    return phrasing.relation.name == "lives_in" and not phrasing.words and here


def _claims(match: Match, clause: Clause) -> Iterator[Claim]:
    relation, frame = match.phrasing.relation, clause.frame
    if relation.name == "likes" and frame.negated and "never" not in frame.adverbs and not frame.adverbs & {"anymore", "no longer"}:
        relation, frame.adverbs = clause.catalogue["dislikes"], frame.adverbs - {"not"}
    subjects = clause.subjects if relation.name not in PERSONAL else clause.people
    if relation.name == "uses" and clause.subject and not clause.people and not clause.subject.is_name and not clause.subject.pronoun:
        subjects = [SPEAKER]
    if not match.objects:
        yield from _without_object(match, clause, subjects)
    for subject in subjects:
        for place, phrase in enumerate(match.objects):
            claims = _one(subject, relation, phrase, match, clause)
            if len(match.objects) > 1:
                span = (phrase.start, phrase.end)
                claims = [claim.model_copy(update={"also": claim.also or place > 0, "span": span, "instead": False}) for claim in claims]
            yield from denied(claims) if phrase.determiner == "no" else claims


def _without_object(match: Match, clause: Clause, subjects: list[Mention]) -> Iterator[Claim]:
    relation, frame = match.phrasing.relation, clause.frame
    if relation.name == "has_partner" and clause.subject and clause.subject.plural:
        return  # "my parents are divorced"
    if relation.name == "has_partner" and len(subjects) == 2:
        first, second = sorted(subjects, key=lambda mention: not mention.speaker)
        yield from clause.claim(first, relation.name, second.model_copy(update={"type": second.type if second.link else ""}), match.phrasing.sense, guessed=True)
        return
    at_home = "here" in frame.adverbs and clause.discourse.has_told("lives_in")
    value = clause.discourse.latest("place") if match.phrasing.sense != "end" and not at_home else None
    if frame.verb == "live" and "there" in frame.adverbs and value is None:
        return
    fields = {"replaces": clause.mention(frame.after("from")[0], "place")} if frame.after("from") and match.phrasing.sense == "begin" else {}
    for subject in subjects:
        ended = clause.claim(subject, relation.name, value, match.phrasing.sense, **fields)
        if frame.verb in ("be", "live") and match.phrasing.sense == "end" and not dates(frame):
            ended = [claim.model_copy(update={"aspect": Aspect.DENIED, "label": relation.asks[0]}) for claim in ended]
        yield from ended
        if match.phrasing.sense == "end" and not subject.speaker and relation.name in ("lives_in", "works_at") and frame.verb != "be":
            # A flatmate who moves out, or a doctor who retires, is that no longer.
            yield from clause.claim(ANYONE, "", subject, "end", guessed=True) if subject.name else []
        if frame.verb == "graduate":
            done = Mention(name="graduated", type="none")
            yield from clause.claim(subject, "graduate", done, "begin", kind="episodic", wording=("is going to graduate", "graduated"))
        if "retire" in (frame.verb, *(p.head.removesuffix("d") for p in frame.direct)):
            yield from clause.claim(subject, "works_as", Mention(noun="retired", type="occupation"), "begin" if frame.verb == "retire" else "state", cues=("retire",), wording=("is", "was"))


def _one(subject: Mention, relation: Relation, phrase: Phrase, match: Match, clause: Clause) -> list[Claim]:
    frame, sense = clause.frame, match.phrasing.sense
    kind = _kind_for(phrase, relation, frame)
    expected = kind.type if kind and not relation.type else "" if relation.inverse else relation.type
    value = clause.mention(phrase, expected)
    if value is None:
        return []
    if relation.inverse:
        person = subject if subject.type else subject.model_copy(update={"type": "person"})
        return clause.claim(value, relation.name, person, sense)
    if value.link and not value.name and relation.type != "person" and relation.name not in ("likes", "dislikes"):
        return []
    if relation.type == "person" and not phrase.owner and value.link == "":
        value = value.model_copy(update={"type": "person"})
    fields: dict[str, object] = {"scope": kind.scope if kind else ""}
    if relation.name == "owns":
        value = value if value.name else value.model_copy(update={"owner": subject})
        fields["instead"] = frame.verb == "drive" and not frame.adverbs & {"also", "too"} and frame.tense == "present" and not frame.negated
    if relation.name in ("studies", "lives_with") and frame.adverbs & {"instead", "now"} and not frame.adverbs & {"also", "too"}:
        fields["instead"] = True
    if relation.name in ("uses", "owns") and value.name and not kind:
        fields["near"] = _just_ended(clause)
    if relation.name in ("uses", "prefers", "drinks"):
        fields["scope"] = _scope(phrase, relation, kind, frame)
    if kind and _is_generic(phrase, kind) and (frame.negated or phrase.determiner == "no" or sense == "end"):
        value, fields["label"] = None, phrase.words[-1].lower
    if relation.name == "works_as" and match.phrasing.words == ("in",):
        fields["wording"] = ("works in", "worked in")
    if relation.name == "has_partner":
        fields["label"] = value.noun if value and value.link else "partner"
    if sense == "begin" and (old := frame.after("from", "instead of")) and relation.name != "owns" and fit(old[0], relation.type, clause.discourse):
        fields["replaces"] = clause.mention(old[0], relation.type)
    if relation.name == "works_at" and (frame.verb in ("sign", "accept") or "offer" in match.phrasing.words) and not dates(frame):
        fields["planned"] = True
    if relation.name == "works_at" and frame.verb in ("sign", "accept", "get", "have") and "offer" in match.phrasing.words and frame.verb != "accept" and not dates(frame) and not clause.sentence & {"start", "starting", "accepted", "signed"}:
        return []
    # A bare name after a light verb may be known already as something else: "back at Fernwick", "left Leeds".
    light = match.phrasing.needs_evidence and len(match.phrasing.words) <= 1
    fields["guessed"] = bool(value and not kind and (value.name and light or phrase.pronoun and relation.name == "owns"))
    if relation.name not in ("lives_in", "works_at", "works_as") and frame.verb:
        fields["details"] = details(frame, match.argument)
    return clause.claim(subject, relation.name, value, sense, **fields)


def _just_ended(clause: Clause) -> Mention | None:
    return next((claim.object for claim in reversed(clause.discourse.claims[-2:]) if claim.aspect is Aspect.ENDED), None)


def _kind_for(phrase: Phrase, relation: Relation, frame: Frame) -> Kind | None:
    kind = phrase.kind or rare_kind(phrase)
    if kind and kind.relation == relation.name:
        return kind
    implied = {"drive": "car", "ride": "motorbike", "bank": "bank", "host": "cloud", "insure": "insurer"}.get(frame.verb)
    return KINDS[implied] if implied and KINDS[implied].relation == relation.name else None


def _is_generic(phrase: Phrase, kind: Kind) -> bool:
    return len(phrase.core) == 1 and kind_named(phrase.core[0].lower) is not None and kind.type != "club"


def _scope(phrase: Phrase, relation: Relation, kind: Kind | None, frame: Frame) -> str:
    """What the thing is used or preferred for, since that is what another may replace it as."""
    if relation.name == "drinks":
        return next((word.lower.split()[-1].removesuffix("s") for word in frame.times if word.time and word.time.role == "recurring"), "")
    if kind:
        return kind.scope
    if relation.name == "uses":
        purpose = frame.after("for", "as")
        named = purpose[0].kind if purpose else None
        return named.scope if named and named.scope else " ".join(word.lemma for word in purpose[0].core) if purpose else ""
    sort = phrase.kind or rare_kind(phrase)
    return sort.nouns[0] if sort else phrase.head if len(phrase.core) > 1 else ""


def details(frame: Frame, used: Argument | None) -> tuple[tuple[str, str], ...]:
    """The other phrases of the clause, as said, where they name something."""
    found = []
    for argument in frame.arguments:
        phrases = [phrase for phrase in argument.phrases if not phrase.pronoun and not phrase.vague]
        if argument is not used and argument.preposition and phrases and argument.preposition not in ("not", "instead of", "before", "after", "like", "than", "between"):
            lead = phrases[0].determiner or ("their" if phrases[0].owner and phrases[0].owner.pronoun else "")
            found.append((argument.preposition, f"{lead} {spelled(phrases[0].words)}".strip()))
    found += [("", word.text) for word in frame.times if word.time and word.time.role == "recurring"]
    return tuple(found[:3])


def _job_extras(clause: Clause, claims: list[Claim]) -> list[Claim]:
    """A job is often told with its other half: "a nurse at Fernwick", "joined Fernwick as a nurse"."""
    frame, first = clause.frame, claims[0]
    said = {claim.relation for claim in claims}
    extras = []
    wanted = [("works_as", "works_at", ("at", "for", "with")), ("works_at", "works_as", ("as",)), ("studies", "studies_at", ("at",))]
    for have, relation, prepositions in wanted:
        phrases = frame.after(*prepositions)
        if have not in said or relation in said or not phrases:
            continue
        student = relation == "works_at" and first.object is not None and first.object.text.endswith("student")
        relation = "studies_at" if student else relation
        type_ = clause.catalogue[relation].type
        if fit(phrases[0], type_, clause.discourse) and (value := clause.mention(phrases[0], type_)) and (value.name or type_ == "occupation" or phrases[0].kind):
            update = {"relation": relation, "object": value, "replaces": None, "guessed": False, "details": (), "scope": ""}
            if first.aspect not in (Aspect.NEVER, Aspect.DENIED):
                extras.append(first.model_copy(update={**update, "importance": clause.catalogue[relation].importance}))
    if "works_as" in said and "lives_in" not in said and (place := frame.after("in")) and frame.verb in ("be", "") and first.aspect is Aspect.HOLDS:
        if fit(place[0], "place", clause.discourse) is Fit.EVIDENT and not frame.after("at"):
            extras.append(first.model_copy(update={"relation": "lives_in", "object": clause.mention(place[0], "place"), "confidence": 0.7, "start": None}))
    return extras
