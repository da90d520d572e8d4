"""A question becomes a typed query, and the query an answer from the graph."""
