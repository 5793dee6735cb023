"""Makes a Keras model follow a plan.

`tf.device` round a layer moves only its forward pass. So the variables are moved as well, the optimiser creates and
updates each slot beside its weight, and every step is traced under a function that places the gradients.
"""

from __future__ import annotations

import functools
import inspect
import itertools
import warnings
from collections.abc import Callable, Mapping
from typing import Any

import keras
import tensorflow as tf

from ._errors import PlacevizError, XlaWarning
from ._matching import list_members, match_rows
from ._op_devices import OpDevices
from ._tracing import check_keras

HOST = "CPU:0"
MARK = "_is_split_by_placeviz"
XLA_REFUSAL = "jit_compile=True cannot be used with a plan, because XLA cannot span devices."


def wrap(owner: Any, name: str, wrapper: Callable[..., Any]) -> None:
    """From now on, that method of this one object is `wrapper`, which gets the old method as its first argument."""
    method = getattr(owner, name)

    @functools.wraps(method)
    def wrapped(*args: Any, **kwargs: Any) -> Any:
        return wrapper(method, *args, **kwargs)

    object.__setattr__(owner, name, tf.autograph.experimental.do_not_convert(wrapped))


def shorten(device: str) -> str:
    """ "/device:gpu:1" becomes "GPU:1"."""
    try:
        spec = tf.DeviceSpec.from_string(device)
    except ValueError:
        raise PlacevizError(f"'{device}' is no name of a device, such as 'GPU:0'.") from None
    return f"{(spec.device_type or '').upper()}:{spec.device_index or 0}"


def map_devices(table: Mapping[str, str], devices: Mapping[str, str]) -> dict[str, str]:
    substitutes = {shorten(planned): shorten(real) for planned, real in devices.items()}
    return {row: substitutes.get(shorten(device), shorten(device)) for row, device in table.items()}


def check_devices(needed: set[str]) -> None:
    present = [shorten(device.name) for device in tf.config.list_logical_devices()]
    missing = sorted(needed - set(present))
    if missing:
        spare = [device for device in present if device not in needed] or present[-1:]
        substitutes = dict(zip(missing, itertools.cycle(spare)))
        raise PlacevizError(
            f"The plan needs {' and '.join(missing)}, but TensorFlow has only {', '.join(present)}. "
            f"To use other devices instead, pass devices={substitutes}."
        )


def move(variable: keras.Variable, device: str) -> None:
    """TensorFlow keeps int32 on the host, so such a variable stays there."""
    old = variable._value
    if shorten(old.device) == device or old.dtype == tf.int32:
        return
    with tf.init_scope(), tf.device(device):
        new = tf.Variable(
            old.read_value(),
            trainable=old.trainable,
            name=old.name.rsplit(":", 1)[0],
            synchronization=old.synchronization,
            aggregation=old.aggregation,
        )

    # By this an optimiser knows its weights.
    new._unique_id = old._unique_id
    variable._value = new


def get_home(variable: Any) -> str:
    return shorten(variable.handle.device)


def make_slot(
    add_slot: Callable[..., keras.Variable], reference_variable: Any, *args: Any, **kwargs: Any
) -> keras.Variable:
    with tf.init_scope(), tf.device(get_home(reference_variable)):
        return add_slot(reference_variable, *args, **kwargs)


def update_at_home(update: Callable[..., Any], gradient: Any, variable: Any, *args: Any, **kwargs: Any) -> Any:
    with tf.device(get_home(variable)):
        return update(gradient, variable, *args, **kwargs)


def move_slots(optimiser: keras.Optimizer, weights: list[keras.Variable], first_device: str) -> None:
    """Keras names a slot after its weight."""
    homes = {weight.path.replace("/", "_") + "_": get_home(weight) for weight in weights}
    for variable in optimiser.variables:
        prefixes = [prefix for prefix in homes if variable.name.startswith(prefix)]
        move(variable, homes[max(prefixes, key=len)] if prefixes else first_device)


def split_optimiser(optimiser: keras.Optimizer | None, weights: list[keras.Variable], first_device: str) -> None:
    if optimiser is None or hasattr(optimiser, MARK):
        return
    object.__setattr__(optimiser, MARK, True)
    move_slots(optimiser, weights, first_device)
    wrap(optimiser, "add_variable_from_reference", make_slot)
    wrap(optimiser, "update_step", update_at_home)

    # With one replica there is nothing to add up, and yet Keras would lead every gradient through one node.
    object.__setattr__(optimiser, "_all_reduce_sum_gradients", list)
    split_optimiser(getattr(optimiser, "inner_optimizer", None), weights, first_device)


def make_example(tensor: Any) -> Any:
    return tf.zeros([1 if size is None else size for size in tensor.shape], tensor.dtype)


class Split:
    """The hooks in one model."""

    def __init__(self, model: keras.Model, layers: dict[str, str], others: dict[str, str]) -> None:
        self.model, self.layers, self.others = model, layers, others
        self.first_device = next(iter({**layers, **others}.values()))
        self.is_settled = False
        self.op_devices: OpDevices | None = None

    def install(self) -> None:
        model = self.model
        if model.built:
            self.settle()
        object.__setattr__(model, MARK, True)
        model.jit_compile = False
        model.train_function = model.test_function = model.predict_function = None
        wrap(model, "compile", self.compile)
        for step in ("train_step", "test_step", "predict_step"):
            wrap(model, step, self.take_step)

    def settle(self) -> None:
        """Move the variables, and have each layer called on its device."""
        devices = match_rows(self.model, self.layers, self.others)
        homes: dict[int, str] = {}
        for member in list_members(self.model):
            layer = member.layer
            if id(layer) in devices:
                homes.update({id(variable): devices[id(layer)] for variable in layer.variables})
                wrap(layer, "call", functools.partial(self.call_layer, devices.pop(id(layer))))

        for variable in self.model.variables:
            move(variable, homes.get(id(variable), self.first_device))
        self.is_settled = True
        self.split_optimiser()

    def split_optimiser(self) -> None:
        if self.is_settled:
            split_optimiser(getattr(self.model, "optimizer", None), self.model.weights, self.first_device)

    def call_layer(self, device: str, call: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        if self.op_devices is not None:
            self.op_devices.note_call(device)
        with tf.device(device):
            return call(*args, **kwargs)

    def compile(self, compile_model: Callable[..., None], *args: Any, **kwargs: Any) -> None:
        signature = inspect.signature(compile_model)
        arguments = signature.bind(*args, **kwargs).arguments
        if kwargs.get("jit_compile", arguments.get("jit_compile")) not in (None, False, "auto"):
            raise PlacevizError(XLA_REFUSAL)
        compile_model(*args, **kwargs)
        self.model.jit_compile = False
        self.split_optimiser()

    def build_on_host(self, data: Any) -> None:
        x = keras.utils.unpack_x_y_sample_weight(data)[0]
        with tf.init_scope(), tf.device(HOST):
            self.model(tf.nest.map_structure(make_example, x))

    def take_step(self, step: Callable[[Any], Any], data: Any) -> Any:
        if self.model.jit_compile:
            raise PlacevizError(XLA_REFUSAL)
        if not self.is_settled:
            self.build_on_host(data)
            self.settle()
        self.split_optimiser()
        if tf.executing_eagerly():
            return step(data)

        self.op_devices = OpDevices()
        try:
            with self.op_devices.graph.device(self.op_devices):
                return step(data)
        finally:
            self.op_devices = None


def build_model(builder: Callable[[], keras.Model] | keras.Model) -> keras.Model:
    """On the host, since the whole model may not fit on any one GPU."""
    if isinstance(builder, keras.Model):
        return builder
    with tf.device(HOST):
        model = builder()
    if not isinstance(model, keras.Model):
        raise PlacevizError(f"The function has to return a Keras 3 model, and not a {type(model).__name__}.")
    return model


def split(
    builder: Callable[[], keras.Model] | keras.Model,
    layers: Mapping[str, str],
    others: Mapping[str, str],
    devices: Mapping[str, str],
) -> keras.Model:
    check_keras()
    if tf.distribute.has_strategy():
        raise PlacevizError("A plan cannot be applied under a tf.distribute strategy, which places the model itself.")
    if not layers and not others:
        raise PlacevizError("The plan has no layers.")
    layers, others = map_devices(layers, devices), map_devices(others, devices)
    used = {*layers.values(), *others.values()}
    check_devices(used)

    model = build_model(builder)
    if hasattr(model, MARK):
        raise PlacevizError(f"The model '{model.name}' follows a plan already. Build or load it again.")

    # Without a GPU, Keras does not turn XLA on unless it is asked to.
    if model.jit_compile and not tf.config.list_physical_devices("GPU"):
        raise PlacevizError(XLA_REFUSAL)
    Split(model, layers, others).install()
    message = (
        f"'{model.name}' runs on {' and '.join(sorted(used))}, with XLA turned off, since that cannot span devices."
    )
    warnings.warn(message, XlaWarning, stacklevel=3)
    return model
