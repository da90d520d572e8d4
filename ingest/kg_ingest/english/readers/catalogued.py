"""The claims that a matched phrasing makes."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from kg_ingest.catalogue import Relation
from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import ANYONE, PERSONAL, Clause, denied
from kg_ingest.english.lexicon import KINDS, Kind, kind_named
from kg_ingest.english.readers.fitting import Fit, fit, rare_kind
from kg_ingest.english.readers.guards import Phrasing
from kg_ingest.english.syntax.frames import Argument, Frame
from kg_ingest.english.syntax.phrases import Phrase, spelled
from kg_ingest.english.timing import dates


@dataclass
class Match:
    phrasing: Phrasing
    argument: Argument | None
    objects: list[Phrase]
    score: float


def claims_of(match: Match, clause: Clause) -> Iterator[Claim]:
    relation, frame = match.phrasing.relation, clause.frame
    if (
        relation.name == "likes"
        and frame.negated
        and "never" not in frame.adverbs
        and not frame.adverbs & {"anymore", "no longer"}
    ):
        relation, frame.adverbs = clause.catalogue["dislikes"], frame.adverbs - {"not"}
    subjects = clause.subjects if relation.name not in PERSONAL else clause.people
    if relation.name == "uses" and (thing := clause.subject) and not clause.people:  # "our site runs on Heroku"
        ours = (
            (thing.owner is not None and thing.owner.pronoun in ("my", "our"))
            or thing.head in ("team", "company")
            or clause.is_note
        )
        subjects = [SPEAKER] if ours or (thing.pronoun == "it" and frame.passive) else []
    if not match.objects:
        yield from _without_object(match, clause, subjects)
    for subject in subjects:
        for place, phrase in enumerate(match.objects):
            claims = _one(subject, relation, phrase, match, clause)
            if len(match.objects) > 1:
                span = (phrase.start, phrase.end)
                claims = [
                    claim.model_copy(update={"also": claim.also or place > 0, "span": span, "instead": False})
                    for claim in claims
                ]
            yield from denied(claims) if phrase.determiner == "no" else claims


def _without_object(match: Match, clause: Clause, subjects: list[Mention]) -> Iterator[Claim]:
    relation, frame = match.phrasing.relation, clause.frame
    if relation.name == "has_partner" and clause.subject and clause.subject.plural:
        return  # "my parents are divorced"
    if relation.name == "has_partner" and len(subjects) == 2:
        first, second = sorted(subjects, key=lambda mention: not mention.speaker)
        yield from clause.claim(
            first,
            relation.name,
            second.model_copy(update={"type": second.type if second.link else ""}),
            match.phrasing.sense,
            guessed=True,
        )
        return
    at_home = "here" in frame.adverbs and clause.discourse.has_told("lives_in")
    value = clause.discourse.latest("place") if match.phrasing.sense != "end" and not at_home else None
    if frame.verb == "live" and "there" in frame.adverbs and value is None:
        return
    fields = (
        {"replaces": clause.mention(frame.after("from")[0], "place")}
        if frame.after("from") and match.phrasing.sense == "begin"
        else {}
    )
    for subject in subjects:
        ended = clause.claim(subject, relation.name, value, match.phrasing.sense, **fields)
        if frame.verb in ("be", "live") and match.phrasing.sense == "end" and not dates(frame):
            ended = [
                claim.model_copy(update={"aspect": Aspect.DENIED, "label": next(iter(relation.asks), "")})
                for claim in ended
            ]
        yield from ended
        if (
            match.phrasing.sense == "end"
            and not subject.speaker
            and relation.name in ("lives_in", "works_at")
            and frame.verb != "be"
        ):
            # A flatmate who moves out, or a doctor who retires, is that no longer.
            yield from clause.claim(ANYONE, "", subject, "end", guessed=True) if subject.name else []
        if frame.verb == "graduate":
            done = Mention(name="graduated", type="none")
            yield from clause.claim(
                subject, "graduate", done, "begin", kind="episodic", wording=("is going to graduate", "graduated")
            )
        if "retire" in (frame.verb, *(p.head.removesuffix("d") for p in frame.direct)):
            yield from clause.claim(
                subject,
                "works_as",
                Mention(noun="retired", type="occupation"),
                "begin" if frame.verb == "retire" else "state",
                cues=("retire",),
                wording=("is", "was"),
            )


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
        fields["instead"] = (
            frame.verb == "drive"
            and not frame.adverbs & {"also", "too"}
            and frame.tense == "present"
            and not frame.negated
        )
    if (
        relation.name in ("studies", "lives_with")
        and frame.adverbs & {"instead", "now"}
        and not frame.adverbs & {"also", "too"}
    ):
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
    if (
        sense == "begin"
        and (old := frame.after("from", "instead of"))
        and relation.name != "owns"
        and old[0] is not phrase
        and fit(old[0], relation.type, clause.discourse)
    ):
        fields["replaces"] = clause.mention(old[0], relation.type)
    if (
        relation.name == "works_at"
        and (frame.verb in ("sign", "accept") or "offer" in match.phrasing.words)
        and not dates(frame)
    ):
        fields["planned"] = True
    if (
        relation.name == "works_at"
        and frame.verb in ("sign", "accept", "get", "have")
        and "offer" in match.phrasing.words
        and frame.verb != "accept"
        and not dates(frame)
        and not clause.sentence & {"start", "starting", "accepted", "signed"}
    ):
        return []
    # A bare name after a light verb may be known already as something else: "back at Fernwick", "left Leeds".
    light = match.phrasing.needs_evidence and len(match.phrasing.words) <= 1
    fields["guessed"] = bool(
        value and not kind and ((value.name and light) or (phrase.pronoun and relation.name == "owns"))
    )
    if relation.name not in ("lives_in", "works_at", "works_as") and frame.verb:
        fields["details"] = details(frame, match.argument)
    return clause.claim(subject, relation.name, value, sense, **fields)


def _just_ended(clause: Clause) -> Mention | None:
    return next(
        (claim.object for claim in reversed(clause.discourse.claims[-2:]) if claim.aspect is Aspect.ENDED), None
    )


def _kind_for(phrase: Phrase, relation: Relation, frame: Frame) -> Kind | None:
    kind = phrase.kind or rare_kind(phrase)
    if kind and kind.relation == relation.name:
        return kind
    implied = {"drive": "car", "ride": "motorbike", "bank": "bank", "host": "cloud", "insure": "insurer"}.get(
        frame.verb
    )
    return KINDS[implied] if implied and KINDS[implied].relation == relation.name else None


def _is_generic(phrase: Phrase, kind: Kind) -> bool:
    return len(phrase.core) == 1 and kind_named(phrase.core[0].lower) is not None and kind.type != "club"


def _scope(phrase: Phrase, relation: Relation, kind: Kind | None, frame: Frame) -> str:
    """What the thing is used or preferred for, since that is what another may replace it as."""
    if relation.name == "drinks":
        return next(
            (
                word.lower.split()[-1].removesuffix("s")
                for word in frame.times
                if word.time and word.time.role == "recurring"
            ),
            "",
        )
    if kind:
        return kind.scope
    if relation.name == "uses":
        purpose = frame.after("for", "as")
        named = purpose[0].kind if purpose else None
        return (
            named.scope
            if named and named.scope
            else " ".join(word.lemma for word in purpose[0].core)
            if purpose
            else ""
        )
    if (purpose := frame.after("for")) and not phrase.kind and len(phrase.core) == 1:
        return purpose[0].head
    sort = phrase.kind or rare_kind(phrase)
    return sort.nouns[0] if sort else phrase.head if len(phrase.core) > 1 else ""


def details(frame: Frame, used: Argument | None) -> tuple[tuple[str, str], ...]:
    """The other phrases of the clause, as said, where they name something."""
    found = []
    for argument in frame.arguments:
        phrases = [phrase for phrase in argument.phrases if not phrase.pronoun and not phrase.vague]
        if (
            argument is not used
            and argument.preposition
            and phrases
            and argument.preposition not in ("not", "instead of", "before", "after", "like", "than", "between")
        ):
            lead = phrases[0].determiner or ("their" if phrases[0].owner and phrases[0].owner.pronoun else "")
            found.append((argument.preposition, f"{lead} {spelled(phrases[0].words)}".strip()))
    found += [("", word.text) for word in frame.times if word.time and word.time.role == "recurring"]
    return tuple(found[:3])


def job_extras(clause: Clause, claims: list[Claim]) -> list[Claim]:
    """A job is often told with its other half: "a nurse at Fernwick", "joined Fernwick as a nurse"."""
    frame, first = clause.frame, claims[0]
    said = {claim.relation for claim in claims}
    extras = []
    wanted = [
        ("works_as", "works_at", ("at", "for", "with")),
        ("works_at", "works_as", ("as",)),
        ("studies", "studies_at", ("at",)),
    ]
    for have, relation, prepositions in wanted:
        phrases = frame.after(*prepositions)
        if have not in said or relation in said or not phrases:
            continue
        student = relation == "works_at" and first.object is not None and first.object.text.endswith("student")
        relation = "studies_at" if student else relation
        type_ = clause.catalogue.entry(relation).type
        if (
            fit(phrases[0], type_, clause.discourse)
            and (value := clause.mention(phrases[0], type_))
            and (value.name or type_ == "occupation" or phrases[0].kind)
        ):
            update = {
                "relation": relation,
                "object": value,
                "replaces": None,
                "guessed": False,
                "details": (),
                "scope": "",
            }
            if first.aspect not in (Aspect.NEVER, Aspect.DENIED):
                extras.append(
                    first.model_copy(update={**update, "importance": clause.catalogue.entry(relation).importance})
                )
    if (
        "works_as" in said
        and "lives_in" not in said
        and (place := frame.after("in"))
        and frame.verb in ("be", "")
        and first.aspect is Aspect.HOLDS
    ):
        if fit(place[0], "place", clause.discourse) is Fit.EVIDENT and not frame.after("at"):
            extras.append(
                first.model_copy(
                    update={
                        "relation": "lives_in",
                        "object": clause.mention(place[0], "place"),
                        "confidence": 0.7,
                        "start": None,
                    }
                )
            )
    return extras
