#!/usr/bin/env python3
"""Turn the tables in data/onnx into C.   usage: gen_onnx_tables.py RELEASE OPS KERNELS OUTPUT"""

import sys
from collections import defaultdict
from pathlib import Path

from c_tables import Arrays, Row, read_table, split, string

DEFAULT_DOMAIN = "ai.onnx"
ARITIES = {"": "PV_ONNX_SINGLE", "?": "PV_ONNX_OPTIONAL", "*": "PV_ONNX_VARIADIC", "**": "PV_ONNX_MIXED"}


def bits(numbers: str) -> str:
    return f"{sum(1 << int(number) for number in set(split(numbers, ',')))}ull"


def slot(text: str) -> str:
    name, _, rest = text.partition(":")
    type_name = rest.rstrip("?*")
    return f"{{ {string(name)}, {string(type_name)}, {ARITIES[rest[len(type_name):]]} }}"


def slots(text: str, arrays: Arrays) -> str:
    return f"{{ {arrays.counted('PvOnnxSlot', [slot(word) for word in text.split()])} }}"


def arguments(text: str, arrays: Arrays) -> str:
    return arrays.add("PvArg", [f"{{ .name = {string(word.partition(':')[0])} }}" for word in text.split()])


def constraints(text: str, arrays: Arrays) -> str:
    items = []
    for word in text.split():
        name, _, types = word.partition("=")
        listed = arrays.add("char *const", [*map(string, split(types, ",")), "NULL"])
        items.append(f"{{ {string(name)}, {listed} }}")
    return arrays.add("PvOnnxConstraint", [*items, "{ 0 }"])


def schema(row: Row, arrays: Arrays) -> str:
    full_name = row["op"] if row["domain"] == DEFAULT_DOMAIN else f"{row['domain']}.{row['op']}"
    prototype = (
        f"{{ {arguments(row['inputs'], arrays)}, {arguments(row['outputs'], arrays)}, "
        f"{len(row['inputs'].split())}, {len(row['outputs'].split())} }}"
    )
    return (
        f"{{ .since = {row['since']}, .inputs = {slots(row['inputs'], arrays)}, "
        f".outputs = {slots(row['outputs'], arrays)}, .variables = {constraints(row['types'], arrays)}, "
        f".expandable = {bits(row['expandable'])}, .is_deprecated = {int('deprecated' in row['flags'])}, "
        f".def = {{ .name = {string(full_name)}, .prototype = {prototype} }} }}"
    )


def kernels(rows: list[Row], provider: str, arrays: Arrays) -> str:
    items = [
        f"{{ .first = {row['first']}, .last = {row['last'] or row['first']}, "
        f".constraints = {constraints(row['constraints'], arrays)}, "
        f".memory = {{ .host_inputs = {bits(row['cpu_inputs'])}, .host_outputs = {bits(row['cpu_outputs'])} }} }}"
        for row in rows
        if row["provider"] == provider
    ]
    return f"{{ {arrays.counted('PvOnnxKernel', items)} }}"


def by_op(rows: list[Row]) -> dict[tuple[str, str], list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[row["domain"], row["op"]].append(row)
    return groups


def main(release_path: str, ops_path: str, kernels_path: str, output: str) -> None:
    schema_rows = read_table(ops_path)
    kernels_by_op = by_op(read_table(kernels_path))
    arrays = Arrays()
    ops = []
    for (domain, name), rows in sorted(by_op(schema_rows).items()):
        versions = [schema(row, arrays) for row in sorted(rows, key=lambda row: int(row["since"]))]
        own_kernels = kernels_by_op[domain, name]
        ops.append(
            f"  {{ {string(domain)}, {string(name)}, {arrays.counted('PvOnnxSchema', versions)}, "
            f"{kernels(own_kernels, 'cpu', arrays)}, {kernels(own_kernels, 'cuda', arrays)} }},\n"
        )
    latest = max(int(row["since"]) for row in schema_rows if row["domain"] == DEFAULT_DOMAIN)
    release = Path(release_path).read_text(encoding="utf-8").strip()
    Path(output).write_text(
        '#include "core/frameworks/onnx/tables/pv-onnx-tables.h"\n\n'
        f"{arrays.to_c()}\n"
        f"const PvOnnxOp pv_onnx_table[] = {{\n{''.join(ops)}}};\n"
        f"const guint pv_onnx_table_length = {len(ops)};\n"
        f"const int pv_onnx_latest_opset = {latest};\n"
        f"const char pv_onnx_release[] = {string(release)};\n",
        encoding="utf-8",
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
