"""What the scripts that turn tables into C share."""

import csv
import json
from pathlib import Path

Row = dict[str, str]


def read_table(path: str) -> list[Row]:
    lines = Path(path).read_text(encoding="utf-8").splitlines()
    return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


def split(text: str, separator: str) -> list[str]:
    return text.split(separator) if text else []


def string(text: str | None) -> str:
    return "NULL" if text is None else json.dumps(text)


class Arrays:
    """Static arrays, each written once however often it is used."""

    def __init__(self) -> None:
        self.names: dict[tuple[str, str], str] = {}

    def add(self, c_type: str, items: list[str]) -> str:
        if not items:
            return "NULL"
        return self.names.setdefault((c_type, ",\n  ".join(items)), f"array{len(self.names)}")

    def counted(self, c_type: str, items: list[str]) -> str:
        return f"{self.add(c_type, items)}, {len(items)}"

    def to_c(self) -> str:
        return "".join(
            f"static const {c_type} {name}[] = {{\n  {items}\n}};\n" for (c_type, items), name in self.names.items()
        )
