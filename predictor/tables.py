"""The model's files: their only reader and writer. docs/model-format.md describes them."""

import gzip
import json
import os
import re
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from predictor.arrays import Ints, Mask, narrow
from predictor.errors import NextwordError
from predictor.saving import PARTIAL, write_whole

FORMAT, VERSION = "nextword-model", 1
MANIFEST, EVALUATION = "manifest.json", "evaluation.json"
_STATISTICS = "statistics.json.gz"
_OUR_FILE = re.compile(
    rf"(vocabulary|statistics|\d-grams|\d-contexts)\.[0-9a-f]{{8}}\..+|{PARTIAL}"
)
_REBUILD = "restore it, or build it again with `nextword build`."

Json = dict[str, Any]
_Table = TypeVar("_Table", "Contexts", "Grams")


@dataclass(frozen=True)
class Vocabulary:
    """A token's id is its place here: reserved markers first, then by falling count."""

    words: list[str]
    forms: list[str]
    """How each is usually written in mid-sentence."""
    capital_after_name: Mask
    """Written with a capital after a name, as in "Orange County"."""
    misspelt: Mask


@dataclass(frozen=True)
class Contexts:
    """The contexts of one order. Each is a context of the order below, with a word put in front.

    Rows are sorted by that shorter context, then by `word`.
    """

    word: Ints
    grams: Ints
    """How many rows of this order's `Grams` follow each context."""
    longer: Ints
    """How many contexts of the next order extend each."""
    pruned: Ints
    """How often each was followed by a word that is not in the table."""


@dataclass(frozen=True)
class Grams:
    """The n-grams of one order, sorted by context, then by last word.

    The last word is stored as its place among the followers of the next shorter context, which
    is a far smaller number than its id. Every id follows the empty context.
    """

    gap: Ints
    """That place, less the place in the row before if it has the same context."""
    count: Ints
    claimed: Ints
    """Occurrences that longer n-grams account for. The rest is the Kneser-Ney count."""


Order = tuple[Contexts, Grams]


def shipped_models() -> dict[str, Path]:
    """The models that come with Nextword, English first. A wheel has them inside the package."""
    package = Path(__file__).parent
    root = package / "models" if (package / "models").is_dir() else package.parent / "models"
    folders = sorted(manifest.parent for manifest in root.glob(f"*/{MANIFEST}"))
    return {folder.name: folder for folder in sorted(folders, key=lambda f: f.name != "en")}


def locate(model: str | os.PathLike[str]) -> Path:
    """The folder of a shipped model's name, or of a path."""
    return shipped_models().get(model, Path(model)) if isinstance(model, str) else Path(model)


def read_manifest(folder: Path) -> Json:
    try:
        manifest: Json = json.loads((folder / MANIFEST).read_bytes())
        if manifest["format"] != FORMAT:
            raise ValueError
        if manifest["format_version"] > VERSION:
            raise NextwordError(
                f"The model in {folder} has format {manifest['format_version']}, and this "
                f"Nextword reads up to {VERSION}: upgrade Nextword."
            )
        if manifest["checksum"] != _manifest_checksum(manifest):
            raise ValueError
    except (FileNotFoundError, NotADirectoryError):
        raise NextwordError(
            f"No model in {folder}: name a model's folder or one of "
            f"{', '.join(shipped_models())}, or make one with `nextword build`."
        ) from None
    except (OSError, ValueError, KeyError, TypeError):
        raise NextwordError(f"{folder / MANIFEST} is damaged or no model's: {_REBUILD}") from None
    return manifest


def read_vocabulary(folder: Path, manifest: Json) -> Vocabulary:
    table = _open(folder, manifest, "vocabulary.parquet").read(use_threads=False)
    words = table["word"].to_pylist()
    forms = [form or word for word, form in zip(words, table["form"].to_pylist(), strict=True)]
    flags = (_numbers(table[name]).astype(bool) for name in ("capital_after_name", "misspelt"))
    return Vocabulary(words, forms, *flags)


def read_order(folder: Path, manifest: Json, n: int) -> Order:
    def read(kind: type[_Table]) -> _Table:
        file = _open(folder, manifest, f"{n}-{kind.__name__.lower()}.parquet")
        names = [field.name for field in fields(kind)]
        return kind(*(_read_column(file, name) for name in names))

    return read(Contexts), read(Grams)


def read_statistics(folder: Path) -> Json:
    statistics: Json = json.loads(
        gzip.decompress(_read_file(folder, read_manifest(folder), _STATISTICS))
    )
    return statistics


def _open(folder: Path, manifest: Json, name: str) -> pq.ParquetFile:
    return pq.ParquetFile(pa.BufferReader(_read_file(folder, manifest, name)))


def _read_file(folder: Path, manifest: Json, name: str) -> bytes:
    path = folder / manifest["files"][name]
    try:
        content: bytes = path.read_bytes()
    except OSError as error:
        raise NextwordError(f"Cannot read {path} ({error.strerror}): {_REBUILD}") from None
    if path.name != _stamped(name, content):
        raise NextwordError(f"{path} is damaged: {_REBUILD}")
    return content


def _read_column(file: pq.ParquetFile, name: str) -> Ints:
    """Read a row group at a time, so that memory peaks little above the column's own size."""
    column = np.empty(file.metadata.num_rows, str(file.schema_arrow.field(name).type))
    start = 0
    for group in range(file.num_row_groups):
        values = _numbers(file.read_row_group(group, [name], use_threads=False)[name])
        column[start : start + len(values)] = values
        start += len(values)
    return column


def _numbers(column: pa.ChunkedArray) -> Ints:
    # Not `to_numpy`, which imports pandas: that would double the time to start.
    chunks: list[Any] = [np.from_dlpack(chunk) for chunk in column.chunks]
    numbers: Ints = chunks[0] if len(chunks) == 1 else np.concatenate([np.empty(0, "u1"), *chunks])
    return numbers


def encode_vocabulary(vocabulary: Vocabulary) -> dict[str, bytes]:
    pairs = zip(vocabulary.words, vocabulary.forms, strict=True)
    columns = {
        "word": vocabulary.words,
        "form": ["" if form == word else form for word, form in pairs],
        "capital_after_name": vocabulary.capital_after_name.astype(np.uint8),
        "misspelt": vocabulary.misspelt.astype(np.uint8),
    }
    lengths_apart = dict.fromkeys(["word", "form"], "DELTA_LENGTH_BYTE_ARRAY")
    return {"vocabulary.parquet": _parquet(columns, lengths_apart, level=9)}


def encode_table(n: int, table: Contexts | Grams) -> dict[str, bytes]:
    # Bytes of equal weight side by side let zstd's entropy coder come near the data's entropy.
    columns = {field.name: narrow(getattr(table, field.name)) for field in fields(table)}
    name = f"{n}-{type(table).__name__.lower()}.parquet"
    return {name: _parquet(columns, "BYTE_STREAM_SPLIT", level=1)}


def encode_statistics(statistics: Json) -> dict[str, bytes]:
    return {_STATISTICS: gzip.compress(json.dumps(statistics).encode(), mtime=0)}


def _parquet(columns: Mapping[str, Any], encoding: str | dict[str, str], level: int) -> bytes:
    table = pa.table(columns)
    schema = pa.schema([field.with_nullable(False) for field in table.schema])
    sink = pa.BufferOutputStream()
    pq.write_table(
        pa.table(table.columns, schema=schema),
        sink,
        compression="zstd",
        compression_level=level,
        use_dictionary=False,
        column_encoding=encoding,
        write_statistics=False,
        row_group_size=1 << 19,
        max_rows_per_page=1 << 17,
    )
    return bytes(sink.getvalue())


def is_model(folder: Path) -> bool:
    """Whether a folder holds a model, even a damaged or a newer one."""
    manifest = folder / MANIFEST
    return manifest.is_file() and FORMAT.encode() in manifest.read_bytes()[:100]


def check_replaceable(folder: Path) -> None:
    """Refuse to write over anything but a model, or what an interrupted build left of one."""
    if not folder.exists() or is_model(folder):
        return
    if not folder.is_dir() or not all(_OUR_FILE.fullmatch(f.name) for f in folder.iterdir()):
        raise NextwordError(f"{folder} exists and is not a model: choose another --out.")


def write_model(folder: Path, description: Json, files: Mapping[str, bytes]) -> Json:
    """Replace the model in `folder` in one step, and return its manifest.

    Files carry their checksum in their name, so the new ones lie beside the old until the
    manifest, which names them, is swapped.
    """
    check_replaceable(folder)
    folder.mkdir(parents=True, exist_ok=True)
    names = {name: _stamped(name, content) for name, content in files.items()}
    manifest = {"format": FORMAT, "format_version": VERSION, **description, "files": names}
    manifest["checksum"] = _manifest_checksum(manifest)
    for name, content in files.items():
        write_whole(folder / names[name], content)
    write_whole(folder / MANIFEST, json.dumps(manifest, indent=1).encode() + b"\n")
    (folder / EVALUATION).unlink(missing_ok=True)
    for path in folder.iterdir():
        if _OUR_FILE.fullmatch(path.name) and path.name not in names.values():
            path.unlink()
    return manifest


def _stamped(name: str, content: bytes) -> str:
    return name.replace(".", f".{zlib.crc32(content):08x}.", 1)


def _manifest_checksum(manifest: Json) -> int:
    content = {key: value for key, value in manifest.items() if key != "checksum"}
    return zlib.crc32(json.dumps(content, sort_keys=True).encode())
