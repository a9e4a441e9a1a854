"""Writes the folder that a Posit host runs: code, models, pinned requirements and a manifest."""

import hashlib
import json
import platform
import shutil
import sys
import tempfile
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from predictor import tables
from predictor.errors import NextwordError

PACKAGE = Path(__file__).resolve().parent
NOT_FOR_SERVING = ("build", "bundle.py", "cli.py", "__main__.py", "models", "__pycache__", ".*")
SERVING_NEEDS = (
    *("htmltools", "numpy", "orjson", "platformdirs", "plotly", "psutil", "pyarrow", "shiny"),
    *("starlette", "uvicorn", "webencodings"),
)
NEURAL_NEEDS = ("filelock", "onnxruntime", "tokenizers")

# Whatever else is in the folder, such as .git or rsconnect's record of a deployment, is left alone.
OUR_ENTRIES = ("app.py", "predictor", "neural", "requirements.txt", "manifest.json")
MARK = '"""Written by `nextword bundle`. Deploy with: rsconnect deploy shiny ."""\n'
APP = """
import os
from pathlib import Path

from predictor.web.app import create_app

os.environ["NEXTWORD_NEURAL_DIR"] = str(Path(__file__).parent / "neural")
app = create_app({model!r}, neural={neural})
"""


def bundle(out: Path, model: str | Path | None = None, neural: bool = True) -> None:
    """Write a bundle of the shipped models, or of `model` alone. It may replace an earlier one.

    The converted neural model goes in if `neural` is set and a model in the bundle is English.
    """
    out = out.resolve()
    folders = [tables.locate(model).resolve()] if model else list(tables.shipped_models().values())
    languages = [tables.read_manifest(folder)["language"] for folder in folders]
    neural = neural and "en" in languages
    try:
        _check_replaceable(out)
        out.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".nextword-", dir=out.parent) as scratch:
            _assemble(Path(scratch), folders, neural)
            _move_into_place(Path(scratch), out)
    except OSError as error:
        raise NextwordError(f"Cannot write the bundle to {out}: {error}") from None


def _check_replaceable(out: Path) -> None:
    if out.is_relative_to(PACKAGE):
        raise NextwordError(f"{out} is inside Nextword itself: choose another folder.")
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return
    app = out / "app.py"
    if not app.is_file() or not app.read_bytes().startswith(MARK.strip().encode()):
        raise NextwordError(f"{out} exists and is not a bundle: choose another folder.")


def _assemble(stage: Path, folders: list[Path], neural: bool) -> None:
    shutil.copytree(PACKAGE, stage / "predictor", ignore=shutil.ignore_patterns(*NOT_FOR_SERVING))
    for folder in folders:
        _copy_model(folder, stage / "predictor" / "models" / folder.name)
    if neural:
        from predictor.engine.neural import load_neural

        converted = load_neural(report=lambda line: print(line, file=sys.stderr)).folder
        shutil.copytree(converted, stage / "neural")
    pins = pinned(SERVING_NEEDS + NEURAL_NEEDS if neural else SERVING_NEEDS)
    _write(stage / "app.py", MARK + APP.format(model=folders[0].name, neural=neural))
    _write(stage / "requirements.txt", "".join(f"{pin}\n" for pin in pins))
    _write(stage / "manifest.json", json.dumps(_manifest(stage), indent=2) + "\n")


def _copy_model(folder: Path, target: Path) -> None:
    """Only the model's own files: its folder may also hold the text that it was built from."""
    target.mkdir(parents=True)
    for name in [tables.MANIFEST, *tables.read_manifest(folder)["files"].values()]:
        shutil.copyfile(folder / name, target / name)
    if (folder / tables.EVALUATION).exists():
        shutil.copyfile(folder / tables.EVALUATION, target / tables.EVALUATION)


def pinned(names: Iterable[str]) -> list[str]:
    """`names` and all that they depend on, each at the version installed here."""
    versions: dict[str, str] = {}
    seen: set[tuple[str, str]] = set()
    pending = [(name, "") for name in names]
    while pending:
        name, extra = wanted = pending.pop()
        if wanted in seen:
            continue
        seen.add(wanted)
        try:
            distribution = metadata.distribution(name)
        except metadata.PackageNotFoundError:
            raise NextwordError(f"{name} is not installed: install Nextword again.") from None
        versions[canonicalize_name(name)] = distribution.version
        for needed in map(Requirement, distribution.requires or []):
            if needed.marker is None or needed.marker.evaluate({"extra": extra}):
                pending += [(needed.name, each) for each in ("", *needed.extras)]
    return [f"{name}=={version}" for name, version in sorted(versions.items())]


def _manifest(stage: Path) -> dict[str, object]:
    """The format that `rsconnect write-manifest` writes."""
    files = sorted(path for path in stage.rglob("*") if path.is_file())
    return {
        "version": 1,
        "locale": "en_US.UTF-8",
        "metadata": {"appmode": "python-shiny", "entrypoint": "app"},
        "python": {
            "version": platform.python_version(),
            "package_manager": {"name": "pip", "package_file": "requirements.txt"},
        },
        "files": {path.relative_to(stage).as_posix(): {"checksum": _md5(path)} for path in files},
    }


def _md5(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, lambda: hashlib.md5(usedforsecurity=False)).hexdigest()


def _write(path: Path, text: str) -> None:
    path.write_text(text, encoding="utf-8", newline="\n")


def _move_into_place(stage: Path, out: Path) -> None:
    """app.py goes first, so even an interrupted move leaves a folder that a rerun will replace."""
    out.mkdir(exist_ok=True)
    for name in OUR_ENTRIES:
        if (out / name).is_dir():
            shutil.rmtree(out / name)
        if (stage / name).exists():
            shutil.move(stage / name, out / name)
