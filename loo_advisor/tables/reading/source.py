"""Gets from what the user named to a plain file that can be read more than once."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO
from zipfile import ZipFile

import pyarrow as pa

from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.words import counted, listed
from loo_advisor.tables.reading import limits

BLOCK_BYTES = 2**20
ZIP_SIGNATURE = b"PK\x03\x04"
_ZSTD_SIGNATURE = b"\x28\xb5\x2f\xfd"
_LFS_SIGNATURE = b"version https://"
_COMPRESSION_MODULES = {b"\x1f\x8b": "gzip", b"BZh": "bz2", b"\xfd7zXZ\x00": "lzma"}
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class PlainFile:
    path: Path
    cleanup: ExitStack

    def signature(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(16)

    def sibling(self) -> "PlainFile":
        """A private temporary file, removed when reading ends."""
        folder = self.cleanup.enter_context(TemporaryDirectory(prefix="loo-advisor-"))
        return PlainFile(Path(folder, "table"), self.cleanup)

    def text(self) -> IO[str]:
        """Opened as the UTF-8 that it is known to be."""
        return self.path.open(encoding="utf-8-sig")

    @contextmanager
    def new_text(self) -> Iterator[tuple["PlainFile", IO[str]]]:
        """A sibling, and the stream that writes UTF-8 to it."""
        copy = self.sibling()
        with copy.path.open("w", encoding="utf-8", newline="") as file:
            yield copy, file

    def rewritten(self, change: Callable[[str], str]) -> "PlainFile":
        """A copy with each line changed, so that messages can still name lines."""
        with self.text() as original, self.new_text() as (copy, file):
            file.writelines(change(line.removesuffix("\n")) + "\n" for line in original)
        return copy


@contextmanager
def opened(path: str | Path) -> Iterator[PlainFile]:
    with ExitStack() as cleanup:
        source = PlainFile(Path(path), cleanup)
        if str(path) == "-":
            source = _copied(sys.stdin.buffer, source)
        elif not source.path.exists() or source.path.is_dir():
            raise AdvisorError(_why_no_file(str(path)))
        elif not source.path.is_file():  # a pipe, as from <(command)
            source = _copied(cleanup.enter_context(source.path.open("rb")), source)
        limits.check_size(source.path.stat().st_size)
        if source.signature().startswith(_LFS_SIGNATURE):
            raise AdvisorError("It is a Git LFS pointer, not the table itself. Fetch that with `git lfs pull`.")
        with source.path.open("rb") as packed, parsing("a compressed file"):
            if stream := _unpacking(packed, source):
                source = _copied(stream, source, packed)
        yield source


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Around a library's parser, which may answer damage with any exception, or with a Rust panic."""
    try:
        yield
    except (AdvisorError, MemoryError, KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:
        cause = str(error).partition("\n")[0][:200]
        raise AdvisorError(f"It starts like {kind} but cannot be read as one ({cause!r}). Save it again.") from error


def _why_no_file(name: str) -> str:
    if "://" in name:
        return "Tables are not fetched from the network. Download it first."
    path = Path(name)
    if path.is_dir():
        return "It is a folder. Name one table in it."
    neighbours = [entry.name for entry in path.parent.glob(f"*{path.suffix}")]
    return f"There is no such file.{did_you_mean(path.name, neighbours)}"


def _copied(stream: IO[bytes], source: PlainFile, packed: IO[bytes] | None = None) -> PlainFile:
    copy = source.sibling()
    with copy.path.open("wb") as file:
        while block := stream.read(BLOCK_BYTES):
            file.write(block)
            limits.check_unpacked_size(file.tell(), (packed or file).tell())
    return copy


def _unpacking(packed: IO[bytes], source: PlainFile) -> IO[bytes] | None:
    signature = source.signature()
    stream: IO[bytes] | None = None
    if signature.startswith(ZIP_SIGNATURE):
        stream = _only_member(ZipFile(packed), source.path.stat().st_size)
    elif signature.startswith(_ZSTD_SIGNATURE):
        stream = pa.input_stream(packed, compression="zstd")
    for start, module in _COMPRESSION_MODULES.items():
        if signature.startswith(start):
            stream = import_module(module).open(packed)
    return stream


def _only_member(archive: ZipFile, packed: int) -> IO[bytes] | None:
    """None for a workbook, which is an archive too."""
    limits.check_unpacked_size(sum(member.file_size for member in archive.infolist()), packed)
    names = [name for name in archive.namelist() if not name.endswith("/") and not name.startswith("__MACOSX/")]
    if _WORKBOOK_PARTS.intersection(names):
        return None
    if len(names) != 1:
        raise AdvisorError(f"It is an archive of {counted(len(names), 'file')}: {listed(names)}. Unpack the table.")
    return archive.open(names[0])
