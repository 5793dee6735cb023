#!/usr/bin/env python3
"""Run the cost placers on a folder of workloads, and print the table of docs/search.md.

The folder has NAME.json for each row of its baselines.tsv, whose columns include greedy, best_baseline, search_1s
and best_known.
"""

import argparse
import csv
import json
import statistics
import subprocess
import time
from pathlib import Path

TOLERANCE_US = 0.01


def place(cli: Path, workload: Path, *options: str) -> tuple[float, float]:
    """The makespan, and the seconds that it took to find."""
    start = time.monotonic()
    output = subprocess.run([cli, "place", workload, "--json", *options], stdout=subprocess.PIPE, check=True).stdout
    return json.loads(output)["makespan_us"], time.monotonic() - start


def print_row(title: str, results: list[tuple[float, float]], rows: list[dict[str, str]]) -> None:
    def relative_to(column: str) -> float:
        return statistics.geometric_mean(found / float(row[column]) for (found, _), row in zip(results, rows))

    gaps = [found - float(row["best_known"]) for (found, _), row in zip(results, rows)]
    ratios = " | ".join(
        f"{relative_to(column):.3f}" for column in ("greedy", "best_baseline", "search_1s", "best_known")
    )
    counts = f"{sum(gap < -TOLERANCE_US for gap in gaps)} | {sum(abs(gap) <= TOLERANCE_US for gap in gaps)}"
    print(f"| {title} | {max(seconds for _, seconds in results):.1f} | {ratios} | {counts} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--efforts", nargs="+", default=["1", "30"])
    parser.add_argument("--cli", type=Path, default=Path(__file__).resolve().parents[2] / "build/app/placeviz-cli")
    arguments = parser.parse_args()

    rows = list(csv.DictReader((arguments.folder / "baselines.tsv").read_text().splitlines(), delimiter="\t"))
    paths = [arguments.folder / f"{row['workload']}.json" for row in rows]
    print(
        "| Placer | Longest time to place a workload, s | ÷ greedy | ÷ best baseline | ÷ annealing | ÷ best known ",
        end="",
    )
    print("| Workloads where it beats the best known | Workloads where it equals the best known |")
    print("|---|---|---|---|---|---|---|---|")
    print_row("`greedy`", [place(arguments.cli, path, "--placer", "greedy") for path in paths], rows)
    for effort in arguments.efforts:
        results = [place(arguments.cli, path, "--placer", "search", "--effort", effort) for path in paths]
        print_row(f"`search --effort {effort}`", results, rows)


if __name__ == "__main__":
    main()
