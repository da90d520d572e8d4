"""Memory for a prompt of your own, with no language model and no key.

python examples/keyless.py
"""

from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from kg_memory import Memory
from kg_memory.assistant import system_prompt

with TemporaryDirectory() as folder, Memory(db_path=Path(folder, "memory.db")) as memory:
    memory.add("I live in London and I'm allergic to peanuts.", user_id="maya", observed_at="2026-01-14")
    memory.add("I just moved to Paris.", user_id="maya", observed_at="2026-03-02")

    today = date(2026, 4, 1)
    print(memory.ask("Where did I live before Paris?", user_id="maya", ref_date=today).text, end="\n\n")

    # This is the system message for whichever model you call.
    block = memory.recall("Where could I eat near where I live?", user_id="maya", ref_date=today).block
    print(system_prompt(block, today, "You are a helpful assistant."))
