"""One question's way to its answer: parse, match, select, and put into words."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal

from kg_ingest.english.lexicon import NUMBERS
from kg_ingest.periods import Period
from kg_memory.answers.matching import Match, best, matches
from kg_memory.answers.question import CHANGING, Query, parse
from kg_memory.answers.reading import Finding, Reading, Similarity
from kg_memory.answers.select import Selector, looks_ahead
from kg_memory.answers.spans import in_order, length
from kg_memory.answers.whether import whether
from kg_memory.records import Bound, Edge
from kg_memory.results import Answer
from kg_memory.view import View

UNKNOWN = "I have not been told that."


@dataclass
class Result:
    status: Literal["answered", "unknown", "none", "ambiguous"] = "unknown"
    values: list[str] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    lead: str = ""  # what the text says before its facts


def answer(view: View, question: str, similarity: Similarity) -> Answer:
    reading = Reading(view, question, similarity)
    results: list[Result] = []
    earlier: Query | None = None
    for query in parse(question, view.now, reading.mentioned):
        results.append(_follow_up(reading, query, earlier, results[-1]) if earlier else _solve(reading, query))
        earlier = query
    return _in_words(view, results)


def _solve(reading: Reading, query: Query) -> Result:
    result = _solve_as_parsed(reading, query)
    names = [term for term in query.terms if term.follows in ("at", "with", "for") and not term.focus and not term.aside]
    if result.status == "unknown" and names and not query.anchor and query.asks == "value":
        # "My role at Acme" is the role held while at Acme.
        where = [term for term in query.terms if term.place >= names[-1].place and not term.aside]
        anchor = Query(terms=where, words=[term.lower for term in where])
        rest = [term for term in query.terms if term not in where]
        return _solve_as_parsed(reading, replace(query, terms=rest, anchor=("during", anchor))) if rest else result
    return result


def _solve_as_parsed(reading: Reading, query: Query) -> Result:
    found = matches(reading, query)
    selector = Selector(reading, query, found)
    if query.asks == "whether":
        verdict = whether(reading, query, found, selector)
        word = "yes" if verdict and verdict[0] else "no"
        return Result("answered", [word], _cite(verdict[1]), f"{word.title()}.") if verdict else Result()
    groups = _groups(query, found, selector)
    results: list[tuple[float, list[Match], Result]] = []
    for group in groups:
        score = max(match.score for match in group)
        if score < max(match.score for match in groups[0]) - 1.1:
            break
        results.append((score, group, _solve_line(reading, query, group, selector)))
    answered = [entry for entry in results if entry[2].status == "answered"]
    if not answered:
        return next((result for _, _, result in results if result.status == "none"), Result())
    if results[0][2].status == "none" and answered[0][0] < results[0][0] - 0.3:
        return results[0][2]
    score, group, result = answered[0]
    for other_score, other, more in answered[1:]:
        first, second = group[0].finding, other[0].finding
        if other_score < score - 0.3 or first.edge.relation != second.edge.relation or more.values == result.values:
            continue
        if first.line[0] != second.line[0] and query.asks != "count" and not query.plural:
            names = " or ".join(sorted({_describe(reading, first.line[0]), _describe(reading, second.line[0])}))
            return Result("ambiguous", [], result.edges + more.edges, f"Which one do you mean: {names}?")
        if query.asks == "value" and not query.anchor and not query.order:
            result = replace(result, values=result.values + more.values, edges=result.edges + more.edges)
    result.edges += selector.cited
    return result


def _groups(query: Query, found: list[Match], selector: Selector) -> list[list[Match]]:
    """The timelines to try. "What came after the Fiat" names none of its own, and takes its anchor's."""
    if query.anchor and query.anchor[0] != "during" or query.anchor and query.bound:
        lines = [group[0].finding.line for group in selector.anchors if any(match.pinned for match in group)]
        for match in found:
            if match.finding.line in lines[:2] and match.finding.edge.kind != "episodic":
                match.score += 1.2 if match.finding.line == lines[0] else 0.6
                match.related = True
                match.unexplained = [term for term in match.unexplained if term.lower not in ("do", "doing")]
    return best(found)


def _solve_line(reading: Reading, query: Query, group: list[Match], selector: Selector) -> Result:
    score = max(match.score for match in group)
    pinned = any(match.pinned and match.score == score for match in group)
    findings = [match.finding for match in group if not pinned or match.score >= score - 0.3]
    if query.asks in ("when", "duration"):
        return _when(reading, query, findings, selector)
    if query.asks == "count":
        return _count(reading, query, findings, selector, pinned)
    picked = selector.pick([match.finding for match in group] if query.says("or") else findings)
    told = [finding for finding in picked if _has_name(reading, query, finding)]
    if told:
        return Result("answered", list(dict.fromkeys(finding.value for finding in told)), _cite(told))
    over = [finding for finding in findings if finding.edge.negated or finding.edge.status(reading.view.now) == "past"]
    if over and not picked and not selector.timed and not query.order and query.tense in ("present", ""):
        return Result("none", [], _cite(over[-1:]), "None now.")
    return Result()


def _has_name(reading: Reading, query: Query, finding: Finding) -> bool:
    """As in "A sister" does not answer who someone's sister is, nor "a car" which car."""
    entity, edge = reading.entity(finding.value_id), finding.edge
    if edge.object_type == "amount" and edge.relation.startswith("has_") and finding.value_id == edge.object_id:
        return False
    asked = {term.lower.removesuffix("s") for term in query.terms}
    nameless = not entity.named and (
        entity.type == "person"
        and not finding.value_id != edge.object_id
        or query.says("name", "names", "called")
        or finding.value.removesuffix("s") in asked
    )
    return not nameless


def _when(reading: Reading, query: Query, findings: list[Finding], selector: Selector) -> Result:
    now, ordered = reading.view.now, in_order(findings)
    if not ordered:
        dropped = [
            finding
            for finding in findings
            if finding.edge.state == "cancelled" and query.tense == "past" and looks_ahead(query)
        ]
        ordered = dropped[-1:]
    if not ordered:
        return Result()
    if (
        ordered[0].edge.object_type in ("date", "value")
        and ordered[0].edge.relation in ("due_on", "scheduled_for", "attribute")
        and not (query.bound and ordered[0].edge.relation == "attribute")
    ):
        plain = replace(query, bound="", tense="present", terms=[])
        picked = Selector(reading, plain).pick(findings) if not query.anchor else selector.pick(findings)
        dated = [finding for finding in picked if finding.edge.object_type == "date" or query.unit != "year"]
        return (
            Result("answered", [_trim(finding.value, query.unit) for finding in dated[:1]], _cite(dated[:1]))
            if dated and query.asks == "when"
            else Result()
        )
    planned = [finding for finding in ordered if finding.edge.status(now) == "planned"]
    if query.tense in ("present", "future") and planned and query.bound != "end" and query.asks == "when":
        ordered = planned
    elif query.tense in ("past", "perfect") and len(planned) < len(ordered):
        ordered = [finding for finding in ordered if finding not in planned]
    if query.at:
        ordered = [finding for finding in ordered if finding.edge.overlaps(query.at)] or ordered
    if query.bound == "end" or query.asks == "duration" and query.tense == "past":
        ordered = [finding for finding in ordered if finding.edge.end] or ordered
    if not ordered or (
        query.asks == "duration"
        and query.tense == "perfect"
        and query.bound != "end"
        and not ordered[-1].edge.holds(now)
    ):
        return Result()
    edge = ordered[0 if query.order == "first" else -1].edge
    start, end = _stated(edge.start), _stated(edge.end)
    if query.asks == "duration":
        since = query.says("ago", "since") or query.bound == "end"
        first = end if query.bound == "end" else start
        last = (
            Period.around(now)
            if since or edge.status(now) != "past" or edge.kind == "episodic" and end == start
            else end
        )
        value = length(first, last, query.unit) if first and last else None
        return Result("answered", [value], [edge], f"{_spoken(value)}.") if value else Result()
    said = end if query.bound == "end" and edge.kind != "episodic" else start
    return (
        Result("answered", [_trim(said.iso(), query.unit)], [edge]) if said else Result(lead=_known_by(edge, query))
    )


def _known_by(edge: Edge, query: Query) -> str:
    bound = edge.end if query.bound == "end" else edge.start
    return f"I have not been told when, only that it was by {bound.iso()}." if bound else ""


def _stated(bound: Bound | None) -> Period | None:
    return bound.said if bound and bound.basis == "stated" else None


def _trim(date: str, unit: str) -> str:
    return date[: {"year": 4, "month": 7}.get(unit)] if date[:4].isdigit() else date


def _spoken(duration: str) -> str:
    count, unit = duration[1:-1], {"Y": "year", "M": "month", "W": "week", "D": "day"}[duration[-1]]
    return f"{count} {unit}{'' if count == '1' else 's'}"


def _count(reading: Reading, query: Query, findings: list[Finding], selector: Selector, pinned: bool) -> Result:
    if query.unit == "times":
        ordered = in_order(findings)
        ordered = [f for f in ordered if f.edge.status(reading.view.now) != "planned"]
        changes = (
            not pinned
            and ordered
            and ordered[0].edge.kind != "episodic"
            and any(term.root in CHANGING for term in query.terms)
        )
        count = len(ordered) - bool(changes)
        return Result("answered", [str(count)], _cite(ordered), f"{count}.") if ordered else Result()
    picked = selector.pick(findings)
    amounts = [
        _amount(finding.value)
        for finding in picked
        if finding.edge.object_type == "amount" or _amount(finding.value) and not reading.entity(finding.value_id).named
    ]
    singles = {finding.value_id for finding in picked if finding.edge.object_type != "amount"}
    if any(amount is None for amount in amounts):
        return Result()
    labels = {finding.edge.label for finding in picked if finding.edge.object_type == "amount"}
    stated = sum(amount or 0 for amount in amounts) if len(labels) > 1 else (amounts[-1] or 0) if amounts else 0
    count = max(stated, len(singles))
    if count:
        return Result("answered", [str(count)], _cite(picked), f"{count}.")
    over = [finding for finding in findings if finding.edge.negated or finding.edge.end]
    return Result("answered", ["0"], _cite(over), "None.") if over and not selector.timed else Result()


def _amount(text: str) -> int | None:
    first = text.split()[0].lower().replace(",", "")
    return int(first) if first.isdecimal() and len(first) < 10 else 2 if first == "twins" else NUMBERS.get(first)


def _follow_up(reading: Reading, query: Query, earlier: Query, before: Result) -> Result:
    """A second question may lean on the first: "…, and when did I move?"."""
    specific = any(term.capital or term.entities for term in query.terms)
    leans = query.asks in ("when", "duration") and not specific and before.edges
    if leans and (
        not query.terms
        or all(_is_bare_change(query, term.root) for term in query.terms)
        or query.says("there", "it", "that")
    ):
        anchored = (
            earlier.anchor and query.bound == "start" and not query.says("there") and earlier.anchor[0] == "before"
        )
        edge = before.edges[-1 if anchored else 0]
        return _when(reading, query, [Finding.of(edge)], Selector(reading, Query()))
    if query.first_person or not earlier.first_person:
        return _solve(reading, query)
    return _solve(reading, replace(query, words=[*query.words, "my"]))


def _is_bare_change(query: Query, word: str) -> bool:
    return bool(query.bound) and word in (
        "move",
        "start",
        "leav",
        "join",
        "switch",
        "chang",
        "stop",
        "end",
        "begin",
        "quit",
    )


def _cite(findings: Iterable[Finding]) -> list[Edge]:
    findings = list(findings)
    return [finding.edge for finding in findings] + [edge for finding in findings for edge in finding.via]


def _describe(reading: Reading, entity_id: str) -> str:
    entity = reading.entity(entity_id)
    return f"{entity.name} ({entity.nouns[0]})" if entity.nouns and entity.named else entity.name


def _in_words(view: View, results: list[Result]) -> Answer:
    sentences: list[str] = []
    facts = {}
    for result in results:
        dated = bool(result.values) and result.values[0][:4].isdigit() and not result.lead
        if dated and all(edge.id in facts for edge in result.edges):
            sentences.append(f"That was {'on' if len(result.values[0]) == 10 else 'in'} {result.values[0]}.")
        sentences += [result.lead] if result.lead else [UNKNOWN] if result.status == "unknown" else []
        for edge in result.edges:
            if edge.id not in facts:
                facts[edge.id] = fact = edge.fact(view.now)
                notes = [
                    note for note in (fact.dates, "" if fact.status in ("current", "past") else fact.status) if note
                ]
                sentences.append(f"{fact.text.removesuffix('.')} ({'; '.join(notes)})." if notes else fact.text)
    statuses = [result.status for result in results]
    status = next((status for status in ("answered", "ambiguous", "none") if status in statuses), "unknown")
    values = [value for result in results for value in result.values]
    return Answer.model_validate(
        {"text": " ".join(sentences) or UNKNOWN, "status": status, "values": values, "facts": list(facts.values())}
    )
