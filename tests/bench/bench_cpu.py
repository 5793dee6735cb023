#!/usr/bin/env python3
"""Time Placeviz on the CPU beside TensorFlow and ONNX Runtime, and print the table of docs/performance.md.

Needs tensorflow, onnxruntime, tf2onnx and GNU time, and the models of make_models.py in FOLDER.
"""

import argparse
import ctypes
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

# These would keep OpenBLAS from the processor's own kernels.
for forced in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
    os.environ.pop(forced, None)

import numpy as np  # noqa: E402
import onnxruntime  # noqa: E402
import tensorflow.compat.v1 as tf  # noqa: E402
import tf2onnx  # noqa: E402

MODELS = ["alexnet", "resnet50", "mobilenet_v2", "encoder"]
CHAIN_LENGTH = 10_000
TOLERANCE = 2e-3
WARM_UP_STEPS = 3

# Long enough for the idle threads of one contender to stop spinning before the next starts.
REST_SECONDS = 0.3

Step = Callable[[], np.ndarray]


@dataclass
class Settings:
    cli: str
    threads: int
    rounds: int
    steps: int
    scratch: Path


def open_tensorflow(graph_def: tf.GraphDef, feed: np.ndarray, threads: int) -> Step:
    with tf.Graph().as_default():
        tf.import_graph_def(graph_def, name="")
        config = tf.ConfigProto(intra_op_parallelism_threads=threads, inter_op_parallelism_threads=threads)
        return partial(tf.Session(config=config).make_callable("Identity:0", ["input:0"]), feed)


def open_onnx_runtime(graph_def: tf.GraphDef, feed: np.ndarray, threads: int) -> Step | None:
    """None if the model does not convert."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    model, _ = tf2onnx.convert.from_graph_def(graph_def, input_names=["input:0"], output_names=["Identity:0"], opset=17)
    try:
        session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    except onnxruntime.capi.onnxruntime_pybind11_state.InvalidGraph:
        return None
    return lambda: session.run(None, {"input:0": feed})[0]


def check(who: str, got: np.ndarray, wanted: np.ndarray) -> None:
    if not np.abs(got - wanted).max() <= TOLERANCE * np.abs(wanted).max():
        sys.exit(f"{who} gives another result than TensorFlow")


def time_peer(step: Step, settings: Settings) -> float:
    seconds = timeit.repeat(step, number=1, repeat=WARM_UP_STEPS + settings.steps)
    return 1000 * statistics.median(seconds[WARM_UP_STEPS:])


def time_placeviz(model: Path, wanted: np.ndarray, settings: Settings) -> tuple[float, int]:
    """Milliseconds a step, and the peak of the whole process in bytes."""
    result, peak = settings.scratch / "result.npy", settings.scratch / "peak"
    command = ["time", "--format=%M", f"--output={peak}", settings.cli, "run", str(model), "--json"]
    command += ["--machine=CPU:0", f"--repeat={settings.steps}", f"--fetch=Identity={result}"]
    command += [f"--feed=input={model.with_suffix('.input.npy')}"]
    output = subprocess.check_output(command, env=os.environ | {"OMP_NUM_THREADS": str(settings.threads)})
    check("Placeviz", np.load(result), wanted)
    return json.loads(output)["step_ms"]["median"], 1024 * int(peak.read_text())


def race(model: Path, settings: Settings, with_onnx: bool) -> tuple[dict[str, list[float]], int]:
    """Each contender's time in each round, and our highest peak."""
    graph_def, feed = tf.GraphDef.FromString(model.read_bytes()), np.load(model.with_suffix(".input.npy"))
    peers = {"tensorflow": open_tensorflow(graph_def, feed, settings.threads)}
    wanted = peers["tensorflow"]()
    if with_onnx and (step := open_onnx_runtime(graph_def, feed, settings.threads)):
        check("ONNX Runtime", step(), wanted)
        peers["onnx"] = step

    times: dict[str, list[float]] = {name: [] for name in ["placeviz", *peers]}
    highest = 0
    for _ in range(settings.rounds):
        for name, step in peers.items():
            times[name].append(time_peer(step, settings))
            time.sleep(REST_SECONDS)
        milliseconds, peak = time_placeviz(model, wanted, settings)
        times["placeviz"].append(milliseconds)
        highest = max(highest, peak)
    return times, highest


def find_ratio(times: dict[str, list[float]], peer: str) -> float:
    return statistics.median(ours / theirs for ours, theirs in zip(times["placeviz"], times[peer], strict=True))


def report_models(folder: Path, names: list[str], settings: Settings) -> None:
    ratios = []
    print("| Model | Step, ms | ÷ TensorFlow's time | ÷ ONNX Runtime's time | Peak memory, MB | Memory budget, MB |")
    print("|---|---|---|---|---|---|")
    for name in names:
        model = folder / f"{name}.pb"
        times, peak = race(model, settings, with_onnx=True)
        ratios.append(find_ratio(times, "tensorflow"))
        onnx = f"{find_ratio(times, 'onnx'):.2f}" if "onnx" in times else "does not convert"
        print(
            f"| {name} | {statistics.median(times['placeviz']):.1f} | {ratios[-1]:.2f} | {onnx} "
            f"| {peak / 1e6:.0f} | {2 * model.stat().st_size / 1e6 + 100:.0f} |",
            flush=True,
        )
    print(f"| geometric mean | | {statistics.geometric_mean(ratios):.2f} | | | |")


def write_chain(path: Path, link: Callable[[tf.Tensor], tf.Tensor]) -> None:
    with tf.Graph().as_default() as graph:
        x = tf.placeholder(tf.float32, (2, 2), name="input")
        for _ in range(CHAIN_LENGTH):
            x = link(x)
        tf.identity(x, name="Identity")
    path.write_bytes(graph.as_graph_def().SerializeToString())
    np.save(path.with_suffix(".input.npy"), np.eye(2, dtype=np.float32))


def report_chains(settings: Settings) -> None:
    chains = {
        "`Relu`, fused eight at a time": tf.nn.relu,
        "`Mul` of x by x, never fused": lambda x: x * x,
        "`MatMul` of x by x": lambda x: x @ x,
    }
    print("\n| Chain of 10,000 ops on 2×2 | µs a node | × TensorFlow |\n|---|---|---|")
    for title, link in chains.items():
        write_chain(settings.scratch / "chain.pb", link)
        times, _ = race(settings.scratch / "chain.pb", settings, with_onnx=False)
        each = statistics.median(times["placeviz"]) * 1000 / CHAIN_LENGTH
        print(f"| {title} | {each:.3f} | {find_ratio(times, 'tensorflow'):.2f} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("names", nargs="*", help="only these models, and no chains")
    parser.add_argument("--cli", default="build/app/placeviz-cli")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--steps", type=int, default=30)
    args = parser.parse_args()

    openblas = ctypes.CDLL("libopenblas.so.0")
    openblas.openblas_get_corename.restype = ctypes.c_char_p
    print(
        f"Threads: {args.threads}. OpenBLAS core: {openblas.openblas_get_corename().decode()}. "
        f"TensorFlow {tf.__version__}, ONNX Runtime {onnxruntime.__version__}.\n"
    )
    with tempfile.TemporaryDirectory() as scratch:
        settings = Settings(args.cli, args.threads, args.rounds, args.steps, Path(scratch))
        report_models(args.folder, args.names or MODELS, settings)
        if not args.names:
            report_chains(settings)


if __name__ == "__main__":
    main()
