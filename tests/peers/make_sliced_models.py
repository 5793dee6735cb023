#!/usr/bin/env python3
"""Write two SavedModels whose checkpoints are in slices, and print what TensorFlow computes with them.

FOLDER/sharded_model is saved under MaxShardSizePolicy. FOLDER/partitioned_model has partitioned variables.
"""

import sys
from pathlib import Path

import numpy as np
import tensorflow as tf

MAX_SHARD_BYTES = 400


def write_sharded(folder: Path) -> None:
    model = tf.Module()
    model.cube = tf.Variable(np.arange(2 * 3 * 70, dtype=np.float32).reshape(2, 3, 70))
    model.row = tf.Variable(np.arange(150, dtype=np.int64))
    model.scalar = tf.Variable(0.5)
    read = tf.function(lambda: {"cube": model.cube + model.scalar - 0.5, "row": model.row + 0}, input_signature=[])
    policy = tf.train.experimental.MaxShardSizePolicy(MAX_SHARD_BYTES)
    options = tf.saved_model.SaveOptions(experimental_sharding_callback=policy)
    tf.saved_model.save(model, str(folder), signatures=read, options=options)


def write_partitioned(folder: Path) -> None:
    v1 = tf.compat.v1
    with tf.Graph().as_default(), v1.Session() as session:
        table = v1.get_variable(
            "table",
            initializer=tf.constant(np.arange(15, dtype=np.float32).reshape(3, 5)),
            partitioner=v1.fixed_size_partitioner(2, axis=1),
            use_resource=True,
        )
        scale = v1.placeholder(tf.float32, [], name="scale")
        whole = tf.multiply(table, scale, name="whole")
        session.run(v1.global_variables_initializer())
        session.run([part.assign(part + 100) for part in table])  # so that it differs from its initialiser
        v1.saved_model.simple_save(session, str(folder), inputs={"scale": scale}, outputs={"whole": whole})


def main() -> None:
    for name, write in (("sharded_model", write_sharded), ("partitioned_model", write_partitioned)):
        folder = Path(sys.argv[1]) / name
        write(folder)
        model = tf.saved_model.load(str(folder))
        signature = model.signatures["serving_default"]
        print(name, signature(**{key: tf.constant(1.0) for key in signature.structured_input_signature[1]}))


if __name__ == "__main__":
    main()
