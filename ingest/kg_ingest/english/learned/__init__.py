"""A second reading of each message, by a small trained network, and how it is weighed against the rules'."""
