"""From a model and its inputs to a GraphDef."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from ._errors import PlacevizError

KERAS_INPUTS = ("x", "y", "sample_weight")
COLOCATION_PREFIX = b"loc:@"


@dataclass
class Trace:
    graph_def: bytes
    name: str
    is_compiled: bool
    may_be_compiled_with_gpu: bool = False


def check_keras() -> None:
    if not keras.__version__.startswith("3.") or keras.backend.backend() != "tensorflow":
        raise PlacevizError(
            f"Placeviz needs Keras 3 on TensorFlow, but this is Keras {keras.__version__} "
            f"on {keras.backend.backend()}. KERAS_BACKEND=tensorflow chooses the backend."
        )


def make_spec(value: Any, name: str, batch_size: int | None) -> Any:
    """As in `fit`, floats of a NumPy array become Keras's own."""
    if value is None:
        return None
    if isinstance(value, (tf.SparseTensor, tf.RaggedTensor)):
        return tf.type_spec_from_value(value)
    if isinstance(value, (tf.Tensor, tf.TensorSpec, tf.Variable)):
        shape, dtype = list(value.shape), value.dtype
    else:
        array = np.asarray(value)
        shape = list(array.shape)
        dtype = {"f": keras.config.floatx(), "O": tf.string, "S": tf.string, "U": tf.string}.get(
            array.dtype.kind, array.dtype
        )
    if batch_size is not None and shape:
        shape[0] = batch_size
    return tf.TensorSpec(shape, dtype, name=re.sub(r"\W", "_", name, flags=re.ASCII))


def make_specs(value: Any, name: str, batch_size: int | None) -> Any:
    """A list of numbers or of texts is one input, and a list of arrays is several."""
    if isinstance(value, dict):
        return {key: make_specs(item, str(key), batch_size) for key, item in value.items()}
    is_structure = isinstance(value, (list, tuple)) and any(hasattr(leaf, "shape") for leaf in tf.nest.flatten(value))
    if not is_structure:
        return make_spec(value, name, batch_size)
    specs = [make_specs(item, f"{name}_{index}", batch_size) for index, item in enumerate(value)]
    return specs if isinstance(value, list) else tuple(specs)


def gather_keras_inputs(inputs: tuple[Any, ...], named: dict[str, Any]) -> dict[str, Any]:
    given = {**dict(zip(KERAS_INPUTS, inputs)), **named}
    if len(inputs) > len(KERAS_INPUTS) or "x" not in given or not set(given) <= set(KERAS_INPUTS):
        raise PlacevizError("A Keras model is captured with x, and for training with y and perhaps sample_weight.")

    if isinstance(given["x"], tf.data.Dataset):
        batch = next(iter(given["x"]))
    elif isinstance(given["x"], keras.utils.PyDataset):
        batch = given["x"][0]
    else:
        return given
    return dict(zip(KERAS_INPUTS, keras.utils.unpack_x_y_sample_weight(batch)))


@contextlib.contextmanager
def spare_optimiser(model: keras.Model) -> Iterator[None]:
    """Tracing would give a fresh optimiser its slots, which take memory and tie it to these weights."""
    own = model.optimizer
    if not own.built:
        model.optimizer = type(own).from_config(own.get_config())
    try:
        yield
    finally:
        model.optimizer = own


@contextlib.contextmanager
def scope_metrics(model: keras.Model) -> Iterator[None]:
    """Keras leaves their ops outside any name scope, where they would each be taken for a layer."""
    compute_metrics = model.compute_metrics

    def compute_in_scope(*args: Any, **kwargs: Any) -> Any:
        with tf.name_scope("metrics"):
            return compute_metrics(*args, **kwargs)

    object.__setattr__(model, "compute_metrics", compute_in_scope)
    try:
        yield
    finally:
        object.__delattr__(model, "compute_metrics")


def name_variables(function: Any, keras_variables: list[keras.Variable]) -> dict[str, str]:
    """From the name of each placeholder that stands for a variable to the name of that variable."""
    wanted = {id(variable.handle): variable.name.rsplit(":", 1)[0] for variable in function.variables}
    wanted.update({id(variable.handle): variable.path for variable in keras_variables})
    taken = {op.name for op in function.graph.get_operations()}
    names = {}
    for outer, inner in function.graph.captures:
        if id(outer) not in wanted:
            continue
        name, number = wanted[id(outer)], 0
        while name in taken:
            number += 1
            name = f"{wanted[id(outer)]}_{number}"
        taken.add(name)
        names[inner.op.name] = name
    return names


def rename_nodes(graph_def: Any, names: dict[str, str]) -> None:
    """Those nodes have one output, so the inputs that mean them have no port."""
    for node in graph_def.node:
        node.name = names.get(node.name, node.name)
        node.input[:] = [names.get(source, source) for source in node.input]
        if "_class" in node.attr:
            ties = [tie[len(COLOCATION_PREFIX) :].decode() for tie in node.attr["_class"].list.s]
            node.attr["_class"].list.s[:] = [COLOCATION_PREFIX + names.get(tie, tie).encode() for tie in ties]


def write_graph(function: Any, keras_variables: list[keras.Variable]) -> bytes:
    graph_def = function.graph.as_graph_def(add_shapes=True)
    rename_nodes(graph_def, name_variables(function, keras_variables))
    return bytes(graph_def.SerializeToString())


def trace_training(model: keras.Model, specs: dict[str, Any]) -> bytes:
    if not model.compiled or model.optimizer is None:
        raise PlacevizError("To capture a training step, first compile the model with an optimiser and a loss.")
    if model.loss is not None and specs.get("y") is None:
        raise PlacevizError("To capture a training step, also pass the targets: capture(model, x, y, train=True).")

    data = keras.utils.pack_x_y_sample_weight(*map(specs.get, KERAS_INPUTS))
    with spare_optimiser(model), scope_metrics(model):
        function = tf.function(lambda data: model.train_step(data), autograph=False).get_concrete_function(data)
        return write_graph(function, model.variables + model.metrics_variables + model.optimizer.variables)


def trace_keras(model: keras.Model, given: dict[str, Any], train: bool, batch_size: int | None) -> Trace:
    specs = {name: make_specs(value, name, batch_size) for name, value in given.items()}
    if train:
        graph_def = trace_training(model, specs)
    else:
        function = tf.function(lambda x: model.predict_step((x,)), autograph=False).get_concrete_function(specs["x"])
        graph_def = write_graph(function, model.variables)

    layers = model._flatten_layers()
    return Trace(
        graph_def,
        name=f"{model.name}-{'training' if train else 'inference'}",
        is_compiled=bool(model.jit_compile),
        may_be_compiled_with_gpu=not tf.config.list_physical_devices("GPU") and all(one.supports_jit for one in layers),
    )


def trace(model: Any, inputs: tuple[Any, ...], named: dict[str, Any], train: bool, batch_size: int | None) -> Trace:
    if isinstance(model, keras.Model):
        check_keras()
        return trace_keras(model, gather_keras_inputs(inputs, named), train, batch_size)
    if not hasattr(model, "get_concrete_function"):
        raise PlacevizError(f"capture takes a Keras 3 model or a tf.function, and not a {type(model).__name__}.")
    if train or batch_size is not None:
        raise PlacevizError("train and batch_size are for a Keras model. A tf.function is captured as it is called.")

    function = model.get_concrete_function(*inputs, **named)
    name = re.sub(r"\W", "", getattr(model, "__name__", "")) or "function"
    return Trace(write_graph(function, []), name, is_compiled=bool(getattr(model, "_jit_compile", False)))
