"""The table of layers and their devices."""

from __future__ import annotations

import itertools
import json
import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ._errors import PlacevizError

if TYPE_CHECKING:
    import keras

FORMAT = "placeviz-plan"
VERSION = 1


class Plan:
    """Which device each layer goes to.

    `layers` maps the name of a layer, such as "dense_1" or "encoder/attention", to a device such as "GPU:1". Each of
    its rows has to match a layer of the model. `others` is the same for what has no weights. That may also be a
    name scope which is no layer, such as the loss, so those rows need not match.
    """

    def __init__(
        self, layers: Mapping[str, str], others: Mapping[str, str] | None = None, *, summary: str = ""
    ) -> None:
        self.layers = dict(layers)
        self.others = dict(others or {})
        self.summary = summary

    def __repr__(self) -> str:
        lines = []
        for device, run in itertools.groupby(self.layers, key=self.layers.get):
            first, *rest = run
            lines.append(f"{first} to {rest[-1]}: {device}" if rest else f"{first}: {device}")
        return "\n".join(filter(None, [*lines, self.summary])) or "An empty plan"

    def count_gpus(self) -> int:
        """How many GPUs a machine needs for it."""
        devices = [*self.layers.values(), *self.others.values()]
        found = [re.search(r"GPU:(\d+)$", device, re.IGNORECASE) for device in devices]
        return max((int(match[1]) + 1 for match in found if match), default=0)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the plan as `placeviz-cli place -o plan.json` does."""
        content = {"format": FORMAT, "version": VERSION, "layers": self.layers, "others": self.others}
        Path(path).write_text(json.dumps(content, indent=1, ensure_ascii=False) + "\n", encoding="utf-8")

    def apply(
        self, model: Callable[[], keras.Model] | keras.Model, devices: Mapping[str, str] | None = None
    ) -> keras.Model:
        """Split a Keras model, and return it. Use it as any other: `compile`, `fit`, `evaluate`, `predict`, `save`.

        `model` is a function that builds the model, or a model, which is then changed. Pass the function if the
        model does not fit on one GPU. `devices` maps the plan's devices to others, as in {"GPU:1": "CPU:0"}.

        XLA cannot span devices, so it is turned off, and jit_compile=True is refused.
        """
        from . import _splitting

        return _splitting.split(model, self.layers, self.others, devices or {})


def read_table(content: dict[str, Any], key: str) -> dict[str, str]:
    table = content.get(key, {})
    if not isinstance(table, dict):
        raise ValueError(f'"{key}" has to map the names of layers to devices')
    for name, device in table.items():
        if not isinstance(device, str):
            raise ValueError(f'in "{key}", the device of "{name}" has to be a text such as "GPU:0"')
    return table


def refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f'"{key}" is there twice')
        table[key] = value
    return table


def read_plan(text: bytes) -> Plan:
    content = json.loads(text, object_pairs_hook=refuse_repeated_keys)
    if not isinstance(content, dict) or content.get("format", FORMAT) != FORMAT or "layers" not in content:
        raise ValueError("it is no plan; `placeviz-cli place FILE -o plan.json` writes one")
    if content.get("version", VERSION) != VERSION:
        raise ValueError(f"it has version {content['version']} of the format, and this package reads version {VERSION}")
    unknown = set(content) - {"format", "version", "layers", "others"}
    if unknown:
        raise ValueError(f'a plan has no key "{min(unknown)}"')
    return Plan(read_table(content, "layers"), read_table(content, "others"))


def load_plan(path: str | os.PathLike[str]) -> Plan:
    """Read a plan that the window, `placeviz-cli place -o plan.json` or `Plan.save` has written."""
    try:
        return read_plan(Path(path).read_bytes())
    except ValueError as error:
        raise PlacevizError(f"{os.fspath(path)}: {error}") from None
