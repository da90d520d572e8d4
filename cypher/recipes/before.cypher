// What came just before a value, each time that it held. It goes by order, so it works with no dates.
// :param {user: 'demo', name: 'Paris'}
MATCH (subject:Entity)-[later]->(:Entity {user_id: $user, name: $name})
WHERE later.state = 'held' AND NOT later.hidden AND NOT later.negated
CALL (subject, later) {
  MATCH (subject)-[fact {timeline: later.timeline, state: 'held', negated: false}]->(object:Entity)
  WHERE fact.order < later.order
  RETURN fact, object ORDER BY fact.order DESC LIMIT 1
}
WITH subject, fact, object WHERE NOT fact.hidden
RETURN subject.name AS subject, fact.relation AS relation, object.name AS before,
       fact.valid_from AS valid_from, fact.valid_to AS valid_to
ORDER BY fact.timeline, fact.order
