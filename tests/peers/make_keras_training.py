#!/usr/bin/env python3
"""Write tests/data/keras_training: the Adam step of four residual blocks, as a SavedModel without its weights.

Needs TensorFlow 2.19 and Keras 3.15, which adds a number to the scope of every layer.
"""

import shutil
import tempfile
from pathlib import Path

import keras
import tensorflow as tf

WIDTH = 256
N_BLOCKS = 4
FOLDER = Path(__file__).resolve().parents[1] / "data/keras_training"


def build_model() -> keras.Model:
    x = features = keras.Input((WIDTH,), name="features")
    for index in range(N_BLOCKS):
        hidden = keras.layers.Dense(4 * WIDTH, "relu", use_bias=False, name=f"b{index}_up")(x)
        x = x + keras.layers.Dense(WIDTH, use_bias=False, name=f"b{index}_down")(hidden)
    return keras.Model(features, keras.layers.Dense(1, name="head")(x), name="net")


def main() -> None:
    model = build_model()
    optimizer = keras.optimizers.Adam()
    optimizer.build(model.trainable_variables)

    @tf.function(input_signature=[tf.TensorSpec((None, WIDTH), name="x"), tf.TensorSpec((None, 1), name="y")])
    def step(x: tf.Tensor, y: tf.Tensor) -> tf.Tensor:
        with tf.GradientTape() as tape:
            loss = keras.losses.MeanSquaredError()(y, model(x, training=True))
        optimizer.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
        return loss

    module = tf.Module()
    module.weights = [variable.value for variable in model.variables + optimizer.variables]
    with tempfile.TemporaryDirectory() as scratch:
        tf.saved_model.save(module, scratch, signatures=step)
        FOLDER.mkdir(exist_ok=True)
        shutil.copy(Path(scratch) / "saved_model.pb", FOLDER)


if __name__ == "__main__":
    main()
