// The messages behind the facts about an entity.
// :param {user: 'demo', name: 'Paris'}
MATCH (entity:Entity {user_id: $user, name: $name})-[fact]-()
WHERE NOT fact.hidden
MATCH (episode:Episode {user_id: $user}) WHERE episode.id IN fact.sources
RETURN fact.text AS fact, episode.observed_at AS said, episode.text AS message
ORDER BY said, fact
