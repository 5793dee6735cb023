#!/usr/bin/env python3
"""Write tests/data/onnx-runs.jsonl.gz: the models of onnx_run_cases.txt, with ONNX Runtime's results.

Needs onnx and onnxruntime. The head of that file says how a case is written.
"""

import base64
import gzip
import io
import json
import re
import zlib
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

HERE = Path(__file__).parent
USUAL_OPSET = 18
IR_VERSION = 10

TYPES = {"f": np.float32, "p": np.float32, "d": np.float64, "h": np.float16, "i": np.int64, "j": np.int32}
TYPES |= {"u": np.uint8, "s": np.int8, "b": np.bool_}


def draw(random, kind, limit, shape):
    dtype = TYPES[kind]
    if kind == "p":
        return random.uniform(0.1, 0.9, shape).astype(dtype)
    if np.issubdtype(dtype, np.floating):
        return random.uniform(-2, 2, shape).astype(dtype)
    if limit:
        return random.integers(limit, size=shape).astype(dtype)
    low, high = {"u": (0, 256), "s": (-64, 64), "b": (0, 2)}.get(kind, (-9, 10))
    return random.integers(low, high, shape).astype(dtype)


def read_tensors(text, random):
    """The inputs and the initialisers, by name."""
    inputs, weights = {}, {}
    for name, kind, limit, dims, values in re.findall(r"(\w+):([a-zA-Z])(\d*)\[([\d,]*)\](?:=(\S+))?", text):
        shape = [int(size) for size in dims.split(",") if size]
        if values:
            value = np.array([float(number) for number in values.split(",")]).astype(TYPES[kind.lower()]).reshape(shape)
        else:
            value = draw(random, kind.lower(), int(limit or 0), shape)
        (weights if kind.isupper() else inputs)[name] = value
    return inputs, weights


def make_model(body, opset, inputs, weights):
    header = f'<ir_version: {IR_VERSION}, opset_import: ["" : {opset}, "com.microsoft" : 1]>'
    model = onnx.parser.parse_model(f"{header} test () => () {{ {body} }}")
    graph = model.graph
    for name, value in inputs.items():
        graph.input.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(value.dtype), value.shape)
        )
    graph.initializer.extend(numpy_helper.from_array(value, name) for name, value in weights.items())
    outputs = [name for node in graph.node for name in node.output if name.startswith("y")]
    graph.output.extend(onnx.ValueInfoProto(name=name) for name in outputs)
    return model


def encode(array):
    file = io.BytesIO()
    np.save(file, array)
    return base64.b64encode(file.getvalue()).decode()


def make_case(text):
    title, tensors, body = text.split("\n", 2)
    name, *words = title.split()
    settings = {key: int(value) for key, value in (word.split("=") for word in words)}
    inputs, weights = read_tensors(tensors, np.random.default_rng(zlib.crc32(name.encode())))
    model = make_model(body, settings.pop("opset", USUAL_OPSET), inputs, weights)

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.log_severity_level = 3
    results = onnxruntime.InferenceSession(model.SerializeToString(), options).run(None, inputs)
    return settings | {
        "name": name,
        "model": base64.b64encode(model.SerializeToString()).decode(),
        "feeds": {key: encode(value) for key, value in inputs.items()},
        "expect": {output.name: encode(value) for output, value in zip(model.graph.output, results, strict=True)},
    }


def main():
    texts = (HERE / "onnx_run_cases.txt").read_text().strip().split("\n\n")
    lines = [json.dumps(make_case(text)) + "\n" for text in texts if not text.startswith("#")]
    (HERE.parent / "data/onnx-runs.jsonl.gz").write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main()
