"""Words to frames: tags, phrases, clauses, and whether each is asserted."""
