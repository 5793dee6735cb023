"""Finds and runs the Placeviz programs, which hold all the logic of placement."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
from pathlib import Path
from typing import Any

from ._errors import PlacevizError

FOLDER_VARIABLE = "PLACEVIZ_PROGRAMS"


def find_program(name: str) -> str:
    folder = os.environ.get(FOLDER_VARIABLE)
    path = shutil.which(name, path=folder)
    if path:
        return path
    if folder:
        raise PlacevizError(f"{FOLDER_VARIABLE} is {folder}, but {name} is not there.")
    raise PlacevizError(
        f"{name} is not on the PATH. Install Placeviz, or set {FOLDER_VARIABLE} to the folder of its programs, "
        "which is build/app in a checkout."
    )


def run_cli(*words: str | Path) -> subprocess.CompletedProcess[str]:
    command = [find_program("placeviz-cli"), *words]
    return subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)


def ask_cli(*words: str | Path) -> dict[str, Any]:
    """What a command answers in JSON. Its errors are raised."""
    done = run_cli(*words, "--json")
    try:
        answer: dict[str, Any] = json.loads(done.stdout)
    except ValueError:
        raise PlacevizError(done.stderr.strip() or f"placeviz-cli ended with the status {done.returncode}.") from None
    if done.returncode != 0:
        raise PlacevizError("\n".join(error["message"] for error in answer["errors"]))
    return answer
