// One user's writes. Each runs in a transaction that began by taking the user's lock.

// name: lock_user
// A user's own node cannot be their lock, since those who wait for it would wake to find it deleted. Users share
// 4,096 locks that are never deleted. Writing a property takes the lock until the transaction ends.
MERGE (lock:KGLock {kg_key: left($user, 3)}) SET lock.used = true
WITH lock
MERGE (n:KGUser {kg_key: $user})
ON CREATE SET n.user_id = $user_id, n.version = 0, n.epoch = $epoch, n.notes = '{}'
SET n.version = n.version + 1
RETURN n.version, n.epoch, n.notes, n:KGDeleting,
       head(COLLECT { MATCH (s:KGStore {kg_key: 'store'}) RETURN s.format });

// name: hold_off_writers
MERGE (lock:KGLock {kg_key: left($user, 3)}) SET lock.used = true;

// name: put_head
MATCH (n:KGUser {kg_key: $user}) SET n.epoch = $epoch, n.notes = $notes;

// name: drop_episodes
UNWIND $rows AS key
MATCH (n:Episode {kg_key: key}) USING INDEX SEEK n:Episode(kg_key)
DETACH DELETE n;

// name: drop_entries
UNWIND $rows AS key
MATCH (n:KGEntry {kg_key: key}) USING INDEX SEEK n:KGEntry(kg_key)
DETACH DELETE n;

// name: drop_vectors
UNWIND $rows AS key
MATCH (n:KGVector {kg_key: key}) USING INDEX SEEK n:KGVector(kg_key)
DELETE n;

// name: drop_words
UNWIND $rows AS key
MATCH (n:KGWord {kg_entity: key}) USING INDEX SEEK n:KGWord(kg_entity)
DELETE n;

// name: drop_entities
UNWIND $rows AS key
MATCH (n:Entity {kg_key: key}) USING INDEX SEEK n:Entity(kg_key)
DETACH DELETE n;

// name: drop_edges
UNWIND $rows AS key
MATCH (n:KGFact {kg_key: key}) USING INDEX SEEK n:KGFact(kg_key)
CALL (n) {
  MATCH (s:Entity {kg_key: n.kg_subject}) USING INDEX SEEK s:Entity(kg_key)
  MATCH (o:Entity {kg_key: n.kg_object}) USING INDEX SEEK o:Entity(kg_key)
  // With both ends bound, Neo4j walks from the one that has fewer relationships.
  MATCH (s)-[r]->(o) WHERE r.id = n.id
  DELETE r
}
CALL (n) { MATCH (n)<-[:KG_FINDS]-(t) DETACH DELETE t }
DELETE n;

// name: put_marks
UNWIND $rows AS row
MERGE (n:KGDropped {kg_key: row.kg_key}) SET n = row;

// name: drop_marks
UNWIND $rows AS key
MATCH (n:KGDropped {kg_key: key}) USING INDEX SEEK n:KGDropped(kg_key)
DELETE n;

// name: put_episodes
UNWIND $rows AS row
MERGE (n:Episode {kg_key: row.kg_key}) SET n = row;

// name: put_entries
UNWIND $rows AS row
MERGE (n:KGEntry {kg_key: row.node.kg_key})
REMOVE n:Claim:Control
SET n = row.node, n:$(row.label)
WITH n, row
CALL (n) { MATCH (n)-[r:SAID_IN]->() DELETE r }
MATCH (e:Episode {kg_key: row.episode}) USING INDEX SEEK e:Episode(kg_key)
CREATE (n)-[:SAID_IN]->(e);

// name: put_vectors
UNWIND $rows AS row
MERGE (n:KGVector {kg_key: row.kg_key}) SET n = row;

// name: put_entities
UNWIND $rows AS row
MERGE (n:Entity {kg_key: row.node.kg_key}) SET n = row.node
FOREACH (word IN row.words | CREATE (:KGWord {kg_word: word, kg_entity: row.node.kg_key}));

// name: put_edges
UNWIND $rows AS row
CREATE (n:KGFact) SET n = row.node
FOREACH (claim IN row.claims | CREATE (:KGTerm {kg_claim: claim})-[:KG_FINDS]->(n))
WITH row
MATCH (s:Entity {kg_key: row.node.kg_subject}) USING INDEX SEEK s:Entity(kg_key)
MATCH (o:Entity {kg_key: row.node.kg_object}) USING INDEX SEEK o:Entity(kg_key)
CREATE (s)-[r:$(row.type)]->(o) SET r = row.edge;

// name: leftovers
RETURN {
  edges: COLLECT {
    MATCH (n:KGFact) USING INDEX SEEK n:KGFact(kg_user, version)
    WHERE n.kg_user = $user AND n.version > 0 RETURN n.kg_key LIMIT $limit
  },
  entities: COLLECT {
    MATCH (n:Entity) USING INDEX SEEK n:Entity(kg_user, version)
    WHERE n.kg_user = $user AND n.version > 0 RETURN n.kg_key LIMIT $limit
  },
  entries: COLLECT {
    MATCH (n:KGEntry) USING INDEX SEEK n:KGEntry(kg_user, version)
    WHERE n.kg_user = $user AND n.version > 0 RETURN n.kg_key LIMIT $limit
  },
  episodes: COLLECT {
    MATCH (n:Episode) USING INDEX SEEK n:Episode(kg_user, version)
    WHERE n.kg_user = $user AND n.version > 0 RETURN n.kg_key LIMIT $limit
  },
  vectors: COLLECT {
    MATCH (n:KGVector) USING INDEX SEEK n:KGVector(kg_user, version)
    WHERE n.kg_user = $user AND n.version > 0 RETURN n.kg_key LIMIT $limit
  },
  marks: COLLECT {
    MATCH (n:KGDropped) USING INDEX SEEK n:KGDropped(kg_user, version)
    WHERE n.kg_user = $user AND n.version > 0 RETURN n.kg_key LIMIT $limit
  }
};

// name: mark_deleting
MATCH (n:KGUser {kg_key: $user}) SET n:KGDeleting, n.epoch = $epoch, n.notes = '{}';

// name: drop_user
MATCH (n:KGUser {kg_key: $user}) DETACH DELETE n;
