"""Each clause as one frame: subject, verb, arguments, tense, polarity and time."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from kg_ingest.dates import TimePhrase
from kg_ingest.english.lexicon import CLASSES, VERBS
from kg_ingest.english.phrases import Chunk, Phrase, VerbGroup
from kg_ingest.english.tagging import SUBJECTS
from kg_ingest.english.tokens import Word

_PAUSES = frozenset({",", ";", ":", "(", ")", "CC"})
_NEGATIONS = frozenset({"not", "never", "no longer", "not anymore"})
SEQUELS = frozenset({"then", "after that", "next", "afterwards", "later", "from there", "ever since", "since", "since then"})
PREQUELS = frozenset({"before that", "before then", "prior to that", "previously"})


@dataclass(eq=False)
class Argument:
    """A direct object has no preposition, and a particle has no phrases."""

    preposition: str
    phrases: list[Phrase] = field(default_factory=list)


@dataclass(eq=False)
class Frame:
    subjects: list[Phrase] = field(default_factory=list)  # empty where the speaker left themselves out
    verb: str = ""  # empty in a fragment: "vegan btw"
    form: str = ""  # the tag of the main verb
    outer: list[str] = field(default_factory=list)  # the verbs that lead to it: "plan", "start"
    arguments: list[Argument] = field(default_factory=list)
    fronted: list[Argument] = field(default_factory=list)  # those before the subject, until the clause is whole
    times: list[Word] = field(default_factory=list)
    adverbs: set[str] = field(default_factory=set)
    tense: Literal["present", "past", "future", ""] = ""
    perfect: bool = False
    progressive: bool = False
    passive: bool = False
    modal: str = ""
    opener: str = ""  # the word that ties it to what came before: "and", "because", "who", "to"
    dependent: bool = False  # a participle or an infinitive that hangs on another clause
    imperative: bool = False
    question: bool = False
    gapped: bool = False  # it borrows the verb of the frame before it
    asserted: bool = True
    made_up: bool = False  # fiction or a wish, so that not even what it takes for granted is true
    previous: Frame | None = None
    start: int = 0
    end: int = 0

    @property
    def negated(self) -> bool:
        return not _NEGATIONS.isdisjoint(self.adverbs)

    @property
    def phrases(self) -> list[TimePhrase]:
        return [word.time for word in self.times if word.time]

    @property
    def direct(self) -> list[Phrase]:
        return next((argument.phrases for argument in self.arguments if not argument.preposition), [])

    def after(self, *prepositions: str) -> list[Phrase]:
        return next((a.phrases for a in self.arguments if a.preposition in prepositions and a.phrases), [])

    def has(self, preposition: str) -> bool:
        return any(argument.preposition == preposition for argument in self.arguments)

    def every_phrase(self) -> list[Phrase]:
        found = [*self.subjects, *(phrase for argument in self.arguments for phrase in argument.phrases)]
        return found + [phrase for subject in self.subjects for _, phrase in subject.attached]

    def does(self, verb_class: str) -> bool:
        """Whether the verb, with the particles or the adjective that follow it, is of a class in `english.toml`."""
        return self.verb_phrase(verb_class) is not None

    def verb_phrase(self, verb_class: str) -> str | None:
        words = [self.verb or "be"]
        for argument in self.arguments[:3]:
            if argument.preposition:
                words.append(argument.preposition)
            elif argument.phrases[0].bare and len(argument.phrases[0].words) == 1 and len(words) == 1:
                words.append(argument.phrases[0].words[0].lower)
                continue
            if argument.phrases and argument.preposition:
                words.append(argument.phrases[0].head)
                break
        particle = bool(self.arguments) and self.arguments[0].preposition in ("up", "out", "off", "down", "away")
        shortest = 2 if particle or words[0] == "be" else 1
        options = (" ".join(words[:size]) for size in range(len(words), shortest - 1, -1))
        return next((option for option in options if option in VERBS[verb_class]), None)


def frames(chunks: list[Chunk]) -> list[Frame]:
    return _Builder(chunks).run()


def _tag(chunk: Chunk | None) -> str:
    return chunk.tag if isinstance(chunk, Word) else ""


class _Builder:
    """Cuts a sentence into stretches at its pauses, and a stretch into clauses at its verbs."""

    def __init__(self, chunks: list[Chunk]) -> None:
        self._chunks = chunks
        self._frames: list[Frame] = []
        self._carried: list[Chunk] = []  # verbless words that belong to the clause to come: "in 2019,"
        self._waiting: list[Phrase] = []  # a subject that an aside has parted from its verb

    def run(self) -> list[Frame]:
        stretches = self._stretches()
        for place, (pause, stretch) in enumerate(stretches):
            upcoming = stretches[place + 1] if place + 1 < len(stretches) else ("", [])
            if any(isinstance(chunk, VerbGroup) for chunk in stretch):
                self._clauses(pause, stretch)
            elif self._leads_on(pause, stretch, *upcoming):
                self._carried += [*stretch, Word("", upcoming[0], 0, 0, tag="CC" if upcoming[0] == "and" else ",")]
            else:
                self._verbless(pause, stretch)
        for before, frame in zip(self._frames, self._frames[1:], strict=False):
            frame.previous = before
            _share_time(before, frame)
        for frame in self._frames:
            frame.arguments = [*frame.arguments, *frame.fronted]
        return self._frames

    def _stretches(self) -> list[tuple[str, list[Chunk]]]:
        found: list[tuple[str, list[Chunk]]] = [("", [])]
        for place, chunk in enumerate(self._chunks[:-1]):
            pause, stretch = found[-1]
            tag = _tag(chunk)
            if isinstance(chunk, Word) and tag == "SUB" and not self._clause_follows(place):
                chunk.tag = tag = "IN"
            then = isinstance(chunk, Word) and chunk.lower == "then"
            if isinstance(chunk, Word) and (tag in _PAUSES or tag in ("SUB", "WH")):
                word = "," if tag == "," else "and" if chunk.lower in ("&", "plus") else chunk.lower
                if stretch:
                    found.append((word, []))
                else:
                    found[-1] = (pause if word == "," or (pause in (";", ":") and tag == "CC") else word, [])
            elif then and self._ends_clause(stretch, place):
                found.append((",", [chunk]))
            else:
                stretch.append(chunk)
        return [(pause, stretch) for pause, stretch in found if stretch]

    def _ends_clause(self, stretch: list[Chunk], place: int) -> bool:
        """Whether a "then" with no comma before it starts the next step: "barista then paramedic"."""
        return any(isinstance(chunk, Phrase) for chunk in stretch) and _tag(self._chunks[place + 1]) not in (*_PAUSES, ".")

    def _clause_follows(self, place: int) -> bool:
        """Whether a word opens a clause, as in "before I moved" and not in "before Paris I lived in Rome"."""
        rest = [chunk for chunk in self._chunks[place + 1 : place + 8] if _tag(chunk) != "RB"]
        word = self._chunks[place]
        if isinstance(word, Word) and word.lower not in ("before", "after", "since", "until"):
            return True
        if rest and isinstance(rest[0], VerbGroup):
            return not rest[0].finite
        if len(rest) > 1 and isinstance(rest[0], Phrase) and isinstance(rest[1], VerbGroup):
            return rest[1].verb.lemma != "come" or bool(rest[0].pronoun)
        return False

    def _leads_on(self, pause: str, stretch: list[Chunk], next_pause: str, upcoming: list[Chunk]) -> bool:
        """Whether verbless words belong to the next clause, as part of its subject or as a fronted time."""
        verb = next((chunk for chunk in upcoming if isinstance(chunk, VerbGroup)), None)
        nouns = [chunk for chunk in stretch if isinstance(chunk, Phrase)]
        fresh = not self._frames or pause not in (",", "and") or bool(self._carried)
        if next_pause == "and" and verb and len(nouns) == 1 and isinstance(stretch[-1], Phrase) and _tag(stretch[0]) != "IN":
            partner = upcoming[0] if isinstance(upcoming[0], Phrase) else None
            plural = verb.first.lower in ("are", "were", "have") and partner is not None and not partner.pronoun and nouns[0].is_name
            couple = partner is not None and partner.pronoun == "i" and self._is_couple(nouns[0], verb)
            return partner is not None and (nouns[0].pronoun == "me" or (fresh and not partner.pronoun) or plural or (couple and (fresh or pause == "," or verb.first.lower in ("are", "were"))))
        fronted = all(_tag(chunk) in ("TIME", "RB") for chunk in stretch) or (isinstance(stretch[0], Word) and stretch[0].lower in ("before", "after", "between", "for", "at", "in", "as"))
        if stretch and isinstance(stretch[0], Word) and stretch[0].lower == "between" and next_pause == "and":
            return True
        return fronted and next_pause in (",", ":") and (fresh or (pause == "and" and verb is not None)) and bool(upcoming)

    def _is_couple(self, other: Phrase, verb: VerbGroup) -> bool:
        return (other.is_name or other.owner is not None or other.pronoun in ("he", "she")) and verb.first.lower != "am"

    def _clauses(self, pause: str, stretch: list[Chunk]) -> None:
        stretch, self._carried = [*self._carried, *stretch], []
        frame: Frame | None = None
        pending: list[Chunk] = []
        for chunk in stretch:
            if not isinstance(chunk, VerbGroup):
                pending.append(chunk)
            elif frame and not chunk.finite and self._chains(frame, pending):
                frame.outer.append(" ".join([frame.verb, *(_lower(c) for c in pending if _tag(c) not in ("RB", "TIME"))]))
                self._fill(frame, [c for c in pending if _tag(c) in ("RB", "TIME")])
                frame.verb, frame.form, pending = chunk.verb.lemma, chunk.verb.tag, []
                frame.passive = _is_passive(chunk)
                frame.adverbs.update(word.lower for word in chunk.adverbs)
                frame.end = chunk.verb.end
            else:
                frame = self._clause(pause if frame is None else "", frame, pending, chunk)
                pending = []
        assert frame
        self._fill(frame, pending)

    def _chains(self, frame: Frame, between: list[Chunk]) -> bool:
        """Whether the next verb completes this one: "gave up smoking", "am due to start"."""
        nouns = [chunk for chunk in between if isinstance(chunk, Phrase)]
        return not nouns or (frame.verb == "be" and len(nouns) == 1 and nouns[0].adjectival)

    def _clause(self, pause: str, host: Frame | None, before: list[Chunk], group: VerbGroup) -> Frame:
        frame = Frame(verb=group.verb.lemma, form=group.verb.tag, opener="to" if group.infinitive else pause)
        frame.start, frame.end = group.first.start, group.verb.end
        _conjugate(frame, group)
        frame.adverbs.update(word.lower for word in group.adverbs)
        last = self._frames[-1] if self._frames else None
        main = next((other for other in reversed(self._frames) if other.opener not in ("which", "who")), last)
        cut, subjects = _subject(before, host is not None) if group.finite or host is None else (len(before), [])
        if host:
            dangling = bool(subjects) and cut > 0 and _tag(before[cut - 1]) == "IN" and not subjects[0].pronoun
            self._fill(host, before[: cut + dangling])
            frame.opener = frame.opener or "that"
            frame.dependent = not group.finite
        elif subjects and any(isinstance(chunk, Phrase) for chunk in before[:cut]) and _tag(before[0]) not in ("IN", "TIME", "RB"):
            self._verbless(pause, before[:cut])  # a run-on: "no kids i have a dog"
            topic, frame.opener = self._frames[-1], "that" if isinstance(run_on := before[cut - 1], Phrase) and not run_on.bare else pause
            if not topic.verb and topic.direct and topic.direct[0].is_name and len(topic.arguments) == 1 and frame.verb != "be":
                frame.fronted = topic.arguments  # "Netflix I cancelled"
        else:
            self._fill(frame, before[:cut])
            frame.fronted, frame.arguments = frame.arguments, []
        self._fill(frame, [chunk for chunk in before[cut:] if _tag(chunk) in ("RB", "TIME")])
        frame.subjects = subjects
        if pause == "whose" and subjects and last and (holder := _last_phrase(last)):
            subjects[0].owner, frame.opener = holder, "who"
        if subjects:
            frame.start = min(frame.start, subjects[0].start)
        elif pause in ("who", "which", "that") and last and (antecedent := _last_phrase(last)):
            frame.subjects = [antecedent]
            self._waiting = last.direct if not last.verb else []
        elif last and not last.verb and group.first.tag == "VBZ" and pause == "," and len(last.arguments) == 1 and last.direct:
            frame.subjects = last.direct  # "my sister, however, loves it"
        elif self._waiting and group.finite:
            frame.subjects, self._waiting = self._waiting, []
        elif (last := main if pause == "," else last) and _shares_subject(frame, last, group):
            frame.subjects = last.subjects
            if not group.finite or (group.verb.tag in ("VB", "VBN") and not group.auxiliaries):
                frame.tense, frame.modal = (last.tense, last.modal) if pause != "," or group.finite else (frame.tense, "")
                frame.outer = list(last.outer) if group.verb.tag == "VB" else []
                frame.imperative = last.imperative and group.finite
            elif frame.form == "VBP" and last.imperative:
                frame.imperative = True
            elif frame.form == "VBP" and last.modal:
                frame.tense, frame.modal = last.tense, last.modal
        else:
            frame.imperative = group.verb.tag in ("VB", "VBP") and group.finite and all(a.lower == "do" for a in group.auxiliaries)
        frame.dependent = frame.dependent or group.infinitive or (pause in CLASSES["subordinator"] and not group.finite)
        if frame.dependent and pause in ("before", "after") and last:  # "before moving to Ghent" is as past as its clause
            frame.tense, frame.progressive = last.tense, False
            frame.adverbs.add("then" if pause == "before" else "before that")
        self._frames.append(frame)
        return frame

    def _verbless(self, pause: str, stretch: list[Chunk]) -> None:
        stretch, self._carried = [*self._carried, *stretch], []
        last = self._frames[-1] if self._frames else None
        part = Frame(opener=pause, start=_span(stretch[0])[0])
        self._fill(part, stretch)
        lead = part.arguments[0] if part.arguments else None
        if last and not last.verb and last.adverbs == {"not"} and last.direct and part.direct and pause in (",", "but", ";"):
            last.arguments, last.adverbs = [*part.arguments, Argument("not", last.direct)], set()  # "not Egger, Eggler"
        elif last is None or pause not in (",", "and", "or", "(", ")", "but", ";"):
            self._frames.append(part)
        elif isinstance(stretch[0], Word) and stretch[0].lower == "not" and pause != ";":
            self._fill(last, stretch)
        elif lead is None:
            if part.times and last.times and pause == "and" and last.verb:
                self._frames.append(replace(last, times=part.times, gapped=True, opener=pause))
            elif pause != ";" or not last.times:
                self._fill(last, stretch)
        elif last.verb and not last.arguments and last.times and part.times and not lead.preposition and last.subjects and not last.subjects[0].pronoun:
            # "Leo was born in 2013 and Nina in 2020"
            self._frames.append(replace(last, subjects=lead.phrases, times=part.times, opener=pause, start=part.start, end=part.end))
        elif (slot := _parallel(last, part)) is not None and (part.adverbs & (SEQUELS | PREQUELS | {"now"}) or (part.times and last.times and _alike(last, slot, lead)) or lead.preposition):
            kept = [argument for argument in last.arguments[:slot] if not argument.phrases or len(part.arguments) < 2 and argument.phrases[0].adjectival]
            lead.preposition = last.arguments[slot].preposition
            adverbs = part.adverbs | (last.adverbs & _NEGATIONS)
            self._frames.append(replace(last, arguments=kept + part.arguments, times=part.times, adverbs=adverbs, gapped=True, opener=pause, start=part.start, end=part.end, outer=list(last.outer)))
            if "now" in part.adverbs or any(phrase.role == "since" for phrase in part.phrases) or part.adverbs & {"ever since", "since"}:
                self._frames[-1].tense = "present"
                self._frames[-1].adverbs -= _NEGATIONS
        elif not lead.preposition and pause in (",", "and", "or") and (target := _continues_list(last, part, pause)):
            target.phrases += lead.phrases
            last.arguments += part.arguments[1:]
            last.times += part.times
            last.adverbs |= part.adverbs - _NEGATIONS
            last.end = part.end
        elif lead.preposition and last.verb and pause in (",", "(") and not part.adverbs - {"now", "full-time", "part-time"} and lead.preposition in ("as", "at", "to", "from", "with", "for", "instead of"):
            self._fill(last, stretch)
        else:
            if last.verb == "be" and pause == "and" and lead.phrases and lead.phrases[0].adjectival:
                part.subjects, part.verb, part.tense = last.subjects, "be", last.tense
            self._frames.append(part)

    def _fill(self, frame: Frame, chunks: list[Chunk]) -> None:
        """Give a frame the words that follow its verb."""
        last: Chunk | None = None
        for place, chunk in enumerate(chunks):
            following = chunks[place + 1] if place + 1 < len(chunks) else None
            if isinstance(chunk, Phrase):
                open_ = frame.arguments[-1] if frame.arguments else None
                if open_ and not open_.phrases and _tag(last) in ("IN", "RP", "RB") and not _takes_direct(frame, open_):
                    open_.phrases.append(chunk)
                elif open_ and (_tag(last) == "CC" or (isinstance(last, Phrase) and last.bare and chunk.bare and chunk.kind and chunk.kind is last.kind)):
                    open_.phrases.append(chunk)
                else:
                    frame.arguments.append(Argument("", [chunk]))
            elif isinstance(chunk, Word):
                contrast = chunk.lower == "not" and following is not None and place + len(frame.arguments) + len(frame.times) > 0
                if chunk.time:
                    frame.times.append(chunk)
                    chunk.lemma = "not" if isinstance(last, Word) and last.lower == "not" and len(frame.times) > 1 else ""
                elif contrast and (frame.times if _tag(following) == "TIME" else any(a.phrases for a in frame.arguments)):
                    frame.arguments += [] if _tag(following) == "TIME" else [Argument("not")]
                elif chunk.lower in ("of", "than") and isinstance(last, Word) and last.lower in ("instead", "rather"):
                    frame.arguments.append(Argument("instead of"))
                elif chunk.tag in ("IN", "RP"):
                    if not (frame.arguments and frame.arguments[-1].preposition == "not" and not frame.arguments[-1].phrases):
                        frame.arguments.append(Argument({"onto": "to"}.get(chunk.lower, chunk.lower)))
                elif chunk.tag == "RB":
                    frame.adverbs.add(chunk.lower)
            if (span := _span(chunk))[1]:
                frame.start, frame.end = min(frame.start, span[0]), max(frame.end, span[1])
            last = chunk
        _raise_particle(frame)


def _share_time(before: Frame, frame: Frame) -> None:
    """A date at the front of a sentence, or in a "when" clause, holds for the clauses that go with it."""
    if frame.times or not before.times or frame.adverbs & (SEQUELS | PREQUELS | {"now"}):
        return
    if frame.opener == "when" and (ended := before.times[-1]).time and ended.time.role in ("until", "at") and ended.end + 8 >= frame.start:
        frame.times = [replace(ended, time=replace(ended.time, role="at"))]  # "until 2013, when we moved"
        return
    fronted = before.times[0].start == before.start and frame.opener == "and" and frame.tense == before.tense
    framing = before.opener in ("when", "while") or frame.opener in ("when", "while") or "at the time" in frame.adverbs
    if fronted or (framing and frame.tense == before.tense == "past" and before.phrases[0].role == "range"):
        frame.times = list(before.times)


def _lower(chunk: Chunk) -> str:
    return chunk.lower if isinstance(chunk, Word) else " ".join(chunk.lowers) if isinstance(chunk, Phrase) else ""


def _span(chunk: Chunk) -> tuple[int, int]:
    if isinstance(chunk, VerbGroup):
        return chunk.first.start, chunk.verb.end
    return chunk.start, chunk.end


def _takes_direct(frame: Frame, argument: Argument) -> bool:
    """In "picked up a car", "up" is the verb's and the car is its direct object."""
    particle = argument.preposition in ("up", "out", "away", "down", "back", "along", "forward")
    return argument is frame.arguments[0] and (particle or f"{frame.verb} {argument.preposition}" in ("trade in", "pack in", "take in", "take over", "take on", "call off", "write off", "pay off", "hand in", "hand over"))


def _raise_particle(frame: Frame) -> None:
    """Read "gave it up" as "gave up it"."""
    arguments = frame.arguments
    if len(arguments) > 1 and not arguments[0].preposition and not arguments[1].phrases and frame.verb != "be":
        if arguments[1].preposition in CLASSES["particle"]:
            arguments[0], arguments[1] = arguments[1], arguments[0]


def _is_passive(group: VerbGroup) -> bool:
    return bool(group.auxiliaries) and group.auxiliaries[-1].lemma in ("be", "get") and group.verb.tag in ("VBN", "VBD", "VB", "VBP")


def _conjugate(frame: Frame, group: VerbGroup) -> None:
    helpers = [word.lemma for word in group.auxiliaries]
    first, verb = group.first, group.verb
    frame.passive = _is_passive(group)
    frame.progressive = verb.tag == "VBG" or (len(helpers) > 1 and group.auxiliaries[-1].tag == "VBG")
    frame.progressive = frame.progressive or (frame.passive and group.auxiliaries[-1].tag == "VBG")
    frame.perfect = "have" in helpers or first.lower == "been"
    frame.modal = first.lower if first.tag == "MD" else ""
    if frame.modal in ("will", "shall"):
        frame.tense, frame.modal = "future", ""
    elif verb.lemma == "get" and helpers == ["have"] and not any(a.lower in ("just", "finally") for a in group.adverbs):
        frame.verb, frame.tense, frame.perfect = "have", "past" if first.tag == "VBD" else "present", False
    else:
        frame.tense = "past" if first.tag in ("VBD", "VBN") and first.lower != "been" else "present"


def _subject(before: list[Chunk], hosted: bool) -> tuple[int, list[Phrase]]:
    """The subject that ends `before`, and where it starts."""
    places = [place for place, chunk in enumerate(before) if isinstance(chunk, Phrase)]
    if not places or any(_tag(chunk) in ("IN", "RP") for chunk in before[places[-1] :]):
        return len(before), []
    at = places[-1]
    last = before[at]
    assert isinstance(last, Phrase)
    subjects = [last]
    while at >= 2 and isinstance(other := before[at - 2], Phrase):
        link = before[at - 1]
        if isinstance(link, Word) and link.tag == "CC":
            if at >= 3 and isinstance(before[at - 3], Word) and before[at - 3].lower == "between":  # type: ignore[union-attr]
                break
            subjects.insert(0, other)
        elif isinstance(link, Word) and link.tag == "IN" and subjects[0].pronoun not in SUBJECTS and (not hosted or at > 2):
            other.attached = [(link.lower, subjects[0]), *subjects[0].attached]
            subjects[0] = other
        else:
            break
        at -= 2
    if at and _tag(before[at - 1]) == "IN" and subjects[0].pronoun not in SUBJECTS and not hosted:
        return len(before), []  # "after Orbis came Tanager"
    if hosted and last.pronoun in ("me", "us", "him", "them"):
        return len(before), []
    return at, subjects


def _last_phrase(frame: Frame) -> Phrase | None:
    found = [phrase for argument in frame.arguments for phrase in argument.phrases]
    return found[-1] if found else None


def _shares_subject(frame: Frame, last: Frame, group: VerbGroup) -> bool:
    """A verb with no subject takes the last one if it is joined to it or agrees with it; else it is the speaker's."""
    if not last.verb or (group.first.tag == "VBG" and last.subjects and last.subjects[0].pronoun in ("it", "that", "this")):
        return False
    if frame.opener in ("and", "but", "or", "to", "that") or "then" in frame.adverbs:
        thing = bool(last.subjects) and last.subjects[0].pronoun in ("it", "that", "this")
        if thing and group.verb.lemma != "be":
            return False
        third = bool(last.subjects) and last.subjects[0].pronoun not in ("i", "we", "they") and len(last.subjects) == 1
        return not (third and group.first.tag == "VBP" and not last.modal and not last.outer)
    person = bool(last.subjects) and (last.subjects[0].is_name or last.subjects[0].owner is not None or last.subjects[0].pronoun in ("he", "she"))
    return frame.opener == "," and (group.first.tag == "VBZ" or (person and last.verb in ("be", "move", "leave", "quit") and last.subjects[0].kind is None))


def _parallel(last: Frame, part: Frame) -> int | None:
    """The argument of the last clause that a verbless stretch stands in for: "in Pune until 2019, then Muscat"."""
    lead = part.arguments[0]
    filled = [place for place, argument in enumerate(last.arguments) if argument.phrases and not argument.phrases[0].adjectival or (argument.phrases and not lead.preposition and len(last.arguments) == 1)]
    if not filled or not lead.phrases:
        return None
    if lead.preposition:
        return next((place for place in filled if last.arguments[place].preposition == lead.preposition), None)
    if lead.phrases[0].vague or lead.phrases[0].determiner == "no" or ("now" in part.adverbs and (len(part.arguments) > 1 or not (lead.phrases[0].is_name or lead.phrases[0].kind))):
        return None
    alike = [place for place in filled if last.arguments[place].phrases[0].is_name == lead.phrases[0].is_name]
    to = [place for place in alike if last.arguments[place].preposition == "to"]
    return (to or alike or filled)[0]


def _alike(last: Frame, slot: int, lead: Argument) -> bool:
    theirs, ours = last.arguments[slot].phrases[0], lead.phrases[0]
    same_kind = theirs.kind is not None and ours.kind is not None and theirs.kind.type == ours.kind.type
    return len(last.phrases) > 0 and (same_kind or (theirs.is_name and ours.is_name) or last.phrases[0].role in ("range", "until"))


def _continues_list(last: Frame, part: Frame, pause: str) -> Argument | None:
    """The argument to which a bare noun phrase adds: "Tamil, English and Malay"."""
    phrase = part.arguments[0].phrases[0]
    filled = [argument for argument in last.arguments if argument.phrases]
    if last.verb in ("be", "") and phrase.adjectival and len(part.arguments) > 1:
        return None  # "vegetarian and allergic to nuts"
    if not filled or phrase.pronoun or phrase.determiner == "no" or phrase.vague or part.negated:
        return None
    if pause == "," and (len(part.arguments) > 1 or (last.times and last.times[-1].start > filled[-1].phrases[-1].end)):
        return None
    if phrase.kind:
        for argument in reversed(filled):
            if (kind := argument.phrases[-1].kind) and kind.type == phrase.kind.type:
                return argument
    tail = filled[-1].phrases[-1]
    if pause == "," and (len(part.arguments) > 1 or part.adverbs or part.times or phrase.adjectival != tail.adjectival or phrase.lowers[0] == "favourite" or tail.bare != phrase.bare or phrase.lowers[0] in CLASSES["empty_modifier"]):
        return None
    return filled[-1] if tail.adjectival == phrase.adjectival or phrase.kind or tail.bare else None
