import os
import uuid

import pytest

from kg_memory import Memory


class Chat:
    """One user's memory, told things through the public API and read back as short lines."""

    today = "2026-01-10"

    def __init__(self, memory):
        self.memory, self.user = memory, uuid.uuid4().hex

    def say(self, messages, at="2025-08-20"):
        return self.memory.add(messages, user_id=self.user, observed_at=at)

    def story(self, text):
        """Messages parted by " | ", said on the 15th of January, March, May and so on, in 2025."""
        for place, message in enumerate(text.split(" | ")):
            self.say(message, f"2025-{2 * place + 1:02}-15")

    def facts(self, **options):
        return self.memory.get_all(self.user, **{"ref_date": self.today, "history": True, **options})

    def lines(self, **options):
        """Sorted, as "[subject] [not] relation object [(status)]". The owner and "current" go unsaid."""
        return sorted(map(_line, self.facts(**options)))

    def fact(self, object):
        [found] = [fact for fact in self.facts() if object.lower() in fact.object.lower()]
        return found

    def ask(self, question, **options):
        return self.memory.ask(question, user_id=self.user, **{"ref_date": self.today, **options})


def _line(fact):
    subject = "" if fact.subject == "User" else f"{fact.subject} "
    status = "" if fact.status == "current" else f" ({fact.status})"
    return f"{subject}{'not ' * fact.negated}{fact.relation} {fact.object}{status}"


@pytest.fixture(scope="session")
def _shared(tmp_path_factory):
    """Loading the models is most of a short test's time, so these tests are each a user of one embedded store."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("KG_MEMORY_") and name != "KG_MEMORY_CACHE_DIR"]:
            patch.delenv(name)
        memory = Memory(db_path=tmp_path_factory.mktemp("extraction") / "memory.db")
    with memory:
        yield memory


@pytest.fixture
def chat(_shared):
    return Chat(_shared)


@pytest.fixture
def chat_on_each_store(memory):
    return Chat(memory)
