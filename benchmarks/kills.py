"""Kill builds at random moments, and check that the old model or the new one is left, whole."""

import argparse
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

from predictor import Predictor, tables


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path, help="text to build from: a second or two's worth")
    parser.add_argument("--kills", type=int, default=40)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        old, new, out = (Path(scratch, name) for name in ("old", "new", "out"))
        build = [sys.executable, "-m", "predictor", "build", args.text, "--out"]
        subprocess.run([*build, old, "--order", "2"], check=True, capture_output=True)
        start = time.perf_counter()
        subprocess.run([*build, new], check=True, capture_output=True)
        seconds = time.perf_counter() - start
        names = {tables.read_manifest(folder)["checksum"]: folder.name for folder in (old, new)}

        left: Counter[str] = Counter()
        chance = random.Random(0)
        for kill in range(args.kills):
            shutil.rmtree(out, ignore_errors=True)
            shutil.copytree(old, out)
            files = set(out.iterdir())
            quiet = subprocess.DEVNULL
            with subprocess.Popen([*build, out], stdout=quiet, stderr=quiet) as builder:
                # Writing is brief, so every other kill waits for it to begin.
                while kill % 2 and set(out.iterdir()) == files and builder.poll() is None:
                    time.sleep(0.0005)
                with suppress(subprocess.TimeoutExpired):
                    builder.wait(chance.uniform(0, 0.03 if kill % 2 else seconds))
                builder.kill()
            Predictor.load(out)
            tables.read_statistics(out)
            left[names[tables.read_manifest(out)["checksum"]]] += 1
    print(f"{args.kills} kills left a whole model each time: {dict(left)}")


if __name__ == "__main__":
    main()
