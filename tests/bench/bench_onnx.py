#!/usr/bin/env python3
"""Time Placeviz on the CPU beside ONNX Runtime, on the same ONNX files, and print the table of docs/performance.md.

Needs onnxruntime and GNU time, and the models of make_onnx_models.py in FOLDER.
"""

import argparse
import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from dataclasses import dataclass
from pathlib import Path

# These would keep OpenBLAS from the processor's own kernels.
for forced in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(forced, None)

import numpy as np  # noqa: E402
import onnxruntime  # noqa: E402

CASES = [("minilm", 1), ("minilm", 8), ("resnet50", 1), ("resnet50", 8), ("mobilenet_v2", 1)]
N_TOKENS = 128
VOCABULARY = 30000
TOLERANCE = 2e-3
WARM_UP_STEPS = 3

# Long enough for the idle threads of one contender to stop spinning before the next starts.
REST_SECONDS = 0.3

Feeds = dict[str, np.ndarray]


@dataclass
class Settings:
    build: Path
    threads: int
    rounds: int
    steps: int
    scratch: Path


def make_feeds(name: str, batch: int) -> Feeds:
    random = np.random.default_rng(0)
    if not name.startswith("minilm"):
        return {"image": random.standard_normal((batch, 3, 224, 224), np.float32)}
    ids = random.integers(VOCABULARY, size=(batch, N_TOKENS))

    # The sentences are padded, as those of a real batch are.
    mask = np.arange(N_TOKENS) < random.integers(N_TOKENS // 2, N_TOKENS, size=(batch, 1))
    return {"input_ids": ids, "attention_mask": mask.astype(ids.dtype), "token_type_ids": np.zeros_like(ids)}


def count_operations(model: Path, feeds: Feeds, scratch: Path) -> float:
    """Those of the products and convolutions as the file has them, by the shapes in a profile."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.enable_profiling = True
    options.profile_file_prefix = str(scratch / "profile")
    session = onnxruntime.InferenceSession(model, options)
    session.run(None, feeds)

    total = 0.0
    for event in json.loads(Path(session.end_profiling()).read_text()):
        about = event.get("args", {})
        if about.get("op_name") not in ("Conv", "Gemm", "MatMul"):
            continue
        inputs = [shape for typed in about["input_type_shape"] for shape in typed.values()]
        depth = math.prod(inputs[1][1:]) if about["op_name"] == "Conv" else inputs[0][-1]
        total += 2 * depth * math.prod(about["output_type_shape"][0]["float"])
    return total


def time_placeviz(model: Path, feeds: Feeds, output: str, settings: Settings) -> tuple[float, int]:
    """Milliseconds a step, and the peak of the whole process in bytes. The result is left in result.npy."""
    peak = settings.scratch / "peak"
    command = ["time", "--format=%M", f"--output={peak}", str(settings.build / "app/placeviz-cli"), "run", str(model)]
    command += ["--json", "--machine=CPU:0", f"--repeat={settings.steps}"]
    command += [f"--fetch={output}={settings.scratch / 'result.npy'}"]
    for name, value in feeds.items():
        np.save(settings.scratch / f"{name}.npy", value)
        command += [f"--feed={name}={settings.scratch / name}.npy"]
    threads = os.environ | {"OMP_NUM_THREADS": str(settings.threads)}
    report = subprocess.run(command, env=threads, capture_output=True, check=True).stdout
    return json.loads(report)["step_ms"]["median"], 1024 * int(peak.read_text())


def race(model: Path, feeds: Feeds, settings: Settings) -> tuple[float, float, int]:
    """Our median time, its median ratio to ONNX Runtime's in the same round, and our highest peak."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = settings.threads
    session = onnxruntime.InferenceSession(model, options)
    wanted = session.run(None, feeds)[0]

    times, ratios, peaks = [], [], []
    for _ in range(settings.rounds):
        seconds = timeit.repeat(lambda: session.run(None, feeds), number=1, repeat=WARM_UP_STEPS + settings.steps)
        time.sleep(REST_SECONDS)
        milliseconds, peak = time_placeviz(model, feeds, session.get_outputs()[0].name, settings)
        if not np.abs(np.load(settings.scratch / "result.npy") - wanted).max() <= TOLERANCE * np.abs(wanted).max():
            sys.exit(f"{model.name}: Placeviz gives another result than ONNX Runtime")
        times.append(milliseconds)
        ratios.append(milliseconds / (1000 * statistics.median(seconds[WARM_UP_STEPS:])))
        peaks.append(peak)
    return statistics.median(times), statistics.median(ratios), max(peaks)


def report(folder: Path, names: list[str], settings: Settings) -> None:
    threads = os.environ | {"OMP_NUM_THREADS": str(settings.threads)}
    peak_rate = float(subprocess.check_output(settings.build / "tests/bench/peak-flops", env=threads))
    print(f"Threads: {settings.threads}. Peak: {peak_rate:.0f} GFLOP/s. ONNX Runtime {onnxruntime.__version__}.\n")
    print("| Model | Batch | Step, ms | ÷ ONNX Runtime's time | Share of the peak | Peak memory, MB |")
    print("|---|---|---|---|---|---|")

    ratios = []
    for name, batch in CASES:
        if names and name not in names:
            continue
        model, feeds = folder / f"{name}.onnx", make_feeds(name, batch)
        rate = count_operations(model, feeds, settings.scratch) / 1e6
        milliseconds, ratio, peak = race(model, feeds, settings)
        ratios.append(ratio)
        print(
            f"| {name} | {batch} | {milliseconds:.1f} | {ratio:.2f} | {rate / milliseconds / peak_rate:.0%} "
            f"| {peak / 1e6:.0f} |",
            flush=True,
        )
    print(f"| geometric mean | | | {statistics.geometric_mean(ratios):.2f} | | |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these models")
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--steps", type=int, default=20)
    args = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        report(args.folder, args.names, Settings(args.build, args.threads, args.rounds, args.steps, Path(scratch)))


if __name__ == "__main__":
    main()
