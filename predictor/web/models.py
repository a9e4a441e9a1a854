"""The models that a server offers. Visitors pick one by name, and never name a path."""

import asyncio
from dataclasses import dataclass
from pathlib import Path

from predictor import Predictor, tables
from predictor.web.labels import LANGUAGE_LABELS
from predictor.web.neural import NeuralLayer

SMALL_MODEL_WORDS = 20_000_000


@dataclass(frozen=True)
class Entry:
    folder: Path
    language: str
    label: str


def offered_folders(model: str | Path | None) -> dict[str, Path]:
    """The shipped models by name, after the default: `model` if one is given, else English."""
    shipped = tables.shipped_models()
    default = tables.locate(model or "en").resolve()
    name = default.name
    if name in shipped and shipped[name].resolve() != default:
        name = f"my-{name}"
    return {name: default} | {other: shipped[other] for other in sorted(shipped) if other != name}


def _describe(name: str, folder: Path) -> Entry:
    manifest = tables.read_manifest(folder)
    language = manifest["language"]
    label = LANGUAGE_LABELS.get(language, name) if name == language else name
    if manifest["tokens"] < SMALL_MODEL_WORDS:
        label += " (small)"
    return Entry(folder, language, label)


class Models:
    """Loads the default model at once, and each other one when it is first asked for."""

    def __init__(self, model: str | Path | None, neural: bool) -> None:
        folders = offered_folders(model)
        self.entries = {name: _describe(name, folder) for name, folder in folders.items()}
        self.default = next(iter(folders))
        self.neural = NeuralLayer(enabled=neural)
        self._loaded = {self.default: Predictor.load(folders[self.default])}
        self._loading = asyncio.Lock()

    def start_neural(self) -> None:
        """Fetch the neural model now if the default model can use it; else it waits for need."""
        self.neural.equip(self._loaded[self.default])

    async def get(self, name: str) -> Predictor:
        """The predictor shared by all visitors: call `new_user` on it before changing anything."""
        if name not in self._loaded:
            async with self._loading:
                if name not in self._loaded:
                    folder = self.entries[name].folder
                    self._loaded[name] = await asyncio.to_thread(Predictor.load, folder)
        self.neural.equip(self._loaded[name])
        return self._loaded[name]
