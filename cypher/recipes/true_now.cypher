// What holds now.
// :param {user: 'demo'}
MATCH (subject:Entity {user_id: $user})-[fact]->(object:Entity)
WHERE fact.state = 'held' AND NOT fact.hidden AND NOT fact.negated
  AND (fact.valid_from IS NULL OR fact.valid_from <= datetime())
  AND (fact.valid_to IS NULL OR fact.valid_to > datetime())
RETURN subject, fact, object
