-- Format 1. `data` is the record as JSON; the other columns exist to find it.
-- `version` is the user's version at which the row was last written.
CREATE TABLE settings (space TEXT, key TEXT, value TEXT NOT NULL, PRIMARY KEY (space, key));
-- One row for each erasure whose traces may still be in the files.
CREATE TABLE unscrubbed (id INTEGER PRIMARY KEY AUTOINCREMENT);
CREATE TABLE users (user TEXT PRIMARY KEY, version INTEGER NOT NULL, epoch TEXT NOT NULL, notes TEXT NOT NULL);

CREATE TABLE episodes (
    user TEXT, id TEXT, version INTEGER, seq INTEGER, session_id TEXT, state TEXT, data TEXT, PRIMARY KEY (user, id)
);
CREATE INDEX episodes_by_version ON episodes (user, version);
CREATE INDEX episodes_by_seq ON episodes (user, seq);
CREATE INDEX episodes_by_session ON episodes (user, session_id, seq);
CREATE INDEX episodes_by_state ON episodes (state, user);

CREATE TABLE entries (user TEXT, id TEXT, version INTEGER, seq INTEGER, is_claim INTEGER, data TEXT, PRIMARY KEY (user, id));
CREATE INDEX entries_by_version ON entries (user, version);

CREATE TABLE vectors (user TEXT, id TEXT, version INTEGER, data BLOB, PRIMARY KEY (user, id));
CREATE INDEX vectors_by_version ON vectors (user, version);

CREATE TABLE entities (user TEXT, id TEXT, version INTEGER, data TEXT, PRIMARY KEY (user, id));
CREATE INDEX entities_by_version ON entities (user, version);
CREATE TABLE entity_words (user TEXT, id TEXT, word TEXT, PRIMARY KEY (user, id, word)) WITHOUT ROWID;
CREATE INDEX entity_words_by_word ON entity_words (user, word);

CREATE TABLE edges (
    user TEXT, id TEXT, version INTEGER, timeline TEXT, place INTEGER, subject_id TEXT, relation TEXT, object_id TEXT,
    importance REAL, open INTEGER, data TEXT, PRIMARY KEY (user, id)
);
CREATE INDEX edges_by_version ON edges (user, version);
CREATE INDEX edges_by_timeline ON edges (user, timeline);
CREATE INDEX edges_by_relation ON edges (user, relation, subject_id);
CREATE INDEX edges_by_subject ON edges (user, subject_id, importance DESC, timeline, place);
CREATE INDEX edges_by_object ON edges (user, object_id, importance DESC, timeline, place);
CREATE TABLE edge_claims (user TEXT, id TEXT, claim_id TEXT, PRIMARY KEY (user, id, claim_id)) WITHOUT ROWID;
CREATE INDEX edge_claims_by_claim ON edge_claims (user, claim_id);
CREATE TABLE dropped_edges (user TEXT, id TEXT, version INTEGER, PRIMARY KEY (user, id)) WITHOUT ROWID;
CREATE INDEX dropped_edges_by_version ON dropped_edges (user, version);
