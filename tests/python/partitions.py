"""TensorFlow's own record of where it ran each op."""

import re
from dataclasses import dataclass

import tensorflow as tf
from tensorflow.python.eager import context

PRODUCTS = re.compile("MatMul|Einsum|Conv2D")


@dataclass
class Op:
    name: str
    type: str
    device: str

    def is_in(self, layer):
        """Some versions of Keras add a number to a layer's scope."""
        return re.search(rf"/{layer}(_\d+)?/", f"/{self.name}") is not None


def shorten(device):
    return device.rsplit("device:")[-1]


def record_ops(work):
    """Returns what `work` returns, and the ops in the partition graphs of the functions that it ran."""
    context.enable_run_metadata()
    try:
        # The first function to be recorded brings along the graphs of those that ran before.
        tf.function(tf.negative)(tf.constant(1))
        context.export_run_metadata()
        result = work()
        functions = context.export_run_metadata().function_graphs
    finally:
        context.disable_run_metadata()
    nodes = [node for function in functions for graph in function.partition_graphs for node in graph.node]
    return result, [Op(node.name, node.op, shorten(node.device)) for node in nodes]


def find_products(ops, layer, in_gradient):
    """The devices of a layer's products and convolutions."""
    return {
        op.device
        for op in ops
        if PRODUCTS.search(op.type) and op.is_in(layer) and ("gradient_tape/" in op.name) == in_gradient
    }


def find_homes(variables):
    return {shorten(variable.handle.device) for variable in variables}


def find_slots(optimiser, layer):
    prefixes = tuple(weight.path.replace("/", "_") + "_" for weight in layer.trainable_weights)
    return [variable for variable in optimiser.variables if variable.name.startswith(prefixes)]


def count_updates(ops, device):
    return sum(op.type == "AssignSubVariableOp" and op.device == device for op in ops)
