"""Every Cypher statement of the Neo4j store, and recipes for Neo4j Browser."""
