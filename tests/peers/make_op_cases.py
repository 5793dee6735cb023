#!/usr/bin/env python3
"""Write random small graphs with TensorFlow's value for their node "out", as tests/data has them.

usage: make_op_cases.py OUT.jsonl.gz [--seed N] [--each N] [--scale N]      (needs tensorflow)

They cover what single samples miss: every type, padding and mask, empty tensors, and chains that get fused.
"""

import argparse
import gzip
import json
import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
import numpy as np
import tensorflow as tf
from google.protobuf import text_format

raw = tf.raw_ops
Tensor = Any
Shape = list[int]
FLOATS = ["float32", "float32", "float64"]
NUMBERS = [*FLOATS, "int32", "int64"]
ANY = [*NUMBERS, "bool"]


class Maker:
    def __init__(self, seed: int, scale: int) -> None:
        self.rng = np.random.default_rng(seed)
        self.scale = scale

    def pick(self, *choices: Any) -> Any:
        return choices[self.between(0, len(choices) - 1)]

    def between(self, low: int, high: int) -> int:
        return int(self.rng.integers(low, high + 1))

    def shape(self, low: int = 0, high: int = 4) -> Shape:
        rank = self.between(low, high)
        most = 4 * self.scale if rank < 4 else 4
        return [0 if self.rng.random() < 0.02 else self.between(1, most) for _ in range(rank)]

    def values(self, shape: Shape, dtype: str, low: float = -3, high: float = 3) -> Tensor:
        if dtype == "bool":
            return tf.constant(self.rng.random(shape) < 0.5)
        # Eighths add up exactly, so that cancellation cannot blur a comparison.
        eighths = self.rng.integers(int(low * 8), int(high * 8) + 1, shape)
        return tf.constant(np.asarray(eighths / 8 if dtype in FLOATS else eighths, dtype))

    def indices(self, values: Any, dtype: str | None = None) -> Tensor:
        return tf.constant(np.asarray(values, dtype or self.pick("int32", "int64")))

    def axis(self, rank: int) -> int:
        return self.between(-rank, rank - 1)

    def thinned(self, shape: Shape) -> Shape:
        return [self.pick(1, size, size) for size in shape][self.pick(0, self.between(0, len(shape))) :]

    def binary(self) -> Tensor:
        op = self.pick(*"AddV2 Sub Mul Maximum Minimum SquaredDifference Div FloorDiv FloorMod Pow".split())
        shape, dtype = self.shape(0, 5), self.pick(*NUMBERS)
        x, y = self.values(self.thinned(shape), dtype), self.values(self.thinned(shape), dtype, 0.25, 2)
        return getattr(raw, op)(x=tf.abs(x) if op == "Pow" else x, y=self.pick(y, y if op == "Pow" else -y))

    def cast(self) -> Tensor:
        return raw.Cast(x=self.values(self.shape(), self.pick(*ANY)), DstT=self.pick(*ANY))

    def reduce(self) -> Tensor:
        shape = self.shape(0, 5)
        axes = [axis - self.pick(0, len(shape)) for axis in self.rng.permutation(len(shape))]
        op = getattr(raw, self.pick("Sum", "Mean", "Max", "Min", "Prod"))
        x = self.values(shape, self.pick(*NUMBERS), -1, 1.5)
        return op(input=x, axis=self.indices(axes[: self.between(0, 5)]), keep_dims=self.pick(False, True))

    def arg(self) -> Tensor:
        shape, op = self.shape(1), self.pick(raw.ArgMax, raw.ArgMin)
        x = self.values(shape, self.pick(*ANY), -1, 1)
        return op(input=x, dimension=self.indices(self.axis(len(shape))), output_type=self.pick("int32", "int64"))

    def matmul(self) -> Tensor:
        batch, (m, k, n), dtype = self.shape(0, 3)[:3], self.shape(3, 3), self.pick(*NUMBERS)
        flip_x, flip_y = self.pick(False, True), self.pick(False, True)
        x = self.values(self.thinned([min(size, 4) for size in batch]) + ([k, m] if flip_x else [m, k]), dtype)
        y = self.values(self.thinned([min(size, 4) for size in batch]) + ([n, k] if flip_y else [k, n]), dtype)
        return raw.BatchMatMulV2(x=x, y=y, adj_x=flip_x, adj_y=flip_y)

    def image(self, channels: int, dtype: str) -> Tensor:
        sides = [self.between(1, 7 * self.scale) for _ in range(2)]
        return self.values([self.between(1, 2), *sides, channels], dtype)

    def window(self, layout: str, paddings: list[str]) -> dict[str, Any]:
        padding = self.pick(*paddings)
        options = {"strides": self.spatial(layout, 3), "padding": padding, "data_format": layout}
        if padding == "EXPLICIT":
            pads = [self.between(0, 2) for _ in range(4)]
            options["explicit_paddings"] = [0, 0, *pads, 0, 0] if layout == "NHWC" else [0, 0, 0, 0, *pads]
        return options

    def spatial(self, layout: str, most: int) -> Shape:
        sides = [self.between(1, most), self.between(1, most)]
        return [1, *sides, 1] if layout == "NHWC" else [1, 1, *sides]

    def layout(self, x: Tensor) -> tuple[str, Tensor]:
        return ("NHWC", x) if self.rng.random() < 0.7 else ("NCHW", tf.transpose(x, [0, 3, 1, 2]))

    def conv(self) -> Tensor:
        dtype, groups = self.pick(*FLOATS, "int32"), self.pick(1, 1, 2, 3)
        depth, width = self.between(1, 4 * self.scale), self.between(1, 4 * self.scale)
        layout, x = self.layout(self.image(groups * depth, dtype))
        weights = self.values([self.between(1, 4), self.between(1, 4), depth, groups * width], dtype)
        options = self.window(layout, ["SAME", "VALID", "EXPLICIT"])
        return raw.Conv2D(input=x, filter=weights, dilations=self.spatial(layout, self.pick(1, 2)), **options)

    def depthwise(self) -> Tensor:
        dtype, channels, stride = self.pick(*FLOATS), self.between(1, 5 * self.scale), self.between(1, 3)
        x = self.image(channels, dtype)
        weights = self.values([self.between(1, 4), self.between(1, 4), channels, self.pick(1, 1, 2)], dtype)
        options = self.window("NHWC", ["SAME", "VALID", "EXPLICIT"]) | {"strides": [1, stride, stride, 1]}
        return raw.DepthwiseConv2dNative(input=x, filter=weights, **options)

    def pool(self) -> Tensor:
        if self.rng.random() < 0.1:
            steps = [1, 1, 1, self.pick(2, 3)]
            return raw.MaxPool(input=self.image(6, "float64"), ksize=steps, strides=steps, padding="VALID")
        if self.pick(False, True):
            layout, x = self.layout(self.image(self.between(1, 5), self.pick(*FLOATS)))
            return raw.AvgPool(value=x, ksize=self.spatial(layout, 4), **self.window(layout, ["SAME", "VALID"]))
        layout, x = self.layout(self.image(self.between(1, 5), self.pick(*NUMBERS)))
        options = self.window(layout, ["SAME", "VALID", "EXPLICIT"])
        sizes = [size + 2 * (size > 1) for size in self.spatial(layout, 2)]
        if max(options.get("explicit_paddings", [0])) > 0:
            sizes = [1, 3, 3, 1] if layout == "NHWC" else [1, 1, 3, 3]
        return raw.MaxPool(input=x, ksize=sizes, **options)

    def batch_norm(self) -> Tensor:
        channels = self.between(1, 5)
        layout, x = self.layout(self.image(channels, "float32"))
        scale, offset, mean = (self.values([channels], "float32") for _ in range(3))
        outputs = raw.FusedBatchNormV3(
            x=x,
            scale=scale,
            offset=offset,
            mean=mean,
            variance=self.values([channels], "float32", 0.25, 2),
            epsilon=0.01,
            exponential_avg_factor=self.pick(1.0, 0.25),
            data_format=layout,
            is_training=self.pick(False, True),
        )
        return outputs[self.pick(0, 0, 1, 2)]

    def lrn(self) -> Tensor:
        x = self.image(self.between(1, 9), "float32")
        return raw.LRN(input=x, depth_radius=self.between(0, 5), bias=2, alpha=0.25, beta=self.pick(0.5, 0.75))

    def strided_slice(self) -> Tensor:
        n, dtype = self.between(0, 4), self.pick("int32", "int64")
        x = self.values(self.shape(0, 5), self.pick(*ANY))
        begin, end = (self.indices(self.rng.integers(-5, 6, n), dtype) for _ in range(2))
        strides = self.indices([self.pick(1, 1, 1, 2, 3, -1, -2) for _ in range(n)], dtype)
        masks = {f"{name}_mask": self.between(0, 15) | self.between(0, 15) for name in ["begin", "end"]}
        masks |= {f"{name}_mask": self.between(0, 15) & self.between(0, 15) for name in ["new_axis", "shrink_axis"]}
        masks["ellipsis_mask"] = self.pick(0, 0, 1, 2, 4)
        return raw.StridedSlice(input=x, begin=begin, end=end, strides=strides, **masks)

    def slice(self) -> Tensor:
        shape, dtype = self.shape(), self.pick("int32", "int64")
        begin = [self.between(0, max(size - 1, 0)) for size in shape]
        size = [self.pick(-1, self.between(0, total - start)) for total, start in zip(shape, begin, strict=True)]
        x = self.values(shape, self.pick(*ANY))
        return raw.Slice(input=x, begin=self.indices(begin, dtype), size=self.indices(size, dtype))

    def gather(self) -> Tensor:
        shape = self.shape(1)
        axis = self.between(0, len(shape) - 1)
        batch_dims = self.between(0, axis)
        x = self.values(shape, self.pick(*ANY))
        picks = self.rng.integers(0, max(shape[axis], 1), shape[:batch_dims] + [3, 2][: self.between(0, 2)])
        axis -= self.pick(0, len(shape))
        return raw.GatherV2(params=x, indices=self.indices(picks), axis=self.indices(axis), batch_dims=batch_dims)

    def join(self) -> Tensor:
        shape, dtype, n = self.shape(), self.pick(*ANY), self.between(1, 4)
        if self.pick(False, True):
            return raw.Pack(values=[self.values(shape, dtype) for _ in range(n)], axis=self.axis(len(shape) + 1))
        shape = [*shape, 2]
        axis = self.between(0, len(shape) - 1)
        parts = [self.values([*shape[:axis], self.between(0, 3), *shape[axis + 1 :]], dtype) for _ in range(n + 1)]
        return raw.ConcatV2(values=parts, axis=self.indices(axis - self.pick(0, len(shape))))

    def split(self) -> Tensor:
        shape = self.shape(1)
        x, axis = self.values(shape, self.pick(*ANY)), self.axis(len(shape))
        first = self.between(0, shape[axis])
        return self.pick(
            *self.pick(
                lambda: raw.Unpack(value=x, num=shape[axis], axis=axis) or [x],
                lambda: raw.Split(axis=axis, value=x, num_split=self.between(1, 2)),
                lambda: raw.SplitV(value=x, size_splits=self.indices([first, -1, 0]), axis=axis, num_split=3),
            )()
        )

    def arrange(self) -> Tensor:
        shape, dtype = self.shape(), self.pick(*ANY)
        x, rank = self.values(shape, dtype), len(shape)
        pads = self.rng.integers(0, 3, (rank, 2)) * self.rng.integers(0, 2, (rank, 1))
        return self.pick(
            lambda: raw.Transpose(x=x, perm=self.indices(self.rng.permutation(rank))),
            lambda: raw.Pad(input=x, paddings=self.indices(pads)),
            lambda: raw.PadV2(input=x, paddings=self.indices(pads), constant_values=self.values([], dtype)),
            lambda: raw.Tile(input=x, multiples=self.indices(self.rng.integers(1, 3, rank))),
            lambda: raw.BroadcastTo(input=self.values(self.thinned(shape), dtype), shape=self.indices(shape)),
            lambda: raw.Reshape(tensor=x, shape=self.indices([*shape[2:], -1][::-1])),
            lambda: raw.Squeeze(input=raw.ExpandDims(input=x, axis=self.indices(self.axis(rank + 1)))),
            lambda: raw.Fill(dims=self.indices(shape), value=self.values([], dtype)),
        )()

    def computed_shape(self) -> Tensor:
        x = self.values(self.shape(2), self.pick(*ANY))
        rows = tf.shape(x)[0]
        return self.pick(
            lambda: tf.reshape(x, [tf.reduce_prod(tf.shape(x)[1:]), rows]),
            lambda: tf.transpose(x, tf.range(tf.rank(x) - 1, -1, -1)),
            lambda: x[: tf.cast(tf.cast(rows, "float32") * 0.75, "int32")],
            lambda: tf.fill([tf.argmax(self.values([4], "float32")), 2], tf.size(x)),
            lambda: tf.range(self.between(-9, 9), 40 * rows, self.between(1, 7)),
        )()

    def random(self) -> Tensor:
        shape, dtype = self.indices(self.shape()), self.pick(*FLOATS)
        return raw.RandomUniform(shape=shape, dtype=dtype, seed=self.between(-9, 2**40), seed2=self.between(1, 9))

    def chain(self, x: Tensor | None = None) -> Tensor:
        x = self.values(self.shape(1), self.pick(*FLOATS)) if x is None else x
        shape, dtype, seen = x.shape.as_list(), x.dtype.name, [x]
        for _ in range(self.between(2, 11)):
            fresh = self.values(self.pick(shape[-1:], shape[-1:], self.thinned(shape)), dtype, -1, 1)
            other = self.pick(fresh, fresh, fresh, self.pick(*seen))
            binary = self.pick(tf.add, tf.add, tf.subtract, tf.subtract, tf.maximum)
            x = self.pick(
                partial(binary, x, other),
                partial(binary, other, x),
                partial(tf.multiply, x, fresh),
                partial(self.pick(tf.nn.relu, tf.nn.relu6, tf.negative, partial(tf.nn.leaky_relu, alpha=0.25)), x),
            )()
            seen.append(x)
        return x

    def layer(self) -> Tensor:
        channels, dtype = self.between(1, 5 * self.scale), self.pick(*FLOATS)
        x = self.image(channels, dtype)
        x = self.pick(x, tf.pad(x, [[0, 0], *self.rng.integers(0, 3, (2, 2)), [0, 0]]))
        taps, stride = [self.pick(1, 3)] * 2, self.pick(1, 2)
        options = {"input": x, "strides": [1, stride, stride, 1], "padding": self.pick("SAME", "VALID")}
        return self.chain(
            self.pick(
                lambda: raw.Conv2D(filter=self.values([*taps, channels, 4 * self.scale], dtype), **options),
                lambda: raw.DepthwiseConv2dNative(filter=self.values([*taps, channels, 1], dtype), **options),
                lambda: tf.matmul(x, self.values([channels, 5 * self.scale], dtype)),
            )()
        )

    def wide_range(self) -> Tensor:
        """Floats of any size, and now and then some that are not finite."""
        x = self.values(self.shape(1, 3), self.pick(*FLOATS)) * self.pick(1, 1, 8, 64, 4096)
        odd = tf.constant([np.inf, -np.inf, np.nan], x.dtype)
        return self.pick(x, x, tf.concat([tf.reshape(x, [-1]), odd], 0))

    def softplus(self) -> Tensor:
        """The logarithm shows whether a tiny result has its digits."""
        x = self.wide_range()
        return self.pick(raw.Softplus(features=x), tf.math.log(raw.Softplus(features=tf.maximum(x, -80))))

    def sin(self) -> Tensor:
        return raw.Sin(x=self.wide_range())


FAMILIES = """binary cast reduce arg matmul conv depthwise pool batch_norm lrn strided_slice slice gather join split
arrange computed_shape random chain layer softplus sin""".split()


def make_case(build: Callable[[], Tensor]) -> dict[str, Any] | None:
    """None if TensorFlow refuses what was drawn."""
    with tf.Graph().as_default() as graph, tf.compat.v1.Session() as session:
        try:
            value = np.asarray(session.run(tf.identity(build(), name="out")))
        except (ValueError, tf.errors.OpError):
            return None
    numbers = [x if np.isfinite(x) else str(x) for x in value.ravel().tolist()]
    return {
        "graph": text_format.MessageToString(graph.as_graph_def(), as_one_line=True),
        "expect": {"dtype": value.dtype.name, "shape": value.shape, "values": numbers},
    }


def main(kind: type[Maker], families: list[str], description: str, each: int) -> None:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("out")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--each", type=int, default=each, help="cases in each family")
    parser.add_argument("--scale", type=int, default=1, help="makes the tensors larger")
    args = parser.parse_args()
    maker, lines = kind(args.seed, args.scale), []
    for family in families:
        cases = filter(None, iter(partial(make_case, getattr(maker, family)), {}))
        for serial in range(args.each):
            lines.append(json.dumps({"name": f"{family.removeprefix('case_')}-{serial}", **next(cases)}) + "\n")
    Path(args.out).write_bytes(gzip.compress("".join(lines).encode(), mtime=0))


if __name__ == "__main__":
    main(Maker, FAMILIES, __doc__, 25)
