"""Makes a SavedModel of a .keras or .h5 file, for the programs. They run `main` with the file and a folder.

Each line that starts with TAG tells them a stage, or why it has failed.
"""

from __future__ import annotations

import importlib.util
import sys
import zipfile
from pathlib import Path
from typing import Any

from ._errors import PlacevizError

TAG = "placeviz: "
MAX_CAUSE_LENGTH = 400


def tell(*words: str) -> None:
    print(f"\n{TAG}{' '.join(' '.join(words).split())}", flush=True)


def check_legacy_file(path: Path) -> None:
    """Some versions of Keras ignore safe mode for these."""
    import h5py

    with h5py.File(path, "r") as file:
        config = file.attrs.get("model_config")
    if config is None:
        raise PlacevizError(
            "it has only weights, and no model. Build the model in Python, and pass it to placeviz.capture()"
        )
    if '"Lambda"' in str(config):
        raise PlacevizError(
            "it has a Lambda layer, whose code Keras's safe mode does not load. If you trust the file, load it in "
            "Python, and pass the model to placeviz.capture()"
        )


def find_first_error(error: BaseException) -> BaseException:
    """Each layer around the one that fails adds an error of its own, which says less."""
    while error.__context__ is not None and "could not be deserialized" in str(error):
        error = error.__context__
    return error


def load_model(path: Path, folder: Path) -> Any:
    import keras

    with path.open("rb") as file:
        is_archive = file.read(2) == b"PK"
    if not is_archive:
        check_legacy_file(path)
    elif not zipfile.is_zipfile(path):
        raise PlacevizError("it is cut short or damaged: its end is not that of a zip archive")

    # Keras goes by the name's ending, and Placeviz by the content.
    link = folder / ("model.keras" if is_archive else "model.h5")
    link.symlink_to(path.resolve())
    try:
        return keras.saving.load_model(str(link), compile=False, safe_mode=True)
    except Exception as error:
        cause = (
            str(find_first_error(error))
            .replace(str(link), str(path))
            .split("Full object config")[0]
            .strip()
            .rstrip(".")
        )
        raise PlacevizError(
            f"Keras {keras.__version__} cannot load it: {cause[:MAX_CAUSE_LENGTH]}. If the model has layers or "
            "functions of your own, load it in Python, and pass it to placeviz.capture()"
        ) from None
    finally:
        link.unlink()


def export(path: Path, folder: Path) -> None:
    tell("importing")
    from ._tracing import check_keras

    check_keras()
    tell("loading")
    model = load_model(path, folder)
    tell("tracing")
    model.export(str(folder))


def main() -> None:
    path, folder = map(Path, sys.argv[1:])
    if not all(map(importlib.util.find_spec, ["keras", "tensorflow"])):
        tell("missing")
        sys.exit(1)
    try:
        export(path, folder)
    except PlacevizError as error:
        tell("failed", str(error))
        sys.exit(1)
    except Exception as error:
        tell("failed", f"{type(error).__name__}: {str(error)[:MAX_CAUSE_LENGTH]}")
        sys.exit(1)
