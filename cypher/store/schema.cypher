// Format 1, one statement to a semicolon. Every indexed `kg_` property is a digest of the user's id and a value, so
// no index mixes users, meets the limit on key size, or covers the nodes of another application in this database.
// `version` is the user's version at which a node was last written, and `data` is its record as JSON.
CREATE CONSTRAINT kg_store IF NOT EXISTS FOR (n:KGStore) REQUIRE n.kg_key IS UNIQUE;
CREATE CONSTRAINT kg_user IF NOT EXISTS FOR (n:KGUser) REQUIRE n.kg_key IS UNIQUE;
CREATE CONSTRAINT kg_lock IF NOT EXISTS FOR (n:KGLock) REQUIRE n.kg_key IS UNIQUE;
CREATE CONSTRAINT kg_setting IF NOT EXISTS FOR (n:KGSetting) REQUIRE n.kg_key IS UNIQUE;
CREATE INDEX kg_setting_space IF NOT EXISTS FOR (n:KGSetting) ON (n.kg_space);

CREATE CONSTRAINT kg_episode IF NOT EXISTS FOR (n:Episode) REQUIRE n.kg_key IS UNIQUE;
CREATE INDEX kg_episode_version IF NOT EXISTS FOR (n:Episode) ON (n.kg_user, n.version);
CREATE INDEX kg_episode_seq IF NOT EXISTS FOR (n:Episode) ON (n.kg_user, n.seq);
CREATE INDEX kg_episode_session IF NOT EXISTS FOR (n:Episode) ON (n.kg_session, n.seq);
CREATE INDEX kg_episode_state IF NOT EXISTS FOR (n:Episode) ON (n.state, n.kg_user);

CREATE CONSTRAINT kg_entry IF NOT EXISTS FOR (n:KGEntry) REQUIRE n.kg_key IS UNIQUE;
CREATE INDEX kg_entry_version IF NOT EXISTS FOR (n:KGEntry) ON (n.kg_user, n.version);

CREATE CONSTRAINT kg_vector IF NOT EXISTS FOR (n:KGVector) REQUIRE n.kg_key IS UNIQUE;
CREATE INDEX kg_vector_version IF NOT EXISTS FOR (n:KGVector) ON (n.kg_user, n.version);

CREATE CONSTRAINT kg_entity IF NOT EXISTS FOR (n:Entity) REQUIRE n.kg_key IS UNIQUE;
CREATE INDEX kg_entity_version IF NOT EXISTS FOR (n:Entity) ON (n.kg_user, n.version);

// Neo4j indexes relationships one type at a time, and cannot give a hub's most important ones without reading them
// all. So each edge between two entities has a KGFact node, by which it is found.
CREATE CONSTRAINT kg_fact IF NOT EXISTS FOR (n:KGFact) REQUIRE n.kg_key IS UNIQUE;
CREATE INDEX kg_fact_version IF NOT EXISTS FOR (n:KGFact) ON (n.kg_user, n.version);
CREATE INDEX kg_fact_timeline IF NOT EXISTS FOR (n:KGFact) ON (n.kg_timeline);
CREATE INDEX kg_fact_relation IF NOT EXISTS FOR (n:KGFact) ON (n.kg_relation, n.kg_subject);
CREATE INDEX kg_fact_subject IF NOT EXISTS FOR (n:KGFact) ON (n.kg_subject, n.rank);
CREATE INDEX kg_fact_object IF NOT EXISTS FOR (n:KGFact) ON (n.kg_object, n.rank);

CREATE CONSTRAINT kg_dropped IF NOT EXISTS FOR (n:KGDropped) REQUIRE n.kg_key IS UNIQUE;
CREATE INDEX kg_dropped_version IF NOT EXISTS FOR (n:KGDropped) ON (n.kg_user, n.version);

// No index reaches into a list. (:KGTerm)-[:KG_FINDS]->(:KGFact) stands in for one on a fact's claims, and a KGWord,
// which is not linked so that an entity's only relationships are its facts, for one on an entity's words.
CREATE INDEX kg_term IF NOT EXISTS FOR (n:KGTerm) ON (n.kg_claim);
CREATE INDEX kg_word IF NOT EXISTS FOR (n:KGWord) ON (n.kg_word);
CREATE INDEX kg_word_entity IF NOT EXISTS FOR (n:KGWord) ON (n.kg_entity)
