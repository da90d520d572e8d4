"""Real conversations for the recall benchmarks, from a LoCoMo file that the user supplies."""

import json
import lzma
import random
import re
from datetime import datetime
from itertools import pairwise

from kg_memory.recall.encoding import sentences


def read(path):
    data = path.read_bytes()
    return json.loads(lzma.decompress(data) if path.suffix == ".xz" else data)


def sessions(sample):
    """Each session's time and turns, in order."""
    talk = sample["conversation"]
    for number in sorted(int(key[8:]) for key in talk if re.fullmatch(r"session_\d+", key)):
        yield datetime.strptime(talk[f"session_{number}_date_time"], "%I:%M %p on %d %B, %Y"), talk[f"session_{number}"]


def queries(samples, count):
    asked = sorted({qa["question"] for sample in samples for qa in sample["qa"]})
    return random.Random(0).sample(asked, min(count, len(asked)))


def messages(samples, count):
    """Distinct messages: each sentence of the file, then each two that follow each other, then any two."""
    turns = [sentences(turn["text"]) for sample in samples for _, said in sessions(sample) for turn in said]
    single = [sentence for turn in turns for sentence in turn]
    found = dict.fromkeys(single + [" ".join(pair) for turn in turns for pair in pairwise(turn)])
    draw = random.Random(0)
    while len(found) < count:
        found[" ".join(draw.sample(single, 2))] = None
    return list(found)[:count]
