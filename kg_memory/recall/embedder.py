"""Sentence vectors from a local ONNX model."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

MAX_TOKENS = 256


class LocalEmbedder:
    def __init__(self, folder: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json")).compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(str(folder / "onnx" / "model_quantized.onnx"), options)

    def embed(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Unit vectors. Each text runs alone, because a quantized model's output varies with the batch."""
        vectors = []
        for text in texts:
            ids = np.array([self._tokenizer.encode(text, padding=None, truncation=None).ids[:MAX_TOKENS]], np.int64)
            feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
            mean = self._session.run(None, feed)[0][0].mean(axis=0)
            vectors.append(mean / np.linalg.norm(mean))
        return np.array(vectors, np.float32)
