import pytest

from kg_memory import ExtractionError

JOURNAL = "# 2024-01-14\nI live in London.\n# 2024-03-02\nI speak Welsh.\n"


def test_an_import_makes_the_calls_that_it_stated_and_goes_on_after_an_outage(modelled, server, tmp_path):
    (path := tmp_path / "journal.md").write_text(JOURNAL)
    assert (modelled.import_file(path, user_id="u", dry_run=True).model_calls, server.requests) == (2, [])
    server.script({"claims": [server.claim("I live in London.", "lives_in", "London")]}, server.error(402, "no credit"))
    with pytest.raises(ExtractionError, match="Import again"):
        modelled.import_file(path, user_id="u")
    server.script({"claims": [server.claim("I speak Welsh.", "speaks", "Welsh")]})
    report = modelled.import_file(path, user_id="u")
    assert (report.new, report.model_calls, len(server.requests), modelled.jobs("u")) == (1, 1, 3, [])
    assert [fact.object for fact in modelled.get_all("u")] == ["London", "Welsh"]
