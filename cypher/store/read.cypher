// One user's reads. Each names its index, since a plan that was cached while the store was small would scan it.

// name: head
MATCH (n:KGUser {kg_key: $user}) USING INDEX SEEK n:KGUser(kg_key)
RETURN n.version, n.epoch, n.notes;

// name: stamp
// Outside a transaction this follows each statement below, after UNION ALL, to show whether a write overlapped it.
OPTIONAL MATCH (n:KGUser {kg_key: $user}) USING INDEX SEEK n:KGUser(kg_key)
RETURN {version: n.version, epoch: n.epoch} AS row;

// name: episodes
MATCH (n:Episode) USING INDEX SEEK n:Episode(kg_user, version)
WHERE n.kg_user = $user AND n.version > $since
RETURN n.data AS row;

// name: episodes_by_id
MATCH (n:Episode) USING INDEX SEEK n:Episode(kg_key)
WHERE n.kg_key IN $keys AND n.version > $since
RETURN n.data AS row;

// name: last_episodes
MATCH (n:Episode) USING INDEX SEEK n:Episode(kg_user, seq)
WHERE n.kg_user = $user AND n.seq IS NOT NULL AND n.version > $since
RETURN n.data AS row ORDER BY n.kg_user DESC, n.seq DESC LIMIT $limit;

// name: episodes_by_session
MATCH (n:Episode) USING INDEX SEEK n:Episode(kg_session, seq)
WHERE n.kg_session = $session AND n.seq IS NOT NULL AND n.version > $since
RETURN n.data AS row ORDER BY n.kg_session DESC, n.seq DESC LIMIT $limit;

// name: episodes_by_state
MATCH (n:Episode) USING INDEX SEEK n:Episode(state, kg_user)
WHERE n.state IN $states AND n.kg_user = $user AND n.version > $since
RETURN n.data AS row;

// name: entries
MATCH (n:KGEntry) USING INDEX SEEK n:KGEntry(kg_user, version)
WHERE n.kg_user = $user AND n.version > $since
RETURN n.data AS row;

// name: entries_by_id
MATCH (n:KGEntry) USING INDEX SEEK n:KGEntry(kg_key)
WHERE n.kg_key IN $keys AND n.version > $since
RETURN n.data AS row;

// name: vectors
MATCH (n:KGVector) USING INDEX SEEK n:KGVector(kg_user, version)
WHERE n.kg_user = $user AND n.version > $since
RETURN [n.id, n.data] AS row;

// name: vectors_by_id
MATCH (n:KGVector) USING INDEX SEEK n:KGVector(kg_key)
WHERE n.kg_key IN $keys AND n.version > $since
RETURN [n.id, n.data] AS row;

// name: entities
MATCH (n:Entity) USING INDEX SEEK n:Entity(kg_user, version)
WHERE n.kg_user = $user AND n.version > $since
RETURN n.data AS row;

// name: entities_by_id
MATCH (n:Entity) USING INDEX SEEK n:Entity(kg_key)
WHERE n.kg_key IN $keys AND n.version > $since
RETURN n.data AS row;

// name: entities_by_word
MATCH (w:KGWord) USING INDEX SEEK w:KGWord(kg_word)
WHERE w.kg_word IN $keys
WITH DISTINCT w.kg_entity AS key
MATCH (n:Entity {kg_key: key}) USING INDEX SEEK n:Entity(kg_key)
WHERE n.version > $since
RETURN n.data AS row;

// name: edges
MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_user, version)
WHERE n.kg_user = $user AND n.version > $since
RETURN n.data AS row;

// name: edges_by_id
MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_key)
WHERE n.kg_key IN $keys AND n.version > $since
RETURN n.data AS row;

// name: edges_by_timeline
MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_timeline)
WHERE n.kg_timeline IN $keys AND n.version > $since
RETURN n.data AS row;

// name: edges_by_object_id
MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_object, rank)
WHERE n.kg_object IN $keys AND n.rank IS NOT NULL AND n.version > $since
RETURN n.data AS row;

// name: edges_by_subject_id
MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_subject, rank)
WHERE n.kg_subject IN $keys AND n.rank IS NOT NULL AND n.version > $since
RETURN n.data AS row;

// name: edges_by_relation
MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_relation, kg_subject)
WHERE n.kg_relation IN $keys AND n.kg_subject IS NOT NULL AND n.version > $since
RETURN n.data AS row;

// name: edges_by_subject_and_relation
MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_relation, kg_subject)
WHERE n.kg_relation IN $keys AND n.kg_subject IN $subjects AND n.version > $since
RETURN n.data AS row;

// name: neighbours
UNWIND $keys AS key
CALL (key) {
  MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_subject, rank)
  WHERE n.kg_subject = key AND n.rank IS NOT NULL
  RETURN n ORDER BY n.kg_subject, n.rank LIMIT $limit
  UNION ALL
  MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_object, rank)
  WHERE n.kg_object = key AND n.rank IS NOT NULL
  RETURN n ORDER BY n.kg_object, n.rank LIMIT $limit
}
WITH DISTINCT n
RETURN n.data AS row;

// name: edges_of_claim
MATCH (n:KGFact {kg_key: $key}) USING INDEX SEEK n:KGFact(kg_key)
RETURN n.data AS row
UNION ALL
MATCH (t:KGTerm {kg_claim: $key})-[:KG_FINDS]->(n) USING INDEX SEEK t:KGTerm(kg_claim)
RETURN n.data AS row;

// name: dropped_edges
MATCH (n:KGDropped) USING INDEX SEEK n:KGDropped(kg_user, version)
WHERE n.kg_user = $user AND n.version > $since
RETURN n.id AS row;
