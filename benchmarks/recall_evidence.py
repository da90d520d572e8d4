"""Evidence recall: the share of the messages that a question needs which stand whole in its block.

    uv run benchmarks/recall_evidence.py locomo10.json --budget 1500 600 --db locomo.db --ablate
    uv run benchmarks/recall_evidence.py longmemeval_s.json --budget 3000 --db longmemeval.db

Each history goes in through `add`, and each question gets one `recall`. A fact that only cites a message does not
count. Blocks are measured with GPT-2's tokenizer, and what lies past the budget is cut. See docs/recall.md.
"""

import argparse
import re
import tempfile
from collections import defaultdict
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from statistics import mean

import numpy as np
import recall_data
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from kg_memory import Memory
from kg_memory.recall.encoding import Encoder, Probe, quantized

KINDS = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop"}  # LoCoMo's fifth kind has no answer
ABLATIONS = {
    "without vectors": {"meaning": 0, "words": 0.6},
    "without BM25": {"words": 0},
    "without the graph": {"graph": 0, "source": 0},
    "without dates": {"said_then": 0},
    "without context": {"window": 0, "reply": 0, "sequel": 0, "sitting": 0},
    "without speakers and roles": {"speaker": 0, "assistant": 0},
    "without importance": {"telling": 0},
    "without the relevance bar": {"selective": False},
}


@dataclass
class Question:
    user: str
    text: str
    kind: str
    today: datetime
    evidence: set[tuple]  # sessions and their messages: by number as read, by id and text once stored


class Unrounded(Encoder):
    """Stores int8 vectors as usual, and keeps the floats that they were rounded from."""

    def __init__(self, embedder):
        super().__init__(embedder)
        self.floats = {}

    def codes(self, texts):
        vectors = np.asarray(self.embedder.embed(texts), np.float32)
        codes = quantized(vectors)
        self.floats.update(zip(map(bytes, codes), vectors, strict=True))
        return codes

    def restore(self, engine, users):
        """From here on these users' indexes hold floats, and queries are not rounded."""
        self.probe = lambda text: Probe(np.asarray(self.embedder.embed([text])[0], np.float32))
        for user in users:
            index = engine.recaller.indexes.current(engine.view(user))
            for table in (index.messages.vectors, index.facts.vectors):
                rows, floats = np.flatnonzero(table._scales), np.zeros(table._codes.shape, np.float32)
                for row in rows:
                    floats[row] = self.floats[bytes(table._codes[row])]
                table._codes, table._scales[rows] = floats, 1 / np.linalg.norm(floats[rows], axis=1)


def locomo(sample):
    sessions, said = [], {}
    for number, (when, turns) in enumerate(recall_data.sessions(sample)):
        messages = []
        for turn in turns:
            photo = f" [photo: {turn['blip_caption']}]" if turn.get("blip_caption") else ""
            messages.append({"role": "user", "name": turn["speaker"], "content": turn["text"] + photo})
            said[turn["dia_id"]] = number, len(messages) - 1
        sessions.append((when, messages))
    questions = []
    for qa in sample["qa"]:
        ids = {f"D{int(day)}:{int(turn)}" for day, turn in re.findall(r"D:?(\d+):(\d+)", " ".join(qa["evidence"]))}
        evidence = {said[id_] for id_ in ids if id_ in said}
        if evidence and qa["category"] in KINDS:
            questions.append(Question(sample["sample_id"], qa["question"], KINDS[qa["category"]], when, evidence))
    return sample["sample_id"], sessions, questions


def longmemeval(item):
    *dates, asked = (
        datetime.strptime(date, "%Y/%m/%d (%a) %H:%M") for date in [*item["haystack_dates"], item["question_date"]]
    )
    history = item["haystack_sessions"]
    messages = [[{"role": turn["role"], "content": turn["content"]} for turn in turns] for turns in history]
    evidence = {(s, t) for s, turns in enumerate(history) for t, turn in enumerate(turns) if turn.get("has_answer")}
    question = Question(item["question_id"], item["question"], item["question_type"], max(asked, *dates), evidence)
    return item["question_id"], list(zip(dates, messages, strict=True)), [question] if evidence else []


def load(memory, samples):
    """Stores what is missing. Returns the questions, with their evidence as (session id, text)."""
    found = []
    for sample in samples:
        user, sessions, questions = locomo(sample) if "qa" in sample else longmemeval(sample)
        for number, (when, messages) in enumerate(sessions if questions else []):
            if not memory.episodes(user, session_id=f"s{number}"):
                memory.add(messages, user_id=user, observed_at=when, session_id=f"s{number}")
        for question in questions:
            evidence = {(f"s{number}", sessions[number][1][turn]["content"]) for number, turn in question.evidence}
            found.append(replace(question, evidence=evidence))
    return found


def measure(memory, questions, budget, tokenizer):
    """The shares by kind of question, and the largest block."""
    shares, largest = defaultdict(list), 0
    for question in questions:
        recalled = memory.recall(question.text, user_id=question.user, budget_tokens=budget, ref_date=question.today)
        tokens = tokenizer.encode(recalled.block).ids
        largest = max(largest, len(tokens))
        cut = tokenizer.decode(tokens[budget:]).count("\n") + 1 if len(tokens) > budget else 0
        rows = recalled.rows[: len(recalled.rows) - cut]
        shown = {(row.record.session_id, row.text) for row in rows if row.type == "episode"}
        shares[question.kind].append(len(question.evidence & shown) / len(question.evidence))
    return shares, largest


def report(name, memory, questions, budgets, tokenizer):
    for budget in budgets:
        shares, largest = measure(memory, questions, budget, tokenizer)
        total = mean(share for values in shares.values() for share in values)
        kinds = ", ".join(f"{kind} {mean(values):.3f}" for kind, values in sorted(shares.items()))
        print(f"{name:28}{budget:5} tokens  {total:.4f}  (largest {largest}; {kinds})", flush=True)


def report_unrelated(memory, users, budget):
    """Queries that have nothing to do with the user should get the profile and little else."""
    queries = Path(__file__).with_name("recall_unrelated.txt").read_text().splitlines()  # written by a model
    rows, full = [], []
    for user in users:
        for query in queries:
            recalled = memory.recall(query, user_id=user, budget_tokens=budget)
            rows.append(len(recalled.rows))
            full.append(recalled.tokens > 0.8 * budget)
    few = mean(count <= 4 for count in rows)
    print(f"unrelated queries at {budget} tokens: {few:.3f} get four rows or fewer, {mean(full):.3f} fill the block")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path, help="LoCoMo or LongMemEval, as .json or .json.xz")
    parser.add_argument("--budget", type=int, nargs="+", default=[1500])
    parser.add_argument("--db", type=Path, help="keep the store in this file, and reuse what it holds")
    parser.add_argument("--neo4j", metavar="URI", help="a scratch server; its password is KG_MEMORY_NEO4J_PASSWORD")
    parser.add_argument("--hnsw", action="store_true", help="use HNSW at any size")
    parser.add_argument("--ablate", action="store_true", help="also measure with each part of the ranking turned off")
    parser.add_argument("--floats", action="store_true", help="also measure with unrounded vectors; needs a new store")
    args = parser.parse_args()
    if args.floats and (args.hnsw or args.neo4j or (args.db and args.db.exists())):
        parser.error("--floats needs a new embedded store and an exact scan")
    tokenizer = Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json")).compile()
    with tempfile.TemporaryDirectory() as scratch:
        settings = {"neo4j_uri": args.neo4j} if args.neo4j else {"db_path": args.db or Path(scratch, "memory.db")}
        with Memory(llm_model=None, **settings, **({"hnsw_threshold": 0} if args.hnsw else {})) as memory:
            recaller = memory._engine.recaller
            if args.floats:
                recaller.encoder = Unrounded(recaller.encoder.embedder)
            questions = load(memory, recall_data.read(args.file))
            users, default = {question.user for question in questions}, recaller.weights
            for user in users if args.hnsw else ():
                for _ in range(2):  # one graph is built at a time
                    memory.search("warm up", user_id=user)
                    recaller.indexes.settle()
            for name, changes in {"default": {}, **(ABLATIONS if args.ablate else {})}.items():
                recaller.weights = replace(default, **changes)
                report(name, memory, questions, args.budget, tokenizer)
            recaller.weights = default
            report_unrelated(memory, users, min(args.budget))
            if args.floats:
                recaller.encoder.restore(memory._engine, users)
                report("with float vectors", memory, questions, args.budget, tokenizer)
    print(f"{len(questions)} questions")


if __name__ == "__main__":
    main()
