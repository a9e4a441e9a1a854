"""Text files, folders and archives, as streams of lines."""

import bz2
import gzip
import lzma
import mimetypes
import os
import re
import zipfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from predictor.decoding import decode_stream
from predictor.errors import NextwordError
from predictor.tables import is_model

BLOCK_BYTES = 8 << 20
_UNPACKERS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
}
_MEDIA = ("image/", "audio/", "video/", "font/")
_DOCUMENTS = {".doc", ".docx", ".odt", ".pages", ".pdf", ".rtf", ".tar", ".tgz"}
_SYSTEM_FILES = {"thumbs.db", "desktop.ini", "__macosx"}
_UNREADABLE = (OSError, EOFError, RuntimeError, lzma.LZMAError, zlib.error, zipfile.BadZipFile)


class Block(NamedTuple):
    lines: list[bytes]
    """UTF-8, without line ends."""
    continues: bool
    """The first line is the rest of one that was too long for the block before."""
    bytes_read: int
    """Bytes of the source read so far, after unpacking."""
    progress: int
    """The same before unpacking: it ends at `Source.size`."""


@dataclass(frozen=True)
class Source:
    name: str
    path: Path
    size: int
    member: str | None = None
    """The file within `path`, if that is a zip."""

    def lines(self) -> Iterator[str]:
        for block in self.blocks():
            yield from map(bytes.decode, block.lines)

    def blocks(self) -> Iterator[Block]:
        label = f"{self.member} in {self.path}" if self.member else str(self.path)
        try:
            with ExitStack() as stack:
                packed: IO[bytes] = stack.enter_context(self.path.open("rb"))
                if self.member:
                    packed = stack.enter_context(zipfile.ZipFile(packed).open(self.member))
                unpack = _UNPACKERS.get(PurePosixPath(self.member or self.path).suffix.lower())
                file = stack.enter_context(unpack(packed)) if unpack else packed
                texts = decode_stream(iter(lambda: file.read(BLOCK_BYTES), b""), label)
                for lines, continues in _whole_lines(map(str.encode, texts)):
                    yield Block(lines, continues, file.tell(), packed.tell())
        except _UNREADABLE as error:
            raise NextwordError(f"Cannot read {label}: {error}.") from None


def _whole_lines(pieces: Iterable[bytes]) -> Iterator[tuple[list[bytes], bool]]:
    rest, continues = b"", False
    for piece in pieces:
        data = rest + piece
        # A last CR waits, since the LF of a CRLF may be yet to come.
        end = max(data.rfind(b"\n"), data.rfind(b"\r", 0, -1)) + 1
        if end:
            yield data[:end].splitlines(), continues
            continues = False
        elif len(data) > BLOCK_BYTES:
            sentence_end = data.rfind(b". ") + 1
            end = sentence_end or data.rfind(b" ") + 1 or len(data.decode()[:-1].encode())
            yield [data[:end]], continues
            continues = True
        rest = data[end:]
    yield rest.splitlines(), continues


def find_sources(paths: Iterable[Path], locale: str = "en_US") -> list[Source]:
    """Every text file that `paths` name or hold, each once."""
    found = {
        (source.path.resolve(), source.member): source
        for path in paths
        for source in _expand(Path(path), locale)
    }
    names = Counter(source.name for source in found.values())
    return [
        source if names[source.name] == 1 else replace(source, name=f"{source.name} ({place})")
        for place, source in enumerate(found.values(), 1)
    ]


def _expand(path: Path, locale: str) -> list[Source]:
    if not path.exists():
        raise NextwordError(f"{path} does not exist.")
    if not path.is_dir():
        return _in_file(path, path.name, locale)
    sources = [source for file in _walk(path) for source in _in_file(path / file, file, locale)]
    if not sources:
        raise NextwordError(f"{path} holds no text files.")
    return sources


def _walk(folder: Path) -> list[str]:
    """The files below `folder`, less hidden ones, media, and models built into it."""
    files = []
    for parent, children, names in os.walk(folder, onerror=_refuse):
        children[:] = [child for child in children if _is_wanted(child)]
        if not is_model(Path(parent)):
            files += [Path(parent, name).relative_to(folder).as_posix() for name in names]
    return sorted(filter(_is_wanted, files))


def _refuse(error: OSError) -> None:
    raise NextwordError(f"Cannot read {error.filename}: {error.strerror}.")


def _is_wanted(name: str) -> bool:
    parts = PurePosixPath(name.lower()).parts
    hidden = any(part.startswith((".", "~$")) or part in _SYSTEM_FILES for part in parts)
    return not hidden and not (mimetypes.guess_type(parts[-1])[0] or "").startswith(_MEDIA)


def _in_file(path: Path, name: str, locale: str) -> list[Source]:
    if path.suffix.lower() in _DOCUMENTS:
        raise NextwordError(f"{path} is not plain text: save it as .txt, or move it.")
    if not path.is_file():
        raise NextwordError(f"{path} is not a regular file.")
    if path.suffix.lower() != ".zip":
        return [Source(name, path, path.stat().st_size)]
    try:
        with zipfile.ZipFile(path) as archive:
            members = [m for m in archive.infolist() if not m.is_dir() and _is_wanted(m.filename)]
    except _UNREADABLE as error:
        raise NextwordError(f"Cannot read {path}: {error}.") from None
    return [
        Source(PurePosixPath(member.filename).name, path, member.file_size, member.filename)
        for member in sorted(_of_locale(members, locale, path), key=lambda m: m.filename)
    ]


def _of_locale(members: list[zipfile.ZipInfo], locale: str, path: Path) -> list[zipfile.ZipInfo]:
    """One locale's files from a zip that has a folder a locale, or all files from any other."""
    folders = [PurePosixPath(member.filename).parent.name for member in members]
    locales = sorted({folder for folder in folders if re.fullmatch("[a-z]{2}_[A-Z]{2}", folder)})
    if not locales:
        return members
    wanted = [name for name in locales if name.lower().startswith(locale.lower().replace("-", "_"))]
    if not wanted:
        raise NextwordError(f"{path} has no {locale} text: set --locale to {', '.join(locales)}.")
    return [member for member, folder in zip(members, folders, strict=True) if folder in wanted]
