"""Fetch the local models once into a cache folder, checked against pinned hashes."""

from __future__ import annotations

import asyncio
import hashlib
import importlib.util
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock
from platformdirs import user_cache_path

from kg_ingest.errors import ModelUnavailableError

SPACY_MODEL = "en_core_web_md"
_SPACY_VERSION = "3.8.0"
_SPACY_PACKAGE = f"noarch/spacy-model-{SPACY_MODEL}-{_SPACY_VERSION}-pyhd8ed1ab_0.conda"
_SPACY_SHA256 = "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c"
_SPACY_BYTES = 30_000_000  # near enough for a progress bar

EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
_EMBEDDING_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_EMBEDDING_FILES = ("onnx/model_quantized.onnx", "tokenizer.json")


def spacy_pipeline(cache: Path | None) -> str | Path:
    """What to give `spacy.load`: the installed package if there is one, else a downloaded folder."""
    if importlib.util.find_spec(SPACY_MODEL):
        return SPACY_MODEL
    advice = f"install it with `python -m spacy download {SPACY_MODEL}`, or set KG_MEMORY_SPACY_MODEL to its folder"
    return _once(cache, f"{SPACY_MODEL}-{_SPACY_VERSION}", _fetch_spacy, advice)


def embedding_folder(cache: Path | None) -> Path:
    """A folder with `tokenizer.json` and `onnx/model_quantized.onnx`."""
    advice = f"copy {' and '.join(_EMBEDDING_FILES)} of {EMBEDDING_MODEL} to a folder and set KG_MEMORY_EMBEDDING_DIR"
    return _once(cache, f"all-MiniLM-L6-v2-{_EMBEDDING_REVISION[:8]}", _fetch_embedder, advice)


def _once(cache: Path | None, name: str, fetch: Callable[[Path], Path], advice: str) -> Path:
    """A model's folder appears by one rename, so a folder that exists is whole."""
    folder = (cache or user_cache_path("kg_memory")) / name
    if folder.is_dir():
        return folder
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.is_dir():
                fetch(Path(scratch)).rename(folder)
    except Exception as error:  # the two download libraries share no error type
        raise ModelUnavailableError(
            f"Could not download {name} into {folder.parent}: {error}\nCheck the network and try again, or {advice}."
        ) from error
    return folder


def _fetch_embedder(scratch: Path) -> Path:
    from huggingface_hub import hf_hub_download

    for file in _EMBEDDING_FILES:
        hf_hub_download(EMBEDDING_MODEL, file, revision=_EMBEDDING_REVISION, local_dir=scratch / "model")
    return scratch / "model"


def _fetch_spacy(scratch: Path) -> Path:
    from rattler import Channel, Client
    from rattler.package_streaming import download_to_writer, extract
    from rich.console import Console
    from rich.progress import Progress

    archive = scratch / "model.conda"
    url = Channel("conda-forge").base_url + _SPACY_PACKAGE
    with archive.open("wb") as file, Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(f"Downloading {SPACY_MODEL}", total=_SPACY_BYTES)
        writer = _CountingWriter(file, lambda size: progress.advance(task, size))
        _run(lambda: asyncio.run(download_to_writer(Client(), url, writer)))
    if hashlib.sha256(archive.read_bytes()).hexdigest() != _SPACY_SHA256:
        raise ValueError("the file does not match its pinned hash")
    extract(archive, scratch / "package")
    return scratch / "package" / "site-packages" / SPACY_MODEL / f"{SPACY_MODEL}-{_SPACY_VERSION}"


def _run(work: Callable[[], None]) -> None:
    """In a thread of its own, since the caller's may be running an event loop."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        pool.submit(work).result()


class _CountingWriter:
    def __init__(self, file: BinaryIO, advance: Callable[[int], None]) -> None:
        self._file, self._advance = file, advance

    def write(self, chunk: bytes) -> int:
        self._advance(len(chunk))
        return self._file.write(chunk)
