"""Secrets that only the words around them give away: "my wifi password is sunflower42", `API_KEY=...`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import islice

Span = tuple[int, int]

# What follows a label of the first kind may be any words, of the second a code, and of the third a long key.
_WORDS = (
    r"pass[ _-]?(?:word|phrase|code)s?|passwd|pwd|pw|(?:seed|recovery|secret|backup)[ _-](?:phrase|words)"
    r"|wi-?fi[ _-](?:key|code|pass)|contrase[ñn]a|mot de passe|passwort|kennwort|senha|wachtwoord|lösenord|hasło|пароль"
)
_LOCKED = "door|gate|alarm|garage|safe|lock|padlock|lockbox|locker|phone|key ?pad"
_CODES = (
    rf"pin(?:[ _-]?(?:number|code|no))?|ssn|cv[vc]2?|otp|puk|(?:{_LOCKED})(?:'s)? comb(?:o|ination)"
    rf"|(?:{_LOCKED}|security|access|unlock|entry|verification|2fa|auth|login|recovery|backup|one-time)[ _-]codes?"
    rf"|(?:code|combination|combo)(?= (?:to|for|on) (?:\w+ ){{1,2}}(?:{_LOCKED})\b)"
)
_KEYS = r"(?:api|secret|access|private|licen[cs]e)?[ _-]?key|(?:api|auth|access|refresh)?token|secret|credentials?|pass"
_LABEL = re.compile(
    r"(?:(?<![^\W_])|(?-i:(?<=[a-z])(?=[A-Z]))|(?=password))(?![ _-])(?!secret\])"  # also in apiKey and PGPASSWORD
    rf"(?:(?P<words>{_WORDS})|(?P<code>{_CODES})|(?P<key>{_KEYS}))(?![^\W_])"
    r"|(?P<cjk>密码|密碼|パスワード|暗証番号|비밀번호)",
    re.IGNORECASE,
)
_LINK = re.compile(
    r"""["'`*\]]{0,3}
    (?:[ ](?:for|to|on|of|at|in|du|de|del|für|wi-?fi)\b(?:[ ][\w'’@.-]{1,40}(?<![.])){0,6}?)??  # what it is for
    (?:[ ]\([^()\n]{0,40}\))?
    (?: [ \t]{0,8}(?::=|=>|->|[:=：]|[-–—](?=[ ]))(?:[*]{2}(?=\s))?
      | (?:[ ](?:now|still|here|there|btw|really))?
        (?: ['’]s | [?,][ ]it(?:['’]?s|[ ]is)
          | [ ](?:is|was|are|es|est|ist|é|(?:will|should|must|used[ ]to)[ ]be)
          | (?:[ ](?:has[ ]been|was|is))?[ ](?:changed|set|reset)[ ]to )
        (?:[ ](?:now|still|just|actually|currently|always|simply|literally|probably|(?:set|changed|reset)[ ]to)\b){0,2}
        (?:[ ]?:|,|[.]{3}|(?=\s))
    )\s{0,8}""",
    re.IGNORECASE | re.VERBOSE,
)
_PLACEHOLDER = re.compile(
    r"(?:\$[A-Z_]+|\$?[<{\[]\{?[A-Za-z_]+)(?:[>}\]]|$)|os\.|process\.env|https?://|[A-Za-z_.]+[(\[]|\W+$"
)
_CJK_LINK = re.compile(r"[ ]?[是为為はが는은:：]{0,2}[ ]?「?([!-~]{4,200})")
_LOOSE = re.compile(
    r"(?i)(?: (?:for|on|of)(?: [\w'’.-]{1,40}){1,4}?(?= to | from ))?(?: from (\S{1,200}))?(?: (?:to|as))?,? (?=\S)"
)
_ASIDE = re.compile(r"(?i)[^.!?\n]{1,50}? (?:is|was|be) (?=[A-Za-z])")
_REVERSED = re.compile(
    r"(?i)(\S{3,200}) (?:is|was|as|for) (?:my|the|our|your|his|her|their|a)(?: [\w'’-]{1,20}){0,2} $"
)
_QUOTED = re.compile(r"""(["'`])(?!\s)([^\n]{1,200}?)\1(?!\w)|[“‘«]([^\n]{1,200}?)[”’»]|\*\*([^\n]{1,200}?)\*\*""")
_TOKEN = re.compile(r"\S+")
_DIGITS = re.compile(r"[#*]?\d(?:[ -]?\d){2,15}[#*]?(?!\w)")
_QUANTITY = re.compile(r"(?i)\d{1,3}(?:[.,:]\d+)*(?:st|nd|rd|th|am|pm|x|k|%|\+|-?[a-z]{1,10})?|\d{4}-\d\d-\d\d")
_UNIT = re.compile(r"(?i) ?(?:digits?|characters?|chars|letters|times|days|years|words)\b")
_CODE_WORD = re.compile(r"[\w@#$%^&*!+-]{4,}")
_REQUEST = re.compile(r"(?i)\b(?:what|which|enter|tell|give|send|share|type|provide|need)\b")
_WINDOW = 400  # characters by which a value is judged; a longer one is masked to its end
_TRAILING = ".,;:?)]}\"'`”’…"

# Words that talk about a secret, and so are not the secret.
_FUNCTION_WORDS = frozenset(
    str.split(
        """
    a an the my your his her our their its it this that these those i you we he she they me not no never too so very
    really quite pretty also only and or but if because as in on at of to for from with by about under over like
    than is was are be been being has have had do does did can will would should what which where when how why who
    something nothing anything one some any all both more less way kind now then again still here there please btw
    lol ok okay thanks though anymore down up out off somewhere same just don't doesn't isn't it's i'm i'll that's
    """
    )
)
_DESCRIPTIONS = frozenset(
    str.split(
        """
    wrong right correct incorrect invalid valid weak strong short long simple easy hard difficult complex secure
    insecure safe unsafe bad good great fine terrible awful stupid old new different unique random private important
    necessary mandatory optional empty blank null none true false unknown lost gone forgotten stolen broken written
    kept set reset sent known shown hidden taken due case-sensitive sensitive impossible unavailable available
    visible str string text int bytes varchar undefined nil enough ready use enter click go choose make try keep
    """
    )
)


def find(text: str) -> Iterator[Span]:
    done = 0
    for label in _LABEL.finditer(text):
        if label.start() >= done:
            for start, end in _of_label(text, label):
                rest = _TOKEN.match(text, end) if end - start > _WINDOW // 2 else None
                done = max(done, rest.end() if rest else end)
                yield start, rest.end() if rest else end


def _of_label(text: str, label: re.Match[str]) -> Iterator[Span]:
    kind, name, (start, end) = label.lastgroup or "", label[0].lower(), label.span()
    if kind == "cjk":
        if value := _CJK_LINK.match(text, end):
            yield _bare(text, value.span(1))
        return
    if re.search(r"[?&][\w-]*$", text[max(start - 20, 0) : start]):
        return  # a URL's parameter, which is a known format
    if link := _LINK.match(text, end):
        heading = name == "passwords" and ":" in link[0]  # "Strong passwords: use twelve letters"
        yield from _value(text, link.end(), kind, linked=not heading and name != "key")
    elif kind == "words" and (aside := _ASIDE.match(text, end)):  # "my password, if you need it, is hunter2"
        yield from _value(text, aside.end(), kind, linked=False)
    if loose := _LOOSE.match(text, end):  # "pin 4821", "changed my password from hunter2 to hunter3"
        yield from _value(text, loose.start(1), kind, linked=False) if loose[1] else ()
        yield from _value(text, loose.end(), kind, linked=False)
    lead = max(start - 120, 0)
    if text[start - 1 : start] == " " and re.search(" (?:is|was|as|for) ", text[lead:start]):
        yield from _before(text, lead, start, kind)


def code_like(text: str) -> Iterator[Span]:
    """Words that could be a password or a code, with nothing but their shape to go by."""
    for word in _CODE_WORD.finditer(text):
        if any(map(str.isdigit, word[0])) and not _QUANTITY.fullmatch(word[0]):
            yield word.span()


def asks_for_secret(text: str) -> bool:
    last = re.split(r"[.!?]\s", text[-200:].strip())[-1]
    return bool(_REQUEST.search(last)) and any(label.lastgroup != "key" for label in _LABEL.finditer(last))


def is_label(words: str) -> bool:
    for label in _LABEL.finditer(words := words.strip()[-200:]):
        vague = label.lastgroup == "key" and label[0].lower() in ("key", "pass")  # a sort key, a bus pass
        if not vague and re.fullmatch(r"(?i)(?: (?:is|value|hash)| (?:for|to|of|on) .*)?", words[label.end() :]):
            return True
    return words.lower() in ("authorization", "cookie", "pass", "card number")


def _before(text: str, lead: int, end: int, kind: str) -> Iterator[Span]:
    for token in list(_TOKEN.finditer(text, lead, end))[-5:]:
        if found := _REVERSED.match(text, token.start(), end):
            yield from _value(text, found.start(), kind, linked=False)


def _value(text: str, at: int, kind: str, *, linked: bool) -> Iterator[Span]:
    """The secret that starts at `at`. Unless "is" or a sign has `linked` it to its label, it must look like one."""
    tokens = list(islice(_TOKEN.finditer(text, at, at + _WINDOW), 24 if kind == "words" and linked else 1))
    if not tokens or tokens[0].start() != at:
        return
    quoted = _QUOTED.match(text, at)
    span = quoted.span(quoted.lastindex or 0) if quoted else _bare(text, tokens[0].span())
    value = text[slice(*span)]
    if not value or _PLACEHOLDER.match(text[span[0] : span[1] + 1].strip()):
        return
    if kind == "key":
        mixed = re.search(r"\d", value) or (len(value) >= 20 and re.search("[a-z][A-Z]", value))
        short = linked and len(value) >= 6 and re.search("[A-Za-z]{2}", value) and not _QUANTITY.fullmatch(value)
        if mixed and (len(value) >= 12 or short) and " " not in value:
            yield span
    elif (digits := _DIGITS.match(text, span[0])) and digits.end() >= span[1]:
        if not _UNIT.match(text, digits.end()) and (linked or len(digits[0]) > 3):
            yield digits.span()
    elif _odd(value) and len(value) > 3 and (kind == "words" or re.search(r"\d", value)):
        amount = _QUANTITY.fullmatch(value) and (not linked or _UNIT.search(value))
        if not amount and (linked or re.search(r"[\d@#$%^&*]", value)):
            yield span
    elif kind == "words" and quoted and (linked or " " not in value):
        yield span
    elif kind == "words" and linked:
        yield from _plain_words(text, tokens)


def _plain_words(text: str, tokens: list[re.Match[str]]) -> Iterator[Span]:
    """ "Sunflower" and "correct horse battery staple" are passwords; "too short" and "expired" are not."""
    run: list[Span] = []
    for token in tokens:
        start, end = _bare(text, token.span())
        word = text[start:end].lower().replace("’", "'").rstrip("!")
        if word in _FUNCTION_WORDS or not word[:1].isalnum() or _QUANTITY.fullmatch(word):
            break
        run.append((start, end))
        if end < token.end() or text[end : end + 1] in ("\r", "\n"):
            break
    first = text[slice(*run[0])].lower().rstrip("!") if run else ""
    describes = first in _DESCRIPTIONS or (
        len(first) > 5 and text[run[0][0]].islower() and first.endswith(("ed", "ing", "ly", "able"))
    )
    if len(run) > 3 or (run and not describes):
        yield run[0][0], run[-1][1]
    else:  # "the usual one, hunter2"
        clause = re.split(r"[.!?\n](?:\s|$)", text[tokens[0].start() : tokens[:5][-1].end()])[0]
        at = tokens[0].start()
        yield from ((at + start, at + end) for start, end in code_like(clause) if not clause[start:end].isdigit())


def _bare(text: str, span: Span) -> Span:
    """Without the sentence's punctuation. An exclamation mark may well belong to a password, so it stays."""
    return span[0], span[0] + len(text[slice(*span)].rstrip(_TRAILING).removesuffix("**"))


def _odd(word: str) -> bool:
    """Not spelt as a word is."""
    return bool(re.search(r"\d|\w[@#$%^&*!+=_/]+\w|[a-z][A-Z]|^[@#$%^&*!]+\w|\w[@#$%^&*]", word))
