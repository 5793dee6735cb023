#!/usr/bin/env python3
"""Write tests/data/text_model: a SavedModel that looks words up in a vocabulary, which is an asset file.

Needs TensorFlow 2.19.
"""

import contextlib
import shutil
import tempfile
from pathlib import Path

import tensorflow as tf

FOLDER = Path(__file__).resolve().parents[1] / "data/text_model"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        vocabulary = Path("words.txt")
        vocabulary.write_text("the\ncat\nsat\nécole\n")
        module = tf.Module()
        module.table = tf.lookup.StaticHashTable(
            tf.lookup.TextFileInitializer(str(vocabulary), tf.string, -2, tf.int64, -1), default_value=-1
        )

        @tf.function(input_signature=[tf.TensorSpec([None], tf.string, "text")])
        def serve(text: tf.Tensor) -> dict[str, tf.Tensor]:
            words = tf.strings.split(tf.strings.lower(text, "utf-8")).to_tensor("")
            return {"ids": module.table.lookup(words), "words": words}

        shutil.rmtree(FOLDER, ignore_errors=True)
        tf.saved_model.save(module, str(FOLDER), {"serving_default": serve})
    (FOLDER / "fingerprint.pb").unlink()


if __name__ == "__main__":
    main()
