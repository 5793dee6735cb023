#!/usr/bin/env python3
"""Run ONNX's own node tests, and count those that pass. It needs the package onnx.

Each test has to pass, or be refused with a message that names a node or an op. The exit status is 1 if one gives a
wrong value, or fails in any other way.
"""

import argparse
import collections
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases

# ONNX's own runner is this lenient only for bfloat16. Placeviz computes float16 in float32, and so rounds otherwise.
TOLERANCE_OF_HALVES = 2**-6

# The tests' own 1e-7 is less than the rounding of a sum of float32.
LEAST_ABSOLUTE_TOLERANCE = 1e-5

# ONNX does not say which numbers these draw.
RANDOM_OPS = {"RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}


def to_array(value):
    if isinstance(value, onnx.TensorProto):
        return numpy_helper.to_array(value)
    return np.asarray(value) if isinstance(value, np.ndarray | np.generic) else None


def is_plain(array):
    """Whether it is a tensor of floats of 16 bits or more, of whole bytes of integers, or of bool."""
    return array is not None and (array.dtype.isbuiltin == 1 and array.dtype.kind in "fiub" or is_half(array))


def is_half(array):
    return array.dtype.name in ("float16", "bfloat16")


def matches(case, found, expected):
    if found.shape != expected.shape:
        return False
    if expected.dtype.kind in "iub":
        return found.dtype == expected.dtype and np.array_equal(found, expected)
    if expected.dtype.name == "bfloat16":
        found = found.view(expected.dtype) if found.itemsize == expected.itemsize else found
    elif found.dtype != expected.dtype:
        return False
    relative = TOLERANCE_OF_HALVES if is_half(expected) else case.rtol
    absolute = max(case.atol, LEAST_ABSOLUTE_TOLERANCE, 1e-3 if is_half(expected) else 0)
    return np.allclose(found.astype(np.float64), expected.astype(np.float64), relative, absolute, equal_nan=True)


def run(args, case, inputs, outputs, folder):
    """The verdict on one test, and Placeviz's message."""
    graph = case.model.graph
    onnx.save(case.model, folder / "model.onnx")
    command = [args.cli, "run", folder / "model.onnx", "--machine", args.machine]
    for index, (declared, value) in enumerate(zip(graph.input, inputs, strict=False)):
        np.save(folder / f"in{index}.npy", value)
        command += ["--feed", f"{declared.name}={folder}/in{index}.npy"]
    for index, declared in enumerate(graph.output):
        command += ["--fetch", f"{declared.name}={folder}/out{index}.npy"]

    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    if done.returncode != 0:
        names_op = any(node.op_type in done.stderr for node in graph.node) or "cannot run" in done.stderr
        return "refused" if done.returncode > 0 and names_op else "failed", done.stderr.strip()
    if any(node.op_type in RANDOM_OPS for node in graph.node):
        return "random", ""
    is_right = all(matches(case, np.load(folder / f"out{index}.npy"), value) for index, value in enumerate(outputs))
    return "passed" if is_right else "wrong", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cli", help="the path of placeviz-cli")
    parser.add_argument("--machine", default="CPU:0")
    parser.add_argument("--only", default="", help="run only the tests whose names have this in them")
    parser.add_argument("--verbose", action="store_true", help="print each refusal")
    args = parser.parse_args()

    warnings.simplefilter("ignore")
    verdicts = collections.Counter()
    with tempfile.TemporaryDirectory() as folder:
        for case in collect_testcases(None):
            inputs, outputs = ([to_array(value) for value in side] for side in case.data_sets[0])
            if args.only not in case.name or not all(map(is_plain, inputs + outputs)):
                continue
            verdict, message = run(args, case, inputs, outputs, Path(folder))
            verdicts[verdict] += 1
            if verdict in ("wrong", "failed") or (args.verbose and verdict == "refused"):
                print(verdict, case.name, message.rpartition("\n")[2])

    total = verdicts.total()
    print(
        f"onnx {onnx.__version__}: {verdicts['passed']} of {total} pass ({verdicts['passed'] / total:.1%});",
        dict(verdicts),
    )
    return 1 if verdicts["wrong"] or verdicts["failed"] else 0


if __name__ == "__main__":
    sys.exit(main())
