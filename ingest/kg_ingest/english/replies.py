"""A short reply to the assistant's question, as the statement that the two make together.

This is the only way in which an assistant's words lead to a claim: "So you live in Leeds?" "Yes."
"""

from __future__ import annotations

import re

_LONGEST_QUESTION = 200
_YES = re.compile(r"(?i)^\W*(yes|yeah|yep|yup|correct|exactly|indeed|that['’]?s (right|correct)|i (do|am|have)\W*$)\b")
_NO_BUT = re.compile(r"^\W*(?i:no|nope|nah)[,.!] +(?i:it['’]?s |in |at )?([^\W\d][\w' -]{1,40}?)\W*$")
_SHORT = re.compile(r"(?i)^\W*(?:it['’]?s |in |at )?([\w$€£][\w' ,./-]{0,40}?)[.!]*$")
_NOT_A_VALUE = re.compile(
    r"(?i)\b(i|you|why|no|not|yes|nothing|none|nowhere|sure|idk|dunno|guess|sorry|thanks|secret|private|pass)\b"
)
_AROUND = re.compile(
    r"(?i)^(so|and|just to (check|confirm)|to confirm)\W+|\W+(right|correct|then|(is|do|are|have)n['’]t \w+)$"
)
_INVERTED = re.compile(r"(?i)^(do|are|have|is) (you|your \w+) (.+)")
_LAST_NAME = re.compile(r"[A-Z][\w'-]*(?: [A-Z][\w'-]*)*(?=[^A-Z]*$)")
_OFFER = re.compile(r"(?i)\b(want|like (me|to|a|an|some)|need|mean|ready|sure|looking|interested|any|me|help)\b")
_OPEN_QUESTIONS = [
    (re.compile(pattern, re.IGNORECASE), statement)
    for pattern, statement in {
        r"where do you (live|study)": r"you \1 in",
        r"(?:where|who) do you work(?: for)?": "you work at",
        r"where are you (from)": "you are from",
        r"what do you do(?: for (?:a living|work))?": "you work as",
        r"(?:what|who|when)(?: is|['’]s) (your [\w' ]+)": r"\1 is",
        r"what (?:\w+ )?do you (drive|study|speak|play|take)": r"you \1",
        r"what are you (allergic to)": r"you are \1",
    }.items()
]
_TO_FIRST_PERSON = {"you are": "I am", "you're": "I am", "you’re": "I am", "you": "I", "your": "my", "yours": "mine"}
_SECOND_PERSON = re.compile(rf"(?i)\b({'|'.join(_TO_FIRST_PERSON)})\b")


def restate(assistant: str, reply: str) -> tuple[str, tuple[int, int]] | None:
    """What the user has asserted, in the first person, and the span of the reply that does so."""
    last = re.split(r"(?<=[.!?:])\s+|\n", assistant.rstrip()[-_LONGEST_QUESTION:])[-1]
    if not last.endswith("?") or _OFFER.search(last):
        return None
    question = _AROUND.sub("", last.rstrip("? "))
    for pattern, lead in _OPEN_QUESTIONS:
        if asked := pattern.fullmatch(question):
            value = _SHORT.match(reply)
            if value is None or _NOT_A_VALUE.search(value[1]):
                return None
            return f"{_first_person(asked.expand(lead))} {value[1]}.", value.span(1)
    if inverted := _INVERTED.match(question):
        helper, subject, rest = inverted.groups()
        question = f"{subject} {rest}" if helper.lower() == "do" else f"{subject} {helper.lower()} {rest}"
    if not re.match(r"(?i)your?\b", question):
        return None
    if yes := _YES.match(reply):
        return f"{_first_person(question)}.", yes.span()
    other = _NO_BUT.match(reply)
    if other and not _NOT_A_VALUE.search(other[1]) and (name := _LAST_NAME.search(question, 1)):
        return f"{_first_person(question[: name.start()])}{other[1]}{question[name.end() :]}.", other.span(1)
    return None


def _first_person(text: str) -> str:
    return _SECOND_PERSON.sub(lambda match: _TO_FIRST_PERSON[match[0].lower()], text)
