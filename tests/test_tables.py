import json
import shutil

import pytest

from predictor import NextwordError, Predictor, frequency_table, tables


@pytest.fixture
def copy(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "copy")


def test_a_frequency_table_is_words_and_counts(tiny_model):
    table = frequency_table(tiny_model, 3)
    assert list(table.columns) == ["word1", "word2", "word3", "count"]
    assert ["thanks", "for", "the", 3] in table.to_numpy().tolist()
    assert table["count"].is_monotonic_decreasing
    with pytest.raises(NextwordError, match="1- to 4-grams"):
        frequency_table(tiny_model, 5)


def test_a_missing_model(tmp_path):
    with pytest.raises(NextwordError, match=r"No model in .*nextword build"):
        Predictor.load(tmp_path / "nothing")


def test_a_newer_model(copy):
    manifest = json.loads((copy / "manifest.json").read_text())
    (copy / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(NextwordError, match="upgrade Nextword"):
        Predictor.load(copy)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data[:-20],
        lambda data: data.replace(b"\x04", b"\x05").replace(b"4", b"5"),
        None,
    ],
    ids=["cut", "altered", "deleted"],
)
def test_damage_to_any_table_is_one_line_that_says_what_to_do(copy, damage):
    for file in [*copy.glob("*.parquet"), copy / "manifest.json"]:
        whole = file.read_bytes()
        file.write_bytes(damage(whole)) if damage else file.unlink()
        with pytest.raises(NextwordError, match=r"^[^\n]*`nextword build`\.$"):
            Predictor.load(copy)
        file.write_bytes(whole)


def test_shipped_models_fit_their_budget():
    shipped = tables.shipped_models()
    assert list(shipped) == ["en", "de", "fi"]
    assert sum(file.stat().st_size for file in shipped["en"].iterdir()) <= 30_000_000
