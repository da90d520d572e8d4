"""What speaks for and against a claim, be it the labeller's or the rules'."""

from __future__ import annotations

from collections.abc import Sequence
from math import log

from kg_ingest.claims import Aspect, Claim
from kg_ingest.english.discourse import FIRST_PERSON
from kg_ingest.english.learned.chances import Signs, log_odds
from kg_ingest.english.learned.claiming import Claimer
from kg_ingest.english.learned.passage import Passage, overlap
from kg_ingest.english.learned.values import DATED, OPEN
from kg_ingest.english.readers.fitting import Fit, fit
from kg_ingest.english.readers.worth import is_specific
from kg_ingest.labeller import Label, Span

# The labeller's aspects that each of a claim's may go by.
MODES = {
    Aspect.HOLDS: ("is", "began", "plan", "planend"),
    Aspect.BEGAN: ("is", "began", "plan"),
    Aspect.ENDED: ("ended", "planend", "was", "not", "off"),
    Aspect.HELD: ("was", "ended"),
    Aspect.FORMER: ("was", "ended"),
    Aspect.DENIED: ("not", "never", "ended"),
    Aspect.NEVER: ("not", "never"),
    Aspect.CANCELLED: ("off",),
}


def of_label(label: Label, claim: Claim, rivals: Sequence[Claim], claimer: Claimer) -> Signs:
    """`rivals` are the rules' other readings of the same words."""
    assert label.value
    passage, catalogue = claimer.passage, claimer.catalogue
    phrase, expected = passage.phrase(label.value, named=True), catalogue.entry(label.relation).type
    dated = bool(claim.start or claim.end)
    typed = phrase and not phrase.is_name and expected in ("place", "organization", "occupation")
    evidence = fit(phrase, expected, claimer.discourse) if phrase and typed else None
    listed = [rival for rival in rivals if rival.relation in catalogue]
    return {
        **_of_setting(label.value, passage),
        "sureness": log_odds(label.sureness),
        "presence": log_odds(label.presence),
        "relation": log_odds(label.odds[label.relation]),
        "aspect": log_odds(sum(label.modes[mode] for mode in MODES[claim.aspect])),
        "subject": log_odds(label.subject_odds),
        f"relation {label.relation}": 1,
        f"aspect {label.mode}": 1,
        "scoped": bool(label.scope),
        "dated": dated,
        "linked": bool(claim.replaces or claim.before or claim.after),
        "of another": not claim.subject.speaker,
        "bare": "bare" in label.flags,
        "no verb": label.relation in OPEN and "v" not in label.roles,
        "name": bool(phrase and phrase.is_name),
        "known kind": bool(phrase and phrase.kind and phrase.kind.relation == label.relation),
        "other kind": bool(phrase and phrase.kind and phrase.kind.relation != label.relation),
        "vague": bool(phrase and not phrase.words[0].time and not is_specific(phrase, dated=dated)),
        "fits": evidence is Fit.EVIDENT,
        "does not fit": bool(typed) and not evidence,
        "outdone": claimer.story.is_outdone(label),
        "unlisted rival": len(listed) < len(rivals),
        "rival relation": any(rival.relation != label.relation for rival in listed),
        "rival telling": any(rival.relation == label.relation for rival in listed),
    }


def of_rule(claim: Claim, reading: Label, seconded: bool, claimer: Claimer) -> Signs:
    """`reading` is what the labeller makes of the claim's value, whether or not it takes that for one."""
    assert reading.value
    passage, entry = claimer.passage, claimer.catalogue.entry(claim.relation)
    listed = claim.relation in reading.odds
    alike = DATED if claim.relation in DATED else (claim.relation,) if listed else OPEN
    odds = sum(reading.odds[relation] for relation in (*alike, "any")) if claim.relation else 0.5
    aspect = sum(reading.modes[mode] for mode in MODES[claim.aspect]) if claim.kind != "episodic" else 0.9
    whose = reading.subject_odds if claim.subject.speaker != ("s" in reading.roles) else 1 - reading.subject_odds
    whose = whose if claim.subject.speaker or claim.subject.text else 0.9
    parts = {role for label in claimer.labels for role, span in label.roles.items() if overlap(span, reading.value)}
    return {
        **_of_setting(reading.value, passage),
        "sureness": log_odds(reading.presence * odds * aspect * whose),
        "presence": log_odds(reading.presence),
        "relation": log_odds(odds),
        "aspect": log_odds(aspect),
        "subject": log_odds(whose),
        "seconded": seconded,
        f"relation {claim.relation if listed or not claim.relation else claim.kind}": 1,
        f"aspect {claim.aspect}": 1,
        **{f"is a label's {role}": 1 for role in parts},
        "gone, as a label has it": "old" in parts and claim.aspect not in (Aspect.HOLDS, Aspect.BEGAN),
        "many at a time": entry.independent and not claim.scope,
        "dated": bool(claim.start or claim.end),
        "guessed": claim.guessed,
        "inferred": claim.inferred,
        "correction": claim.correction,
        "no value": claim.object is None or claim.object.type == "none",
        "name": bool(claim.object and claim.object.name),
        "of another": not claim.subject.speaker,
        "plain": passage.is_plain(reading.value),
    }


def _of_setting(value: Span, passage: Passage) -> Signs:
    frame, phrase = passage.frame(value), passage.phrase(value)
    return {
        "length": log(len(passage.words) / 20),
        "first person": any(word.lower in FIRST_PERSON for word in passage.sentence(value)),
        "owned": bool(phrase and phrase.owner),
        "in a question": bool(frame and frame.question),
        "reported": bool(frame and frame.reported),
        "unasserted": bool(frame and not frame.asserted and not frame.question),
    }
