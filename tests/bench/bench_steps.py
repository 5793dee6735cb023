#!/usr/bin/env python3
"""Time SavedModels on the CPU beside TensorFlow, and print the table of docs/performance.md.

Needs TensorFlow and GNU time. Each MODEL is a folder with a KEY.input.npy for each input, as make_steps.py writes it.
Both contenders run in a process of their own, whose peak memory is measured.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import timeit
from dataclasses import dataclass
from pathlib import Path

import numpy as np

WARM_UP_STEPS = 2

# Errors of rounding grow from step to step of training.
TOLERANCE = 1e-2


@dataclass
class Measurement:
    milliseconds: float
    peak: int
    result: np.ndarray


def list_inputs(model: Path) -> dict[str, Path]:
    return {path.name.partition(".")[0]: path for path in model.glob("*.input.npy")}


def be_tensorflow(model: Path, n_steps: int, result: Path) -> None:
    """Prints what `placeviz-cli run --json` would, and saves the key and the value of the result after warming up."""
    import tensorflow as tf

    loaded = tf.saved_model.load(str(model))
    signature = loaded.signatures["serving_default"]
    inputs = {key: tf.constant(np.load(path)) for key, path in list_inputs(model).items()}

    def step() -> np.ndarray:
        return next(iter(signature(**inputs).values())).numpy()

    result.with_suffix(".key").write_text(next(iter(signature.structured_outputs)))
    np.save(result, [step() for _ in range(WARM_UP_STEPS)][-1])
    print(json.dumps({"step_ms": {"median": 1000 * statistics.median(timeit.repeat(step, number=1, repeat=n_steps))}}))


def measure(command: list[str], result: Path) -> Measurement:
    peak = result.with_suffix(".peak")
    environment = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    environment["TF_CPP_MIN_LOG_LEVEL"] = "3"
    output = subprocess.check_output(["time", "--format=%M", f"--output={peak}", *command], env=environment)
    return Measurement(json.loads(output)["step_ms"]["median"], 1024 * int(peak.read_text()), np.load(result))


def measure_tensorflow(model: Path, n_steps: int, result: Path) -> Measurement:
    return measure([sys.executable, __file__, str(model), f"--steps={n_steps}", f"--be-tensorflow={result}"], result)


def measure_placeviz(cli: str, model: Path, n_steps: int, result: Path) -> Measurement:
    output = result.with_suffix(".key").read_text()
    command = [cli, "run", str(model), "--json", "--machine=CPU:0", f"--repeat={n_steps}", f"--fetch={output}={result}"]
    return measure(command + [f"--feed={key}={path}" for key, path in list_inputs(model).items()], result)


def race(args: argparse.Namespace, model: Path, result: Path) -> float:
    rounds = [
        (measure_tensorflow(model, args.steps, result), measure_placeviz(args.cli, model, args.steps, result))
        for _ in range(args.rounds)
    ]
    ours, theirs = measure_placeviz(args.cli, model, WARM_UP_STEPS, result).result, rounds[0][0].result
    if not np.abs(ours - theirs).max() <= TOLERANCE * np.abs(theirs).max():
        sys.exit(f"{model.name}: Placeviz gives another result than TensorFlow")

    ratio = statistics.median(ours.milliseconds / theirs.milliseconds for theirs, ours in rounds)
    milliseconds = statistics.median(ours.milliseconds for _, ours in rounds)
    their_peak, our_peak = (max(one.peak for one in side) for side in zip(*rounds, strict=True))
    print(f"| {model.name} | {milliseconds:.0f} | {ratio:.2f} | {our_peak / 1e6:.0f} | {our_peak / their_peak:.2f} |")
    return ratio


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", metavar="MODEL", type=Path, nargs="+")
    parser.add_argument("--cli", default="build/app/placeviz-cli")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=7)
    parser.add_argument("--be-tensorflow", type=Path, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.be_tensorflow:
        be_tensorflow(args.models[0], args.steps, args.be_tensorflow)
        return

    print("| Model | Step, ms | ÷ TensorFlow's time | Peak memory, MB | ÷ TensorFlow's peak |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        ratios = [race(args, model, Path(scratch, "result.npy")) for model in args.models]
    print(f"| geometric mean | | {statistics.geometric_mean(ratios):.2f} | | |")


if __name__ == "__main__":
    main()
