#!/usr/bin/env python3
"""Compare --ps-tasks with TensorFlow's replica_device_setter on random training graphs.

usage: check_ps_tasks.py PLACEVIZ_CLI      (needs tensorflow)
"""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import tensorflow.compat.v1 as tf

N_GRAPHS = 40
PARAMETERS = {"VariableV2", "VarHandleOp", "MutableHashTableV2"}
SCOPES = ["", "", "", "/gpu:0", "/job:worker", "/job:ps", "/job:ps/task:0", "/task:1", "/job:chief/cpu:0"]


def build(seed, n_tasks):
    rng = random.Random(seed)
    with tf.Graph().as_default() as graph, tf.device(tf.train.replica_device_setter(n_tasks) if n_tasks else ""):
        x = tf.placeholder(tf.float32, [2, 3])
        for i in range(rng.randint(2, 7)):
            with tf.device(rng.choice(SCOPES)):
                weights = tf.get_variable(f"w{i}", [3, 3], use_resource=rng.random() < 0.5)
            with tf.device(rng.choice(SCOPES)):
                x = tf.nn.relu(tf.matmul(x, weights))
            if rng.random() < 0.2:
                tf.raw_ops.MutableHashTableV2(key_dtype=tf.int64, value_dtype=tf.float32)
        optimizer = rng.choice([tf.train.AdamOptimizer(), tf.train.MomentumOptimizer(0.1, 0.9)])
        optimizer.minimize(tf.reduce_sum(x), tf.train.get_or_create_global_step())
    return graph.as_graph_def()


def expect(seed, n_tasks):
    """Variables as a graph built under the setter has them, and other nodes as the setter answers for them.

    Python also gives a variable's readers and initialisers devices of its own accord. That is not the setter's
    doing, and the placer ties those nodes to the variable anyway.
    """
    setter = tf.train.replica_device_setter(n_tasks)
    devices = {node.name: setter(node) for node in build(seed, 0).node if "_class" not in node.attr}
    return devices | {node.name: node.device for node in build(seed, n_tasks).node if node.op in PARAMETERS}


def main():
    failed = 0
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "graph.pb")
        for seed in range(N_GRAPHS):
            n_tasks = 1 + seed % 4
            path.write_bytes(build(seed, 0).SerializeToString())
            command = [sys.argv[1], "place", path, "--json", "--ps-tasks", str(n_tasks)]
            ours = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)["requests"]
            wrong = [
                (name, device, ours[name]) for name, device in expect(seed, n_tasks).items() if device != ours[name]
            ]
            if wrong:
                print(f"seed {seed}: {len(wrong)} nodes differ (node, TensorFlow, ours): {wrong[:2]}")
                failed += 1
    print(f"{N_GRAPHS - failed} passed, {failed} failed")
    return failed > 0


if __name__ == "__main__":
    sys.exit(main())
