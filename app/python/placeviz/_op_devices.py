"""Gives devices to the ops that a step makes outside the calls of its layers, such as their gradients."""

from __future__ import annotations

import math
from typing import Any

import tensorflow as tf

GRADIENT_SCOPE = "gradient_tape/"

# Stands for a size that is not known while tracing, which is mostly the batch.
UNKNOWN_SIZE = 32


def count_elements(tensor: Any) -> int:
    if tensor.shape.rank is None:
        return UNKNOWN_SIZE
    sizes: list[int] = [UNKNOWN_SIZE if size is None else size for size in tensor.shape]
    return math.prod(sizes)


class OpDevices:
    """A device function for one trace of a step."""

    def __init__(self) -> None:
        self.graph = tf.compat.v1.get_default_graph()
        self.scopes: dict[str, str] = {}
        self.captured: dict[Any, Any] = {}

    def note_call(self, device: str) -> None:
        """TensorFlow numbers the name scopes of layers as it sees fit, so they are noted as they come."""
        if tf.compat.v1.get_default_graph() is self.graph:
            self.scopes[tf.get_current_name_scope()] = f"/device:{device}"

    def find_by_scope(self, op: Any) -> str:
        name = op.name.removeprefix(GRADIENT_SCOPE)
        while "/" in name:
            name = name.rsplit("/", 1)[0]
            if name in self.scopes:
                return self.scopes[name]
        return ""

    def find_origin(self, placeholder: Any) -> Any:
        """What a placeholder of a function or a branch stands for; None if it is an input."""
        if placeholder.ref() not in self.captured:
            self.captured.update({inner.ref(): outer for outer, inner in placeholder.graph.captures})
        return self.captured.get(placeholder.ref())

    def find_home(self, tensor: Any) -> str:
        if not tf.is_symbolic_tensor(tensor):
            return str(tensor.device) if tensor.dtype == tf.resource else ""
        if tensor.op.type != "Placeholder":
            return str(tensor.device)
        origin = self.find_origin(tensor)
        return "" if origin is None else self.find_home(origin)

    def follow_inputs(self, op: Any) -> str:
        """An op goes to its variable, or else to the last of its largest inputs, so that the least is copied."""
        homes = [(tensor, self.find_home(tensor)) for tensor in reversed(op.inputs)]
        placed = [(tensor, home) for tensor, home in homes if home]
        if not placed:
            return ""
        return max(placed, key=lambda pair: (pair[0].dtype == tf.resource, count_elements(pair[0])))[1]

    def __call__(self, op: Any) -> str:
        if op.device or op.type == "Placeholder":
            return str(op.device)
        in_layer = self.find_by_scope(op) if op.graph is self.graph else ""
        return in_layer or self.follow_inputs(op)
