// The facts within two steps of an entity, past ones too.
// :param {user: 'demo', name: 'Paris'}
MATCH (:Entity {user_id: $user, name: $name})
      (()-[step WHERE step.state = 'held' AND NOT step.hidden AND NOT step.negated]-()){1,2}
WITH DISTINCT last(step) AS fact
RETURN startNode(fact) AS subject, fact, endNode(fact) AS object
LIMIT 300
