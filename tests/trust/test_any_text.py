"""Arbitrary Unicode, mixed with the words that wake each parser up."""

from datetime import UTC, datetime

from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kg_ingest.extractor import Turn
from kg_ingest.redaction import redact

PIECES = (
    "I|i'm|my|live in|moved to|from|to|Paris|sister|Ana|is|was|not|never|no longer|used to|and|but|,|.|?|!|'s|(|)|-|:"
    "|last|next|March|2019|31|0|²|٣|years|ago|since|until|before|after|where|when|how long|how many|did|do|what|who"
    '|meant|password|PIN|token|=|4111 1111 1111 1111|sk-|://|@|"|\n|\0|\ud800|\udfff|İ|ß|\u200d|\u202e|[secret]'
)
WORDS = PIECES.split("|")
ANYTHING = st.text(st.characters(exclude_categories=()), max_size=12)
TEXTS = st.builds(str.join, st.sampled_from([" ", " ", ""]), st.lists(st.sampled_from(WORDS) | ANYTHING, max_size=14))
SHARED = settings(suppress_health_check=[HealthCheck.function_scoped_fixture])


@given(TEXTS)
def test_the_redactor_only_takes_text_away(text):
    rest = iter(text)
    assert all(character in rest for character in redact(text).replace("[secret]", ""))


@SHARED
@given(TEXTS)
def test_the_extractors_spans_lie_in_the_text(extractor, text):
    for claim in extractor.extract([Turn("user", text, datetime(2024, 2, 29, tzinfo=UTC))]).claims[0]:
        assert claim.span is None or 0 <= claim.span[0] <= claim.span[1] <= len(text)


@SHARED
@given(TEXTS.filter(str.strip))
def test_any_question_gets_an_answer(local, text):
    if not local.memory.users():
        local.says("I live in Leeds. My sister Ana moved to Paris in 2009.")
    answer = local.memory.ask(text, user_id="u")
    assert bool(answer.values) == (answer.status == "answered")


@settings(SHARED, max_examples=15)
@given(TEXTS.filter(str.strip))
def test_any_text_can_be_stored_recalled_and_forgotten(memory, text):
    [id_] = memory.add(text, user_id="u", metadata={text: text}).episode_ids
    memory.add_fact(text, text[:200].strip() or "is", text, user_id="u")
    assert memory.recall(text, user_id="u", budget_tokens=50).tokens <= 50
    memory.forget(id_, "u")
    assert (memory.episodes("u"), memory.check()) == ([], [])
