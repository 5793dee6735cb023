#!/usr/bin/env python3
"""Compare inferred shapes with the results of ONNX's own node tests. It needs the package onnx.

usage: check_onnx_shapes.py PLACEVIZ_CLI

A shape may be left unknown, but must not be wrong. The exit status is 1 if one is.
"""

import collections
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
from onnx import numpy_helper
from onnx.backend.test.case.node import collect_testcases

# An input this small may decide a shape, so its value is given.
MAX_GIVEN_SIZE = 16


def is_tensor(value):
    return isinstance(value, np.ndarray | np.generic) and value.dtype != object


def prepare(case):
    """The case's model, without the shapes of its results."""
    model = onnx.ModelProto.FromString(case.model.SerializeToString())
    for declared, value in zip(model.graph.input, case.data_sets[0][0], strict=False):
        if is_tensor(value) and value.size <= MAX_GIVEN_SIZE:
            model.graph.initializer.append(numpy_helper.from_array(np.asarray(value), declared.name))
    held = {tensor.name for tensor in model.graph.initializer}
    open_inputs = [declared for declared in model.graph.input if declared.name not in held]
    del model.graph.input[:]
    model.graph.input.extend(open_inputs)
    for declared in model.graph.output:
        if declared.type.HasField("tensor_type"):
            declared.type.tensor_type.ClearField("shape")
    return model


def judge(shape, value):
    if shape is None:
        return "unknown"
    if len(shape) != value.ndim or any(size not in (-1, real) for size, real in zip(shape, value.shape, strict=True)):
        return "wrong"
    return "unknown" if -1 in shape else "right"


def check(cli, case, path):
    model = prepare(case)
    onnx.save(model, path)
    node = model.graph.node[0]
    done = subprocess.run([cli, "explain", path, node.name or node.output[0], "--json"], capture_output=True)
    tensors = json.loads(done.stdout).get("tensors", {})
    for declared, value in zip(model.graph.output, case.data_sets[0][1], strict=False):
        if is_tensor(value):
            yield judge(tensors.get(declared.name, {}).get("shape"), value)


def main(cli):
    verdicts = collections.defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        for case in collect_testcases(None):
            if len(case.model.graph.node) == 1:
                for verdict in check(cli, case, Path(folder, "model.onnx")):
                    verdicts[verdict].append(case)
    print({verdict: len(cases) for verdict, cases in verdicts.items()})
    print("Unknown:", *sorted({case.model.graph.node[0].op_type for case in verdicts["unknown"]}))
    print("Wrong:", *(case.name for case in verdicts["wrong"]))
    return 1 if verdicts["wrong"] else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
