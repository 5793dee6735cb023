#!/usr/bin/env python3
"""Check and measure the first CUDA card, within ten minutes, and write one report.

It runs the self-test, the op cases, a calibration and the benchmark. A part that fails or takes too long is reported
as such, and the others still run. Options that it does not know go to bench_gpu.py.
"""

import argparse
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

TIME_LIMIT = 590
MACHINE = "--machine=CPU:0,GPU:0=cuda:0"
MAX_LINES_OF_FAILURES = 40


def fence(output: str) -> str:
    return f"```\n{output.strip()}\n```"


def summarise_cases(output: str) -> str:
    lines = output.splitlines()
    results = [line for line in lines if line.startswith("ok ")]
    n_skipped = sum("# SKIP" in line for line in results)
    summary = f"{len(results) - n_skipped} passed, {n_skipped} skipped."
    complaints = [line for line in lines if line and not line.startswith(("ok ", "#", "1.."))]
    if not complaints:
        return summary
    return summary + "\n\n" + fence("\n".join(complaints[:MAX_LINES_OF_FAILURES]))


@dataclass
class Part:
    title: str
    command: list[str | Path]
    seconds: int  # at most; the last part has all that the others leave
    present: Callable[[str], str] = fence
    needs_our_libraries: bool = True


def make_library_path(args: argparse.Namespace) -> str:
    return ":".join(filter(None, [args.libraries, os.environ.get("LD_LIBRARY_PATH")]))


def choose_cards_to_test(args: argparse.Namespace) -> str:
    """A second card shows the copies between two. More would take too long."""
    with_two = f"{MACHINE},GPU:1=cuda:1"
    environment = os.environ | {"LD_LIBRARY_PATH": make_library_path(args)}
    command = [args.build / "app/placeviz-cli", "devices", with_two]
    return (
        with_two
        if subprocess.run(command, capture_output=True, env=environment, check=False).returncode == 0
        else MACHINE
    )


def list_parts(args: argparse.Namespace, bench_options: list[str]) -> list[Part]:
    cli = args.build / "app/placeviz-cli"
    bench = [sys.executable, "-B", Path(__file__).with_name("bench_gpu.py"), f"--build={args.build}", *bench_options]
    if args.libraries:
        bench.append(f"--libraries={args.libraries}")
    return [
        Part("Self-test", [cli, "selftest", choose_cards_to_test(args)], 150),
        Part("TensorFlow's op cases", [args.build / "tests/test-op-cases"], 90, summarise_cases),
        Part("ONNX's op cases", [args.build / "tests/test-onnx-runs"], 45, summarise_cases),
        Part("Calibration", [cli, "calibrate", MACHINE], 60),
        Part("Benchmark", bench, TIME_LIMIT, str.strip, needs_our_libraries=False),
    ]


def make_environment(args: argparse.Namespace, part: Part, home: str) -> dict[str, str]:
    """The calibration is kept in `home`, so that it serves the benchmark's predictions and leaves the user's alone."""
    environment = os.environ | {
        "G_TEST_SRCDIR": str(Path(__file__).resolve().parents[2]),
        "G_TEST_BUILDDIR": str(args.build),
        "PLACEVIZ_TEST_GPUS": "cuda:0,cuda:0",
        "XDG_CONFIG_HOME": home,
    }
    environment.setdefault("PLACEVIZ_GPU_BACKENDS", str(args.build / "kernels"))
    if part.needs_our_libraries:
        environment["LD_LIBRARY_PATH"] = make_library_path(args)
    return environment


def run_part(part: Part, environment: dict[str, str], seconds: float) -> tuple[str, str]:
    """The verdict and the output."""
    process = subprocess.Popen(
        part.command,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        errors="replace",
        start_new_session=True,
    )
    try:
        output, _ = process.communicate(timeout=seconds)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
        return "STOPPED at its time limit", process.communicate()[0]
    except KeyboardInterrupt:
        os.killpg(process.pid, signal.SIGKILL)
        raise
    if process.returncode != 0:
        return f"FAILED with the status {process.returncode}", output
    return ("SKIPPED" if output.startswith("1..0") or "\n1..0" in output else "done"), output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--build", type=Path, default=Path("build"), help="the build folder, or an unpacked bundle")
    parser.add_argument("--libraries", help="the folder of a bundle's libraries")
    parser.add_argument("-o", "--output", type=Path, default=Path("placeviz-gpu-report.md"))
    args, bench_options = parser.parse_known_args()
    args.build = args.build.resolve()

    deadline = time.monotonic() + TIME_LIMIT
    verdicts = []
    with args.output.open("w", encoding="utf-8") as report, tempfile.TemporaryDirectory() as home:
        print("# Placeviz on a GPU", file=report)
        for part in list_parts(args, bench_options):
            start = time.monotonic()
            verdict, output = run_part(part, make_environment(args, part, home), min(part.seconds, deadline - start))
            heading = f"{part.title}: {verdict}, in {time.monotonic() - start:.0f} s"
            verdicts.append(verdict)
            print(heading, flush=True)
            print(f"\n## {heading}\n\n{part.present(output)}", file=report, flush=True)

    print(f"The report is {args.output}.")
    sys.exit(0 if set(verdicts) == {"done"} else 1)


if __name__ == "__main__":
    main()
