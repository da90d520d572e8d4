"""An assistant that remembers from one conversation to the next.

    KG_MEMORY_LLM_MODEL=llama3.1 KG_MEMORY_LLM_BASE_URL=http://localhost:11434/v1 python examples/assistant.py

It uses a store of its own, which is removed at the end. See docs/language-models.md for other providers.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from kg_memory import KGMemoryError, Memory
from kg_memory.assistant import Assistant

CONVERSATIONS = [
    ["I live in Leeds and I'm allergic to peanuts.", "I just moved to Lisbon."],
    ["Suggest a snack that I can buy near home."],
]


def main():
    with TemporaryDirectory() as folder, Memory(db_path=Path(folder, "memory.db")) as memory:
        for messages in CONVERSATIONS:
            # A new assistant has no chat history: all that it knows of the earlier talk is recalled.
            with Assistant(memory, user_id="maya") as assistant:
                for message in messages:
                    print(f"> {message}\n{assistant.reply(message)}\n")
            memory.flush()
        for fact in memory.get_all("maya", history=True):
            print(f"{fact.text} ({fact.dates})")


if __name__ == "__main__":
    try:
        main()
    except KGMemoryError as error:
        sys.exit(str(error))
