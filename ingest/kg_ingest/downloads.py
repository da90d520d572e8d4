"""Fetch the local models once into a cache folder, checked against pinned hashes."""

from __future__ import annotations

import hashlib
import importlib.util
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from types import SimpleNamespace

from platformdirs import user_cache_path

from kg_ingest.errors import ModelUnavailableError

Sink = Callable[[bytes], object]

SPACY_MODEL = "en_core_web_md"
_SPACY_FOLDER = f"{SPACY_MODEL}-3.8.0"
EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
_EMBEDDING_REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
_PACKAGE_SECONDS = 900  # for a whole package, so that a stalled download does not hold the lock for good


@dataclass(frozen=True)
class Pinned:
    """One file, by its path at the source."""

    path: str
    size: int
    sha256: str


@dataclass(frozen=True)
class Model:
    name: str  # of its folder in the cache
    files: tuple[Pinned, ...]
    fetch: Callable[[str, Sink], None]
    advice: str  # how to get by with no download
    holds: tuple[str, ...]  # files that its folder must have
    unpack: Callable[[Path], Path] = Path  # from the folder of downloads to the model's own


def spacy_pipeline(cache: Path | None) -> str | Path:
    """What to give `spacy.load`: the installed package if there is one, else a downloaded folder."""
    return SPACY_MODEL if importlib.util.find_spec(SPACY_MODEL) else cached(PIPELINE, cache)


def embedding_folder(cache: Path | None) -> Path:
    """A folder with `tokenizer.json` and `onnx/model_quantized.onnx`."""
    return cached(EMBEDDER, cache)


def cached(model: Model, cache: Path | None) -> Path:
    """The model's folder. It appears by one rename, so no process ever sees a part of it."""
    folder = (cache or user_cache_path("kg_memory")) / model.name
    if _is_whole(model, folder):
        return folder
    from filelock import FileLock

    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not _is_whole(model, folder):
                _install(model, folder)
    except OSError as error:
        raise ModelUnavailableError(
            f"Cannot write {model.name} into {folder.parent}: {error.strerror or error}. "
            "Set KG_MEMORY_CACHE_DIR to a folder that you can write to and that has room."
        ) from error
    return folder


def _is_whole(model: Model, folder: Path) -> bool:
    """Cache cleaners take old files and leave their folders."""
    return all((folder / name).is_file() for name in model.holds)


def _install(model: Model, folder: Path) -> None:
    scratch = Path(f"{folder}.part")
    shutil.rmtree(scratch, ignore_errors=True)  # what a killed process left
    try:
        _download(model, scratch / "files")
        unpacked = model.unpack(scratch / "files")
        shutil.rmtree(folder, ignore_errors=True)
        unpacked.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _download(model: Model, folder: Path) -> None:
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    # Standard output may be JSON or a protocol, so it is left alone.
    console, total = Console(stderr=True, highlight=False), sum(file.size for file in model.files)
    console.print(f"Downloading {model.name} ({total / 1e6:.0f} MB), once.")
    columns = BarColumn(), DownloadColumn(), TimeRemainingColumn()
    with Progress(
        *columns, console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as progress:
        task = progress.add_task(model.name, total=total)
        for file in model.files:
            _download_file(model, file, folder / file.path, lambda chunk: progress.advance(task, len(chunk)))


def _download_file(model: Model, file: Pinned, target: Path, report: Sink) -> None:
    received = bytearray()

    def take(chunk: bytes) -> None:
        received.extend(chunk)
        report(chunk)

    try:
        model.fetch(file.path, take)
    except Exception as error:  # the two clients share no error type
        reason = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        raise ModelUnavailableError(
            f"Could not download {model.name}: {reason}. Check the network and try again, or {model.advice}."
        ) from error
    if hashlib.sha256(received).hexdigest() != file.sha256:
        raise ModelUnavailableError(
            f"The download of {file.path} does not match its pinned hash, and was discarded. "
            f"A proxy or a login page may have answered instead. Try again, or {model.advice}."
        )
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_bytes(received)


def _from_the_hub(path: str, sink: Sink) -> None:
    """A bare request on the hub's own client. Its `hf_hub_download` would send a token, and describe this machine."""
    from huggingface_hub import constants, get_session, hf_hub_url

    url = hf_hub_url(EMBEDDING_MODEL, path, revision=_EMBEDDING_REVISION)
    with get_session().stream("GET", url, follow_redirects=True, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as response:
        for chunk in response.raise_for_status().iter_bytes():
            sink(chunk)


def _from_conda(path: str, sink: Sink, channel: str = "conda-forge") -> None:
    import asyncio
    from concurrent.futures import ThreadPoolExecutor

    from rattler import Channel, Client
    from rattler.package_streaming import download_to_writer

    client, url = Client(timeout=_PACKAGE_SECONDS), Channel(channel).base_url + path
    writer = SimpleNamespace(write=sink)
    with ThreadPoolExecutor(1) as pool:  # the caller's thread may be running an event loop
        try:
            pool.submit(asyncio.run, download_to_writer(client, url, writer)).result()
        finally:
            del writer.write  # after Ctrl-C the next chunk fails, so that the thread ends too


def _unpack_pipeline(folder: Path) -> Path:
    from rattler.package_streaming import extract

    extract(next(folder.rglob("*.conda")), folder / "package")
    return folder / "package" / "site-packages" / SPACY_MODEL / _SPACY_FOLDER


PIPELINE = Model(
    name=_SPACY_FOLDER,
    files=(
        Pinned(
            f"noarch/spacy-model-{_SPACY_FOLDER}-pyhd8ed1ab_0.conda",
            30_413_130,
            "7f17980c348cfb26040533a7f94aa228740375c5645256b1861a52a546f14a6c",
        ),
    ),
    fetch=_from_conda,
    advice=f"install it with `python -m spacy download {SPACY_MODEL}`, or set KG_MEMORY_SPACY_MODEL to its folder",
    holds=("config.cfg", "meta.json", "parser/model", "vocab/vectors"),
    unpack=_unpack_pipeline,
)
_ONNX, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
EMBEDDER = Model(
    name=f"all-MiniLM-L6-v2-{_EMBEDDING_REVISION[:8]}",
    files=(
        Pinned(_ONNX, 22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
        Pinned(_TOKENIZER, 711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    ),
    fetch=_from_the_hub,
    advice=f"copy {_ONNX} and {_TOKENIZER} of {EMBEDDING_MODEL} to a folder and set KG_MEMORY_EMBEDDING_DIR to it",
    holds=(_ONNX, _TOKENIZER),
)
