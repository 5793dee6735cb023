"""Keras models, written as their users would write them."""

import keras
import numpy as np
from keras import layers


def make_integers(below, *shape):
    return np.random.default_rng(0).integers(below, size=shape, dtype="int32")


def make_floats(*shape):
    return np.random.default_rng(0).normal(size=shape).astype("float32")


def compile_classifier(model, optimiser="adam", **options):
    loss = keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    model.compile(optimiser, loss, metrics=["accuracy"], **options)
    return model


def add_block(x, name):
    width = x.shape[-1]
    attended = layers.MultiHeadAttention(4, width // 4, name=f"{name}_attn")(x, x)
    x = layers.LayerNormalization(name=f"{name}_ln1")(x + attended)
    hidden = layers.Dense(4 * width, "gelu", name=f"{name}_ff1")(x)
    return layers.LayerNormalization(name=f"{name}_ln2")(x + layers.Dense(width, name=f"{name}_ff2")(hidden))


def build_transformer(vocabulary=8000, width=256, blocks=8):
    keras.utils.set_random_seed(0)
    ids = keras.Input((None,), dtype="int32", name="ids")
    x = layers.Embedding(vocabulary, width, name="embed")(ids)
    for index in range(blocks):
        x = add_block(x, f"b{index}")
    scores = layers.Dense(4, name="head")(layers.GlobalAveragePooling1D()(x))
    return compile_classifier(keras.Model(ids, scores, name="net"))


def build_cnn():
    """Its layers have no names, so each build has other numbers in them."""
    keras.utils.set_random_seed(0)
    model = keras.Sequential([keras.Input((32, 32, 3))])
    for filters in (32, 64, 64):
        model.add(layers.Conv2D(filters, 3, padding="same"))
        model.add(layers.BatchNormalization())
        model.add(layers.ReLU())
    model.add(layers.GlobalAveragePooling2D())
    model.add(layers.Dropout(0.3))
    model.add(layers.Dense(10))
    return compile_classifier(model)


def build_perceptron():
    """It is not compiled."""
    keras.utils.set_random_seed(0)
    stack = [layers.Dense(16, "relu", name="first"), layers.Dense(16, "relu", name="second")]
    return keras.Sequential([keras.Input((8,)), *stack, layers.Dense(3, name="last")], name="perceptron")


def build_text_classifier():
    keras.utils.set_random_seed(0)
    words = layers.TextVectorization(vocabulary="good bad film plot".split(), output_sequence_length=8, name="words")
    text = keras.Input((), dtype="string", name="text")
    x = layers.LSTM(8, name="reader")(layers.Embedding(6, 8, name="embed")(words(text)))
    return compile_classifier(keras.Model(text, layers.Dense(2, name="head")(x), name="reviews"))


class Tower(keras.Model):
    """It has no weights until it is first called."""

    def __init__(self):
        super().__init__(name="tower")
        keras.utils.set_random_seed(0)
        self.base = keras.Sequential([layers.Dense(16, "relu", name="first")], name="base")
        self.second = layers.Dense(16, "relu", name="second")
        self.last = layers.Dense(3, name="last")

    def call(self, x):
        return self.last(self.second(self.base(x)))
