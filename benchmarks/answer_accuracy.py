"""Answer accuracy with models of your choice, on a LoCoMo, LongMemEval or BEAM file that you supply.

    uv run benchmarks/answer_accuracy.py locomo10.json --run runs/locomo --reader MODEL --judge MODEL

Each history goes in through `add`. For each question the reader gets one recalled block, and the judge compares its
answer with the file's. Without --yes this prints what the run would cost, and calls nothing. Run the same command again
to resume. A key is read from READER_API_KEY, JUDGE_API_KEY or EXTRACTOR_API_KEY. See docs/language-models.md.
"""

import argparse
import ast
import hashlib
import json
import os
import sqlite3
import sys
from collections import Counter, defaultdict
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path
from statistics import mean

import recall_data
import recall_evidence
from dateutil.parser import parse as parse_date

from kg_ingest.catalogue import Catalogue
from kg_ingest.extractor import Turn
from kg_ingest.llm import schema, transcript
from kg_ingest.llm.client import Client
from kg_ingest.llm.replies import Shape
from kg_memory import KGMemoryError, Memory
from kg_memory.assistant import system_prompt

ROLES = ("extractor", "reader", "judge")
BYTES_A_TOKEN = 3.5
OUTPUT_TOKENS = {"extractor": 700, "reader": 150, "judge": 60}  # guesses for one call, before any reasoning
READER = "Answer briefly, from your memory. If it does not hold the answer, say that you do not know."
JUDGE = """\
The input is JSON: a question, a response to it, and what was expected, which is an answer or a criterion. Say whether \
the response meets it. Other wording, another date format or extra detail does not matter; a missing or contradicting \
part does. Reply with one JSON object: {"reason": "one sentence", "correct": true}"""
UNANSWERABLE = "The response says that this is not known."


class Verdict(Shape):
    reason: str = ""
    correct: bool


@dataclass
class Question:
    text: str
    kind: str
    expected: list[str]  # its score is the share of these that the response meets


@dataclass
class History:
    user: str
    sessions: list[tuple[datetime, list[dict]]]
    questions: list[Question]
    today: datetime


def locomo(sample):
    user, sessions, _ = recall_evidence.locomo(sample)
    kinds = recall_evidence.KINDS
    asked = [qa for qa in sample["qa"] if qa["category"] in kinds]
    questions = [Question(qa["question"], kinds[qa["category"]], [str(qa["answer"])]) for qa in asked]
    return History(user, sessions, questions, sessions[-1][0])


def longmemeval(item):
    user, sessions, _ = recall_evidence.longmemeval(item)
    kind, expected = ("abstention", UNANSWERABLE) if user.endswith("_abs") else (item["question_type"], item["answer"])
    today = datetime.strptime(item["question_date"], "%Y/%m/%d (%a) %H:%M")
    return History(user, sessions, [Question(item["question"], kind, [str(expected)])], today)


def beam(row):
    """A session starts at each message that carries a new `time_anchor`."""
    sessions = []
    for message in _messages(row["chat"]):
        when = parse_date(message["time_anchor"]) if message.get("time_anchor") or not sessions else sessions[-1][0]
        if not sessions or when != sessions[-1][0]:
            sessions.append((when, []))
        sessions[-1][1].append({"role": message["role"], "content": message["content"]})
    probes = row["probing_questions"]
    probes = ast.literal_eval(probes) if isinstance(probes, str) else probes
    questions = [Question(probe["question"], kind, probe["rubric"]) for kind in probes for probe in probes[kind]]
    return History(f"beam-{row['conversation_id']}", sessions, questions, sessions[-1][0])


def _messages(nested):
    if isinstance(nested, dict) and "role" in nested:
        yield nested
    elif isinstance(nested, dict | list):
        for inner in nested.values() if isinstance(nested, dict) else nested:
            yield from _messages(inner)


def read(path):
    try:
        lines = path.suffix == ".jsonl" and filter(bytes.strip, path.read_bytes().splitlines())
        items = map(json.loads, lines) if lines else recall_data.read(path)
        return [(locomo if "qa" in item else beam if "chat" in item else longmemeval)(item) for item in items]
    except (OSError, ValueError, KeyError, TypeError, IndexError, SyntaxError) as error:
        sys.exit(f"{path} is not a LoCoMo, LongMemEval or BEAM file: {error!r}")


class Ledger:
    """Each paid step of a run, saved as soon as it is done."""

    def __init__(self, path):
        self.db = sqlite3.connect(path, isolation_level=None)
        self.db.execute("CREATE TABLE IF NOT EXISTS steps (step TEXT PRIMARY KEY, result TEXT)")
        self.done = {step: json.loads(result) for step, result in self.db.execute("SELECT * FROM steps")}

    def once(self, step, work):
        if step not in self.done:
            self.done[step] = work()
            self.db.execute("INSERT INTO steps VALUES (?, ?)", (step, json.dumps(self.done[step])))
        return self.done[step]


def estimate(histories, done, args):
    """Calls and input tokens by role, for what is still to do."""
    calls, tokens = Counter(), Counter()
    prompt = schema.prompt(Catalogue.load(), summaries=True)

    def count(role, text, more=0):
        calls[role] += 1
        tokens[role] += round(len(text.encode()) / BYTES_A_TOKEN) + more

    for history in histories:
        for number, (when, messages) in enumerate(history.sessions if args.extractor else []):
            if f"add {history.user} {number}" not in done:
                turns = [Turn(said["role"], said["content"], when, said.get("name", "")) for said in messages]
                for piece in transcript.pieces(turns):
                    count("extractor", prompt + transcript.written([], piece))
        for number, question in enumerate(history.questions):
            if f"read {history.user} {number}" not in done:
                count("reader", system_prompt("-", history.today, READER) + question.text, args.budget)
            for point, expected in enumerate(question.expected):
                if f"judge {history.user} {number} {point}" not in done:
                    count("judge", JUDGE + question.text + expected, OUTPUT_TOKENS["reader"])
    return calls, tokens


def show_cost(calls, tokens, args):
    print("Still to do, estimated:")
    for role in filter(calls.get, ROLES):
        output, price = calls[role] * OUTPUT_TOKENS[role], getattr(args, f"{role}_price")
        cost = f", about {(tokens[role] * price[0] + output * price[1]) / 1e6:,.2f}" if price else ""
        print(
            f"  {role} {getattr(args, role)}: {calls[role]:,} calls, {tokens[role]:,} tokens in, {output:,} out{cost}"
        )
    if calls["extractor"]:
        print("  Update decisions add up to one short call a session.")


def score(history, memory, clients, ledger, budget, usage):
    """Yields each question's kind and score."""

    def add(number, when, messages):
        usage["extractor"].update(memory.add(messages, user_id=user, observed_at=when, session_id=f"s{number}").usage)

    def answer(question):
        block = memory.recall(question.text, user_id=user, budget_tokens=budget, ref_date=history.today).block
        system = {"role": "system", "content": system_prompt(block, history.today, READER)}
        asked = [system, {"role": "user", "content": question.text}]
        return clients["reader"].chat(asked, usage["reader"], temperature=0).text

    def judge(question, response, expected):
        case = json.dumps({"question": question.text, "response": response, "expected": expected}, ensure_ascii=False)
        return clients["judge"].structured(JUDGE, case, Verdict, usage["judge"]).model_dump()

    user = history.user
    for number, session in enumerate(history.sessions):
        ledger.once(f"add {user} {number}", partial(add, number, *session))
    for number, question in enumerate(history.questions):
        response = ledger.once(f"read {user} {number}", partial(answer, question))
        verdicts = [
            ledger.once(f"judge {user} {number} {point}", partial(judge, question, response, expected))
            for point, expected in enumerate(question.expected)
        ]
        yield question.kind, mean(verdict["correct"] for verdict in verdicts)


def run(histories, ledger, args):
    scores, usage, keys = defaultdict(list), defaultdict(Counter), {r: os.getenv(f"{r.upper()}_API_KEY") for r in ROLES}
    model = {"llm_model": args.extractor, "llm_base_url": args.extractor_url, "llm_api_key": keys["extractor"]}
    with ExitStack() as stack:
        memory = stack.enter_context(Memory(db_path=args.run / "memory.db", **model))
        clients = {
            role: stack.enter_context(closing(Client(getattr(args, role), getattr(args, f"{role}_url"), keys[role])))
            for role in ("reader", "judge")
        }
        for done, history in enumerate(histories, 1):
            for kind, value in score(history, memory, clients, ledger, args.budget, usage):
                scores[kind].append(value)
            print(f"{done} of {len(histories)} histories", file=sys.stderr)
    for role in filter(usage.get, ROLES):
        print(f"Spent now by the {role}:", ", ".join(f"{count:,} {name}" for name, count in usage[role].items()))
    everything = [value for values in scores.values() for value in values]
    for kind, values in [*sorted(scores.items()), ("all", everything)]:
        print(f"{kind:28} {mean(values):6.1%} of {len(values)}")


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="as .json, .json.xz or .jsonl")
    parser.add_argument("--run", type=Path, required=True, help="a folder for the store, the answers and the verdicts")
    for role in ROLES:
        needed = role != "extractor"
        parser.add_argument(f"--{role}", metavar="MODEL", required=needed, help=None if needed else "default: keyless")
        parser.add_argument(f"--{role}-url", metavar="URL", help="default: OpenAI")
        parser.add_argument(f"--{role}-price", metavar=("IN", "OUT"), type=float, nargs=2, help="for a million tokens")
    parser.add_argument("--budget", type=int, default=1500, help="tokens of each recalled block")
    parser.add_argument("--limit", type=int, help="only this many histories, from the start of the file")
    parser.add_argument("--yes", action="store_true", help="call the models")
    args = parser.parse_args(arguments)
    histories = [history for history in read(args.file) if history.questions][: args.limit]
    if not histories:
        sys.exit(f"{args.file} holds no question.")
    settings = {name: getattr(args, name) for name in (*ROLES, "budget")}
    settings["file"] = hashlib.sha256(args.file.read_bytes()).hexdigest()[:16]
    args.run.mkdir(parents=True, exist_ok=True)
    ledger = Ledger(args.run / "steps.db")
    with closing(ledger.db):
        if ledger.done.get("settings", settings) != settings:
            sys.exit(f"{args.run} holds a run with other settings: {ledger.done['settings']}. Use a new folder.")
        show_cost(*estimate(histories, ledger.done, args), args)
        if not args.yes:
            print("Nothing was called. Add --yes to run it.")
            return
        ledger.once("settings", lambda: settings)
        try:
            run(histories, ledger, args)
        except KGMemoryError as error:  # a failed call is never scored as a wrong answer
            sys.exit(f"{error} Run the same command again to resume.")


if __name__ == "__main__":
    main()
