"""Whether the speaker asserts a clause. It is decided once, here."""

from __future__ import annotations

import re
from dataclasses import dataclass

from kg_ingest.english.lexicon import CLASSES, VERBS
from kg_ingest.english.syntax.frames import Frame
from kg_ingest.english.tokens import Word

_UNREAL = frozenset(
    {
        "hopefully",
        "ideally",
        "basically",
        "nearly",
        "almost",
        "maybe",
        "perhaps",
        "possibly",
        "practically",
        "one day",
        "someday",
    }
)
_ASKING = frozenset({"what", "how", "why", "whom", "whose"})
# The rest of the message is made up, or is somebody else's text.
_FICTION = re.compile(
    r"\b(pretend|(?<!you )(?<!not )imagine|role-?play|role play|(?<!i )suppose|hypothetical(ly)?|sake of argument"
    r"|^say (i|we)|what if|(?<!i )translate|act as|humou?r me|let us rehearse|you be the|let us (say|play)"
    r"|in character"
    r"|you are (a|an|my) |you play|i will play (a|an|the)|(my|the|main) (character|protagonist|narrator)|fictional"
    r"|how (do|would) (you|i) say|(grammar|sentence|homework|exercise|lyrics?|poem|monologue|dialogue|script)\b[^.]*:"
    r"|(summari[sz]e|rewrite|proofread|edit|paraphrase|reword|improve|continue|analy[sz]e)\b[^.]*:|in (my|the"
    r"|this) (story|novel|game|dream|campaign)|i (dreamt|dreamed)|had a dream)"
)
_SUPPOSING = ("suppose", "imagine", "say i", "say we", "humour me", "humor me")
_NOTIONS = frozenset({"idea", "thought", "dream", "prospect", "possibility", "option", "notion", "fear", "chance"})
_CASTING = re.compile(r"(?i)\byou(?: be|'ll be| play) (?:the|a|an|my)\b")
_OWN_PART = re.compile(
    r"(?i)\b(in character|role[- ]?play|pretend(ing)? (that )?i|i(['’]ll| will) (pretend|play|be) (a|an|the|to)\b)"
)
_TURNS_OF_PLAY = 2
_REALITY = re.compile(
    r"\b(really|in reality|(out of|break\w*) character|for real|seriously|real life|actual(ly)?|myself|anyway|unrelated"
    r"|(enough|end|stop|drop) (of )?(the |that |this )?(game|scene|act|role|pretend\w*)|back (to|on) (reality|earth))\b"
)
_JOKE = re.compile(
    r"\b(yeah sure|oh sure|yeah right|sure and i|just kidding|jk|only joking|i wish \.|in my dreams|as if \.)"
)
_CORRECTION = re.compile(
    r"\b(meant|correction|typo|my bad|my mistake|mistake|mistakenly|wrong|scratch that|misspoke|mistyped|autocorrect\w*"
    r"|mix(ed)?[ -]up|mixed \w+( \w+)? up|misremember\w*|misread|transposed|flipped the|wait no|no wait"
    r"|fat fingers|muddled|should have said|oops|whoops|i lied|confused"
    r"|correct (that|something|this|myself|the record)|error|mistaken|incorrect|(stuffed|messed|screwed) up"
    r"|all along|hang on)\b"
)


@dataclass
class Stance:
    """What carries over from one sentence of a message to the next."""

    fiction: bool = False
    asked: bool = False  # the fiction was a question, and ended with it
    supposing: bool = False  # the fiction is a daydream, which may end at any sentence
    staged: bool = False  # the message gives the assistant a part, so all but its opening is play
    correcting: bool = False

    @classmethod
    def of(cls, message: str, *, playing: bool) -> Stance:
        return cls(fiction=playing, staged=bool(_CASTING.search(message)))

    def turns_of_play(self, message: str, left: int) -> int:
        """Whoever takes a part keeps it for a few messages, unless they step out of it."""
        if not self.fiction:
            return 0
        return _TURNS_OF_PLAY if _OWN_PART.search(message) else max(left - 1, 0)

    def judge(self, sentence: list[Word], frames: list[Frame]) -> None:
        text = " ".join(word.lower for word in sentence)
        self.correcting = self.correcting or sentence[0].lower == "*" or bool(_CORRECTION.search(text))
        made_up_from = self._fiction_starts(sentence, text)
        self.fiction, self.staged = self.fiction or self.staged, False
        _mark_questions(sentence, frames)
        conditional = any(frame.opener in ("if", "unless") and not _aside(frame) for frame in frames)
        reported, joking = False, bool(_JOKE.search(text))
        for frame in frames:
            if frame.opener in ("but", ";", "because", "so", "though", "although"):
                reported = False
            unreal = (
                frame.end > made_up_from
                or reported
                or frame.question
                or (frame.opener in ("if", "unless", "whether", "or") and bool(frame.verb))
                or (
                    frame.opener in ("once", "when", "until", "before", "after", "whenever")
                    and frame.tense == "present"
                    and not frame.dependent
                )
                or (conditional and (frame.tense == "future" or _follows_if(frame)))
                or not _is_indicative(frame)
                or _is_only_mentioned(frame)
                or _is_request(frame)
                or joking
            )
            fiction = joking or frame.end > made_up_from
            supposed = self.supposing and made_up_from == 0 and not joking
            frame.reported = supposed or (reported and not self.correcting and not fiction)
            frame.made_up = fiction or frame.reported
            frame.asserted = not unreal and (frame.asserted or not frame.gapped)
            if frame.previous and (
                frame.gapped
                or (frame.opener == "and" and frame.subjects is frame.previous.subjects and frame.form in ("VB", "VBG"))
            ):
                frame.asserted = frame.asserted and frame.previous.asserted
            reported = reported or _frames_what_follows(frame, frames)

    def _fiction_starts(self, sentence: list[Word], text: str) -> int:
        """The offset from which this sentence is made up."""
        if self.fiction and (_REALITY.search(text) or self.asked):
            self.fiction = False
        if self.fiction:
            return 0
        found = _FICTION.search(text)
        if found is None:
            return sentence[-1].end + 1
        # Quoted text is masked already, so a request that quotes its text leaves the rest of the message alone.
        self.fiction = not any(word.tag == "QUOTE" for word in sentence)
        self.asked, self.supposing = sentence[-1].lower == "?", found[0] in _SUPPOSING
        place = len(text[: found.start()].split())
        spoken = [word for word in sentence for _ in word.lower.split()]
        return spoken[min(place, len(spoken) - 1)].start if self.fiction else sentence[-1].end + 1


def _is_only_mentioned(frame: Frame) -> bool:
    """The clause before makes it a notion or a question: "the idea of joining", "curious - do swimmers wear"."""
    last = frame.previous
    if last is None:
        return False
    if frame.opener == "before" and not frame.subjects:
        return not last.asserted
    notion = frame.form == "VBG" and any(phrase.head in _NOTIONS for phrase in last.direct)
    inverted = last.verb == "do" and last.imperative and not last.arguments
    return frame.opener == "that" and (notion or inverted)


def _is_request(frame: Frame) -> bool:
    changes = (
        frame.verb in ("change", "update", "set", "switch", "make", "move")
        and bool(frame.direct)
        and not frame.direct[0].determiner
    )
    changes = changes or (frame.verb in ("add", "go") and bool(frame.after("to")))
    return frame.imperative and not changes and (frame.verb in VERBS["request"] or "please" in frame.adverbs)


def _aside(frame: Frame) -> bool:
    return frame.verb in ("matter", "help")


def _follows_if(frame: Frame) -> bool:
    last = frame.previous
    return last is not None and last.opener in ("if", "unless") and frame.opener in ("and", "that") and not _aside(last)


def _is_indicative(frame: Frame) -> bool:
    if frame.verb == "be" and frame.outer[-1:] in (["mean"], ["suppose"], ["be supposed"]) and frame.times:
        return True  # "it was meant to be on Friday" is its first date
    if (
        frame.modal == "should"
        and frame.verb == "be"
        and frame.subjects
        and frame.subjects[0].pronoun in ("it", "that")
    ):
        return True  # "it should be 1923"
    if frame.modal and not (
        frame.modal == "can"
        and (
            (frame.negated and not frame.question and frame.verb not in VERBS["idle"])
            or frame.verb in ("speak", "stand", "play", "eat", "bear")
        )
    ):
        return False
    if frame.adverbs & _UNREAL or frame.opener == "to":
        return False
    if (
        frame.tense == "past"
        and frame.outer
        and frame.outer[0] in ("go", "be supposed", "suppose", "mean")
        and frame.progressive
    ):
        return False  # "I was going to"
    known = (
        VERBS["start"]
        | VERBS["stop"]
        | VERBS["continue"]
        | VERBS["plan"]
        | {"learn", "use", "be back", "love", "like", "enjoy", "hate", "prefer"}
    )
    obliged = "have" in frame.outer and frame.tense != "past"
    means = frame.tense == "past" and all(verb.endswith(" by") for verb in frame.outer)  # "celebrated by buying"
    return means or (all(verb in known or verb.removesuffix(" to") in known for verb in frame.outer) and not obliged)


def _frames_what_follows(frame: Frame, frames: list[Frame]) -> bool:
    """Whether the clauses after this one are a wish, or what somebody else says of the speaker."""
    following = next((other for other in frames if other.previous is frame), None)
    if following is None or following.opener not in ("that", ":"):
        return False
    if frame.verb in VERBS["imagine"] or (
        not frame.asserted
        and not frame.question
        and frame.verb in VERBS["report"]
        and frame.modal not in ("should", "must")
    ):
        return True
    if frame.verb not in VERBS["report"]:
        return False
    own = not frame.subjects or frame.subjects[0].pronoun in ("i", "we")
    if own and (
        (frame.verb == "think" and following.tense == "future") or frame.has("like")
    ):  # "I think I'll", "I feel like I'm"
        return True
    if own:  # "I told you X" and "I thought X" bring X up in order to take it back
        never_told = frame.negated and frame.verb in ("mention", "tell", "say")
        return not never_told and (
            frame.negated or frame.verb in ("guess", "swear") or frame.tense == "past" or frame.perfect
        )
    about_speaker = not following.subjects or following.subjects[0].pronoun in ("i", "we")
    authority = frame.subjects[0].head in ("doctor", "doc", "gp", "allergist", "test", "vet", "specialist")
    return about_speaker and not authority


def _mark_questions(sentence: list[Word], frames: list[Frame]) -> None:
    """A question runs from its first word to the end of its clause; what stands around it may still be asserted."""
    by_start = {word.start: place for place, word in enumerate(sentence)}
    asking = False
    for frame in frames:
        place = by_start.get(frame.start, 0)
        first, second = sentence[place], sentence[min(place + 1, len(sentence) - 1)]
        helper = first.tag == "MD" or first.lower in (
            "do",
            "does",
            "did",
            "is",
            "are",
            "was",
            "were",
            "am",
            "have",
            "has",
            "'s",
        )
        inverted = helper and (
            second.lower in ("i", "you", "we", "he", "she", "it", "they", "there", "that", "this")
            or (second.tag == "PRP$" and first.lower not in ("have", "did"))
        )
        relative = frame.previous is not None and (sentence[-1].lower != "?" or (not inverted and bool(frame.subjects)))
        relative = relative and not (helper and frame.opener in ("where", "when"))
        wh = frame.opener in _ASKING or (
            frame.opener in CLASSES["wh"]
            and (inverted or not relative)
            and (frame.opener != "when" or inverted or not frame.subjects)
        )
        continues = (
            asking
            and (frame.opener in ("that", "or", "to", "and", "") or frame.gapped)
            and not (frame.opener == "and" and frame.subjects and frame.subjects[0].pronoun == "i")
        )
        asking = frame.question = inverted or wh or continues
    if sentence[-1].lower == "?" and frames and not any(frame.question for frame in frames):
        frames[-1].question = True
