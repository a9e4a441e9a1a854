"""Getting the converted model: from the cache, the Hugging Face hub, or the user's folder."""

import hashlib
import json
import logging
import os
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from predictor.cache import cache_folder
from predictor.errors import NextwordError

REPOSITORY = "HuggingFaceTB/SmolLM2-135M"
REVISION = "93efa2f097d58c2a74874c7e644dbc9b0cee75a2"
DOWNLOAD_MB = 271
_ORIGINALS = {
    "config.json": "1d556eab73b69c7f11f64c557a2f9c6f440bd4c6b89bb2584a6b498c92603843",
    "tokenizer.json": "9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c",
    "model.safetensors": "80521b40281d6ce74e35c9282c22539e75aa0ac8578892b2a59955ef78d55da1",
}
_CONVERSION = "smollm2-135m-8bit-v3"
_RECEIPT = "conversion.json"


def is_cached() -> bool:
    """Whether loading needs no download."""
    return _named_folder() is not None or (cache_folder() / _CONVERSION / _RECEIPT).exists()


def converted_model(report: Callable[[str], None]) -> Path:
    """The folder of the converted model. It gets its name only once it is whole."""
    named = _named_folder()
    if named and (named / _RECEIPT).exists():
        if not _is_whole(named):
            raise NextwordError(f"The neural model in {named} is damaged or old: convert it again.")
        return named
    folder = cache_folder() / _CONVERSION
    if _is_whole(folder):
        return folder
    scratch = folder.with_suffix(".partial")
    try:
        with FileLock(folder.with_suffix(".lock")):
            try:
                if not _is_whole(folder):
                    _convert(
                        named or _download(scratch / "original", report), scratch / "new", report
                    )
                    shutil.rmtree(folder, ignore_errors=True)
                    (scratch / "new").rename(folder)
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except OSError as error:
        raise NextwordError(
            f"Cannot store the neural model in {folder.parent} ({error.strerror}): make room, "
            "or set NEXTWORD_CACHE to another folder."
        ) from None
    return folder


def _named_folder() -> Path | None:
    name = os.environ.get("NEXTWORD_NEURAL_DIR")
    return Path(name) if name else None


def _download(folder: Path, report: Callable[[str], None]) -> Path:
    # The Xet client buffers hundreds of megabytes, more than a small host has to spare.
    os.environ.setdefault("HF_HUB_DISABLE_XET", "1")
    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")
    from huggingface_hub import hf_hub_download

    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    report(f"Downloading the neural model ({DOWNLOAD_MB} MB, once) from Hugging Face.")
    try:
        for name in _ORIGINALS:
            hf_hub_download(REPOSITORY, name, revision=REVISION, local_dir=folder)
    except Exception as error:  # The client passes on whatever its HTTP library raises.
        cause = getattr(error, "strerror", None) or type(error.__cause__ or error).__name__
        raise NextwordError(
            f"Could not download {REPOSITORY} ({cause}): check the connection and the disk, or "
            "set NEXTWORD_NEURAL_DIR to a copy."
        ) from None
    return folder


def _convert(original: Path, out: Path, report: Callable[[str], None]) -> None:
    from predictor.engine.neural.convert import convert

    for name, checksum in _ORIGINALS.items():
        if not (original / name).is_file() or _sha256(original / name) != checksum:
            raise NextwordError(
                f"{original / name} is missing, or is not the file of {REPOSITORY} at revision "
                f"{REVISION[:7]}: download it again."
            )
    report("Converting the neural model to 8 bits.")
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    convert(original, out)
    checksums = {file.name: _sha256(file) for file in sorted(out.iterdir())}
    (out / _RECEIPT).write_text(json.dumps({"conversion": _CONVERSION, "files": checksums}))


def _is_whole(folder: Path) -> bool:
    try:
        receipt = json.loads((folder / _RECEIPT).read_bytes())
        return receipt["conversion"] == _CONVERSION and all(
            _sha256(folder / name) == checksum for name, checksum in receipt["files"].items()
        )
    except (OSError, ValueError, KeyError, TypeError):
        return False


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
