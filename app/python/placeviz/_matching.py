"""Finds the layers that the rows of a plan name."""

from __future__ import annotations

import difflib
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from ._errors import PlacevizError

MAX_ROWS_NAMED = 5


@dataclass
class Member:
    """A layer of a model, with the names of all the layers around it and its own."""

    layer: Any
    path: tuple[str, ...]


def list_members(layer: Any, around: tuple[str, ...] = ()) -> Iterator[Member]:
    """Each layer comes before those within it."""
    path = (*around, layer.name)
    yield Member(layer, path)
    for inner in layer._flatten_layers(include_self=False, recursive=False):
        yield from list_members(inner, path)


def find_members(row: str, members: list[Member]) -> list[Member]:
    """Those whose path ends in the row, but not the namesakes that lie deeper."""
    parts = tuple(row.split("/"))
    found = [member for member in members if member.path[-len(parts) :] == parts]
    depth = min((len(member.path) for member in found), default=0)
    return [member for member in found if len(member.path) == depth]


def split_number(name: str) -> tuple[str, int]:
    match = re.fullmatch(r"(.*)_(\d+)", name)
    return (match[1], int(match[2])) if match else (name, 0)


def is_named_by_keras(layer: Any) -> bool:
    return split_number(layer.name)[0].replace("_", "") == type(layer).__name__.lower().replace("_", "")


def renumber_family(rows: list[str], family: dict[int, Member]) -> dict[str, Member]:
    """Empty unless one shift of the numbers is the best. Rows mostly name the outermost layers."""
    numbers = [split_number(row)[1] for row in rows]
    shifts = [start - numbers[0] for start in family]
    depths = {
        shift: sum(len(family[number + shift].path) for number in numbers)
        for shift in shifts
        if all(number + shift in family for number in numbers)
    }
    best = [shift for shift, depth in depths.items() if depth == min(depths.values())]
    if 0 in best:
        best = [0]
    return {row: family[number + best[0]] for row, number in zip(rows, numbers)} if len(best) == 1 else {}


def renumber(rows: list[str], members: list[Member]) -> dict[str, Member]:
    """Keras numbers the layers that have no name through the whole process. When a function builds its model a second
    time, "dense" and "dense_1" have become "dense_2" and "dense_3"."""
    families: dict[str, dict[int, Member]] = {}
    for member in members:
        if is_named_by_keras(member.layer):
            stem, number = split_number(member.layer.name)
            families.setdefault(stem, {}).setdefault(number, member)

    found = {}
    for stem, family in families.items():
        own_rows = [row for row in rows if split_number(row)[0] == stem]
        if own_rows:
            found.update(renumber_family(own_rows, family))
    return found


def describe_stray(row: str, members: list[Member]) -> str:
    alike = difflib.get_close_matches(row.rsplit("/")[-1], [member.layer.name for member in members], n=1)
    return f"'{row}' (the model has '{alike[0]}')" if alike else f"'{row}'"


def match_rows(model: Any, layers: Mapping[str, str], others: Mapping[str, str]) -> dict[int, str]:
    """From the id of each layer that a row names to its device."""
    members = list(list_members(model))
    rows = {**others, **layers}
    renumbered = renumber(list(rows), members)
    found = {row: [renumbered[row]] if row in renumbered else find_members(row, members) for row in rows}

    strays = [describe_stray(row, members) for row in layers if not found[row]]
    if strays:
        more = f", and {len(strays) - MAX_ROWS_NAMED} more" if len(strays) > MAX_ROWS_NAMED else ""
        raise PlacevizError(
            f"The plan names layers that the model '{model.name}' lacks: {', '.join(strays[:MAX_ROWS_NAMED])}{more}."
        )
    return {id(member.layer): device for row, device in rows.items() for member in found[row]}
