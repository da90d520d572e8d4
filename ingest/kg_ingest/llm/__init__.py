"""Extraction by a language model, over the OpenAI protocol."""
