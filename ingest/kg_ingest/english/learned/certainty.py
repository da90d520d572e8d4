"""What a label may do beyond adding a claim, when it is certain, and what it may still do when it is doubtful."""

from __future__ import annotations

from kg_ingest.claims import Aspect, Claim, Mention
from kg_ingest.english.learned.claiming import Claimer
from kg_ingest.english.learned.likeness import PRESENT, TIMES, words_of
from kg_ingest.english.learned.values import DATED
from kg_ingest.english.lexicon import CLASSES, SEXES, kind_named, role_of
from kg_ingest.english.syntax.dictionary import is_ordinary
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.labeller import Label
from kg_ingest.words import stems

_POSSIBLE = 0.3  # the chance from which a replacement is put to the graph
_OVER = 0.5  # the odds that something has ended, whatever its relation, from which that is


def overruled(claim: Claim, learned: Claim, label: Label, claimer: Claimer) -> Claim:
    """Where the rules only guessed, a label that is certain says which relation it is, whose, and if it is over."""
    assert label.value
    taken: list[str] = []
    if claim.guessed and learned.relation in claimer.catalogue and learned.relation not in (claim.relation, *DATED):
        taken += ["relation", "scope", "kind", "importance", "wording", "label"]
        taken += ["object"] if learned.object and learned.object.link and claim.aspect is not Aspect.ENDED else []
    frame = claimer.passage.frame(label.value)
    if claim.relation not in (*DATED, "led_by") and _is_better_subject(learned.subject, claim.subject, frame):
        taken += ["subject", *(["object"] if claim.object and claim.object.owner == claim.subject else [])]
    said = set(stems(claimer.passage.said((frame.start, frame.end)))) if frame else words_of(claim.subject)
    if claim.relation in DATED and learned.subject.name and said.isdisjoint(words_of(claim.subject)):
        taken += ["subject"]  # "the deadline" is that of the project, whatever else it has been called
    if learned.aspect is Aspect.HOLDS and claim.end and claim.start and not claim.planned and not learned.end:
        taken += TIMES
    if learned.start and learned.end and claim.start and claim.end and not learned.start.overlaps(claim.start):
        taken += TIMES  # of two stretches in one sentence, the rules have given it the other's
    if claim.relation == learned.relation and _runs_on(claim.object, learned.object, claimer.passage.text):
        taken += ["object"]
    return claim.model_copy(update={name: getattr(learned, name) for name in taken})


def _is_better_subject(theirs: Mention, ours: Mention, frame: Frame | None) -> bool:
    """The labeller is better at pronouns, unless it has missed a sex. A subject that the clause names stays."""
    if not (ours.text and theirs.text):
        return False
    if ours.name and ours.name == theirs.name:
        return bool(theirs.link) and not ours.link  # which Sam
    said = [word for phrase in (frame.subjects if frame else ()) for word in phrase.lowers]
    role, sex = role_of(theirs.noun), next((SEXES[word] for word in said if word in SEXES), "")
    if (ours.name, ours.noun) == (theirs.name, theirs.noun) or (role and sex and role.sex not in ("", sex)):
        return False
    stated = set(stems(" ".join(said)))
    return bool(stated & words_of(theirs)) or not (stated & words_of(ours) or (ours.name and not theirs.name))


def _runs_on(ours: Mention | None, theirs: Mention | None, text: str) -> bool:
    """Whether the rules' name has taken in the plain words after it: "Starbucks mornings"."""
    if not (ours and theirs and ours.name and theirs.name) or not ours.name.startswith(f"{theirs.name} "):
        return False
    rest = ours.name.removeprefix(theirs.name).lower()
    trade = any(word in CLASSES["trade"] or kind_named(word) for word in rest.split())
    return rest in text and not trade and all(word.isalpha() and is_ordinary(word) for word in rest.split())


def if_known(claim: Claim, label: Label, said: str, chance: float) -> list[Claim]:
    """A doubtful claim may count where the graph bears it out, by knowing what it ends, replaces or gives a date."""
    vague = {"relation": "", "guessed": True, "near": None}
    if claim.aspect is Aspect.ENDED and claim.object:
        over = label.presence * label.modes["ended"] * label.subject_odds
        return [claim.model_copy(update=vague)] if over > _OVER else []
    if claim.aspect is Aspect.ENDED and not claim.planned and label.odds[label.relation] > _OVER:
        verb = set(stems(claim.relation.partition("_")[0]))  # "stopped volunteering" says which by its own word
        return [claim] if verb == set(stems(said)) and label.modes["ended"] > _OVER else []
    if claim.aspect is Aspect.CANCELLED and claim.object and label.presence * label.modes["off"] > _OVER:
        return [claim.model_copy(update=vague)]
    if chance < _POSSIBLE:
        return []
    if claim.replaces and claim.object and claim.aspect in PRESENT:
        return [claim.model_copy(update=vague)]
    if claim.object is None:
        return [claim] if claim.start and (claim.correction or claim.planned) else []
    if claim.correction and claim.object.name and claim.object.type not in ("date", "amount") and not claim.relation:
        return [claim.model_copy(update={"near": claim.object})]  # of whatever was spelt much like it
    return [claim] if claim.correction and claim.object.type in ("date", "amount") else []
