"""From a model to a graph that the programs understand."""

import json
import sys
import types
from pathlib import Path

import models
import numpy as np
import placeviz
import pytest
import tensorflow as tf
from placeviz._programs import ask_cli

X, Y = models.make_floats(32, 8), models.make_integers(3, 32)


def explain(graph):
    graph.save("step.pb")
    return ask_cli("explain", "step.pb", "--machine=CPU:0,GPU:0=planned")


def list_ops(graph):
    graph.save("step.pb")
    return {node.op for node in tf.compat.v1.GraphDef.FromString(Path("step.pb").read_bytes()).node}


def test_training_has_every_shape_and_variable_but_no_weights():
    model = models.compile_classifier(models.build_perceptron())
    model.get_layer("first").kernel.assign(np.full((8, 16), 1234.5))
    answer = explain(placeviz.capture(model, X, Y, train=True, batch_size=64))

    assert {weight.path for weight in model.weights} <= set(answer["placement"])
    assert any(name.startswith("adam/") and "first_kernel_momentum" in name for name in answer["placement"])
    assert answer["tensors"]["x:0"]["shape"] == [64, 8]
    assert [
        name for name, tensor in answer["tensors"].items() if tensor["bytes"] is None and tensor["dtype"] == "float32"
    ] == []
    assert np.float32(1234.5).tobytes() not in Path("step.pb").read_bytes()
    assert not model.optimizer.built


def test_inference_has_no_gradients():
    model = models.compile_classifier(models.build_perceptron())
    assert "ReluGrad" not in list_ops(placeviz.capture(model, X))
    assert "ReluGrad" in list_ops(placeviz.capture(model, X, Y, train=True))


def test_a_dataset_gives_its_first_batch():
    model = models.compile_classifier(models.build_perceptron())
    graph = placeviz.capture(model, tf.data.Dataset.from_tensor_slices((X, Y)).batch(5), train=True)
    assert explain(graph)["tensors"]["x:0"]["shape"] == [5, 8]


def test_a_subclassed_model_is_captured_before_its_first_call():
    graph = placeviz.capture(models.compile_classifier(models.Tower()), X, Y, train=True)
    assert list(graph.search(gpus=1).layers) == ["base", "second", "last"]


def test_a_function_is_captured_with_its_variables():
    kernel = tf.Variable(tf.ones([8, 4]), name="projection")
    graph = placeviz.capture(tf.function(lambda rows: rows @ kernel), tf.TensorSpec([32, 8]))
    answer = explain(graph)
    assert answer["placement"]["projection"].endswith("GPU:0")
    assert answer["tensors"]["matmul:0"]["shape"] == [32, 4]


def test_what_falls_back_in_a_text_model_is_named():
    graph = placeviz.capture(models.build_text_classifier(), ["a good film", "bad plot"], [1, 0], train=True)
    assert "StringSplitV2" in graph.explain()
    assert list(graph.search(gpus=2).layers)[-3:] == ["embed", "reader", "head"]


def test_a_run_says_that_the_weights_are_missing():
    placeviz.capture(models.build_perceptron(), X).save("step.pb")
    with pytest.raises(placeviz.PlacevizError, match="variables whose values are not in the file"):
        ask_cli("run", "step.pb", "--random-feeds")


def test_advice_against_the_gpu_tells_of_cudnn():
    assert "cuDNN" in placeviz.capture(models.build_text_classifier(), ["a good film"] * 32).explain()


def test_the_window_offers_to_save_where_the_script_runs(monkeypatch):
    window = Path("placeviz")
    window.write_text('#!/bin/sh\ntest -f "$1" && echo "$PLACEVIZ_SAVE_FOLDER" >offered\n')
    window.chmod(0o755)
    monkeypatch.setenv("PLACEVIZ_PROGRAMS", str(Path.cwd()))
    placeviz.capture(models.build_perceptron(), X).show()
    assert Path("offered").read_text() == f"{Path.cwd()}\n"


def test_xla_is_told_of():
    model = models.compile_classifier(models.build_perceptron(), jit_compile=True)
    with pytest.warns(placeviz.XlaWarning, match="compiled with XLA"):
        assert "MatMul" in list_ops(placeviz.capture(model, X, Y, train=True))
    models.compile_classifier(model)
    assert "Where there is a GPU, Keras compiles" in placeviz.capture(model, X, Y, train=True).explain()


@pytest.mark.parametrize(
    ("capture", "message"),
    [
        (lambda model: placeviz.capture(model, X, Y, train=True), "first compile the model"),
        (lambda model: placeviz.capture(models.compile_classifier(model), X, train=True), "also pass the targets"),
        (lambda model: placeviz.capture(model), "is captured with x"),
        (lambda model: placeviz.capture(model.call, X), "not a method"),
        (lambda model: placeviz.capture(model, X).search(gpus=1, card="t5"), "t5"),
        (lambda model: placeviz.capture(model, X, batch_size=10**7).search(gpus=2, memory="100MB"), "fit"),
    ],
)
def test_a_mistake_is_named(capture, message):
    with pytest.raises(placeviz.PlacevizError, match=message):
        capture(models.build_perceptron())


def test_a_notebook_shows_the_picture_and_the_findings(monkeypatch):
    shown = []
    shell = types.SimpleNamespace(kernel=object())
    display = types.SimpleNamespace(display_html=lambda html, raw: shown.append(html))
    graph = placeviz.capture(models.build_text_classifier(), ["a good film"])
    monkeypatch.setitem(sys.modules, "IPython", types.SimpleNamespace(get_ipython=lambda: shell, display=display))
    graph.show()
    assert shown[0].startswith('<img src="data:image/svg+xml;base64,')
    assert "Findings" in shown[0]
    assert "StringLower has no GPU kernel" in shown[0]


def test_a_plan_is_shown_on_the_graph():
    graph = placeviz.capture(models.build_perceptron(), X)
    graph.export("nodes.csv", placeviz.Plan({"first": "GPU:0", "second": "GPU:0", "last": "GPU:1"}))
    [product] = [row for row in Path("nodes.csv").read_text().splitlines() if "/last" in row and ",MatMul," in row]
    assert "GPU:1" in product


def test_a_plan_comes_from_the_command_line():
    placeviz.capture(models.compile_classifier(models.build_perceptron()), X, Y, train=True).save("step.pb")
    ask_cli("place", "step.pb", "--machine=CPU:0,GPU:0,GPU:1", "--layer=second=GPU:1", "--output=plan.json")
    plan = placeviz.load_plan("plan.json")
    assert plan.layers == {"first": "GPU:0", "second": "GPU:1", "last": "GPU:0"}
    plan.save("again.json")
    assert json.loads(Path("again.json").read_text()) == json.loads(Path("plan.json").read_text())


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_may_be_saved_by_any_editor(encoding):
    Path("plan.json").write_text('{\r\n"layers": {"tête": "GPU:1"}\r\n}\r\n', encoding=encoding)
    assert placeviz.load_plan("plan.json").layers == {"tête": "GPU:1"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"layers": {"a": "GPU:0",}}', "line 1 column"),
        ('{"layers": {"a": "GPU:0", "a": "GPU:1"}}', '"a" is there twice'),
        ('{"layers": {"a": 1}}', 'the device of "a"'),
        ('{"layers": {}, "version": 2}', "version 2"),
        ('{"layers": {}, "other": {}}', 'no key "other"'),
        ("[]", "it is no plan"),
    ],
)
def test_a_damaged_plan_is_refused(text, cause):
    Path("plan.json").write_text(text)
    with pytest.raises(placeviz.PlacevizError, match=f"plan.json: .*{cause}"):
        placeviz.load_plan("plan.json")
