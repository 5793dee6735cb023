#!/usr/bin/env python3
"""Time Placeviz on the first CUDA card beside bare cuBLAS, plain copies and PyTorch. It needs no display.

Without torch and numpy it leaves out the models, and PyTorch's columns. Ratios are medians over interleaved rounds.
"""

import argparse
import importlib.metadata
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from graph_writer import Graph

# One step draws a matrix and multiplies it this often, so that the drawing hardly counts.
N_PRODUCTS = 8
TOLERANCE = 2e-3
FLOAT_SIZE = 4
ROW_LENGTH = 1024

# Each gives milliseconds. None stands for a peer that cannot be had.
Timer = Callable[[], float] | None


@dataclass
class Kernel:
    """One that memory holds up. It goes over its operand once, and unless it is a sum it writes as much."""

    name: str
    build: Callable[[Graph, str], str]
    n_passes: int = 2


def build_layer_norm(graph: Graph, x: str) -> str:
    return graph.layer_norm(x, 1, graph.filled([ROW_LENGTH], 2), graph.filled([ROW_LENGTH], 1), 1e-5)


KERNELS = [
    Kernel("Softmax", lambda graph, x: graph.add("Softmax", [x])),
    Kernel("Layer norm", build_layer_norm),
    Kernel("Sum", lambda graph, x: graph.add("Sum", [x, graph.integers([0, 1])]), n_passes=1),
    Kernel("Bias", lambda graph, x: graph.add("BiasAdd", [x, graph.filled([ROW_LENGTH], 1)])),
    Kernel("Transpose", lambda graph, x: graph.add("Transpose", [x, graph.integers([1, 0])])),
]


def print_head(title: str, *columns: str) -> None:
    print(f"\n### {title}\n\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|")


def print_row(*cells: str | float | None) -> None:
    words = [f"{cell:.3f}" if isinstance(cell, float) else cell or "not measured" for cell in cells]
    print(f"| {' | '.join(words)} |", flush=True)


def judge(ratio: float, *, at_most: float = float("inf"), at_least: float = 0) -> str:
    target = f"at least {at_least}" if at_least else f"at most {at_most}"
    return f"{target}: {'met' if at_least <= ratio <= at_most else 'MISSED'}"


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch = args, scratch
        self.graph_path = scratch / "graph.pb"
        self.peer = None
        if importlib.util.find_spec("torch") and importlib.util.find_spec("numpy"):
            from torch_peer import TorchPeer

            self.peer = TorchPeer(args.torch_device, args.steps)

        # For our programs alone: PyTorch brings libraries of its own.
        folders = [args.libraries, os.environ.get("LD_LIBRARY_PATH")]
        self.env = os.environ | {"LD_LIBRARY_PATH": ":".join(filter(None, folders))}

    def cli(self, *words: str | Path) -> Any:
        command = [self.args.build / "app/placeviz-cli", *words, "--json", "--machine=CPU:0,GPU:0=cuda:0"]
        done = subprocess.run(command, stdout=subprocess.PIPE, env=self.env, check=False)
        return json.loads(done.stdout) if done.returncode == 0 else sys.exit(done.returncode)

    def time_step(self, *words: str) -> float:
        return float(self.cli("run", self.graph_path, f"--repeat={self.args.steps}", *words)["step_ms"]["median"])

    def time_spans(self, is_wanted: Callable[[Any], bool], *words: str) -> float:
        """Adds up some spans of the last step."""
        self.time_step(f"--trace={self.scratch / 'trace.json'}", *words)
        events = json.loads((self.scratch / "trace.json").read_bytes())["traceEvents"]
        spans = [event for event in events if event.get("args", {}).get("phase") == "step"]
        return float(sum(span["dur"] for span in spans if is_wanted(span))) / 1000

    def time_bare(self, what: str, *sizes: int) -> float:
        command = [self.args.build / "tests/bench/bare-cuda", what, *map(str, [self.args.steps, *sizes])]
        return float(subprocess.check_output(command, env=self.env))

    def race(self, ours: Callable[[], float], *peers: Timer) -> tuple[float, list[Any]]:
        """Our median time, and for each peer the median of our time over its own."""
        rounds = [[timer() if timer else 0 for timer in (ours, *peers)] for _ in range(self.args.rounds)]
        ratios = [
            statistics.median(times[0] / times[1 + i] for times in rounds) if timer else None
            for i, timer in enumerate(peers)
        ]
        return statistics.median(times[0] for times in rounds), ratios

    def make_torch_timers(self, step: Callable[[], object]) -> tuple[Timer, Timer]:
        replay = self.peer.record(step)
        return lambda: self.peer.time(step), (lambda: self.peer.time(replay)) if replay else None

    def race_products(self) -> None:
        side, graph = self.args.side, Graph()
        x, weights = graph.random([side, side]), graph.filled([side, side], 1 / side)
        for _ in range(N_PRODUCTS):
            x = graph.add("MatMul", [x, weights])
        graph.finish(x)
        self.graph_path.write_bytes(graph.to_bytes())
        own, [ratio] = self.race(self.time_step, lambda: self.time_bare("products", side, N_PRODUCTS))
        print_row(f"{N_PRODUCTS} products of side {side}, beside cuBLAS", own, ratio, judge(ratio, at_most=1.05))

    def race_upload(self) -> None:
        graph = Graph()
        graph.finish(graph.add("Identity", [graph.random([self.args.copy_bytes // FLOAT_SIZE], "x")], "y"))
        self.graph_path.write_bytes(graph.to_bytes())
        own, [ratio] = self.race(
            lambda: self.time_spans(lambda span: span["name"] == "Copy x:0", "--pin=x=CPU:0", "--pin=y=GPU:0"),
            lambda: self.time_bare("upload", self.args.copy_bytes),
        )
        print_row("A copy to the card, beside one from pinned memory", own, ratio, judge(ratio, at_most=1.11))

    def race_kernel(self, kernel: Kernel) -> None:
        dims, graph = [self.args.floats // ROW_LENGTH, ROW_LENGTH], Graph()
        graph.finish(kernel.build(graph, graph.random(dims, "x")))
        self.graph_path.write_bytes(graph.to_bytes())
        timers = self.make_torch_timers(self.peer.make_kernel_step(kernel.name, dims)) if self.peer else (None, None)
        own, [to_copy, *to_torch] = self.race(
            lambda: self.time_spans(lambda span: span["cat"] == "compute" and "x" not in span["args"]["nodes"]),
            lambda: self.time_bare("copy", self.args.floats * FLOAT_SIZE),
            *timers,
        )

        # A copy reads and writes.
        share = kernel.n_passes / 2 / to_copy
        print_row(kernel.name, own, share, *to_torch, judge(share, at_least=0.8))

    def race_model(self, title: str, model: Any, target: float) -> None:
        import numpy as np

        step, wanted = self.peer.make_step(model)
        self.graph_path.write_bytes(model.graph.to_bytes())
        np.save(self.scratch / "input.npy", model.example)
        files = [f"--feed=input={self.scratch / 'input.npy'}", f"--fetch=output={self.scratch / 'output.npy'}"]
        own, [to_eager, to_graph] = self.race(lambda: self.time_step(*files), *self.make_torch_timers(step))

        difference = np.abs(np.load(self.scratch / "output.npy") - wanted.numpy()).max()
        if not difference <= TOLERANCE * wanted.abs().max().item():
            sys.exit(f"{title}: Placeviz gives another result than PyTorch")
        predicted = self.cli("place", self.graph_path, files[0], "--placer=rules")["makespan_us"] / 1000
        print_row(title, own, to_eager, to_graph, judge(to_eager, at_most=target), float(predicted))

    def race_models(self) -> None:
        from torch_models import MiniLm, ResNet

        for name, kind in [("ResNet-50", ResNet), ("MiniLM", MiniLm)]:
            for batch, target in [(1, 0.8), (self.args.batch, 1.2)]:
                self.race_model(f"{name}, batch {batch}", kind(self.args.torch_device, batch), target)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder, or an unpacked bundle")
    parser.add_argument("--libraries", help="the folder of a bundle's libraries")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=30)
    parser.add_argument("--side", type=int, default=4096, help="of the matrices")
    parser.add_argument("--copy-bytes", type=int, default=256 << 20)
    parser.add_argument("--floats", type=int, default=1 << 28, help="that each kernel works on")
    parser.add_argument("--batch", type=int, default=32, help="the larger one")
    parser.add_argument("--torch-device", default="cuda")
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args, Path(scratch))
        print(f"Device: {bench.cli('devices')['logical'][1]['description']}")
        if bench.peer:
            print(f"PyTorch {importlib.metadata.version('torch')} on {args.torch_device}, in float32 without TF32")

        print_head("Products and copies", "Measure", "ms", "Time over the peer's", "Target")
        bench.race_products()
        bench.race_upload()

        versus_torch = ["Time over eager PyTorch's", "Time over PyTorch's in a graph"]
        print_head(f"Kernels on {args.floats} floats", "Kernel", "ms", "Rate over a copy's", *versus_torch, "Target")
        for kernel in KERNELS:
            bench.race_kernel(kernel)

        if not bench.peer:
            print("\nThe models are skipped, because they need torch and numpy.")
            return
        print_head("Models", "Model", "ms", *versus_torch, "Target for eager", "Predicted ms")
        bench.race_models()


if __name__ == "__main__":
    main()
