"""Obtain, train and call the peers: KenLM (from PyPI) and Presage (from Debian).

    apt-get install cmake g++ libboost-program-options-dev libboost-system-dev \\
        libboost-thread-dev libboost-test-dev zlib1g-dev presage

Everything is kept in a work folder, so KenLM is compiled once. Run as a command, this module is
the first step of KenLM's pipeline: `python -m benchmarks.peers TOKENS TEXT...`.
"""

import ctypes
import ctypes.util
import heapq
import importlib
import os
import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from xml.sax.saxutils import escape

from benchmarks.measure import Cost, run_measured

KENLM_VERSION = "0.3.0"
ORDER = 4
CANDIDATES = 20_000
PUNCTUATION = [bytes([mark]) for mark in b'.,!?;:"()']
# KenLM reserves <s> and <unk>, and control characters are no part of any word.
SPACED_OUT = bytes([*range(10), *range(11, 32), *b"<>*[]{}|/\\_~^=+-"])
LOWER_CASE = bytes.maketrans(SPACED_OUT, b" " * len(SPACED_OUT)).lower()


def tokenise(text: bytes) -> bytes:
    """Lower-case and split off punctuation, by the fastest means, so as not to slow KenLM."""
    text = text.replace("’".encode(), b"'").translate(LOWER_CASE)
    for mark in PUNCTUATION:
        text = text.replace(mark, b" %b " % mark)
    return text


def blocks(path: Path) -> Iterator[bytes]:
    """A file in pieces of whole lines."""
    with path.open("rb") as file:
        while block := file.read(1 << 20):
            yield block + file.readline()


def _append_tokens(source: Path, tokens: Path) -> None:
    with tokens.open("ab", buffering=0) as file:
        for block in blocks(source):
            file.write(tokenise(block))


def write_tokens(sources: Sequence[Path], tokens: Path) -> None:
    """Tokenise on every core. The order of the lines does not matter to an n-gram count."""
    tokens.write_bytes(b"")
    with ProcessPoolExecutor() as pool:
        list(pool.map(_append_tokens, sources, [tokens] * len(sources)))


def install_kenlm(work: Path) -> Path:
    """Compile KenLM's programs and Python module, unless that is done. Return their folder."""
    home = work / f"kenlm-{KENLM_VERSION}"
    if (home / "module").exists():
        return home
    print("Compiling KenLM, once. This takes a few minutes.", flush=True)
    log = work / "kenlm-install.log"
    pip = [sys.executable, "-m", "pip"]
    wanted = f"kenlm=={KENLM_VERSION}"
    run_measured([*pip, "download", "--no-deps", "--no-binary", "kenlm", wanted, "-d", work], log)
    archive = work / f"{home.name}.tar.gz"
    with tarfile.open(archive) as source:
        source.extractall(work, filter="data")
    run_measured(["cmake", "-S", home, "-B", home / "out", "-DCMAKE_BUILD_TYPE=Release"], log)
    jobs = f"-j{os.cpu_count()}"
    run_measured(["cmake", "--build", home / "out", jobs, "--target", "lmplz", "build_binary"], log)
    run_measured([*pip, "install", "--no-deps", "--target", home / "module", archive], log)
    return home


def train_kenlm(sources: Sequence[Path], out: Path, home: Path) -> dict[str, Cost]:
    """Raw text to a pruned 4-gram as an 8-bit trie, in `out`. Return each step's cost."""
    out.mkdir(parents=True, exist_ok=True)
    tokens, arpa, programs = out / "tokens.txt", out / "model.arpa", home / "out" / "bin"
    estimate = f"-o {ORDER} -S 4G --prune 0 1 2 2".split()
    quantise = ["-q", "8", "-b", "8", "trie"]
    steps: dict[str, list[str | Path]] = {
        "tokenise": [sys.executable, "-m", "benchmarks.peers", tokens, *sources],
        "lmplz": [programs / "lmplz", *estimate, "-T", out, "--text", tokens, "--arpa", arpa],
        "build_binary": [programs / "build_binary", *quantise, arpa, out / "unfinished.trie"],
    }
    costs = {name: run_measured(command, out / f"{name}.log") for name, command in steps.items()}
    (out / "candidates.txt").write_bytes(b"\n".join(_likeliest_words(arpa)))
    (out / "unfinished.trie").replace(out / "model.trie")
    tokens.unlink()
    arpa.unlink()
    return costs


def _likeliest_words(arpa: Path) -> list[bytes]:
    """The best unigrams of an ARPA file, whose rows are: log probability, word, backoff."""
    scores: dict[bytes, float] = {}
    with arpa.open("rb") as file:
        for line in file:
            if line.startswith(b"\\2-grams"):
                break
            fields = line.split(b"\t")
            if len(fields) == 3 and fields[1].replace(b"'", b"").isalpha():
                scores[fields[1]] = float(fields[0])
    return heapq.nlargest(CANDIDATES, scores, key=scores.__getitem__)


class KenLM:
    """KenLM cannot list likely words, so a suggestion is the best of 20,000 scored candidates."""

    def __init__(self, trained: Path, home: Path) -> None:
        sys.path.append(str(home / "module"))
        self._kenlm = importlib.import_module("kenlm")
        self._model = self._kenlm.Model(str(trained / "model.trie"))
        self._candidates = (trained / "candidates.txt").read_text(encoding="ascii").split()

    def suggest(self, text: str) -> list[str]:
        state, spare = self._kenlm.State(), self._kenlm.State()
        score = self._model.BaseScore
        self._model.BeginSentenceWrite(state)
        for token in tokenise(text[-200:].encode()).decode().split()[1 - ORDER :]:
            score(state, token, spare)
            state, spare = spare, state
        scores = [score(state, word, spare) for word in self._candidates]
        best = heapq.nlargest(3, range(len(scores)), key=scores.__getitem__)
        return [self._candidates[index] for index in best]


# Only the n-gram predictor, with the weights Presage ships and no learning: its quickest set-up.
PRESAGE_CONFIG = """<?xml version="1.0" encoding="UTF-8"?>
<Presage>
  <PredictorRegistry><PREDICTORS>DefaultSmoothedNgramPredictor</PREDICTORS></PredictorRegistry>
  <ContextTracker><ONLINE_LEARNING>no</ONLINE_LEARNING></ContextTracker>
  <Selector><SUGGESTIONS>3</SUGGESTIONS><REPEAT_SUGGESTIONS>yes</REPEAT_SUGGESTIONS></Selector>
  <PredictorActivator>
    <MAX_PARTIAL_PREDICTION_SIZE>{considered}</MAX_PARTIAL_PREDICTION_SIZE>
  </PredictorActivator>
  <Predictors><DefaultSmoothedNgramPredictor>
    <PREDICTOR>SmoothedNgramPredictor</PREDICTOR>
    <DBFILENAME>{database}</DBFILENAME>
    <DELTAS>0.01 0.1 0.89</DELTAS>
    <LEARN>false</LEARN>
  </DefaultSmoothedNgramPredictor></Predictors>
</Presage>
"""


def train_presage(sources: Sequence[Path], out: Path) -> None:
    """Count the unigrams, bigrams and trigrams that Presage uses into the folder `out`."""
    if not shutil.which("text2ngram"):
        raise SystemExit("Presage is missing: apt-get install presage")
    out.mkdir(parents=True, exist_ok=True)
    database = out / "unfinished.db"
    database.unlink(missing_ok=True)
    for order in "123":
        options = ["--ngrams", order, "--lowercase", "--format", "sqlite", "--output"]
        subprocess.run(
            ["text2ngram", *options, database, *sources], check=True, capture_output=True
        )
    database.replace(out / "model.db")


class Presage:
    """libpresage through its C API, which asks for the text by callbacks."""

    def __init__(self, trained: Path, considered: int = 60) -> None:
        config = trained / "presage.xml"
        database = escape(str(trained.resolve() / "model.db"))
        config.write_text(PRESAGE_CONFIG.format(database=database, considered=considered))
        self._library = ctypes.CDLL(ctypes.util.find_library("presage"))
        self._past = self._future = ctypes.create_string_buffer(b"")
        stream = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)
        self._callbacks = past, future = (
            stream(lambda _: ctypes.addressof(self._past)),
            stream(lambda _: ctypes.addressof(self._future)),
        )
        self._handle = ctypes.c_void_p()
        arguments = past, None, future, None, os.fsencode(config), ctypes.byref(self._handle)
        if self._library.presage_new_with_config(*arguments):
            raise SystemExit(f"Presage could not open {trained}")

    def suggest(self, text: str) -> list[str]:
        self._past = ctypes.create_string_buffer(text[-200:].encode())
        found = ctypes.POINTER(ctypes.c_char_p)()
        if self._library.presage_predict(self._handle, ctypes.byref(found)):
            raise SystemExit("Presage failed to predict")
        words: list[str] = []
        while word := found[len(words)]:
            words.append(word.decode(errors="replace"))
        self._library.presage_free_string_array(found)
        return words


if __name__ == "__main__":
    write_tokens([Path(name) for name in sys.argv[2:]], Path(sys.argv[1]))
