#!/usr/bin/env python3
"""Compare the predicted CPU step of each model with the measured one, and print the table of docs/predictions.md.

MODELS is the folder that make_models.py wrote. Each round calibrates afresh, so a prediction never sees a model's own
times, and both sides see the computer in the same state.
"""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import Any

MODELS = ("alexnet", "resnet50", "mobilenet_v2", "encoder")
STEPS = 30


def call(cli: Path, *arguments: object) -> Any:
    command = [str(cli), *map(str, arguments), "--machine", "CPU:0", "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def compare(cli: Path, graph: Path) -> tuple[float, float]:
    """The predicted and the measured step, in milliseconds."""
    feed = ("--feed", f"input={graph.with_suffix('.input.npy')}")
    predicted = call(cli, "place", graph, *feed, "--placer", "rules")["makespan_us"] / 1000
    return predicted, call(cli, "run", graph, *feed, "--repeat", STEPS)["step_ms"]["median"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", type=Path)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--cli", type=Path, default=Path(__file__).resolve().parents[2] / "build/app/placeviz-cli")
    arguments = parser.parse_args()

    pairs: dict[str, list[tuple[float, float]]] = {model: [] for model in MODELS}
    with tempfile.TemporaryDirectory() as config:
        os.environ["XDG_CONFIG_HOME"] = config
        for _ in range(arguments.rounds):
            call(arguments.cli, "calibrate")
            for model in MODELS:
                pairs[model].append(compare(arguments.cli, arguments.models / f"{model}.pb"))

    print("| Model | Median predicted step, ms | Median measured step, ms | Median error | Lowest and highest error |")
    print("|---|---|---|---|---|")
    for model, rounds in pairs.items():
        errors = [predicted / measured - 1 for predicted, measured in rounds]
        predicted, measured = (statistics.median(column) for column in zip(*rounds))
        spread = f"{min(errors):+.0%}, {max(errors):+.0%}"
        print(f"| {model} | {predicted:.1f} | {measured:.1f} | {statistics.median(errors):+.0%} | {spread} |")


if __name__ == "__main__":
    main()
