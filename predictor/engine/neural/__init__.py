"""The neural layer: SmolLM2-135M on ONNX Runtime, blended with the tables."""

from predictor.engine.neural.reader import NeuralModel, Reader, load_neural
from predictor.engine.neural.weights import DOWNLOAD_MB, is_cached

__all__ = ["DOWNLOAD_MB", "NeuralModel", "Reader", "is_cached", "load_neural"]
