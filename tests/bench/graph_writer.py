"""Writes a GraphDef with nothing but Python, for a server that has no TensorFlow."""

import struct
from collections.abc import Sequence

FLOAT, INT32 = 1, 3


def varint(number: int) -> bytes:
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def field(number: int, value: int | str | bytes) -> bytes:
    """One field in the wire format of protocol buffers."""
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode() if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def type_attr(dtype: int) -> bytes:
    return field(6, dtype)


def flag_attr(flag: bool) -> bytes:
    return field(5, int(flag))


def text_attr(text: str) -> bytes:
    return field(2, text)


def integers_attr(numbers: Sequence[int]) -> bytes:
    return field(1, b"".join(field(3, number) for number in numbers))


def encode_shape(dims: Sequence[int]) -> bytes:
    return b"".join(field(2, field(1, size)) for size in dims)


class Graph:
    """Each method adds a node, and returns its name."""

    def __init__(self) -> None:
        self.nodes: list[bytes] = []

    def to_bytes(self) -> bytes:
        return b"".join(self.nodes)

    def add_untyped(self, op: str, inputs: Sequence[str], name: str = "", **attrs: bytes) -> str:
        name = name or f"{op}_{len(self.nodes)}"
        parts = [field(1, name), field(2, op), *(field(3, source) for source in inputs)]
        parts += [field(5, field(1, key) + field(2, value)) for key, value in attrs.items()]
        self.nodes.append(field(1, b"".join(parts)))
        return name

    def add(self, op: str, inputs: Sequence[str], name: str = "", **attrs: bytes) -> str:
        return self.add_untyped(op, inputs, name, T=type_attr(FLOAT), **attrs)

    def placeholder(self, name: str, dtype: int, dims: Sequence[int]) -> str:
        return self.add_untyped("Placeholder", [], name, dtype=type_attr(dtype), shape=field(7, encode_shape(dims)))

    def constant(self, dtype: int, dims: Sequence[int], elements: bytes) -> str:
        tensor = field(1, dtype) + field(2, encode_shape(dims)) + elements
        return self.add_untyped("Const", [], dtype=type_attr(dtype), value=field(8, tensor))

    def floats(self, dims: Sequence[int], content: bytes) -> str:
        return self.constant(FLOAT, dims, field(4, content))

    def filled(self, dims: Sequence[int], value: float) -> str:
        return self.constant(FLOAT, dims, field(5, struct.pack("<f", value)))

    def integers(self, numbers: Sequence[int]) -> str:
        return self.constant(INT32, [len(numbers)], field(4, struct.pack(f"<{len(numbers)}i", *numbers)))

    def random(self, dims: Sequence[int], name: str = "") -> str:
        """Unlike a constant, it keeps what follows from being done once, in the set-up."""
        return self.add_untyped(
            "RandomUniform", [self.integers(dims)], name, T=type_attr(INT32), dtype=type_attr(FLOAT)
        )

    def layer_norm(self, x: str, last_axis: int, gain: str, offset: str, epsilon: float) -> str:
        """As Keras spells it."""
        axes = self.integers([last_axis])
        mean = self.add("Mean", [x, axes], keep_dims=flag_attr(True))
        variance = self.add("Mean", [self.add("SquaredDifference", [x, mean]), axes], keep_dims=flag_attr(True))
        inverse = self.add("Rsqrt", [self.add("AddV2", [variance, self.filled([], epsilon)])])
        normal = self.add("Mul", [self.add("Sub", [x, mean]), inverse])
        return self.add("AddV2", [self.add("Mul", [normal, gain]), offset])

    def finish(self, last: str) -> str:
        """Only a NoOp waits for the result, so that stays on its device."""
        return self.add_untyped("NoOp", [f"^{last}"], "done")
