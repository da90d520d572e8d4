"""The files at a path, in a folder or in a zip, as streams of text."""

from __future__ import annotations

import io
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

import webencodings

from kg_ingest.errors import InvalidInputError

MAX_UNPACKED_BYTES = 4 << 30
MAX_RECORD_CHARS = 64 << 20  # one line, row or conversation, which has to fit in memory
_CHUNK = 1 << 16
_SUFFIXES = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".md", ".markdown")
# Where a download holds these, its other files are settings and attachments.
_CHATS = re.compile(r"(?i)conversations(-\d+)?\.json|_chat( \(?\d+\)?)?\.txt|.*whatsapp.*\.txt")
_PACKED_CHATS = re.compile(r"(?i)(conversations|.*whatsapp).*\.zip")
_ZIP_FAULTS = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError)


class UnknownFormatError(InvalidInputError):
    """No reader knows this file. In a folder or a zip, the other files are still read."""


@dataclass
class Source:
    """One file, which can be read any number of times. `name` is its path from the one that the user gave."""

    name: str
    folder: str  # the name of the folder or zip that holds it
    size: int
    opener: Callable[[], IO[bytes]]
    encoding: str = "utf-8"

    @property
    def path(self) -> PurePosixPath:
        return PurePosixPath(self.name)

    @contextmanager
    def text(self) -> Iterator[io.TextIOWrapper]:
        """The text, with "\\n" for every kind of line end. A byte-order mark overrides `encoding`."""
        try:
            with self.opener() as raw:
                decoded, _ = webencodings.iter_decode(iter(partial(raw.read, _CHUNK), b""), self.encoding, "strict")
                with io.TextIOWrapper(io.BufferedReader(_Pipe(decoded)), encoding="utf-8") as stream:
                    yield stream
        except UnicodeDecodeError as error:
            raise InvalidInputError(
                f"{self.name} is not {self.encoding} text. Save it as UTF-8, or name its encoding: "
                "--encoding windows-1252 is usual for a file from Excel or Notepad."
            ) from error
        except _ZIP_FAULTS as error:
            raise InvalidInputError(f"{self.name} cannot be unpacked: {error}") from error

    def lines(self) -> Iterator[str]:
        with self.text() as stream:
            for number, line in enumerate(iter(partial(stream.readline, MAX_RECORD_CHARS), ""), 1):
                if len(line) == MAX_RECORD_CHARS:
                    raise self.too_long(number)
                yield line

    def too_long(self, line: int) -> InvalidInputError:
        return InvalidInputError(
            f"{self.at(line)}: one record is longer than the limit of {MAX_RECORD_CHARS >> 20} MB."
        )

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"


class _Pipe(io.RawIOBase):
    """Pieces of text as a file, which is what `io` needs in order to cut them into lines."""

    def __init__(self, pieces: Iterator[str]) -> None:
        self._pieces, self._left = filter(None, pieces), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        left = self._left or memoryview(next(self._pieces, "").encode())
        size = min(len(buffer), len(left))
        buffer[:size], self._left = left[:size], left[size:]
        return size


@contextmanager
def open_sources(path: Path, encoding: str) -> Iterator[tuple[list[Source], list[str]]]:
    """The files to read, and the names of those that are left alone. Nothing is unpacked to disk."""
    if webencodings.lookup(encoding) is None:
        raise InvalidInputError(f"{encoding!r} is not an encoding. Use a name such as utf-8 or windows-1252.")
    if not (path.is_file() or path.is_dir()):
        raise InvalidInputError(f"There is no file or folder {path}.")
    with ExitStack() as stack:
        try:
            chosen, others = _gather(path, stack)
        except OSError as error:
            raise InvalidInputError(f"Cannot read {path}: {error.strerror}.") from error
        for source in chosen:
            source.encoding = encoding
        yield chosen, others


def _gather(path: Path, stack: ExitStack) -> tuple[list[Source], list[str]]:
    if path.is_dir():
        files = [_file(file, file.relative_to(path).as_posix()) for file in sorted(path.rglob("*")) if file.is_file()]
    else:
        with path.open("rb") as raw:
            if raw.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
                return [_file(path, path.name)], []
        files = _members(_file(path, path.name), "", stack)
        if any(file.name == "[Content_Types].xml" or file.name == "mimetype" for file in files):
            raise InvalidInputError(f"{path.name} is an office document. Save it as CSV or as plain text.")
    files = [file for file in files if not any(part.startswith((".", "__MACOSX")) for part in file.path.parts)]
    chosen = [file for file in files if _CHATS.fullmatch(file.path.name)]
    packed = [file for file in files if _PACKED_CHATS.fullmatch(file.path.name)]
    if path.is_file():
        _check_size(packed, path)
    for archive in packed:
        files.remove(archive)
        chosen += [m for m in _members(archive, f"{archive.name}/", stack) if _CHATS.fullmatch(m.path.name)]
    chosen = chosen or [file for file in files if file.path.suffix.lower() in _SUFFIXES]
    if packed or path.is_file():
        _check_size(chosen, path)
    if not chosen:
        raise InvalidInputError(f"{path} holds no file that can be imported ({', '.join(_SUFFIXES)}).")
    names = {file.name for file in chosen}
    return chosen, [file.name for file in files if file.name not in names]


def _file(path: Path, name: str) -> Source:
    return Source(name, path.absolute().parent.name, path.stat().st_size, lambda: path.open("rb"))


def _members(packed: Source, prefix: str, stack: ExitStack) -> list[Source]:
    try:
        archive = stack.enter_context(zipfile.ZipFile(stack.enter_context(packed.opener())))
    except _ZIP_FAULTS as error:
        raise InvalidInputError(f"{packed.name} is a damaged zip. Download it again.") from error
    members = sorted((info for info in archive.infolist() if not info.is_dir()), key=lambda info: info.filename)
    if any(info.flag_bits & 1 for info in members):
        raise InvalidInputError(f"{packed.name} needs a password. Unpack it, and import the folder.")
    return [
        Source(
            prefix + info.filename,
            PurePosixPath(info.filename).parent.name or packed.path.stem,
            info.file_size,
            partial(archive.open, info),
        )
        for info in members
    ]


def _check_size(files: list[Source], path: Path) -> None:
    """A zip member is never read past the size that it declares, so the declared sizes can be trusted."""
    if (size := sum(file.size for file in files)) > MAX_UNPACKED_BYTES:
        raise InvalidInputError(
            f"{path.name} unpacks to {size / 2**30:.1f} GB of text, past the limit of {MAX_UNPACKED_BYTES >> 30} GB."
        )
