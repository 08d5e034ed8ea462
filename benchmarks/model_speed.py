"""The networks alone, against the same weights in sorted nn.GRU, in ONNX Runtime, and as plain padded modules.

    python benchmarks/model_speed.py [--device cuda] [--threads N]

It needs only the models package; ONNX Runtime and BERT are left out where they are not installed.
"""

import argparse
import io
import json
import time
import warnings
from collections.abc import Callable
from importlib.util import find_spec

import numpy as np
import torch
from torch import nn

from moodvane_models import kernels
from moodvane_models.config import SENTENCE_END, NetworkConfig, Task
from moodvane_models.inference import logits_of, run_batch
from moodvane_models.networks.families import build_network
from moodvane_models.tokens import Tokens

WORDS = 40_000
TASKS = {"sentiment": Task(("negative", "neutral", "positive"))}
BERT = json.dumps({"model_type": "bert", "vocab_size": WORDS, "hidden_size": 768})  # bert-base's shape
DUAL = {
    "paper's size": NetworkConfig("dual-channel", WORDS, (("corpus", 300), ("general", 300)), (128,), attention=128),
    "default size": NetworkConfig("dual-channel", WORDS, (("corpus", 96), ("general", 96)), (64,)),
}
FAMILIES = [  # each at its default size; multi-label's second channel folds into the same table
    DUAL["default size"],
    NetworkConfig("multi-hop", WORDS, (("general", 96),)),
    NetworkConfig("capsule", WORDS, (("general", 96),), (64, 48)),
    NetworkConfig("multi-label", WORDS, (("general", 96),)),
    NetworkConfig("bert-bigru-cnn", WORDS, (), widths=(2, 3, 4), bert=BERT),
]


def made_up_tokens(count: int) -> Tokens:
    """Words with Zipf's frequencies, in sentences of about 12 and texts of about 40."""
    random = np.random.default_rng(0)
    lengths = random.lognormal(3.5, 0.65, count).clip(1, 128).astype(np.int32)
    ids = np.exp(random.uniform(np.log(3), np.log(WORDS - 1), lengths.sum())).astype(np.int32)
    ids[random.random(len(ids)) < 1 / 12] = SENTENCE_END
    return Tokens(ids, lengths)


def network_of(config: NetworkConfig, device: str) -> nn.Module:
    torch.manual_seed(0)
    network = build_network(config, TASKS)
    for table in network.embeddings.parameters():
        nn.init.normal_(table, std=0.3)
    return network.to(device).eval()


class Bare(nn.Module):
    """A dual-channel network's weights for batches of one length: no packing and no mask, the rivals' best case."""

    def __init__(self, network: nn.Module) -> None:
        super().__init__()
        self.network = network

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        summaries = []
        for name, rnn in self.network.rnns.items():
            states, attention = rnn.gru(self.network.embeddings[name](ids))[0], self.network.attentions[name]
            summaries.append(
                (attention.query(attention.project(states).tanh()).softmax(1).transpose(1, 2) @ states)[:, 0]
            )
        return self.network.heads.linears[0](torch.cat(summaries, 1))


def by_length(tokens: Tokens, size: int, score: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
    logits = np.empty((len(tokens), 3), np.float32)
    for length in np.unique(tokens.lengths):
        alike = np.flatnonzero(tokens.lengths == length)
        for rows in np.split(alike, range(size, len(alike), size)):
            logits[rows] = score(tokens.padded(rows)[0])
    return logits


def rivals(network: nn.Module, tokens: Tokens, device: str) -> dict[str, Callable[[], np.ndarray]]:
    bare = Bare(network).eval()

    @torch.no_grad()
    def in_torch(ids: np.ndarray) -> np.ndarray:
        with torch.autocast(device, torch.float16, enabled=device == "cuda"):
            return bare(torch.from_numpy(ids).to(device)).float().cpu().numpy()

    found = {"sorted nn.GRU": lambda: by_length(tokens, 8192 if device == "cuda" else 128, in_torch)}
    if device == "cpu" and find_spec("onnxruntime"):
        import onnxruntime

        with warnings.catch_warnings(action="ignore"):
            example, axes = (torch.ones(2, 3, dtype=torch.long),), {"ids": {0: "texts", 1: "steps"}}
            torch.onnx.export(
                bare, example, graph := io.BytesIO(), input_names=["ids"], dynamic_axes=axes, dynamo=False
            )
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = torch.get_num_threads()
        session = onnxruntime.InferenceSession(graph.getvalue(), options)
        found["ONNX Runtime"] = lambda: by_length(tokens, 128, lambda ids: session.run(None, {"ids": ids})[0])
    return found


def rate(count: int, work: Callable[[], np.ndarray]) -> tuple[float, np.ndarray]:
    """Texts a second in the better of two runs, and the logits."""
    times = []
    for _ in range(2):
        start = time.perf_counter()
        logits = work()
        times.append(time.perf_counter() - start)
    return count / min(times), logits


def padded(network: nn.Module, tokens: Tokens) -> np.ndarray:
    with kernels.plain():
        batches = np.split(np.arange(len(tokens)), range(64, len(tokens), 64))
        return (
            torch.cat([run_batch(network, tokens, rows).logits["sentiment"] for rows in batches]).float().cpu().numpy()
        )


def compare(name: str, network: nn.Module, tokens: Tokens, others: dict[str, Callable[[], np.ndarray]]) -> None:
    ours, logits = rate(len(tokens), lambda: logits_of(network, tokens)["sentiment"])
    for other, work in others.items():
        theirs, expected = rate(len(tokens), work)
        difference = np.abs(logits - expected).max()
        print(
            f"| {name} | {ours:,.0f} | {other} | {theirs:,.0f} | {ours / theirs:.1f}x | {difference:.0e} |", flush=True
        )


def main(device: str = "cpu") -> None:
    scale = 100 if device == "cuda" else 1
    print("| Network | Comments/s | Against | Its comments/s | Ratio | Largest logit difference |\n" + "|---" * 6 + "|")
    for name, config in DUAL.items():
        network, tokens = network_of(config, device), made_up_tokens(8_000 * scale)
        compare(f"dual-channel, {name}", network, tokens, rivals(network, tokens, device))
    for config in FAMILIES:
        if not config.bert or find_spec("transformers"):
            network, tokens = network_of(config, device), made_up_tokens((128 if config.bert else 3_000) * scale)
            compare(config.arch, network, tokens, {"plain padded": lambda n=network, t=tokens: padded(n, t)})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cpu", choices=["cpu", "cuda"])
    parser.add_argument("--threads", type=int, default=torch.get_num_threads())
    arguments = parser.parse_args()
    torch.set_num_threads(arguments.threads)
    main(arguments.device)
