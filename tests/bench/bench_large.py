#!/usr/bin/env python3
"""Time the command line and the window on large graphs, and print the tables of docs/performance.md.

Needs Xvfb. GRAPH is a binary GraphDef. With --oracle, the folder of a client.py that times TensorFlow's own placer,
that is timed in the same run.
"""

import argparse
import importlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

DEVICES = [f"/job:localhost/replica:0/task:0/device:{name}" for name in ("CPU:0", "GPU:0")]
ROUNDS = 5
PEER_ROUNDS = 31
GRAPH_NODE, NODE_NAME, NODE_OP, NODE_INPUT, NODE_ATTR = 1, 1, 2, 3, 5


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, payload: bytes) -> bytes:
    return varint(number << 3 | 2) + varint(len(payload)) + payload


def fields(message: bytes) -> Iterator[tuple[int, bytes]]:
    """Of a message that has only strings and messages, each with a one-byte tag."""
    at = 0
    while at < len(message):
        number, length, shift = message[at] >> 3, 0, 0
        while True:
            at += 1
            length |= (message[at] & 127) << shift
            shift += 7
            if message[at] < 128:
                break
        yield number, message[at + 1 : at + 1 + length]
        at += 1 + length


def move_colocation(attr: bytes, scope: bytes) -> bytes:
    (_, key), (_, value) = fields(attr)
    if key != b"_class":
        return attr
    labels = [label.replace(b"loc:@", b"loc:@" + scope) for _, label in fields(next(fields(value))[1])]
    return field(1, key) + field(2, field(1, b"".join(field(2, label) for label in labels)))


def move_node(node: bytes, scope: bytes) -> bytes:
    parts = []
    for number, payload in fields(node):
        if number in (NODE_NAME, NODE_INPUT):
            payload = b"^" + scope + payload[1:] if payload.startswith(b"^") else scope + payload
        parts.append(field(number, move_colocation(payload, scope) if number == NODE_ATTR else payload))
    return b"".join(parts)


def tenfold(graph: bytes) -> bytes:
    nodes = [node for number, node in fields(graph) if number == GRAPH_NODE]
    return b"".join(field(GRAPH_NODE, move_node(node, b"t%d/" % i)) for i in range(10) for node in nodes)


def flat_graph(inputs: list[int | None]) -> bytes:
    """Node i is a Placeholder, or negates node inputs[i]."""
    nodes = []
    for i, source in enumerate(inputs):
        op, attr = (b"Placeholder", b"dtype") if source is None else (b"Neg", b"T")
        read = b"" if source is None else field(NODE_INPUT, b"n%d" % source)
        float32 = field(NODE_ATTR, field(1, attr) + field(2, b"\x30\x01"))
        nodes.append(field(GRAPH_NODE, field(NODE_NAME, b"n%d" % i) + field(NODE_OP, op) + read + float32))
    return b"".join(nodes)


def place(build: Path, graph: Path) -> tuple[float, float]:
    """The processor time of the whole process in milliseconds, and its peak in megabytes."""
    command = [str(build / "app/placeviz-cli"), "place", str(graph), "--machine", "CPU:0,GPU:0=planned"]
    _, status, usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).pid, 0)
    assert status == 0
    peak = subprocess.run(["time", "-f", "%M", *command], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE).stderr
    return 1000 * (usage.ru_utime + usage.ru_stime), int(peak.split()[-1]) * 1024 / 1e6


def time_tensorflow(oracle: Path, graph: Path) -> float:
    sys.path.insert(0, str(oracle))
    runs = importlib.import_module("client").Oracle().place(graph.read_bytes(), DEVICES, True, ROUNDS)["cpu_ms"]
    return float(statistics.median(run["parse"] + run["import"] + run["place"] for run in runs))


def compare_placing(build: Path, graph: Path, oracle: Path) -> float:
    theirs = time_tensorflow(oracle, graph)
    return statistics.median(place(build, graph)[0] for _ in range(ROUNDS)) / theirs


def window(build: Path, graph: Path, mode: str) -> Any:
    command = [str(build / "tests/bench-window"), str(graph), str(time.monotonic_ns() // 1000), mode]
    # By way of another process, or the peak would start from this one's.
    return json.loads(subprocess.run(["time", "-o", os.devnull, *command], stdout=subprocess.PIPE, check=True).stdout)


def measure_start(build: Path, graph: Path) -> list[float]:
    rounds = []
    for _ in range(ROUNDS):
        launch = window(build, graph, "launch")
        rounds.append((*place(build, graph), launch["launch_ms"], launch["peak_mb"]))
    return [statistics.median(column) for column in zip(*rounds)]


def print_spread(title: str, times: list[float]) -> None:
    times = sorted(times)
    figures = (statistics.median(times), times[int(0.95 * len(times))], times[-1])
    print(f"| {title} | {len(times)} | " + " | ".join(f"{figure:.1f}" for figure in figures) + " |")


def run(build: Path, graph: Path, oracle: Path | None, scratch: Path) -> None:
    made = {
        "One node": flat_graph([None]),
        graph.stem: graph.read_bytes(),
        "Ten times that": tenfold(graph.read_bytes()),
        "A chain of 100,000": flat_graph([None, *range(99_999)]),
        "50,000 consumers of one node": flat_graph([None, *[0] * 50_000]),
        "50,000 unconnected nodes": flat_graph([None] * 50_000),
    }
    print("| Graph | place, ms | place, MB | Launch, ms | Launch, MB |\n|---|---|---|---|---|")
    starts = {}
    for title, content in made.items():
        (scratch / title).write_bytes(content)
        starts[title] = measure_start(build, scratch / title)
        print(f"| {title} | " + " | ".join(f"{figure:.0f}" for figure in starts[title]) + " |")
    growth = [large / small for large, small in zip(starts["Ten times that"], starts[graph.stem])]
    print("| Growth | " + " | ".join(f"×{figure:.1f}" for figure in growth) + " |\n")

    if oracle:
        ratios = [compare_placing(build, graph, oracle) for _ in range(PEER_ROUNDS)]
        print(f"place ÷ TensorFlow: {statistics.median(ratios):.3f}, from {min(ratios):.3f} to {max(ratios):.3f}\n")

    explored = window(build, graph, "explore")
    print("| | Samples | Median, ms | 95%, ms | Slowest, ms |\n|---|---|---|---|---|")
    print_spread("From a right-click choice to the repaint", explored["choices_ms"])
    print_spread("From a device's digit key to the repaint", explored["keys_ms"])
    print_spread("Opening a group", explored["openings_ms"])
    print_spread("A frame, groups closed", explored["closed_frames_ms"])
    print_spread("A frame, all open", explored["open_frames_ms"])
    print_spread("A frame of one node", window(build, scratch / "One node", "explore")["closed_frames_ms"])
    chain = window(build, scratch / "A chain of 100,000", "scroll")
    print_spread("A frame of a log of 100,000 rows", chain["scroll_frames_ms"])
    print(f"\nOpening all groups: {explored['open_all_ms']:.0f} ms\n")

    edited = window(build, graph, "edit")
    print("| On 2,000 selected nodes | Busy, ms |\n|---|---|")
    for action in ("colocate", "group", "duplicate", "delete"):
        print(f"| {action.title()} | {edited[action]:.0f} |")
    print(f"\nAfter 200 edits of one node: {edited['edited_peak_mb']:.0f} MB, {edited['undo_steps']} steps to undo")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("graph", type=Path)
    parser.add_argument("--oracle", type=Path)
    parser.add_argument("--build", type=Path, default=Path(__file__).resolve().parents[2] / "build")
    arguments = parser.parse_args()

    server = subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "2400x1500x24"], stdout=subprocess.PIPE
    )
    assert server.stdout
    try:
        with tempfile.TemporaryDirectory() as scratch:
            display = ":" + server.stdout.readline().decode().strip()
            os.environ.update(DISPLAY=display, XDG_STATE_HOME=scratch, GSETTINGS_BACKEND="memory", NO_AT_BRIDGE="1")
            run(arguments.build, arguments.graph, arguments.oracle, Path(scratch))
    finally:
        server.terminate()


if __name__ == "__main__":
    main()
