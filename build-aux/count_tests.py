#!/usr/bin/env python3
"""Count the test cases in Meson's testlog.json, where Meson itself counts only programs."""

import json
import sys
from pathlib import Path


def main() -> None:
    passed = failed = skipped = 0
    for entry in Path(sys.argv[1]).read_text(encoding="utf-8").splitlines():
        program = json.loads(entry)
        lines = program["stdout"].splitlines()
        skips = [line for line in lines if line.startswith("ok ") and "# SKIP" in line]
        for line in skips:
            print("skipped:", line.split(maxsplit=2)[2])
        skipped += len(skips)
        passed += sum(line.startswith("ok ") for line in lines) - len(skips)
        # A program that crashes or leaks has failed, even if none of its cases said so.
        failed += max(sum(line.startswith("not ok ") for line in lines), program["result"] not in ("OK", "SKIP"))
    print(f"{passed} passed, {failed} failed, {skipped} skipped")


if __name__ == "__main__":
    main()
