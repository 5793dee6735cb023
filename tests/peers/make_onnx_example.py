#!/usr/bin/env python3
"""Write the ONNX example of the Open menu. It needs the package onnx.   usage: make_onnx_example.py OUTPUT

The model is shaped like a small keyword spotter that PyTorch has exported, and whose head was then quantised
dynamically. Its weights are random.
"""

import sys

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

CHANNELS = 16
N_BLOCKS = 5
N_WORDS = 12


class Builder:
    def __init__(self):
        self.nodes = []
        self.weights = []
        self.random = np.random.default_rng(0)

    def hold(self, name, array):
        self.weights.append(numpy_helper.from_array(np.asarray(array), name))
        return name

    def weight(self, name, *shape):
        return self.hold(name, self.random.normal(0, 0.1, shape).astype(np.float32))

    def add(self, name, op, inputs, n_outputs=1, **attributes):
        outputs = [f"{name}_output_{port}" for port in range(n_outputs)]
        self.nodes.append(helper.make_node(op, inputs, outputs, name, **attributes))
        return outputs[0] if n_outputs == 1 else outputs

    def features(self):
        ratio = self.add("/features/Div", "Div", ["imaginary", "real"])
        phase = self.add("/features/Atan", "Atan", [ratio])
        power = self.add("/features/Mul", "Mul", ["real", "real"])
        return self.add("/features/Concat", "Concat", [power, phase], axis=1)

    def block(self, index, x, n_channels):
        scope = f"/blocks.{index}"
        weight = self.weight(f"blocks.{index}.conv.weight", CHANNELS, n_channels, 3, 3)
        bias = self.weight(f"blocks.{index}.conv.bias", CHANNELS)
        x = self.add(f"{scope}/conv/Conv", "Conv", [x, weight, bias], pads=[1, 1, 1, 1])
        x = self.add(f"{scope}/Relu", "Relu", [x])
        return self.add(f"{scope}/pool/MaxPool", "MaxPool", [x], kernel_shape=[2, 2], strides=[2, 2])

    def flatten(self, x):
        x = self.add("/pool/GlobalAveragePool", "GlobalAveragePool", [x])
        shape = self.add("/pool/Shape", "Shape", [x])
        batch = self.add("/pool/Gather", "Gather", [shape, self.hold("first", np.array([0], np.int64))])
        wanted = self.add("/pool/Concat", "Concat", [batch, self.hold("rest", np.array([-1], np.int64))], axis=0)
        return self.add("/pool/Reshape", "Reshape", [x, wanted])

    def head(self, x):
        weight = self.hold("head.weight", self.random.integers(-127, 128, (CHANNELS, N_WORDS), np.int8))
        small, scale, zero = self.add("/head/Quantize", "DynamicQuantizeLinear", [x], 3)
        x = self.add("/head/MatMulInteger", "MatMulInteger", [small, weight, zero])
        x = self.add("/head/Cast", "Cast", [x], to=TensorProto.FLOAT)
        scale = self.add("/head/Mul", "Mul", [scale, self.hold("head.scale", np.float32(0.01))])
        x = self.add("/head/Mul_1", "Mul", [x, scale])
        self.nodes.append(helper.make_node("Softmax", [x], ["words"], "/head/Softmax"))


def main(path):
    builder = Builder()
    x = builder.features()
    for index in range(N_BLOCKS):
        x = builder.block(index, x, CHANNELS if index > 0 else 2)
    builder.head(builder.flatten(x))

    spectrum = ["batch_size", 1, 256, 100]
    inputs = [helper.make_tensor_value_info(name, TensorProto.FLOAT, spectrum) for name in ("real", "imaginary")]
    output = helper.make_tensor_value_info("words", TensorProto.FLOAT, ["batch_size", N_WORDS])
    graph = helper.make_graph(builder.nodes, "keyword_spotter", inputs, [output], builder.weights)
    model = helper.make_model(
        graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)], producer_name="placeviz"
    )
    onnx.checker.check_model(model, full_check=True)
    onnx.save(model, path)


if __name__ == "__main__":
    main(sys.argv[1])
