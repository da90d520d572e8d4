"""Cut a sentence into clauses, and give each its frame."""

from __future__ import annotations

from dataclasses import replace

from kg_ingest.english.lexicon import CLASSES
from kg_ingest.english.syntax.frames import NEGATIONS, PREQUELS, SEQUELS, Argument, Frame
from kg_ingest.english.syntax.grammar import (
    are_alike,
    conjugate,
    continues_list,
    find_subject,
    is_passive,
    last_phrase,
    parallel_argument,
    raise_particle,
    share_time,
    shares_subject,
    tag_of,
    takes_direct,
)
from kg_ingest.english.syntax.phrases import Chunk, Phrase, VerbGroup
from kg_ingest.english.tokens import Word

_PAUSES = frozenset({",", ";", ":", "(", ")", "CC"})


def frames(chunks: list[Chunk]) -> list[Frame]:
    return _Builder(chunks).run()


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
            share_time(before, frame)
        for frame in self._frames:
            frame.arguments = [*frame.arguments, *frame.fronted]
        return self._frames

    def _stretches(self) -> list[tuple[str, list[Chunk]]]:
        found: list[tuple[str, list[Chunk]]] = [("", [])]
        for place, chunk in enumerate(self._chunks[:-1]):
            pause, stretch = found[-1]
            tag = tag_of(chunk)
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
        return any(isinstance(chunk, Phrase) for chunk in stretch) and tag_of(self._chunks[place + 1]) not in (
            *_PAUSES,
            ".",
        )

    def _clause_follows(self, place: int) -> bool:
        """Whether a word opens a clause, as in "before I moved" and not in "before Paris I lived in Rome"."""
        rest = [chunk for chunk in self._chunks[place + 1 : place + 8] if tag_of(chunk) != "RB"]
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
        if (
            next_pause == "and"
            and verb
            and len(nouns) == 1
            and isinstance(stretch[-1], Phrase)
            and tag_of(stretch[0]) != "IN"
        ):
            partner = upcoming[0] if isinstance(upcoming[0], Phrase) else None
            plural = (
                verb.first.lower in ("are", "were", "have")
                and partner is not None
                and not partner.pronoun
                and nouns[0].is_name
            )
            couple = partner is not None and partner.pronoun == "i" and self._is_couple(nouns[0], verb)
            return partner is not None and (
                nouns[0].pronoun == "me"
                or (fresh and not partner.pronoun)
                or plural
                or (couple and (fresh or pause == "," or verb.first.lower in ("are", "were")))
            )
        fronted = all(tag_of(chunk) in ("TIME", "RB") for chunk in stretch) or (
            isinstance(stretch[0], Word) and stretch[0].lower in ("before", "after", "between", "for", "at", "in", "as")
        )
        if stretch and isinstance(stretch[0], Word) and stretch[0].lower == "between" and next_pause == "and":
            return True
        return (
            fronted and next_pause in (",", ":") and (fresh or (pause == "and" and verb is not None)) and bool(upcoming)
        )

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
                frame.outer.append(
                    " ".join([frame.verb, *(_lower(c) for c in pending if tag_of(c) not in ("RB", "TIME"))])
                )
                self._fill(frame, [c for c in pending if tag_of(c) in ("RB", "TIME")])
                frame.verb, frame.form, pending = chunk.verb.lemma, chunk.verb.tag, []
                frame.passive = is_passive(chunk)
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
        conjugate(frame, group)
        frame.adverbs.update(word.lower for word in group.adverbs)
        last = self._frames[-1] if self._frames else None
        main = next((other for other in reversed(self._frames) if other.opener not in ("which", "who")), last)
        cut, subjects = find_subject(before, host is not None) if group.finite or host is None else (len(before), [])
        if host:
            dangling = bool(subjects) and cut > 0 and tag_of(before[cut - 1]) == "IN" and not subjects[0].pronoun
            self._fill(host, before[: cut + dangling])
            frame.opener = frame.opener or "that"
            frame.dependent = not group.finite
        elif (
            subjects
            and any(isinstance(chunk, Phrase) for chunk in before[:cut])
            and tag_of(before[0]) not in ("IN", "TIME", "RB")
        ):
            self._verbless(pause, before[:cut])  # a run-on: "no kids i have a dog"
            topic, frame.opener = (
                self._frames[-1],
                "that" if isinstance(run_on := before[cut - 1], Phrase) and not run_on.bare else pause,
            )
            if (
                not topic.verb
                and topic.direct
                and topic.direct[0].is_name
                and len(topic.arguments) == 1
                and frame.verb != "be"
            ):
                frame.fronted = topic.arguments  # "Netflix I cancelled"
        else:
            self._fill(frame, before[:cut])
            frame.fronted, frame.arguments = frame.arguments, []
        self._fill(frame, [chunk for chunk in before[cut:] if tag_of(chunk) in ("RB", "TIME")])
        frame.subjects = subjects
        if pause == "whose" and subjects and last and (holder := last_phrase(last)):
            subjects[0].owner, frame.opener = holder, "who"
        if subjects:
            frame.start = min(frame.start, subjects[0].start)
        elif pause in ("who", "which", "that") and last and (antecedent := last_phrase(last)):
            frame.subjects = [antecedent]
            self._waiting = last.direct if not last.verb else []
        elif (
            last
            and not last.verb
            and group.first.tag == "VBZ"
            and pause == ","
            and len(last.arguments) == 1
            and last.direct
        ):
            frame.subjects = last.direct  # "my sister, however, loves it"
        elif self._waiting and group.finite:
            frame.subjects, self._waiting = self._waiting, []
        elif (last := main if pause == "," else last) and shares_subject(frame, last, group):
            frame.subjects = last.subjects
            if not group.finite or (group.verb.tag in ("VB", "VBN") and not group.auxiliaries):
                frame.tense, frame.modal = (
                    (last.tense, last.modal) if pause != "," or group.finite else (frame.tense, "")
                )
                frame.outer = list(last.outer) if group.verb.tag == "VB" else []
                frame.imperative = last.imperative and group.finite
            elif frame.form == "VBP" and last.imperative:
                frame.imperative = True
            elif frame.form == "VBP" and last.modal:
                frame.tense, frame.modal = last.tense, last.modal
        else:
            frame.imperative = (
                group.verb.tag in ("VB", "VBP") and group.finite and all(a.lower == "do" for a in group.auxiliaries)
            )
        frame.dependent = frame.dependent or group.infinitive or (pause in CLASSES["subordinator"] and not group.finite)
        if (
            frame.dependent and pause in ("before", "after") and last
        ):  # "before moving to Ghent" is as past as its clause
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
        if (
            last
            and not last.verb
            and last.adverbs == {"not"}
            and last.direct
            and part.direct
            and pause in (",", "but", ";")
        ):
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
        elif (
            last.verb
            and not last.arguments
            and last.times
            and part.times
            and not lead.preposition
            and last.subjects
            and not last.subjects[0].pronoun
        ):
            # "Leo was born in 2013 and Nina in 2020"
            self._frames.append(
                replace(last, subjects=lead.phrases, times=part.times, opener=pause, start=part.start, end=part.end)
            )
        elif (slot := parallel_argument(last, part)) is not None and (
            part.adverbs & (SEQUELS | PREQUELS | {"now"})
            or (part.times and last.times and are_alike(last, slot, lead))
            or lead.preposition
        ):
            kept = [
                argument
                for argument in last.arguments[:slot]
                if not argument.phrases or (len(part.arguments) < 2 and argument.phrases[0].adjectival)
            ]
            lead.preposition = last.arguments[slot].preposition
            adverbs = part.adverbs | (last.adverbs & NEGATIONS)
            self._frames.append(
                replace(
                    last,
                    arguments=kept + part.arguments,
                    times=part.times,
                    adverbs=adverbs,
                    gapped=True,
                    opener=pause,
                    start=part.start,
                    end=part.end,
                    outer=list(last.outer),
                )
            )
            if (
                "now" in part.adverbs
                or any(phrase.role == "since" for phrase in part.phrases)
                or part.adverbs & {"ever since", "since"}
            ):
                self._frames[-1].tense = "present"
                self._frames[-1].adverbs -= NEGATIONS
        elif not lead.preposition and pause in (",", "and", "or") and (target := continues_list(last, part, pause)):
            target.phrases += lead.phrases
            last.arguments += part.arguments[1:]
            last.times += part.times
            last.adverbs |= part.adverbs - NEGATIONS
            last.end = part.end
        elif (
            lead.preposition
            and last.verb
            and pause in (",", "(")
            and not part.adverbs - {"now", "full-time", "part-time"}
            and lead.preposition in ("as", "at", "to", "from", "with", "for", "instead of")
        ):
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
                if (
                    open_
                    and not open_.phrases
                    and tag_of(last) in ("IN", "RP", "RB")
                    and not takes_direct(frame, open_)
                ) or (
                    open_
                    and (
                        tag_of(last) == "CC"
                        or (
                            isinstance(last, Phrase)
                            and last.bare
                            and chunk.bare
                            and chunk.kind
                            and chunk.kind is last.kind
                        )
                    )
                ):
                    open_.phrases.append(chunk)
                else:
                    frame.arguments.append(Argument("", [chunk]))
            elif isinstance(chunk, Word):
                contrast = (
                    chunk.lower == "not"
                    and following is not None
                    and place + len(frame.arguments) + len(frame.times) > 0
                )
                if chunk.time:
                    frame.times.append(chunk)
                    chunk.lemma = (
                        "not" if isinstance(last, Word) and last.lower == "not" and len(frame.times) > 1 else ""
                    )
                elif contrast and (
                    frame.times if tag_of(following) == "TIME" else any(a.phrases for a in frame.arguments)
                ):
                    frame.arguments += [] if tag_of(following) == "TIME" else [Argument("not")]
                elif chunk.lower in ("of", "than") and isinstance(last, Word) and last.lower in ("instead", "rather"):
                    frame.arguments.append(Argument("instead of"))
                elif chunk.tag in ("IN", "RP"):
                    if not (
                        frame.arguments and frame.arguments[-1].preposition == "not" and not frame.arguments[-1].phrases
                    ):
                        frame.arguments.append(Argument({"onto": "to"}.get(chunk.lower, chunk.lower)))
                elif chunk.tag == "RB":
                    frame.adverbs.add(chunk.lower)
            if (span := _span(chunk))[1]:
                frame.start, frame.end = min(frame.start, span[0]), max(frame.end, span[1])
            last = chunk
        raise_particle(frame)


def _lower(chunk: Chunk) -> str:
    return chunk.lower if isinstance(chunk, Word) else " ".join(chunk.lowers) if isinstance(chunk, Phrase) else ""


def _span(chunk: Chunk) -> tuple[int, int]:
    if isinstance(chunk, VerbGroup):
        return chunk.first.start, chunk.verb.end
    return chunk.start, chunk.end
