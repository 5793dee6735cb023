#!/usr/bin/env python3
"""Write tests/data/small_models: models so small that a result tells whose graph and weights were used.

usage: make_small_models.py      (needs tensorflow)
"""

from pathlib import Path

import tensorflow as tf

OUT = Path(__file__).resolve().parents[1] / "data/small_models"


class Scale(tf.Module):
    def __init__(self, weight, negates):
        self.weight = tf.Variable([weight], name="weight")
        self.negates = negates

    @tf.function(input_signature=[])
    def __call__(self):
        value = self.weight * 1.0
        return -value if self.negates else value


def save_two_weights(folder):
    """The same graph twice, as a model that is trained on and exported again. Its functions get new numbers."""
    model = Scale(1.0, negates=False)
    tf.saved_model.save(model, str(folder / "one"))
    model.weight.assign([7.0])
    tf.saved_model.save(model, str(folder / "trained"))


def save_checkpoint(folder):
    """TensorFlow 1: the initialiser gives 1, and the checkpoint 42."""
    with tf.Graph().as_default(), tf.compat.v1.Session() as session:
        weight = tf.compat.v1.get_variable("weight", initializer=[1.0], use_resource=True)
        tf.identity(weight, name="out")
        session.run(weight.assign([42.0]))
        tf.compat.v1.train.Saver().save(session, str(folder / "checkpoint/model"), write_state=False)


def main():
    save_two_weights(OUT)
    tf.saved_model.save(Scale(7.0, negates=True), str(OUT / "negated"))
    save_checkpoint(OUT)


if __name__ == "__main__":
    main()
