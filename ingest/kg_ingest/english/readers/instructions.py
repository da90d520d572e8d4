"""Standing requests: how the user wants to be answered."""

from __future__ import annotations

import re
from collections.abc import Iterator

from kg_ingest.claims import SPEAKER, Aspect, Claim, Mention
from kg_ingest.english.clause import Clause
from kg_ingest.english.lexicon import TOPICS, kind_of_member
from kg_ingest.english.mentions import proper
from kg_ingest.english.syntax.phrases import spelled

_STANDING = re.compile(
    r"\b(from now on|going forward|in (the )?future|always|never|by default|every time|whenever|new rule"
    r"|as a rule|default to"
    r"|prefer|from here on|stick (to|with)|for good|permanently|any ?more|switch|back to|these days|instead)\b"
)
_ONCE = re.compile(
    r"\b(this once|this time|for this( one)?|just this|one-off|today only|just for (now|today)|for now|this one)\b"
)
_OUTPUT = re.compile(
    r"\b(answers?|repl(y|ies)|respon(d|ses?)|explanations?|examples?|snippets?|temperatures?|temps|units"
    r"|measurements|distances"
    r"|spellings?|prices|recipes|tone|format(ting)?|summaries|times|dates|weights|quantities|messages|bullets?"
    r"|keep it|things)\b"
)
_DROPPED = re.compile(
    r"\b(no|not|never|without|stop|skip|drop|ditch|instead of|rather than|forget|hate|enough|avoid|from(?! now)"
    r"|over|than|too)\b(?! problem)[^,;.]*?(?=$|[,;.]| to | and | but | use | give | just )"
)
_ORNAMENTS = re.compile(
    r"\b(emojis?|emoticons?|exclamation (marks?|points?)|jargon|disclaimers?|em[ -]dash(es)?|small talk|jokes"
    r"|puns|swearing|spoilers|preambles?|hashtags)\b"
)
# A request with one of these is for one piece of work.
_TASKS = frozenset(
    [
        "organize",
        "organise",
        "summarize",
        "summarise",
        "make",
        "list",
        "create",
        "rewrite",
        "turn",
        "convert",
        "draft",
        "generate",
        "provide",
        "include",
        "present",
        "explain",
        "describe",
        "write",
        "summary",
    ]
)
_WISHES = ("want", "prefer", "like", "need")


def read_instruction(clause: Clause) -> list[Claim]:
    frame = clause.frame
    said = _normal(clause.text[frame.start : frame.end])
    around = " ".join(clause.words)
    addressed = frame.imperative or not frame.verb or (clause.subject is not None and clause.subject.pronoun == "you")
    wished = (
        clause.first_person
        and (frame.verb in _WISHES or bool(set(frame.outer) & set(_WISHES)))
        and frame.tense != "past"
    )
    if named := _form_of_address(clause):
        return named
    if not (addressed or wished) or _ONCE.search(around):
        return []
    standing = bool(_STANDING.search(around))
    if frame.negated and not re.search(r"\b(not|never)\b", said):
        said = f"not {said}"
    if not standing and (frame.verb in _TASKS or any(phrase.indefinite for phrase in frame.direct)):
        return []
    claims = list(_settings(clause, said, standing or bool(_OUTPUT.search(said))))
    rule = frame.imperative and (
        frame.adverbs & {"always", "never", "from now on", "going forward", "in future"}
        or (frame.negated and "ever" in frame.adverbs)
    )
    if (
        not claims
        and (frame.times or any(argument.phrases for argument in frame.arguments))
        and (rule or ("new rule" in around and frame.times))
    ):
        claims = [_rule(clause)]
    return claims


def is_one_off(message: str) -> bool:
    """Whether a request is only for the task that it comes with."""
    words = re.findall(r"[a-z]+", message.lower())
    return not _STANDING.search(message.lower()) and not _TASKS.isdisjoint(words)


def _normal(text: str) -> str:
    return (
        re.sub(r"n['’]?t\b", " not", text.lower())
        if re.search(r"(?i)\b(do|does|ca|wo)n['’]?t\b", text)
        else text.lower()
    )


def _form_of_address(clause: Clause) -> list[Claim]:
    frame = clause.frame
    if frame.verb in ("call", "address") and frame.direct and frame.direct[0].pronoun == "me" and frame.tense != "past":
        if clause.subject and not (clause.subject.pronoun or clause.subject.head in ("everyone", "friend", "people")):
            return []  # "only the bank calls me Dorothy"
        names = frame.after("as") or [a.phrases[0] for a in frame.arguments[1:2] if not a.preposition]
    elif frame.verb == "go" and clause.first_person and frame.tense == "present":
        names = [name for name in frame.after("by") if name.is_name]
    else:
        return []
    if not names or not names[0].bare or names[0].vague or (frame.question and not frame.modal):
        return []
    value = Mention(name=proper(names[0].words), type="value")
    aspect = Aspect.DENIED if frame.negated or "stop" in frame.outer else Aspect.HOLDS
    return [
        _setting(
            clause,
            "name",
            value,
            aspect,
            wording=("wants to be called", "wanted to be called"),
            cues=("call", "address", "go"),
        )
    ]


def _settings(clause: Clause, said: str, standing: bool) -> Iterator[Claim]:
    wanted = _DROPPED.sub(" ", said)
    for ornament in _ORNAMENTS.finditer(said):
        aspect = Aspect.HOLDS if ornament[0] in wanted and not clause.frame.negated else Aspect.DENIED
        value = Mention(noun=ornament[0].removesuffix("s") + "s" if ornament[0].startswith("emoji") else ornament[0])
        if aspect is Aspect.DENIED or _STANDING.search(said) or said.startswith("use"):
            yield _setting(clause, "", value, aspect)
    for topic in TOPICS:
        members = (
            topic.members | topic.rare if standing else topic.members | (topic.rare & {"metric", "imperial", "24-hour"})
        )
        found = max(
            (member for member in members if re.search(rf"(?<![\w-]){re.escape(member)}(?![\w-])", wanted)),
            key=lambda member: (len(member), member),
            default=None,
        )
        needs = {
            "spelling": "spell|english",
            "answer length": r"answer|repl|respon|explan|keep|\bbe\b|thing|ones|detail",
        }.get(topic.name)
        if found and (needs is None or re.search(needs, said)):
            yield _setting(clause, topic.name, Mention(name=found, type="value"), Aspect.HOLDS, cues=topic.nouns)
    languages = [
        phrase
        for argument in clause.frame.arguments
        if argument.preposition in ("in", "to")
        for phrase in argument.phrases[:1]
    ]
    for phrase in languages if standing else ():
        kind = kind_of_member(phrase.lowers[-1])
        code = bool(re.search(r"\b(code|examples?|snippets?|scripts?|samples?)\b", said))
        if phrase.lowers[-1] in wanted and ((kind and kind.name == "programming") or (code and phrase.bare)):
            yield _setting(
                clause,
                "code language",
                Mention(name=spelled(phrase.words), type="value"),
                Aspect.HOLDS,
                cues=("example", "snippet", "programming", "sample"),
            )
        elif phrase.lowers[-1] in wanted and kind and kind.type == "language" and len(phrase.words) == 1:
            yield _setting(
                clause,
                "reply language",
                Mention(name=proper(phrase.words), type="value"),
                Aspect.HOLDS,
                cues=("speak", "talk"),
            )


def _setting(clause: Clause, scope: str, value: Mention, aspect: Aspect, **fields: object) -> Claim:
    frame = clause.frame
    wording = ("'s preferred {scope} is", "'s preferred {scope} was") if scope else None
    defaults = {"wording": wording, "kind": "procedural", "importance": 0.95, "span": (frame.start, frame.end)}
    return Claim.model_validate(
        {
            "subject": SPEAKER,
            "relation": "instruction",
            "scope": scope,
            "object": value,
            "aspect": aspect,
            **defaults,
            **fields,
        }
    )


def _rule(clause: Clause) -> Claim:
    """A rule in the user's own words. One about a time of day replaces the last one about that limit."""
    frame = clause.frame
    limit = next(
        (
            word
            for word in frame.times
            if word.time and not word.time.has_date and word.time.role in ("before", "after")
        ),
        None,
    )
    if limit and limit.time:
        scope = "earliest time" if limit.time.role == "before" else "latest time"
        value = Mention(name=limit.text[len(limit.time.lead) :].strip(), type="value")
        return _setting(
            clause, scope, value, Aspect.HOLDS, cues=("book", "meeting", "schedule", "call", "appointment", "start")
        )
    words = " ".join(clause.text[frame.start : frame.end].split())
    return _setting(clause, "", Mention(name=words, type="value"), Aspect.HOLDS, wording=("has asked:", "had asked:"))
