// Every value that a relation has had, in order, with plans and retracted facts.
// :param {user: 'demo', relation: 'lives_in'}
MATCH (subject:Entity {user_id: $user})-[fact {relation: $relation}]->(object:Entity)
WHERE NOT fact.hidden
RETURN subject.name AS subject, object.name AS object, fact.valid_from AS valid_from, fact.valid_to AS valid_to,
       fact.state AS state, fact.negated AS negated
ORDER BY subject, fact.timeline, fact.order
