#!/usr/bin/env python3
"""Turn the tables in data/catalogue into C.   usage: gen_catalogue.py OPS KERNELS ROLES OUTPUT"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from c_tables import Arrays, Row, read_table, split, string

# In the order of their numbers, from 1.
DTYPES = """float double int32 uint8 int16 int8 string complex64 int64 bool qint8 quint8 qint32 bfloat16 qint16
quint16 uint16 complex128 half resource variant uint32 uint64 float8_e5m2 float8_e4m3fn float8_e4m3fnuz
float8_e4m3b11fnuz float8_e5m2fnuz int4 uint4 int2 uint2 float4_e2m1fn""".split()


def dtype(name: str) -> int:
    return DTYPES.index(name) + 1


def value(text: str) -> str:
    kind, _, rest = text.partition(":")
    if text == "[]":
        return "{ .kind = PV_VALUE_LIST }"
    if kind == "i":
        return f"{{ PV_VALUE_INT, .i = {int(rest)} }}"
    if kind == "b":
        return f"{{ PV_VALUE_BOOL, .b = {rest.upper()} }}"
    if kind == "s":
        return f"{{ PV_VALUE_STRING, {len(rest)}, .s = {string(rest)} }}"
    return f"{{ PV_VALUE_TYPE, .type = {dtype(text)} }}"


def argument(text: str) -> str:
    match = re.fullmatch(r"(\w+):(?:(\w+)\*)?(&)?(?:\$(\w+)|@(\w+)|(\w+))", text)
    if not match:
        raise ValueError(f"bad argument: {text}")
    name, count, ref, type_attr, list_attr, fixed = match.groups()
    attrs = ", ".join(map(string, (type_attr, list_attr, count)))
    return f"{{ {string(name)}, {dtype(fixed) if fixed else 0}, {attrs}, {int(bool(ref))}, 0, NULL }}"


def constraint(text: str, arrays: Arrays) -> str:
    attr, _, allowed = text.partition("=")
    dtypes = sum(1 << dtype(word) for word in set(allowed.split("|")) if ":" not in word)
    others = [value(word) for word in allowed.split("|") if ":" in word]
    return f"{{ {string(attr)}, {dtypes:#x}u, {arrays.counted('PvValue', others)} }}"


def host_mask(arguments: str, host_memory: str) -> str:
    names = [text.partition(":")[0] for text in split(arguments, ",")]
    return f"{sum(1 << i for i, name in enumerate(names) if name in host_memory.split(',')):#x}u"


def kernel(row: Row, op: Row, arrays: Arrays) -> str:
    constraints = arrays.counted("PvConstraint", [constraint(c, arrays) for c in split(row["constraints"], ";")])
    masks = ", ".join(host_mask(op[side], row["host_memory"]) for side in ("inputs", "outputs"))
    return f"{{ {string(row['label'])}, {constraints}, {row['priority']}, {masks} }}"


def kernel_sets(rows: list[Row], op: Row, arrays: Arrays) -> str:
    by_device: dict[str, list[str]] = defaultdict(list)
    for row in rows:
        by_device[row["device"]].append(kernel(row, op, arrays))
    sets = [f"{{ {string(device)}, {arrays.counted('PvKernel', items)} }}" for device, items in by_device.items()]
    return arrays.counted("PvKernelSet", sets)


def op_def(op: Row, kernels: list[Row], roles: list[Row], arrays: Arrays) -> str:
    names = split(op["flags"], ",") + [role["role"] for role in roles if re.fullmatch(role["ops"], op["op"])]
    names += ["stateful"] * int(op["stateful"]) + ["host_output"] * (op["host_output"] == "always")
    inputs, outputs = ([argument(text) for text in split(op[side], ",")] for side in ("inputs", "outputs"))
    pairs = (text.split("=", 1) for text in split(op["defaults"], ";"))
    fields = [
        string(op["op"]),
        f"{{ {arrays.add('PvArg', inputs)}, {arrays.add('PvArg', outputs)}, {len(inputs)}, {len(outputs)} }}",
        arrays.counted("PvAttr", [f"{{ {string(name)}, {value(text)} }}" for name, text in pairs]),
        kernel_sets(kernels, op, arrays),
        " | ".join(f"PV_ROLE_{name.upper()}" for name in names) or "0",
        string(None if op["host_output"] in ("", "always") else op["host_output"]),
    ]
    return f"  {{ {', '.join(fields)} }},\n"


def main() -> None:
    ops, kernels, roles = map(read_table, sys.argv[1:4])
    kernels_by_op = defaultdict(list)
    for row in kernels:
        kernels_by_op[row["op"]].append(row)

    arrays = Arrays()
    ops.sort(key=lambda op: op["op"].encode())
    rows = "".join(op_def(op, kernels_by_op[op["op"]], roles, arrays) for op in ops)
    Path(sys.argv[4]).write_text(
        '/* Generated from data/catalogue. */\n#include "core/frameworks/tensorflow/ops/pv-tf-ops.h"\n\n'
        f"{arrays.to_c()}\nstatic const PvOpDef defs[] = {{\n{rows}}};\n"
        "const PvCatalogue pv_tf_catalogue = { .defs = defs, .n_defs = G_N_ELEMENTS (defs) };\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main()
