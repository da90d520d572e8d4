// What is known to have held at some time on one day.
// :param {user: 'demo', day: '2026-02-01'}
WITH datetime({date: date($day), timezone: 'Z'}) AS dawn
MATCH (subject:Entity {user_id: $user})-[fact]->(object:Entity)
WHERE fact.state = 'held' AND NOT fact.hidden AND NOT fact.negated
  AND fact.valid_from < dawn + duration('P1D')
  AND (fact.valid_to IS NULL OR fact.valid_to > dawn)
RETURN subject, fact, object
