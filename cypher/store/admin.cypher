// Statements about the whole store.

// name: database
CALL db.info() YIELD name RETURN name;

// name: format
MATCH (n:KGStore {kg_key: 'store'}) RETURN n.format, n.id;

// name: await_indexes
CALL db.awaitIndexes(3600);

// name: lock_store
MERGE (n:KGStore {kg_key: 'store'})
ON CREATE SET n.format = 1, n.id = $id
SET n.used = true;

// name: set_format
MATCH (n:KGStore {kg_key: 'store'}) SET n.format = $format;

// name: users
MATCH (n:KGUser) RETURN n.user_id;

// name: users_by_state
MATCH (e:Episode) USING INDEX SEEK e:Episode(state, kg_user)
WHERE e.state IN $states AND e.kg_user IS NOT NULL
WITH DISTINCT e.kg_user AS user
MATCH (n:KGUser {kg_key: user})
RETURN n.user_id;

// name: user_keys
MATCH (n:KGUser) RETURN n.kg_key;

// name: stats
MATCH (u:KGUser) WHERE u.kg_key IN $users
WITH u.kg_key AS user
CALL (user) {
  MATCH (n:Episode) WHERE n.kg_user = user AND n.version > 0
  RETURN count(CASE WHEN n.state <> 'erased' THEN 1 END) AS episodes,
         count(CASE WHEN n.state = 'pending' THEN 1 END) AS pending,
         count(CASE WHEN n.state = 'failed' THEN 1 END) AS failed
}
CALL (user) { MATCH (n:KGEntry) WHERE n.kg_user = user AND n.version > 0 AND n:Claim RETURN count(n) AS claims }
CALL (user) { MATCH (n:Entity) WHERE n.kg_user = user AND n.version > 0 RETURN count(n) AS entities }
CALL (user) {
  MATCH (n:KGFact) WHERE n.kg_user = user AND n.version > 0
  RETURN count(n) AS facts, count(CASE WHEN n.open THEN 1 END) AS open
}
RETURN {
  users: count(user), episodes: sum(episodes), claims: sum(claims), entities: sum(entities), facts: sum(facts),
  open_facts: sum(open), pending: sum(pending), failed: sum(failed)
};

// name: setting
MATCH (n:KGSetting {kg_key: $key}) RETURN n.value;

// name: settings
MATCH (n:KGSetting {kg_space: $space}) RETURN n.name, n.value;

// name: put_setting
MERGE (n:KGSetting {kg_key: $key}) SET n.kg_space = $space, n.name = $name, n.value = $value;

// name: drop_setting
MATCH (n:KGSetting {kg_key: $key}) DELETE n;

// name: users_being_deleted
MATCH (n:KGDeleting) RETURN n.user_id;
