#!/usr/bin/env python3
"""Write tests/data/batches.jsonl.gz: functions with an open batch, and the shapes of their results at one batch.

The graphs record no shapes, and the answers come from calling each function.

usage: make_batch_cases.py      (needs tensorflow)
"""

import gzip
import json
from pathlib import Path

import tensorflow as tf
from google.protobuf import text_format

OUT = Path(__file__).resolve().parents[1] / "data/batches.jsonl.gz"
BATCH = 3


def loop(x):
    return tf.while_loop(lambda i, y: i < 4, lambda i, y: (i + 1, tf.tanh(y)), (0, x))[1]


def tensor_list(x):
    return tf.map_fn(lambda row: row[:5] * 2, tf.transpose(tf.stack([x, x], 2), [1, 0, 2]))


def condition(x):
    return tf.cond(tf.reduce_sum(x) > 0, lambda: x[:, :4], lambda: x[:, 4:])


def whole_call(x):
    return tf.function(lambda y: tf.concat([y, y], 1), experimental_attributes={"_noinline": True})(x)


def compiled_call(x):
    return tf.function(lambda y: tf.reduce_sum(y, 1), jit_compile=True)(x)


def batch_norm(x):
    images = tf.reshape(x, [-1, 2, 2, 2])
    return tf.compat.v1.nn.fused_batch_norm(images, tf.ones(2), tf.zeros(2))


def spectrum(x):
    bins = tf.signal.rfft(x, [16])
    return bins, tf.signal.irfft(bins, [16]), tf.signal.stft(x, 4, 2)


def suppression(x):
    boxes, scores = tf.reshape(x, [-1, 2, 1, 4]), tf.reshape(x, [-1, 2, 4])
    padded = tf.raw_ops.NonMaxSuppressionV4(
        boxes=x[:, :4],
        scores=x[:, 0],
        max_output_size=5,
        iou_threshold=0.5,
        score_threshold=0.0,
        pad_to_max_output_size=True,
    )
    return (*tf.image.combined_non_max_suppression(boxes, scores, 3, 6), *padded)


def strings(x):
    text = tf.strings.lower(tf.strings.as_string(x))
    words = tf.strings.split(tf.strings.reduce_join(text, axis=1, separator=" "))
    return tf.strings.to_hash_bucket_fast(text, 10), words.to_tensor(shape=[None, 6])


def volumes(x):
    volume = tf.reshape(x, [-1, 2, 2, 2, 1])
    return tf.nn.max_pool3d(tf.nn.conv3d(volume, tf.ones([2, 2, 2, 1, 4]), [1] * 5, "SAME"), 2, 2, "VALID")


def iterator(x):
    return next(iter(tf.data.Dataset.from_tensor_slices(x).batch(BATCH)))


def forget_shapes(graph_def):
    for function in graph_def.library.function:
        function.attr.pop("_input_shapes", None)
        function.ClearField("arg_attr")
    for nodes in (graph_def.node, *(function.node_def for function in graph_def.library.function)):
        for node in nodes:
            node.attr.pop("_output_shapes", None)


def make_case(function):
    traced = tf.function(function, autograph=False).get_concrete_function(tf.TensorSpec([None, 8]))
    graph_def = traced.graph.as_graph_def()
    forget_shapes(graph_def)
    results = tf.nest.flatten(traced(tf.ones([BATCH, 8])))
    shapes = {tensor.name: result.shape.as_list() for tensor, result in zip(traced.outputs, results)}
    return {"name": function.__name__, "graph": text_format.MessageToString(graph_def), "shapes": shapes}


def main():
    functions = [loop, tensor_list, condition, whole_call, compiled_call]
    functions += [batch_norm, spectrum, suppression, strings, volumes, iterator]
    lines = "".join(json.dumps({**make_case(function), "batch": str(BATCH)}) + "\n" for function in functions)
    OUT.write_bytes(gzip.compress(lines.encode(), mtime=0))


if __name__ == "__main__":
    main()
