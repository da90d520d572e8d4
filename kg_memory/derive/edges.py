"""A stretch of a timeline as a stored edge: its id, its sentence and its weight."""

from __future__ import annotations

import re
from collections.abc import Collection

from kg_ingest.catalogue import Relation
from kg_ingest.claims import Aspect, Claim
from kg_memory.derive.assertions import POSITIVE, Assertion
from kg_memory.derive.entities import Node, Registry
from kg_memory.derive.timeline import Stint
from kg_memory.records import Edge

_COPULAS = ("is", "was")


def build_edge(
    stint: Stint,
    timeline: str,
    order: int,
    relation: Relation,
    registry: Registry,
    hidden: Collection[str],
    taken: set[str],
) -> Edge:
    """The id is that of the first claim to arrive, so it stays put when the past is told later."""
    members = sorted({member.id: member for member in stint.members}.values(), key=lambda member: member.turn)
    own = [member for member in members if member.object == stint.object]
    telling = [member for member in own if member.aspect in POSITIVE] or own
    id_ = min(telling, key=lambda member: (member.entry.seq, len(member.id), member.id)).id
    while id_ in taken:  # one stated stretch that another value splits in two
        id_ += "~r"
    taken.add(id_)
    last = telling[-1]
    label = next((member.claim.label for member in reversed(telling) if member.claim.label), "")
    details = dict(pair for member in telling for pair in member.claim.details)
    subject = registry.nodes[last.subject]
    value = registry.nodes[stint.object] if stint.object else registry.value(label or "any", "none")
    present, past = _sentences(stint, last, label, details, relation, subject, value)
    return Edge(
        id=id_,
        timeline=timeline,
        order=order,
        placed=stint.placed,
        subject_id=subject.id,
        subject=subject.label,
        relation=last.relation,
        scope=last.scope,
        object_id=value.id,
        object=value.name,
        object_type=value.type if stint.object else "none",
        text=present,
        past_text=past,
        label=label,
        details=tuple(details.items()),
        cues=tuple(dict.fromkeys(cue for member in members for cue in member.claim.cues)),
        start=stint.start,
        end=stint.end,
        state=stint.state,
        negated=stint.negated,
        never=stint.negated and any(member.aspect is Aspect.NEVER for member in members),
        succeeded=stint.succeeded,
        witnessed=stint.witnessed,
        hidden=any(member.id in hidden for member in telling),
        kind=last.claim.kind,
        confidence=_confidence(telling),
        importance=max(member.claim.importance for member in telling),
        claim_ids=tuple(member.id for member in own),
        sources=tuple(dict.fromkeys(m.entry.episode_id for m in members if m.entry.episode_id)),
        closed_by=stint.closed_by.entry.id if stint.closed_by else None,
        first_said=members[0].entry.observed_at,
        last_said=members[-1].entry.observed_at,
    )


def sentence_of(claim: Claim, relation: Relation, speaker: str) -> str:
    """A claim in words before its mentions are resolved. This is what a fact's vector is made from."""
    subject = speaker if claim.subject.speaker else f"{claim.subject.noun} {claim.subject.name}"
    value = f"{claim.object.noun} {claim.object.name}" if claim.object else ""
    if claim.object and claim.object.type == "sentence":
        return claim.object.text
    verb = _fill((claim.wording or relation.wording or (claim.relation,))[0], claim.scope, claim.label)
    return " ".join(f"{subject} {verb} {value} {' '.join(map(' '.join, claim.details))}".split())


def _confidence(telling: list[Assertion]) -> float:
    """Each further message that says it halves the doubt."""
    tellings = len({member.entry.episode_id or member.entry.id for member in telling})
    doubt = 1 - max(member.claim.confidence for member in telling)
    return round(1 - doubt / (1 << min(tellings - 1, 4)), 3)


def _sentences(
    stint: Stint, last: Assertion, label: str, details: dict[str, str], relation: Relation, subject: Node, value: Node
) -> tuple[str, str]:
    if value.type == "sentence":
        return value.name, value.name
    plain = last.relation.replace("_", " ")
    wording = last.claim.wording or relation.wording or (plain, plain)
    thing = value.name
    if not value.named and ("{label}" in wording[0] or (value.type == "person" and value.name == last.scope)):
        wording, thing = ("has", "had"), _indefinite(value.name)
    elif relation.name == "works_as" and not value.named and not last.claim.wording and not thing.endswith("ing"):
        thing = _indefinite(thing)
    elif not value.named and value.owner is subject:
        thing = _indefinite(value.name) if last.claim.kind != "episodic" else f"their {value.name}"
    elif not value.named:
        thing = value.label
    if relation.name == "named" and value.name == subject.name:
        return f"The user's name is {value.name}.", f"The user's name was {value.name}."
    if stint.object is None:
        wording, thing = ("has", "had"), f"no {label or relation.type or plain}"
    tail = [thing] if value.type != "none" or stint.object is None else []
    tail += [f"{word} {phrase}".strip() for word, phrase in details.items()]
    sentences = []
    for template in wording:
        verb = _fill(
            template, last.scope, label or (value.nouns[0] if value.nouns else relation.name.removeprefix("has_"))
        )
        joint = "" if verb.startswith("'s") else " "
        sentence = " ".join([subject.label + joint + verb, *tail])
        if stint.negated and stint.object and last.claim.kind == "episodic":
            sentence = f"{subject.label} never {' '.join([wording[1], *tail])}"
        elif stint.negated and stint.object:
            sentence = _negate(sentence, subject.label + joint, verb)
        sentences.append(sentence[:1].upper() + sentence[1:] + ("" if sentence.endswith(".") else "."))
    return sentences[0], sentences[1]


def _fill(template: str, scope: str, label: str) -> str:
    return " ".join(template.replace("{label}", label).replace("{scope}", scope).split())


def _indefinite(noun: str) -> str:
    if noun.endswith("s") and not noun.endswith("ss"):
        return noun
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"


def _negate(sentence: str, lead: str, verb: str) -> str:
    words = verb.split()
    for place, word in enumerate(words):
        if word in _COPULAS:
            return lead + " ".join([*words[: place + 1], "not", *words[place + 1 :]]) + sentence[len(lead + verb) :]
    if words[0].endswith("s") and not words[0].startswith("'"):
        base = "have" if words[0] == "has" else re.sub(r"(?<=[^aeiou])ies$", "y", words[0])
        base = re.sub(r"((?<=ch|sh|ss|do|go)es|s)$", "", base)
        return f"{lead}does not {base}{sentence[len(lead + words[0]) :]}"
    return f"It is not true that {sentence}"
