"""The programs read .keras and .h5 files through this Python."""

import sys
from pathlib import Path

import keras
import models
import numpy as np
import placeviz
import pytest
from placeviz._programs import ask_cli

PYTHON = f"--python={sys.executable}"
X = models.make_floats(4, 8)


def run(path, *options):
    np.save("x.npy", X)
    answer = ask_cli("explain", path, *options)
    [name] = [name for name in answer["placement"] if name.startswith("serving_default_")]
    ask_cli("run", path, f"--feed={name}=x.npy", "--fetch=output_0=scores.npy")
    return np.load("scores.npy")


@pytest.mark.parametrize("name", ["a model.keras", "model.h5"])
def test_a_file_runs_with_its_weights_until_it_changes(name):
    model = models.build_perceptron()
    model.save(name)
    np.testing.assert_allclose(run(name, PYTHON), model(X), atol=1e-5)

    model.save(name)
    with pytest.raises(placeviz.PlacevizError, match="--python"):
        run(name)


def test_a_plan_goes_from_a_file_back_into_its_model():
    models.build_cnn().save("cnn.keras")
    ask_cli("place", "cnn.keras", PYTHON, "--machine=CPU:0,CPU:1", "--layer=conv2d_1=CPU:1", "--output=plan.json")
    with pytest.warns(placeviz.XlaWarning):
        model = placeviz.load_plan("plan.json").apply(lambda: keras.saving.load_model("cnn.keras"))
    moved = [layer.name for layer in model.layers if layer.weights and "CPU:1" in layer.weights[0].handle.device]
    assert moved == ["conv2d_1"]


@pytest.mark.parametrize("name", ["model.keras", "model.h5"])
def test_safe_mode_stays_on(name):
    leave_trace = keras.layers.Lambda(lambda x: open("trace", "w").close() or x, output_shape=(8,))  # noqa: PTH123, SIM115
    keras.Sequential([keras.Input((8,)), leave_trace]).save(name)
    Path("trace").unlink(missing_ok=True)
    with pytest.raises(placeviz.PlacevizError, match=r"(?s)Lambda.*placeviz\.capture"):
        ask_cli("explain", name, PYTHON)
    assert not Path("trace").exists()


class Doubling(keras.layers.Layer):
    def call(self, x):
        return 2 * x


def test_what_keeps_a_file_from_loading_is_named():
    keras.Sequential([keras.Input((8,)), Doubling()]).save("own.keras")
    with pytest.raises(placeviz.PlacevizError, match=r"own\.keras: .*Could not locate class 'Doubling'"):
        ask_cli("explain", "own.keras", PYTHON)

    Path("cut.keras").write_bytes(Path("own.keras").read_bytes()[:500])
    with pytest.raises(placeviz.PlacevizError, match=r"cut\.keras: it is cut short"):
        ask_cli("explain", "cut.keras", PYTHON)


def test_the_folder_of_the_tensorboard_callback_points_to_capture():
    model = models.compile_classifier(models.build_perceptron())
    model.fit(X, np.zeros(len(X)), verbose=0, callbacks=[keras.callbacks.TensorBoard("logs")])
    with pytest.raises(placeviz.PlacevizError, match=r"placeviz\.capture"):
        ask_cli("explain", "logs")
