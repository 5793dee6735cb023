"""The code that the window copies works as it is pasted. test-cli-keras.c checks that these files are that code."""

import runpy
from pathlib import Path

import models
import placeviz
import pytest
import tensorflow as tf
from partitions import find_homes, find_products, record_ops

TESTS = Path(__file__).resolve().parents[1]


def paste(name, **variables):
    """This process has two CPUs where the code has two GPUs."""
    exec((TESTS / "data/pasted" / name).read_text().replace("GPU:", "CPU:"), variables)
    return variables


def test_the_code_for_keras_splits_the_model_that_it_came_from():
    model = runpy.run_path(TESTS / "peers/make_keras_training.py")["build_model"]()
    model.compile("adam", "mse")
    with pytest.warns(placeviz.XlaWarning):
        model = paste("plan.txt", model=model)["model"]
    _, ops = record_ops(lambda: model.fit(models.make_floats(4, 256), models.make_floats(4, 1), verbose=0))
    for name, device in [("b1_down", "CPU:0"), ("b2_up", "CPU:1")]:
        assert find_homes(model.get_layer(name).weights) == find_products(ops, name, in_gradient=True) == {device}


def test_the_other_code_moves_ops_and_tells_of_unused_pins():
    with_pins = paste("pins.txt")["with_pins"]

    def step(x):
        with tf.name_scope("hidden"):
            x = x @ x
        with tf.name_scope("last"):
            return x @ x

    _, ops = record_ops(lambda: tf.function(with_pins(step))(tf.ones([4, 4])))
    assert find_products(ops, "hidden", in_gradient=False) == {"CPU:1"}
    assert find_products(ops, "last", in_gradient=False) == {"CPU:0"}
    with pytest.warns(UserWarning, match=r"match no op: \['hidden'\]"):
        tf.function(with_pins(tf.negative))(tf.ones([4, 4]))
