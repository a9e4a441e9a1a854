"""Check the converted model against the original. Needs `pip install torch transformers`."""

import argparse
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.samples import dev_lines
from predictor.engine.neural.network import Network
from predictor.engine.neural.priming import SAMPLES
from predictor.engine.neural.weights import REPOSITORY, REVISION, converted_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dev", type=Path, help="a folder of text")
    lines = dev_lines(parser.parse_args().dev, 800)
    tokenizer = AutoTokenizer.from_pretrained(REPOSITORY, revision=REVISION)
    original = AutoModelForCausalLM.from_pretrained(REPOSITORY, revision=REVISION, dtype="float32")
    network = Network(converted_model(print))
    prompt = tokenizer.encode(SAMPLES["news"][0])
    network.run(prompt, 0)
    same, divergences = [], []
    for ids in filter(None, (tokenizer.encode(line)[:128] for line in lines)):
        with torch.no_grad():
            rows = (
                original(torch.tensor([prompt + ids])).logits[0, len(prompt) :].softmax(-1).numpy()
            )
        # A token at a time, as when typing.
        for position, (token, expected) in enumerate(zip(ids, rows, strict=True), len(prompt)):
            found = network.run([token], position).expects[0]
            same.append(found.argmax() == expected.argmax())
            divergences.append(np.sum(expected * np.log((expected + 1e-30) / (found + 1e-30))))
    print(f"{len(same):,} tokens: same top-1 for {np.mean(same):.1%}")
    print(f"Mean KL divergence {np.mean(divergences):.4f} nats")


if __name__ == "__main__":
    main()
