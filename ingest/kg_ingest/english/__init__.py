"""The keyless extractor: English messages to claims, with no language model."""
