"""Sentence vectors: from the local ONNX model, an OpenAI-protocol endpoint, or the caller's own object."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path
from threading import Lock
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from kg_ingest.downloads import EMBEDDING_MODEL, embedding_folder
from kg_ingest.inference import open_session
from kg_memory.config import Config
from kg_memory.errors import InvalidInputError, ModelUnavailableError

MAX_TOKENS = 256
# The protocol allows 2,048 inputs and 300,000 tokens a request. No tokenizer makes more tokens than bytes.
BATCH_INPUTS, BATCH_BYTES = 2048, 300_000
TIMEOUT_SECONDS = 60

_loading = Lock()


class Embedder(Protocol):
    name: str

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """One vector for each text, all of one length."""
        ...


class LocalEmbedder:
    """MiniLM, quantized. Its tokenizer also counts the tokens of a block, so each part loads alone, once a process."""

    name = EMBEDDING_MODEL

    def __init__(self, config: Config) -> None:
        self._config = config

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        """Each text runs alone, because a quantized model's output varies with the batch."""
        vectors = []
        for text in texts:
            tokens = self.tokens(text)
            ids = np.array([tokens[:-1][: MAX_TOKENS - 1] + tokens[-1:]], np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            vectors.append(self._session.run(None, feed)[0][0].sum(axis=0))
        return vectors

    def tokens(self, text: str) -> list[int]:
        """With the two that open and close a text."""
        ids: list[int] = self._tokenizer.encode(text, padding=None, truncation=None).ids
        return ids

    @cached_property
    def _tokenizer(self) -> Any:
        return self._load("tokenizer.json", _open_tokenizer)

    @cached_property
    def _session(self) -> Any:
        return self._load("onnx/model_quantized.onnx", _open_session)

    def _load(self, name: str, opener: Callable[[Path], Any]) -> Any:
        folder = self._config.embedding_dir or embedding_folder(self._config.cache_dir)
        path = (folder / name).absolute()
        if not path.is_file():
            raise ModelUnavailableError(f"{folder} has no {name}. It should hold that file of {EMBEDDING_MODEL}.")
        try:
            with _loading:
                return opener(path)
        except Exception as error:  # the two libraries' errors share no narrower base
            raise ModelUnavailableError(f"Cannot load {path}: {error}. Replace it, or remove its folder.") from error


@cache
def _open_tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    return Tokenizer.from_file(str(path)).compile()


@cache
def _open_session(path: Path) -> Any:
    return open_session(str(path))


class RemoteEmbedder:
    def __init__(self, name: str, base_url: str | None, api_key: str | None) -> None:
        self.name, self._base_url, self._api_key = name, base_url, api_key

    def embed(self, texts: Sequence[str]) -> ArrayLike:
        import openai

        vectors = []
        for batch in _batches(texts):
            try:
                reply = self._client.embeddings.create(model=self.name, input=batch, encoding_format="float")
                by_index = {item.index: item.embedding for item in reply.data}
                vectors += [by_index[index] for index in range(len(batch))]
            except openai.OpenAIError as error:
                reason = str(error).replace(self._api_key, "***") if self._api_key else error
                raise ModelUnavailableError(f"The embedding model {self.name} failed: {reason}") from None
            except (AttributeError, KeyError, TypeError, ValueError) as error:
                raise ModelUnavailableError(
                    f"The reply of {self.name} does not hold a vector for each text."
                ) from error
        return vectors

    def close(self) -> None:
        if client := self.__dict__.pop("_client", None):
            client.close()

    @cached_property
    def _client(self) -> Any:
        import openai

        # OPENAI_API_KEY is for OpenAI: the client must not hand it to some other server.
        key = self._api_key or ("none" if self._base_url else None)
        return openai.OpenAI(base_url=self._base_url, api_key=key, timeout=TIMEOUT_SECONDS)


def choose(config: Config, local: LocalEmbedder) -> Embedder:
    if config.embedder is not None:
        own: Embedder = config.embedder
        return own
    if config.embedding_model and (config.embedding_base_url or config.embedding_model != local.name):
        key = config.embedding_api_key and config.embedding_api_key.get_secret_value()
        return RemoteEmbedder(config.embedding_model, config.embedding_base_url, key or None)
    if config.embedding_base_url:
        raise InvalidInputError("Setting embedding_base_url: name the model too, in embedding_model.")
    return local


def _batches(texts: Sequence[str]) -> Iterator[list[str]]:
    batch, size = list[str](), 0
    for text in texts:
        length = len(text.encode())
        if batch and (len(batch) == BATCH_INPUTS or size + length > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(text)
        size += length
    if batch:
        yield batch
