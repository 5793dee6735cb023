"""ResNet-50 and MiniLM with seeded weights, each as a PyTorch function and as a GraphDef. Needs torch and numpy.

Both graphs take "input" and give "output". The peer is written as for speed: batch norm is folded into the
convolutions, and attention is PyTorch's fused one.
"""

from collections.abc import Callable, Sequence

import numpy as np
import torch
from graph_writer import FLOAT, INT32, Graph, flag_attr, integers_attr, text_attr, type_attr
from torch.nn import functional

# A node of the graph, and the function that gives the same in PyTorch.
Layer = Callable[[torch.Tensor], torch.Tensor]
Pair = tuple[str, Layer]


class Model:
    """`example` is an input for the graph, `torch_example` the same for `run`, which works on the device."""

    example: np.ndarray
    torch_example: torch.Tensor
    run: Layer

    def __init__(self, device: str) -> None:
        self.device = device
        self.rng = np.random.default_rng(0)
        self.graph = Graph()

    def draw(self, shape: Sequence[int], low: float, high: float) -> np.ndarray:
        return self.rng.uniform(low, high, shape).astype(np.float32)

    def draw_weights(self, shape: Sequence[int]) -> np.ndarray:
        limit = float(3 / np.prod(shape[:-1])) ** 0.5
        return self.draw(shape, -limit, limit)

    def constant(self, values: np.ndarray) -> str:
        return self.graph.floats(values.shape, values.tobytes())

    def to_torch(self, values: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(values).contiguous().to(self.device)


def window(stride: int, padding: int) -> dict[str, bytes]:
    return {
        "strides": integers_attr([1, stride, stride, 1]),
        "padding": text_attr("EXPLICIT"),
        "explicit_paddings": integers_attr([0, 0, *[padding] * 4, 0, 0]),
    }


class ResNet(Model):
    STAGES = ((64, 3), (128, 4), (256, 6), (512, 3))
    EPSILON = 1e-4  # the default of FusedBatchNormV3

    def __init__(self, device: str, batch: int) -> None:
        super().__init__(device)
        self.example = self.draw((batch, 224, 224, 3), -1, 1)
        self.torch_example = torch.from_numpy(self.example).permute(0, 3, 1, 2).contiguous()
        self.run = self.build(self.graph.placeholder("input", FLOAT, self.example.shape))

    def conv_norm(self, x: str, side: int, n_in: int, n_out: int, stride: int) -> Pair:
        weights = self.draw_weights((side, side, n_in, n_out))
        statistics = [self.draw([n_out], *span) for span in [(0.8, 1.2), (-0.1, 0.1), (-0.1, 0.1), (0.8, 1.2)]]
        x = self.graph.add("Conv2D", [x, self.constant(weights)], **window(stride, side // 2))
        inputs = [x, *map(self.constant, statistics)]
        x = self.graph.add("FusedBatchNormV3", inputs, U=type_attr(FLOAT), is_training=flag_attr(False))

        scale, offset, mean, variance = statistics
        gain = scale / np.sqrt(variance + self.EPSILON)
        kernel = self.to_torch((weights * gain).transpose(3, 2, 0, 1))
        bias = self.to_torch(offset - mean * gain)
        return x, lambda image: functional.conv2d(image, kernel, bias, stride, side // 2)

    def block(self, x: str, n_in: int, width: int, stride: int) -> Pair:
        add = self.graph.add
        shortcut, skip = self.conv_norm(x, 1, n_in, 4 * width, stride) if n_in != 4 * width else (x, lambda y: y)
        x, narrow = self.conv_norm(x, 1, n_in, width, 1)
        x, look = self.conv_norm(add("Relu", [x]), 3, width, width, stride)
        x, widen = self.conv_norm(add("Relu", [x]), 1, width, 4 * width, 1)
        x = add("Relu", [add("AddV2", [x, shortcut])])
        return x, lambda image: widen(look(narrow(image).relu_()).relu_()).add_(skip(image)).relu_()

    def build(self, x: str) -> Layer:
        add = self.graph.add
        x, stem = self.conv_norm(x, 7, 3, 64, 2)
        x = add("MaxPool", [add("Relu", [x])], ksize=integers_attr([1, 3, 3, 1]), **window(2, 1))
        blocks, channels = [], 64
        for width, n_blocks in self.STAGES:
            for serial in range(n_blocks):
                x, block = self.block(x, channels, width, 2 if serial == 0 and width > 64 else 1)
                blocks.append(block)
                channels = 4 * width
        classes = self.draw((channels, 1000), -0.05, 0.05)
        add("MatMul", [add("Mean", [x, self.graph.integers([1, 2])]), self.constant(classes)], "output")
        dense = self.to_torch(classes)

        def run(image: torch.Tensor) -> torch.Tensor:
            y = functional.max_pool2d(stem(image).relu_(), 3, 2, 1)
            for layer in blocks:
                y = layer(y)
            return y.mean((2, 3)) @ dense

        return run


class MiniLm(Model):
    """The sizes are those of all-MiniLM-L6-v2. Between the attentions, the graph has a row for each token."""

    N_BLOCKS, WIDTH, N_HEADS, HIDDEN, VOCABULARY = 6, 384, 12, 1536, 30522
    LENGTH = 128
    EPSILON = 1e-12

    def __init__(self, device: str, batch: int) -> None:
        super().__init__(device)
        self.batch = batch
        self.example = self.rng.integers(0, self.VOCABULARY, (batch, self.LENGTH), np.int32)
        self.torch_example = torch.from_numpy(self.example)
        self.run = self.build(self.graph.placeholder("input", INT32, self.example.shape))

    def reshape(self, x: str, dims: Sequence[int]) -> str:
        return self.graph.add("Reshape", [x, self.graph.integers(dims)])

    def swap_middle_axes(self, x: str) -> str:
        return self.graph.add("Transpose", [x, self.graph.integers([0, 2, 1, 3])])

    def dense(self, x: str, n_in: int, n_out: int) -> Pair:
        weights, offsets = self.draw_weights((n_in, n_out)), self.draw([n_out], -0.1, 0.1)
        x = self.graph.add("BiasAdd", [self.graph.add("MatMul", [x, self.constant(weights)]), self.constant(offsets)])
        matrix, bias = self.to_torch(weights.T), self.to_torch(offsets)
        return x, lambda y: functional.linear(y, matrix, bias)

    def norm(self, x: str) -> Pair:
        gains, offsets = self.draw([self.WIDTH], 0.8, 1.2), self.draw([self.WIDTH], -0.1, 0.1)
        x = self.graph.layer_norm(x, 1, self.constant(gains), self.constant(offsets), self.EPSILON)
        gain, offset = self.to_torch(gains), self.to_torch(offsets)
        return x, lambda y: functional.layer_norm(y, [self.WIDTH], gain, offset, self.EPSILON)

    def gelu(self, x: str) -> str:
        add, filled = self.graph.add, self.graph.filled
        share = add("AddV2", [filled([], 1), add("Erf", [add("RealDiv", [x, filled([], 2**0.5)])])])
        return add("Mul", [add("Mul", [filled([], 0.5), x]), share])

    def attention(self, x: str) -> Pair:
        add = self.graph.add
        heads = [self.batch, self.LENGTH, self.N_HEADS, self.WIDTH // self.N_HEADS]
        names, projections = zip(*(self.dense(x, self.WIDTH, self.WIDTH) for _ in range(3)), strict=True)
        queries, keys, values = (self.swap_middle_axes(self.reshape(name, heads)) for name in names)
        scores = add("BatchMatMulV2", [queries, keys], adj_y=flag_attr(True))
        shares = add("Softmax", [add("Mul", [scores, self.graph.filled([], heads[-1] ** -0.5)])])
        x = self.reshape(self.swap_middle_axes(add("BatchMatMulV2", [shares, values])), [-1, self.WIDTH])
        x, merge = self.dense(x, self.WIDTH, self.WIDTH)

        def run(y: torch.Tensor) -> torch.Tensor:
            parts = [project(y).view(heads).transpose(1, 2) for project in projections]
            return merge(functional.scaled_dot_product_attention(*parts).transpose(1, 2).reshape(y.shape))

        return x, run

    def block(self, x: str) -> Pair:
        attended, attend = self.attention(x)
        x, first_norm = self.norm(self.graph.add("AddV2", [attended, x]))
        hidden, widen = self.dense(x, self.WIDTH, self.HIDDEN)
        narrowed, narrow = self.dense(self.gelu(hidden), self.HIDDEN, self.WIDTH)
        x, second_norm = self.norm(self.graph.add("AddV2", [narrowed, x]))

        def run(y: torch.Tensor) -> torch.Tensor:
            y = first_norm(attend(y).add_(y))
            return second_norm(narrow(functional.gelu(widen(y))).add_(y))

        return x, run

    def build(self, x: str) -> Layer:
        words, places = self.draw((self.VOCABULARY, self.WIDTH), -1, 1), self.draw((self.LENGTH, self.WIDTH), -1, 1)
        types = {"Tparams": type_attr(FLOAT), "Tindices": type_attr(INT32)}
        x = self.graph.add_untyped("Gather", [self.constant(words), x], **types)
        x, first_norm = self.norm(self.reshape(self.graph.add("AddV2", [x, self.constant(places)]), [-1, self.WIDTH]))
        blocks = []
        for _ in range(self.N_BLOCKS):
            x, block = self.block(x)
            blocks.append(block)
        self.graph.add("Mean", [self.reshape(x, [self.batch, -1, self.WIDTH]), self.graph.integers([1])], "output")
        word_table, place_table = self.to_torch(words), self.to_torch(places)

        def run(tokens: torch.Tensor) -> torch.Tensor:
            y = first_norm(functional.embedding(tokens, word_table).add_(place_table))
            for layer in blocks:
                y = layer(y)
            return y.mean(1)

        return run
