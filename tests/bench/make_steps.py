#!/usr/bin/env python3
"""Write full-size Keras models and training steps into FOLDER, as SavedModels with their inputs, for bench_steps.py.

Needs TensorFlow and Keras 3. The weights are Keras's random initial ones.
"""

import argparse
import os
from collections.abc import Callable
from pathlib import Path

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")

import keras  # noqa: E402
import numpy as np  # noqa: E402
import tensorflow as tf  # noqa: E402
from keras import layers  # noqa: E402

VOCABULARY = 8000
N_TOKENS = 128
N_CLASSES = 4

random = np.random.default_rng(0)
Inputs = dict[str, np.ndarray]


def make_transformer() -> keras.Model:
    width, n_heads, n_blocks = 256, 4, 8
    tokens = keras.Input((N_TOKENS,), dtype="int32", name="x")
    x = layers.Embedding(VOCABULARY, width)(tokens)
    for _ in range(n_blocks):
        normal = layers.LayerNormalization()(x)
        x += layers.MultiHeadAttention(n_heads, width // n_heads)(normal, normal)
        x += layers.Dense(width)(layers.Dense(4 * width, "gelu")(layers.LayerNormalization()(x)))
    return keras.Model(tokens, layers.Dense(N_CLASSES)(layers.GlobalAveragePooling1D()(x)))


def make_lstm() -> keras.Model:
    tokens = keras.Input((N_TOKENS,), dtype="int32", name="x")
    x = layers.LSTM(256, return_sequences=True)(layers.Embedding(VOCABULARY, 128)(tokens))
    return keras.Model(tokens, layers.Dense(N_CLASSES)(layers.LSTM(256)(x)))


def convolve_twice(x: keras.KerasTensor, width: int) -> keras.KerasTensor:
    for _ in range(2):
        x = layers.ReLU()(layers.BatchNormalization()(layers.Conv2D(width, 3, padding="same")(x)))
    return x


def make_unet() -> keras.Model:
    x = image = keras.Input((256, 256, 3), name="x")
    skips = []
    for width in (32, 64, 128, 256):
        skips.append(convolve_twice(x, width))
        x = layers.MaxPooling2D()(skips[-1])
    x = convolve_twice(x, 512)
    for skip in reversed(skips):
        x = layers.Conv2DTranspose(skip.shape[-1], 2, strides=2)(x)
        x = convolve_twice(layers.Concatenate()([x, skip]), skip.shape[-1])
    return keras.Model(image, layers.Conv2D(N_CLASSES, 1)(x))


def make_cnn() -> keras.Model:
    x = image = keras.Input((32, 32, 3), name="x")
    for width in (64, 128, 256):
        x = layers.MaxPooling2D()(convolve_twice(x, width))
    return keras.Model(image, layers.Dense(N_CLASSES)(layers.Dense(256, "relu")(layers.Flatten()(x))))


def draw_input(model: keras.Model, batch: int) -> np.ndarray:
    shape = (batch, *model.input_shape[1:])
    if model.input.dtype == "int32":
        return random.integers(0, VOCABULARY, shape, "int32")
    return random.standard_normal(shape, "float32")


def export(model: keras.Model, batch: int, folder: Path) -> Inputs:
    model.export(folder, verbose=False)
    return {"x": draw_input(model, batch)}


def export_training(model: keras.Model, batch: int, folder: Path) -> Inputs:
    inputs = {"x": draw_input(model, batch), "y": random.integers(0, N_CLASSES, batch, "int32")}
    loss_of = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    optimiser = keras.optimizers.Adam()
    optimiser.build(model.trainable_variables)

    @tf.function(input_signature=[tf.TensorSpec(value.shape, value.dtype, key) for key, value in inputs.items()])
    def step(x: tf.Tensor, y: tf.Tensor) -> dict[str, tf.Tensor]:
        with tf.GradientTape() as tape:
            loss = loss_of(y, model(x, training=True))
        optimiser.apply(tape.gradient(loss, model.trainable_variables), model.trainable_variables)
        return {"output_0": loss}

    module = tf.Module()
    module.state = [variable.value for variable in model.variables + optimiser.variables]
    tf.saved_model.save(module, str(folder), {"serving_default": step})
    return inputs


STEPS: dict[str, Callable[[Path], Inputs]] = {
    "transformer": lambda folder: export(make_transformer(), 8, folder),
    "lstm": lambda folder: export(make_lstm(), 32, folder),
    "unet": lambda folder: export(make_unet(), 1, folder),
    "cnn_adam": lambda folder: export_training(make_cnn(), 32, folder),
    "transformer_adam": lambda folder: export_training(make_transformer(), 32, folder),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    for name, write in STEPS.items():
        for key, value in write(folder / name).items():
            np.save(folder / name / f"{key}.input.npy", value)


if __name__ == "__main__":
    main()
