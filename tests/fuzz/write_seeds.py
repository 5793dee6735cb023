#!/usr/bin/env python3
"""Writes the inputs that each fuzz target starts from.

usage: write_seeds.py PLACEVIZ_CLI FOLDER
"""

import base64
import gzip
import json
import struct
import subprocess
import sys
from pathlib import Path

DATA = Path(__file__).resolve().parents[1] / "data"
MAX_SIZE = 12000

GPU = b"/job:localhost/replica:0/task:0/device:GPU:0"
ERROR = b"""Cannot assign a device for operation a: required incompatible device '%s'. All available devices [%s].
following types and supported devices: MatMul: CPU Colocation members: a (MatMul) [[Node: a = MatMul[T=DT_INT32](b)]]
""" % (GPU, GPU)
CARD = b"[1,0]<stderr>: Created device %s with 9 MB memory: -> device: 0, name: A, pci bus id: 0:1.0" % GPU
TIMELINE = (
    b"""{"traceEvents": [{"name": "process_name", "pid": 1, "args": {"name": "%s Compute"}},
{"ph": "X", "pid": 1, "ts": 5, "dur": 7, "args": {"name": "w", "op": "Const"}}]}"""
    % GPU
)


def graphs(name, stride):
    lines = gzip.decompress((DATA / name).read_bytes()).splitlines()
    return [json.loads(line)["graph"].encode() for line in lines[::stride]]


def onnx_models():
    lines = gzip.decompress((DATA / "onnx.jsonl.gz").read_bytes()).splitlines()
    return [base64.b64decode(json.loads(line)["model"]) for line in lines]


def convert(texts, suffix, folder):
    for text in texts:
        (folder / "in.pbtxt").write_bytes(text)
        out = folder / ("out" + suffix)
        out.unlink(missing_ok=True)
        subprocess.run([sys.argv[1], "place", folder / "in.pbtxt", "-o", out], capture_output=True)
        if out.exists():
            yield out.read_bytes()


def as_function(document):
    return document.replace(b'"runtime": "session"', b'"runtime": "function", "batch": 2')


def array(header, data):
    return b"\x93NUMPY\x01\x00" + struct.pack("<H", len(header)) + header + data


def field(number, payload):
    size, length = len(payload), b""
    while size >= 0x80:
        length, size = length + bytes([size & 0x7F | 0x80]), size >> 7
    return bytes([number << 3 | 2]) + length + bytes([size]) + payload


def list_seeds(folder):
    texts = graphs("functions.jsonl.gz", 2) + graphs("placement.jsonl.gz", 10) + graphs("ops.jsonl.gz", 2)
    texts = [text for text in texts if len(text) < MAX_SIZE]
    wires = list(convert(texts[::2], ".pb", folder))
    logs = [path.read_bytes() for path in (DATA / "logs").iterdir()]
    run = (DATA / "logs/run_metadata.pb").read_bytes()
    signature = field(5, field(1, b"s") + field(2, field(2, field(1, b"y") + field(2, field(1, b"out:0")))))
    metas = [field(1, field(4, b"serve")) + field(2, wire) + signature for wire in wires[-3:]]
    index = (DATA / "module_model/variables/variables.index").read_bytes()
    trace = field(9, field(1, field(1, b"graph_run_metadata_graph"))) + field(8, field(8, field(4, field(2, wires[0]))))
    workload = b"""{"devices": [{"name": "GPU:0", "memory_bytes": 9}], "link": {"latency_us": 1, "bytes_per_us": 5},
        "nodes": [{"name": "a", "inputs": [], "output_bytes": 5, "memory_bytes": 1, "time_us": {"GPU": 4}}]}"""
    return {
        "wire": [*wires, *metas, b"\x08\x01" + field(2, metas[0]), run],
        "text": [*texts, b"meta_graphs { meta_info_def { tags: 'a' } graph_def {" + texts[0] + b"} }"],
        "events": [field(4, wires[0]), field(9, metas[0]), field(8, field(2, run)), field(5, field(1, trace))]
        + [path.read_bytes()[:200] for path in (DATA / "run_tf1").iterdir()],
        "checkpoint": [index] + [index[:size] for size in range(9, len(index))],
        "log": [*logs, ERROR, CARD, TIMELINE, *(path.read_bytes() for path in (DATA / "onnx").iterdir())],
        "onnx": onnx_models(),
        "npy": [
            array(b"{'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }\n", bytes(24)),
            array(b"{'descr': '>i8', 'fortran_order': True, 'shape': (2, 1, 2), }\n", bytes(32)),
        ],
        "device-name": [
            b"/job:a/replica:0/task:1/device:GPU:*",
            b"gpu:0",
            b"CPU:0,GPU:0=planned,/job:ps/cpu:1=cpu",
            b'{"cluster": {"ps": ["a"], "worker": {"1": "b"}}, "task": {"type": "worker", "index": 1}}',
        ],
        "document": [
            (DATA / "version-1.placeviz").read_bytes(),
            (DATA / "version-2.placeviz").read_bytes(),
            *(as_function(document) for document in convert(texts[::4], ".placeviz", folder)),
            workload,
            *wires,
            *convert(texts[1::2], ".placeviz", folder),
        ],
    }


def main():
    folder = Path(sys.argv[2])
    for target, seeds in list_seeds(folder).items():
        (folder / target).mkdir(exist_ok=True)
        for i, seed in enumerate(seeds):
            (folder / target / f"seed-{i}").write_bytes(seed)


if __name__ == "__main__":
    main()
