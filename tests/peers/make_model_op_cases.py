#!/usr/bin/env python3
"""Write random small graphs with TensorFlow's value for their node "out", as make_op_cases.py does.

usage: make_model_op_cases.py OUT.jsonl.gz [--seed N] [--each N] [--scale N]      (needs tensorflow)

These have the ops of transformers, training steps, loops and text models. Gradients are TensorFlow's own graphs, so
they cover the ops that it writes for them.
"""

import inspect
from collections.abc import Callable
from functools import partial

import numpy as np
from make_op_cases import ANY, FLOATS, NUMBERS, Maker, Tensor, main, raw, tf

v1 = tf.compat.v1
WORDS = ["", " ", "Cat", "the cat", "a,b,,c", " É t\té ", "東京!", "x-ray 42\n", "Ab" * 9, "long, " * 7, "Longer " * 23]


def flatten(*tensors: Tensor) -> Tensor:
    """The shapes and the elements of several results, in one vector."""
    parts = [part for tensor in tensors for part in (tf.shape(tensor), tf.reshape(tensor, [-1]))]
    return tf.concat([tf.cast(part, tf.float32) for part in parts], 0)


def digest(strings: Tensor) -> Tensor:
    return tf.strings.to_hash_bucket_fast(strings, 2**31)


class ModelMaker(Maker):
    def floats(self, *shape: int) -> Tensor:
        return self.values(list(shape), "float32")

    def sizes(self, rank: int, least: int = 1) -> list[int]:
        return [self.between(least, 4 * self.scale) for _ in range(rank)]

    def below(self, limits: object, *shape: int) -> Tensor:
        return self.indices(self.rng.integers(0, limits, shape))

    def words(self, *shape: int) -> Tensor:
        return tf.constant(self.rng.choice(np.array(WORDS, object), shape))

    def backwards(self, function: Callable[..., Tensor], *inputs: Tensor) -> Tensor:
        result = function(*inputs)
        seed = self.values(result.shape.as_list(), result.dtype.name)
        return flatten(result, *map(tf.convert_to_tensor, tf.gradients(result, inputs, seed)))

    def case_compare(self) -> Tensor:
        shape, dtype = self.shape(), self.pick(*NUMBERS)
        x, y, z = (self.values(self.thinned(shape), dtype, -1, 1) for _ in range(3))
        holds = self.pick(tf.less, tf.less_equal, tf.greater, tf.greater_equal, tf.equal, tf.not_equal)(x, y)
        holds = self.pick(holds, ~holds, holds & (z > 0), holds | (z > 0))
        return self.pick(tf.where(holds, x, z), tf.reduce_any(holds), tf.reduce_all(holds))

    def case_finite(self) -> Tensor:
        return self.pick(tf.math.is_nan, tf.math.is_inf, tf.math.is_finite)(self.wide_range())

    def case_unary(self) -> Tensor:
        names = "Cos Asin Acos Atan Sinh Cosh Asinh Acosh Atanh Expm1 Log1p Reciprocal Ceil Round Rint Sign".split()
        x = self.values(self.shape(1, 3), self.pick(*FLOATS))
        return tf.stack([getattr(raw, name)(x=x) for name in names])

    def case_guarded(self) -> Tensor:
        shape = self.shape(1, 3)
        x, y = (self.values(self.thinned(shape), "float32", -0.25, 0.25) for _ in range(2))
        ops = [tf.math.divide_no_nan, tf.math.multiply_no_nan, tf.math.xlogy, tf.math.xdivy, tf.math.xlog1py, tf.atan2]
        return tf.stack([op(x, y) for op in ops])

    def case_bits(self) -> Tensor:
        dtype = self.pick("int8", "int16", "int32", "int64")
        x, y = self.values([7], dtype), self.values([7], dtype, 0.125, 9)
        names = "BitwiseAnd BitwiseOr BitwiseXor LeftShift RightShift TruncateDiv".split()
        return tf.cast(tf.stack([getattr(raw, name)(x=x, y=y) for name in names] + [raw.Invert(x=x)]), tf.int64)

    def case_einsum(self) -> Tensor:
        sizes = dict(zip("abcde", self.sizes(5), strict=True))
        terms = ["".join(self.rng.choice(list(sizes), self.between(0, 4))) for _ in range(self.pick(1, 2, 2, 2))]
        result = "".join(self.rng.permutation(sorted(set("".join(terms))))[: self.between(0, 4)])
        dots, batch = self.pick(("", []), ("...", self.sizes(2)))
        inputs = [self.floats(*self.thinned(batch), *(sizes[letter] for letter in term)) for term in terms]
        return raw.Einsum(inputs=inputs, equation=",".join(dots + term for term in terms) + "->" + dots + result)

    def case_scan(self) -> Tensor:
        x = self.values(self.shape(1, 3), self.pick(*NUMBERS), -1, 1)
        options = {"exclusive": self.pick(True, False), "reverse": self.pick(True, False)}
        return self.pick(tf.cumsum, tf.math.cumprod)(x, self.axis(x.shape.rank), **options)

    def case_coordinates(self) -> Tensor:
        shape, depth = self.sizes(3), self.between(1, 3)
        x, places = self.floats(*shape), self.below(shape[:depth], 2, 3, depth)
        picked = tf.gather_nd(x, places)
        op = self.pick(raw.TensorScatterAdd, raw.TensorScatterSub, raw.TensorScatterMax, raw.TensorScatterUpdate)
        spread = tf.scatter_nd(places, picked, tf.cast(shape, places.dtype))
        return flatten(picked, spread, op(tensor=x, indices=places, updates=picked * 2))

    def case_segments(self) -> Tensor:
        shape = self.sizes(2)
        op = self.pick(tf.math.unsorted_segment_sum, tf.math.unsorted_segment_max, tf.math.unsorted_segment_prod)
        numbers = self.below(6, *shape)
        bins = raw.DenseBincount(input=numbers, size=tf.cast(4, numbers.dtype), weights=self.floats(*shape))
        return flatten(op(self.floats(*shape, 2), numbers - 1, 5), bins, tf.one_hot(numbers, 4, axis=self.pick(0, -1)))

    def case_search(self) -> Tensor:
        x = self.values(self.sizes(2, 2), self.pick("float32", "int32"), -0.5, 0.5)
        buckets = raw.Bucketize(input=x, boundaries=[-0.25, 0, 2])
        return flatten(tf.where(x > 0), *tf.unique_with_counts(tf.reshape(x, [-1])), *tf.math.top_k(x, 2), buckets)

    def case_rearrange(self) -> Tensor:
        shape = self.sizes(3, 2)
        x = self.values(shape, self.pick(*ANY))
        batch, sequence = self.rng.permutation(3)[:2]
        return flatten(
            tf.reverse(x, [self.axis(3)]),
            tf.roll(x, [self.between(-9, 9), 1], [self.axis(3), 0]),
            tf.linalg.band_part(x, self.between(-1, 2), self.between(-1, 2)),
            tf.reverse_sequence(x, self.below(shape[sequence] + 1, shape[batch]), sequence, batch),
        )

    def case_blocks(self) -> Tensor:
        x = self.floats(2, 4, 6, 4)
        batched = tf.space_to_batch(x, [2, 3], [[1, 1], [0, 3]])
        back = tf.batch_to_space(batched, [2, 3], [[0, self.between(0, 2)], [1, 0]])
        return flatten(tf.nn.space_to_depth(x, 2), tf.nn.depth_to_space(x, 2), batched, back)

    def case_fourier(self) -> Tensor:
        length = self.between(2, 20 * self.scale)
        spectrum = tf.signal.rfft(self.floats(2, length + self.between(0, 2)), [length])
        twisted = tf.complex(tf.math.imag(spectrum), tf.math.real(spectrum))
        return flatten(tf.abs(spectrum), tf.signal.irfft(twisted, [length])) + 10

    def case_boxes(self) -> Tensor:
        boxes = self.values([2, 9, 1, 4], "float32", 0, 1.25)
        scores = tf.constant(self.rng.permutation(54).reshape(2, 9, 3) / 64, tf.float32)
        soft = tf.image.non_max_suppression_with_scores(
            boxes[0, :, 0], scores[0, :, 0], 5, 0.3, 0.1, self.pick(0.0, 0.5)
        )
        return flatten(*soft, *tf.image.combined_non_max_suppression(boxes, scores, 3, 7, 0.3, 0.2))

    def case_activation_gradients(self) -> Tensor:
        ops = [tf.nn.relu, tf.nn.relu6, tf.nn.leaky_relu, tf.nn.elu, tf.nn.selu, tf.nn.softplus, tf.nn.softsign]
        ops += [tf.sigmoid, tf.tanh, tf.nn.log_softmax]
        x, positive = self.floats(2, 3) * 3, self.values([4], "float32", 0.25, 3)
        by_result = [self.backwards(op, positive) for op in (tf.sqrt, tf.math.rsqrt, tf.math.reciprocal)]
        return tf.concat([self.backwards(op, x) for op in ops] + by_result, 0)

    def case_image_gradients(self) -> Tensor:
        channels, stride, padding = self.between(1, 3 * self.scale), self.pick(1, 2), self.pick("SAME", "VALID")
        x = self.floats(2, *(size + 2 for size in self.sizes(2)), channels)
        kernel = self.floats(self.pick(1, 3), self.pick(2, 3), channels, self.pick(1, 2))
        window = {"strides": [1, stride, stride, 1], "padding": padding}
        convolution = self.backwards(partial(self.pick(tf.nn.conv2d, tf.nn.depthwise_conv2d), **window), x, kernel)
        pool = self.backwards(partial(self.pick(tf.nn.max_pool2d, tf.nn.avg_pool2d), ksize=[1, 2, 3, 1], **window), x)
        return tf.concat([convolution, pool], 0)

    def case_resize(self) -> Tensor:
        option = self.pick({}, {"align_corners": True}, {"half_pixel_centers": True})
        op = self.pick(v1.image.resize_bilinear, v1.image.resize_nearest_neighbor)
        return self.backwards(partial(op, size=self.sizes(2), **option), self.floats(2, *self.sizes(2), 2)) + 10

    def case_array_gradients(self) -> Tensor:
        mode = self.pick("REFLECT", "SYMMETRIC")

        def function(x: Tensor, y: Tensor) -> Tensor:
            joined = tf.concat([tf.pad(x, [[1, 0], [1, 1]], mode)[::-1, 1::2], y * y], 0)
            return tf.nn.bias_add(tf.gather(joined, [1, 0, 1]), y[0]) - tf.reduce_mean(x) + tf.nn.l2_loss(y)

        return self.backwards(function, self.floats(self.between(2, 4), 4), self.floats(2, 3))

    def case_losses(self) -> Tensor:
        x = self.floats(3, 2, 2, 4)

        def function(x: Tensor, scale: Tensor) -> Tensor:
            logits = tf.reshape(v1.nn.fused_batch_norm(x, scale, scale)[0], [-1, 4])
            sparse = tf.nn.sparse_softmax_cross_entropy_with_logits(self.below(4, 12), logits)
            return sparse + tf.nn.softmax_cross_entropy_with_logits(tf.nn.softmax(self.floats(12, 4)), logits)

        return self.backwards(function, x, self.floats(4)) + 100

    def case_optimisers(self) -> Tensor:
        name = self.pick("ApplyGradientDescent", "ApplyMomentum", "ApplyAdam", "ApplyRMSProp", "ScatterSub")
        is_resource = self.pick(True, False)
        op, shape = getattr(raw, "Resource" * is_resource + name), self.sizes(2)
        arguments, variables = {}, []
        for key in inspect.signature(op).parameters:
            if key in ("var", "accum", "m", "v", "ms", "mom", "ref", "resource"):
                variables.append(v1.Variable(self.values(shape, "float32", 0.25, 2), use_resource=is_resource))
                arguments[key] = variables[-1].handle if is_resource else variables[-1]._ref()
            elif key in ("grad", "delta", "updates", "indices"):
                arguments[key] = self.below(shape[0], shape[0]) if key == "indices" else self.floats(*shape)
            elif key not in ("name", "use_locking"):
                arguments[key] = self.pick(True, False) if key == "use_nesterov" else self.between(1, 7) / 8
        with tf.control_dependencies([variable.initializer for variable in variables]):
            step = op(**arguments)
        with tf.control_dependencies([step]):
            return flatten(*(variable.read_value() for variable in variables)) + 10

    def case_stateless(self) -> Tensor:
        shape, seed = self.sizes(2), self.below(2**31, 2) - 2**30
        dtype = self.pick("float16", "bfloat16", "float32", "float64")
        return flatten(
            tf.random.stateless_uniform(shape, seed, dtype=dtype),
            tf.random.stateless_uniform(shape, seed, -5, 1000, self.pick("int32", "int64")),
            self.pick(tf.random.stateless_normal, tf.random.stateless_truncated_normal)(shape, seed, 10),
            self.pick(tf.random.normal, tf.random.truncated_normal)(shape, 10, seed=self.between(1, 99)),
        )

    def case_halves(self) -> Tensor:
        dtype = self.pick("float16", "bfloat16")
        x, y = tf.cast(self.floats(3, 4) * 1.1, dtype), tf.cast(self.values([3, 4], "float32", 1, 3), dtype)
        return flatten(x, x * y, x / y, tf.where(x < y, x, -y), tf.transpose(x)[1:])

    def case_loops(self) -> Tensor:
        """With frames, with functions that are expanded, or with functions that stay whole."""
        form = self.pick("frames", "expanded", "whole")
        (v1.disable_control_flow_v2 if form == "frames" else v1.enable_control_flow_v2)()
        x = self.floats(2)

        def add_up(total: Tensor, n_turns: Tensor) -> Tensor:
            return tf.while_loop(lambda k, _: k < n_turns, lambda k, y: (k + 1, y + x), (0, total))[1]

        def turn(i: Tensor, grown: Tensor) -> tuple[Tensor, Tensor]:
            more = tf.cond(tf.equal(i % 2, 0), lambda: add_up(grown[-2:], i), lambda: tf.constant([1.0, 2.0]))
            factor = tf.switch_case(i, [lambda: 2.0, lambda: x[0], lambda: -1.0]) if form != "frames" else 1.0
            return i + 1, tf.concat([grown, more * factor], 0)

        limit, shapes = self.between(0, 5), (tf.TensorShape([]), tf.TensorShape([None]))
        result = tf.while_loop(lambda i, _: i < limit, turn, (0, x), shapes)[1]
        if form == "whole":
            for op in result.graph.get_operations():
                op._set_attr("_lower_using_switch_merge", v1.AttrValue(b=False))
        v1.enable_control_flow_v2()
        return result

    def case_lists(self) -> Tensor:
        def function(steps: Tensor, weights: Tensor) -> Tensor:
            return tf.scan(lambda state, step: tf.cond(step[0] > 0, lambda: state * weights, lambda: step), steps)

        return self.backwards(function, self.floats(self.between(1, 4), 3), self.floats(3))

    def case_strings(self) -> Tensor:
        x = self.words(2, 3)
        pattern, rewrite = self.pick((r"\W+", "_"), ("[[:punct:]]", ""), ("a*", "-"), (r"(\w)\s(.)$", r"\2\\\1"))
        options = self.pick({}, {"width": 9, "fill": self.pick(*"0 +-")})
        numbers = tf.as_string(self.values([2, 3], self.pick(*NUMBERS)), **options)
        made = [
            tf.strings.lower(x, self.pick("", "utf-8")),
            tf.strings.upper(x, self.pick("", "utf-8")),
            tf.strings.strip(x),
            tf.strings.regex_replace(x, pattern, rewrite, self.pick(True, True, False)),
            tf.strings.join([x, "|", numbers], "+"),
            tf.where(tf.equal(x, "Cat"), "dog", x),
        ]
        lengths = tf.strings.length(x, unit=self.pick("BYTE", "UTF8_CHAR"))
        return tf.stack([*map(digest, made), tf.cast(lengths, tf.int64)])

    def case_vocabulary(self) -> Tensor:
        parts = raw.StringSplitV2(input=self.words(3), sep=self.pick("", ",", "b"), maxsplit=self.pick(-1, 1, 2))
        ragged = tf.RaggedTensor.from_value_rowids(parts.values, parts.indices[:, 0], 3, validate=False)
        ragged = self.pick(ragged, tf.RaggedTensor.from_row_splits(ragged, [0, 2, 2, 3], validate=False))
        padded = ragged.to_tensor("?", shape=[None] * (ragged.shape.rank - 1) + [self.pick(None, 2)])
        table = tf.lookup.StaticHashTable(tf.lookup.KeyValueTensorInitializer(["Cat", "?", "a"], [5, 6, 7]), -1)
        with tf.control_dependencies([table._initialize()]):
            return flatten(table.lookup(padded), table.size(), digest(padded) % 1000)


if __name__ == "__main__":
    main(ModelMaker, [name for name in vars(ModelMaker) if name.startswith("case_")], __doc__, 6)
