import bz2
import gzip
import http.server
import lzma
import threading
import unicodedata
import zipfile
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from predictor import NextwordError, Predictor, frequency_table, tables, text
from predictor.build import Options, build, sources
from predictor.build.grouping import group
from predictor.build.options import Budget

CLEAN = "The café opens at nine. It’s “très” nice.\nWe like the café.\nThe cat sat.\n"


def counts_of(folder, n):
    return {tuple(row[:-1]): row[-1] for row in frequency_table(folder, n).itertuples(index=False)}


def table_files(folder):
    """File names hold checksums. The statistics are left out, since they name the sources."""
    return sorted(file.name for file in folder.glob("*.parquet"))


@pytest.fixture
def cramped(monkeypatch):
    """Make a small text take every path of a huge one: many blocks, split words, merged rows."""

    def cramp():
        monkeypatch.setattr(sources, "BLOCK_BYTES", 3000)
        monkeypatch.setattr(Budget, "within", lambda _: Budget(3, most_rows=200, cached_chunks=50))

    return cramp


@pytest.mark.parametrize(("seed", "order"), [(0, 4), (1, 2), (2, 6)])
def test_counts_equal_a_naive_counters(model_of, random_text, naive_counts, seed, order):
    written = random_text(seed)
    folder = model_of(written, order=order)
    for n in range(1, order + 1):
        assert counts_of(folder, n) == naive_counts(written, n)


@pytest.mark.parametrize("max_mb", [30, 0.035])
def test_memory_and_threads_do_not_change_the_model(model_of, random_text, cramped, max_mb):
    written = random_text(3, words=40_000)
    roomy = model_of(written, max_mb=max_mb)
    cramped()
    assert tables.read_manifest(model_of(written, max_mb=max_mb)) == tables.read_manifest(roomy)


@given(st.lists(st.tuples(st.sampled_from([0, 1, 2**30]), st.sampled_from([0, 5, 2**31 - 1]))))
def test_groups_are_numbered_in_key_order(rows):
    groups = group(*np.array(rows, np.int64).reshape(-1, 2).T)
    distinct = sorted(set(rows))
    assert groups.of_row.tolist() == [distinct.index(row) for row in rows]
    assert groups.first_row.tolist() == [rows.index(key) for key in distinct]


def test_words_past_the_vocabulary_become_unknown(model_of):
    folder = model_of("a a a b b c d", vocabulary=2)
    assert counts_of(folder, 1) == {("a",): 3, ("b",): 2, ("<unk>",): 2}


def test_words_keep_their_usual_form(model_of):
    folder = model_of("The iPhone and I saw London.\nThe end.\nThe rest of the day. Maybe NASA.")
    vocabulary = tables.read_vocabulary(folder, tables.read_manifest(folder))
    assert {"the", "iPhone", "I", "London", "maybe", "NASA"} <= set(vocabulary.forms)


def test_the_corpus_traps_lose_no_line(model_of):
    data = "one\x1a two\r\nnull\x00 nan\r\nit\x92s a\x85b\u2028c\r\nlast".encode()
    folder = model_of(data)
    assert tables.read_manifest(folder)["sources"] == [
        {"name": "text.txt", "bytes": len(data), "lines": 4, "words": 9, "longest_line": 10}
    ]
    assert {"two", "null", "nan", "it's", "last"} <= {word for (word,) in counts_of(folder, 1)}


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("bom.txt", CLEAN.encode("utf-8-sig")),
        ("utf16.txt", CLEAN.encode("utf-16")),
        ("utf16be.txt", ("\ufeff" + CLEAN).encode("utf-16-be")),
        ("crlf.txt", CLEAN.replace("\n", "\r\n").encode()),
        ("cr.txt", CLEAN.replace("\n", "\r").encode()),
        ("blank.txt", CLEAN.replace("\n", " \n\n\t\n").encode()),
        ("nfd.txt", unicodedata.normalize("NFD", CLEAN).encode()),
        ("UPPER.TXT.GZ", gzip.compress(CLEAN.encode())),
        ("a.txt.bz2", bz2.compress(CLEAN.encode())),
        ("a.xz", lzma.compress(CLEAN.encode())),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them(model_of, tmp_path, name, data):
    folder = tmp_path / "writing"
    (folder / ".git").mkdir(parents=True)
    for clutter in (".DS_Store", ".git/index", "photo.JPG", "Thumbs.db"):
        (folder / clutter).write_bytes(b"\xff\xd8\x00")
    (folder / name).write_bytes(data)
    for _ in range(2):  # The second time, the model lies among the sources.
        build([folder], folder / "model")
    assert table_files(folder / "model") == table_files(model_of(CLEAN))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("old.txt", CLEAN.encode("cp1252"), "Windows-1252"),
        ("bare.txt", b"p\x00l\x00a\x00i\x00n\x00", "UTF-16"),
        ("cut.gz", gzip.compress(CLEAN.encode())[:-9], "ended before"),
        ("fake.zip", b"text", "not a zip"),
        ("letter.rtf", rb"{\rtf1 Dear}", "not plain text"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_files_are_named_with_the_cause(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(NextwordError, match=f"{name}.*{cause}"):
        build([tmp_path / name], tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_one_huge_line_loses_no_word(model_of, random_text, naive_counts, cramped):
    line = " ".join(random_text(4).split())
    cramped()
    folder = model_of(line)
    assert counts_of(folder, 1) == naive_counts(line, 1)
    (size,) = tables.read_manifest(folder)["sources"]
    assert (size["lines"], size["words"], size["longest_line"]) == (1, len(line.split()), len(line))


@pytest.fixture
def swiftkey_zip(tmp_path):
    lines = {"en_US": "thanks for the follow", "ru_RU": "Спасибо за помощь. Это не блядь, а ёлка."}
    (tmp_path / "site").mkdir()
    with zipfile.ZipFile(tmp_path / "site" / "corpus.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for locale, line in lines.items():
            for kind in ("blogs", "news"):
                archive.writestr(f"final/{locale}/{locale}.{kind}.txt", f"{line}\r\n")
    return tmp_path / "site" / "corpus.zip"


def test_russian_builds_from_the_zip_with_its_own_lists(swiftkey_zip, tmp_path):
    manifest = build([swiftkey_zip], tmp_path / "ru", Options(locale="ru_RU"))
    assert [source["name"] for source in manifest["sources"]] == [
        "ru_RU.blogs.txt",
        "ru_RU.news.txt",
    ]
    russian = Predictor.load(tmp_path / "ru")
    assert russian.suggest("Спасибо за ")[0].word == "помощь"
    assert russian.suggest("а ел")[0].word == "ёлка"
    assert russian.suggest("Это не бл") == []
    content = tables.read_statistics(tmp_path / "ru")["total"]["top"]["content"]["1"]
    assert content == [["помощь", 2], ["спасибо", 2], ["ёлка", 2]]
    with pytest.raises(NextwordError, match="en_US, ru_RU"):
        build([swiftkey_zip], tmp_path / "fi", Options(locale="fi_FI"))


def test_with_no_source_the_corpus_is_downloaded_once(swiftkey_zip, tmp_path, monkeypatch, capsys):
    handler = partial(http.server.SimpleHTTPRequestHandler, directory=swiftkey_zip.parent)
    monkeypatch.setenv("NEXTWORD_CACHE", str(tmp_path / "cache"))
    (swiftkey_zip.parent / "cut.zip").write_bytes(swiftkey_zip.read_bytes()[:100])
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        for name in ("missing.zip", "cut.zip"):
            monkeypatch.setenv(
                "NEXTWORD_CORPUS_URL", f"http://127.0.0.1:{server.server_port}/{name}"
            )
            with pytest.raises(NextwordError, match="Could not download"):
                build([], tmp_path / "model")
        monkeypatch.setenv(
            "NEXTWORD_CORPUS_URL", f"http://127.0.0.1:{server.server_port}/corpus.zip"
        )
        first = build([], tmp_path / "model", progress=True)
        server.shutdown()
    assert "Downloading: 100%" in capsys.readouterr().err
    assert build([], tmp_path / "again") == first


def test_sampling_is_seeded_and_sizes_are_as_read(model_of, random_text):
    written = random_text(5)
    one, same, other = (model_of(written, sample=0.3, seed=seed) for seed in (1, 1, 2))
    assert table_files(one) == table_files(same) != table_files(other)
    manifest = tables.read_manifest(one)
    assert manifest["sources"][0]["words"] == len(written.split())
    assert manifest["tokens"] / len(written.split()) == pytest.approx(0.3, abs=0.08)


def test_held_out_lines_leave_no_trace(model_of, random_text):
    lines = random_text(6).splitlines() * 2
    kept = [line for line in lines if not text.is_held_out(line, 0.3, 0)]
    assert 0 < len(kept) < len(lines)
    held = model_of("\n".join(lines), holdout=0.3)
    assert table_files(held) == table_files(model_of("\n".join(kept)))


def test_profane_lines_can_be_dropped(model_of):
    dropped = model_of(f"Oh SHIIIT, a zebra.\n{CLEAN}", drop_profane_lines=True)
    assert table_files(dropped) == table_files(model_of(CLEAN))


@pytest.mark.parametrize(
    ("written", "options", "message"),
    [
        ("", {}, "No words"),
        ("123 !!", {}, "No words"),
        (CLEAN, {"max_mb": 0.001}, "raise it"),
        (CLEAN, {"order": 0}, "--order"),
        (CLEAN, {"sample": float("nan")}, "--sample"),
        (CLEAN, {"locale": "../x"}, "--locale"),
    ],
)
def test_impossible_builds_say_why(model_of, written, options, message):
    with pytest.raises(NextwordError, match=message):
        model_of(written, **options)


@pytest.mark.parametrize("name", ["notes.txt", "manifest.json"])
def test_a_folder_that_is_not_a_model_is_never_overwritten(tmp_path, tiny_model, name):
    (tmp_path / name).write_text('{"mine": 1}')
    with pytest.raises(NextwordError, match="not a model"):
        build([tiny_model.parent / "tiny.txt"], tmp_path)
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_a_build_stopped_at_any_write_leaves_a_whole_model(model_of, tmp_path, monkeypatch):
    folder = model_of("the old model")
    (tmp_path / "new.txt").write_text("the new model")
    replace, seen = Path.replace, Counter()

    def check_then_replace(path, target):
        seen[Predictor.load(folder).suggest("the ")[0].word] += 1
        return replace(path, target)

    monkeypatch.setattr(Path, "replace", check_then_replace)
    manifest = build([tmp_path / "new.txt"], folder)
    assert seen == {"old": len(manifest["files"]) + 1}
    assert Predictor.load(folder).suggest("the ")[0].word == "new"
    assert {file.name for file in folder.iterdir()} == {
        *manifest["files"].values(),
        "manifest.json",
    }
