"""From a plan to `model.fit`, on two logical CPUs."""

import keras
import models
import numpy as np
import placeviz
import pytest
import tensorflow as tf
from partitions import count_updates, find_homes, find_products, find_slots, record_ops

pytestmark = pytest.mark.filterwarnings("ignore::placeviz.XlaWarning")

STEPS = 3
BATCH = 4
STRAIGHT = {"GPU:0": "CPU:0", "GPU:1": "CPU:1"}

# What nobody places goes to CPU:0. Only with both mappings is every layer seen to have been moved.
CROSSED = {"GPU:0": "CPU:1", "GPU:1": "CPU:0"}

WITHOUT_PRODUCTS = (keras.layers.Embedding, keras.layers.LayerNormalization, keras.layers.BatchNormalization)

PLAN = placeviz.Plan({"first": "CPU:1", "second": "CPU:0", "last": "CPU:1"})
X, Y = models.make_floats(STEPS * BATCH, 8), models.make_integers(3, STEPS * BATCH)


def fit(model, x, y, **options):
    losses = []
    note = keras.callbacks.LambdaCallback(on_train_batch_end=lambda batch, logs: losses.append(float(logs["loss"])))
    model.fit(x, y, batch_size=BATCH, shuffle=False, verbose=0, callbacks=[note], **options)
    return losses


def assert_layers_are_at(devices, model, ops):
    """`devices` is by layer."""
    optimiser = getattr(model.optimizer, "inner_optimizer", model.optimizer)
    for layer, device in devices.items():
        assert find_homes(layer.weights) == {device}, layer.name
        assert find_homes(find_slots(optimiser, layer)) == {device}, layer.name
        if not isinstance(layer, WITHOUT_PRODUCTS):
            assert find_products(ops, layer.name, in_gradient=False) == {device}, layer.name
            assert find_products(ops, layer.name, in_gradient=True) == {device}, layer.name


def assert_follows_the_plan(model, reference):
    losses, ops = record_ops(lambda: fit(model, X, Y))
    layers = {layer.name: layer for layer in model._flatten_layers()}
    assert_layers_are_at({layers[name]: device for name, device in PLAN.layers.items()}, model, ops)
    np.testing.assert_allclose(losses, fit(reference, X, Y), rtol=1e-5)


@pytest.mark.parametrize(
    ("build", "x", "batch_size", "memory"),
    [
        (models.build_transformer, models.make_integers(8000, STEPS * BATCH, 128), 32, "0.9GB"),
        (models.build_cnn, models.make_floats(STEPS * BATCH, 32, 32, 3), 1024, "1.6GB"),
    ],
    ids=["transformer", "cnn"],
)
def test_a_searched_split_trains_as_the_whole_model_does(build, x, batch_size, memory):
    y = models.make_integers(4, len(x))
    whole = build()
    graph = placeviz.capture(whole, x, y, train=True, batch_size=batch_size)
    plan = graph.search(gpus=2, card="t4", memory=memory)
    assert list(plan.layers) == [layer.name for layer in whole.layers if layer.weights]
    assert set(plan.layers.values()) == {"GPU:0", "GPU:1"}
    expected_losses = fit(whole, x, y)

    for devices in (STRAIGHT, CROSSED):
        model = plan.apply(build, devices=devices)
        losses, ops = record_ops(lambda model=model: fit(model, x, y))
        np.testing.assert_allclose(losses, expected_losses, rtol=1e-5)
        assert len(losses) == STEPS

        layers = [layer for layer in model.layers if layer.weights]
        planned = dict(zip(layers, map(devices.get, plan.layers.values())))
        assert_layers_are_at(planned, model, ops)
        for device in devices.values():
            weights = [weight for layer in layers if planned[layer] == device for weight in layer.trainable_weights]
            assert count_updates(ops, device) == len(weights)


def test_a_split_survives_a_later_compile():
    model = PLAN.apply(models.build_perceptron)
    models.compile_classifier(model, "sgd")
    models.compile_classifier(model, "rmsprop")
    assert_follows_the_plan(model, models.compile_classifier(models.build_perceptron(), "rmsprop"))


def test_a_model_is_split_in_the_middle_of_its_training():
    model, reference = (models.compile_classifier(models.build_perceptron()) for _ in range(2))
    fit(model, X, Y)
    fit(reference, X, Y)
    assert PLAN.apply(model) is model
    assert_follows_the_plan(model, reference)


def test_a_subclassed_model_is_split_when_it_is_built():
    model = models.compile_classifier(PLAN.apply(models.Tower))
    reference = models.compile_classifier(models.Tower())
    assert_follows_the_plan(model, reference)


@pytest.mark.parametrize(
    "make_optimiser",
    [
        lambda: keras.optimizers.AdamW(clipnorm=1, use_ema=True),
        lambda: keras.optimizers.SGD(keras.optimizers.schedules.CosineDecay(0.1, 10), momentum=0.9, global_clipnorm=1),
        lambda: keras.optimizers.Adam(gradient_accumulation_steps=2),
        lambda: keras.optimizers.LossScaleOptimizer(keras.optimizers.Adam()),
        lambda: keras.optimizers.Adafactor(),
        lambda: keras.optimizers.Adagrad(),
    ],
    ids=["adamw", "sgd", "accumulation", "loss-scale", "adafactor", "adagrad"],
)
def test_every_optimiser_keeps_its_slots_beside_their_weights(make_optimiser):
    model = models.compile_classifier(PLAN.apply(models.build_perceptron), make_optimiser())
    assert_follows_the_plan(model, models.compile_classifier(models.build_perceptron(), make_optimiser()))


def test_mixed_precision_is_split():
    keras.config.set_dtype_policy("mixed_float16")
    model = models.compile_classifier(PLAN.apply(models.build_perceptron))
    assert_follows_the_plan(model, models.compile_classifier(models.build_perceptron()))


def test_a_text_model_with_a_loop_is_split():
    x, y = tf.constant(["a good film", "bad plot"] * 6), models.make_integers(2, 12)
    model = placeviz.Plan({"embed": "CPU:0", "reader": "CPU:1", "head": "CPU:0"}).apply(models.build_text_classifier)
    losses, ops = record_ops(lambda: fit(model, x, y))
    assert_layers_are_at({model.get_layer("reader"): "CPU:1", model.get_layer("head"): "CPU:0"}, model, ops)
    np.testing.assert_allclose(losses, fit(models.build_text_classifier(), x, y), rtol=1e-5)


def test_a_split_model_predicts_and_is_saved_as_any_other():
    model = models.compile_classifier(PLAN.apply(models.build_perceptron))
    fit(model, X, Y, validation_data=(X, Y))
    scores, ops = record_ops(lambda: model.predict(X, verbose=0))
    assert find_products(ops, "first", in_gradient=False) == {"CPU:1"}

    model.save("split.keras")
    loaded = keras.saving.load_model("split.keras")
    assert find_homes(loaded.weights) == {"CPU:0"}
    np.testing.assert_allclose(loaded.predict(X, verbose=0), scores, rtol=1e-6)
    np.testing.assert_allclose(model(X), scores, rtol=1e-6)

    model.load_weights("split.keras")
    assert find_homes(model.get_layer("last").weights) == {"CPU:1"}


def test_xla_is_turned_off_and_refused():
    with pytest.warns(placeviz.XlaWarning, match="XLA turned off"):
        model = PLAN.apply(models.build_perceptron)
    assert models.compile_classifier(model, jit_compile="auto").jit_compile is False
    with pytest.raises(placeviz.PlacevizError, match="XLA cannot span devices"):
        models.compile_classifier(model, jit_compile=True)
    with pytest.raises(placeviz.PlacevizError, match="XLA cannot span devices"):
        PLAN.apply(lambda: models.compile_classifier(models.build_perceptron(), jit_compile=True))


def test_a_row_that_matches_no_layer_is_an_error():
    model = models.build_perceptron()
    with pytest.raises(placeviz.PlacevizError, match=r"lacks: 'secnd' \(the model has 'second'\)"):
        placeviz.Plan({"first": "CPU:1", "secnd": "CPU:1"}).apply(model)
    assert find_homes(model.weights) == {"CPU:0"}


def test_a_missing_device_is_an_error():
    with pytest.raises(placeviz.PlacevizError, match="needs GPU:1, but TensorFlow has only CPU:0, CPU:1"):
        placeviz.Plan({"first": "GPU:0", "last": "/gpu:1"}).apply(models.build_perceptron, {"gpu:0": "CPU:0"})
    with pytest.raises(placeviz.PlacevizError, match=str(STRAIGHT)):
        placeviz.Plan({"first": "GPU:0", "last": "GPU:1"}).apply(models.build_perceptron)


def test_a_model_follows_only_one_plan():
    with pytest.raises(placeviz.PlacevizError, match="follows a plan already"):
        PLAN.apply(PLAN.apply(models.build_perceptron))
