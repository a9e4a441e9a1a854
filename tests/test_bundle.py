"""The folder for hosts. benchmarks/hosting.py also installs it afresh and runs it behind nginx."""

import hashlib
import json
import shutil
import subprocess
import sys
from importlib.metadata import packages_distributions

import pytest
from packaging.utils import canonicalize_name
from rsconnect.bundle import make_manifest_bundle

from predictor.bundle import bundle
from predictor.errors import NextwordError

# Runs in the bundle. Importing anything that it does not pin fails, as it would on a host.
USE_BUNDLE = """
import sys, time
sys.modules.update(dict.fromkeys(sys.argv[1:]))
import app, predictor
models = app.app.models
models.start_neural()
while models.neural.state == "loading":
    time.sleep(0.05)
print(predictor.__file__, *models.entries, models.neural.state, models.neural.message, sep="\\n")
"""


def run_bundle(folder, monkeypatch):
    pins = {line.split("==")[0] for line in (folder / "requirements.txt").read_text().split()}
    absent = [
        module
        for module, owners in packages_distributions().items()
        if module.isidentifier() and not {*pins, "nextword"} & set(map(canonicalize_name, owners))
    ]
    monkeypatch.setenv("NEXTWORD_CACHE", str(folder / "no-cache"))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.delenv("NEXTWORD_NEURAL", raising=False)
    command = [sys.executable, "-B", "-c", USE_BUNDLE, *absent]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stderr
    assert not (folder / "no-cache").exists()
    return result.stdout.splitlines()


def files_in(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file()}


def test_the_default_bundle_runs_the_neural_model_from_its_own_files(tmp_path, monkeypatch):
    bundle(tmp_path)
    source, *lines = run_bundle(tmp_path, monkeypatch)
    assert source.startswith(str(tmp_path))
    assert lines[0] == "en"
    assert "ready" in lines, lines


def test_a_bundle_holds_only_what_serving_needs(tmp_path, tiny_model, monkeypatch):
    mine, out = shutil.copytree(tiny_model, tmp_path / "mine"), tmp_path / "out"
    (mine / "diary.txt").write_text("private")
    bundle(out, mine, neural=False)
    assert not [name for name in files_in(out) if "diary" in name or "/build/" in name]
    pins = (out / "requirements.txt").read_text()
    assert "shiny==" in pins
    assert not any(name in pins for name in ("pandas", "onnx", "pytest", "codespell"))
    assert run_bundle(out, monkeypatch)[1:3] == ["mine", "off"]


def test_the_manifest_lists_every_file_and_rsconnect_takes_it(tmp_path, tiny_model):
    bundle(tmp_path, tiny_model, neural=False)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    assert manifest["files"] == {
        name: {"checksum": hashlib.md5((tmp_path / name).read_bytes()).hexdigest()}
        for name in files_in(tmp_path) - {"manifest.json"}
    }
    with make_manifest_bundle(tmp_path / "manifest.json") as archive:
        assert archive.read(2) == b"\x1f\x8b"


def test_only_a_bundle_is_ever_replaced(tmp_path, tiny_model):
    out = tmp_path / "out"
    bundle(out, tiny_model, neural=False)
    (out / "predictor" / "stale.py").touch()
    (out / "deployment-record.json").touch()
    bundle(out, tiny_model, neural=False)
    assert "predictor/stale.py" not in files_in(out)
    assert "deployment-record.json" in files_in(out)

    (out / "app.py").write_text("# my own app")
    for taken in (out, out / "app.py"):
        with pytest.raises(NextwordError, match="is not a bundle"):
            bundle(taken, tiny_model, neural=False)
    assert (out / "app.py").read_text() == "# my own app"
