import json
import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from predictor.cli import main

ROOT = Path(__file__).parents[1]


def nextword(*arguments, **how):
    command = [sys.executable, "-m", "predictor", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, check=False, **how)


def test_suggest(tiny_model, capsys):
    assert main(["suggest", "--model", str(tiny_model), "-k", "2", "thanks for the "]) == 0
    assert capsys.readouterr().out == "follow help\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_suggest_answers_each_line_of_standard_input(tiny_model, encoding):
    lines = "thanks for the \r\nwe flew to lon".encode(encoding)
    answers = nextword("suggest", "--json", "--model", tiny_model, input=lines).stdout.splitlines()
    found = [(a["text"], a["suggestions"][0]["word"]) for a in map(json.loads, answers)]
    assert found == [("thanks for the ", "follow"), ("we flew to lon", "London")]


def test_build_model_ends_with_each_files_size(tmp_path):
    (tmp_path / "three.txt").write_bytes(b"a b c\nd e\nf\n")
    command = [
        sys.executable,
        ROOT / "build_model.py",
        "three.txt",
        "--out",
        "m",
        "--sample",
        "0.9",
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1].split() == ["12", "3", "6", "three.txt"]
    assert "Reading" in done.stderr


@pytest.mark.parametrize("command", ["serve", "suggest", "build", "evaluate", "bundle"])
def test_help_has_an_example(command, capsys):
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    assert f"Try: nextword {command}" in capsys.readouterr().out


@pytest.mark.parametrize(
    "arguments",
    [
        [],
        ["suggest", "-k", "many"],
        ["suggest", "a", "--model", "no\nsuch"],
        ["build", "nothing.txt", "--out", "model"],
        ["build", ".", "--out", "model", "--memory", "10MB"],
        ["evaluate", "nothing.txt"],
        ["serve", "--model", "nothing"],
    ],
)
def test_failure_is_one_line_and_a_status(arguments, tmp_path):
    done = nextword(*arguments, cwd=tmp_path, text=True)
    assert done.returncode != 0
    assert len(done.stderr.splitlines()) == 1


def test_offline_the_neural_layer_says_why(tmp_path):
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": tmp_path, "NEXTWORD_CACHE": tmp_path}
    done = nextword("suggest", "--neural", "a ", env=offline, text=True)
    assert done.returncode == 1
    assert done.stderr.startswith("nextword: Could not download")
    assert len(done.stderr.splitlines()) == 1


def test_suggesting_imports_neither_the_builder_nor_heavy_libraries():
    script = (
        "import sys, predictor; predictor.Predictor.load('fi').suggest('a'); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert loaded.isdisjoint({"predictor.build", "pandas", "shiny", "onnxruntime"})


def test_the_wheel_works_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "-o", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    assert (tmp_path / "site" / "predictor" / "models" / "en" / "manifest.json").exists()
    done = nextword("suggest", "thanks for the ", cwd=tmp_path / "site", text=True)
    assert "follow" in done.stdout.split()
