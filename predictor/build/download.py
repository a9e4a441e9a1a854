"""The Coursera-SwiftKey corpus, fetched once into the user's cache."""

import http.client
import os
import shutil
import urllib.request
import zipfile
from pathlib import Path

from filelock import FileLock
from tqdm import tqdm

from predictor.cache import cache_folder
from predictor.errors import NextwordError

CORPUS_URL = "https://d396qusza40orc.cloudfront.net/dsscapstone/dataset/Coursera-SwiftKey.zip"


def fetch_corpus(progress: bool) -> Path:
    url = os.environ.get("NEXTWORD_CORPUS_URL", CORPUS_URL)
    target = cache_folder() / "Coursera-SwiftKey.zip"
    partial = target.with_suffix(".partial")
    with FileLock(target.with_suffix(".lock")):
        if target.exists():
            return target
        try:
            _download(url, partial, progress)
            zipfile.ZipFile(partial).close()
            return partial.replace(target)
        except (OSError, ValueError, http.client.HTTPException, zipfile.BadZipFile) as error:
            raise NextwordError(
                f"Could not download {url} ({error}): try again, or name your copy as a source."
            ) from None
        finally:
            partial.unlink(missing_ok=True)


def _download(url: str, target: Path, progress: bool) -> None:
    with (
        urllib.request.urlopen(url, timeout=60) as response,
        target.open("wb") as file,
        tqdm.wrapattr(
            response, "read", total=response.length, desc="Downloading", disable=not progress
        ) as watched,
    ):
        shutil.copyfileobj(watched, file, 1 << 20)
