#!/usr/bin/env python3
"""Run the recipes of docs/models.md, and check that TensorFlow follows the devices that Placeviz writes back.

usage: check_recipes.py PLACEVIZ_CLI      (needs tensorflow)
"""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
CLI = Path(sys.argv[1]).resolve()

START = """
import keras, numpy as np, tensorflow as tf
tf.config.set_logical_device_configuration(
    tf.config.list_physical_devices("CPU")[0], [tf.config.LogicalDeviceConfiguration()] * 2)
x = np.linspace(-1, 1, 8, dtype="float32").reshape(2, 4)
"""
GIVEN = {
    "model.export": """
model = keras.Sequential([keras.Input((4,)), keras.layers.Dense(5, "relu", name="hidden"),
                          keras.layers.Dense(3, name="last")], name="net")
""",
    "LoadOptions": "",
    "step.get": """
inner = tf.function(lambda x: tf.nn.relu(x @ tf.ones([4, 4])))
step = tf.function(lambda x: tf.cond(tf.reduce_sum(x) > 0, lambda: inner(x), lambda: -x))
""",
    "session": """
tf.compat.v1.disable_eager_execution()
result = tf.matmul(x, tf.Variable(tf.random.uniform([4, 3])), name="result")
session = tf.compat.v1.Session()
session.run(tf.compat.v1.global_variables_initializer())
""",
}

SERVE = """
tf.debugging.set_log_device_placement(True)
options = tf.saved_model.LoadOptions(experimental_variable_policy="save_variable_devices")
model = tf.saved_model.load(FOLDER, options=options)
signature = model.signatures["serving_default"]
print(*(f"variable {v.name} {v.device}" for v in signature.variables), sep="\\n")
[(key, spec)] = signature.structured_input_signature[1].items()
x = np.random.default_rng(0).uniform(-1, 1, [2, *spec.shape[1:]]).astype("float32")
np.save("in.npy", x)
np.save("tensorflow.npy", signature(**{key: tf.constant(x)})["output_0"])
print("key", key)
"""

IMPORT = """
graph_def = tf.compat.v1.GraphDef.FromString(open("drawn.pb", "rb").read())
with tf.Graph().as_default():
    tf.import_graph_def(graph_def, name="")
    np.save("tensorflow.npy", tf.compat.v1.Session(config=tf.compat.v1.ConfigProto(
        allow_soft_placement=True)).run(TARGET, FEEDS))
"""


def python(code):
    done = subprocess.run(
        [sys.executable, "-c", START + code], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def cli(*words):
    done = subprocess.run([CLI, *words, "--json"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def assert_same(a, b):
    python(f"np.testing.assert_allclose(np.load({a!r}), np.load({b!r}), rtol=1e-5, atol=1e-6)")


def run_recipes():
    recipes = (TOP / "docs/models.md").read_text().partition("## Recipes")[2]
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", recipes, re.DOTALL):
        if language == "python":
            Path("job.log").write_text(python(next(v for k, v in GIVEN.items() if k in code) + code))
            continue
        for line in code.splitlines():
            answer = cli(*line.split()[1:])
            assert not [warning for warning in answer.get("warnings", []) if "matches no node" in warning]
            assert answer.get("observed", True) and not answer.get("differences"), answer["differences"]
            print(f"{line}: {len(answer.get('placement', []))} placed, {len(answer.get('observed', []))} observed")


def run_here(folder):
    """Splits a model over two devices, and compares its output with TensorFlow's."""
    key = re.search(r"^key (\S+)", python(f"FOLDER = {str(folder)!r}" + SERVE), re.MULTILINE)[1]
    last = [name for name in cli("place", folder)["placement"] if name.endswith("/MatMul")][-1]
    split = ["--machine", "CPU:0,GPU:0=planned", "--pin", f"{last}=CPU:0"]
    answer = cli("run", folder, *split, "--feed", f"{key}=in.npy", "--fetch", "output_0=ours.npy")
    assert answer["copies"]
    assert_same("ours.npy", "tensorflow.npy")
    print(f"{Path(folder).name} runs here, with {len(answer['copies'])} copies, and gives TensorFlow's output")


def follow_a_pin():
    run_here("exported")
    layer = next(name for name in cli("place", "exported")["placement"] if name.endswith("/hidden/MatMul"))
    pins = ["--pin", f"{layer.removesuffix('/MatMul')}=CPU:1", "--pin", "net/hidden=CPU:1"]
    cli("place", "exported", *pins, "-o", "moved")
    log = python("FOLDER = 'moved'" + SERVE)
    assert re.search(r"variable net/hidden/kernel\S+ \S+CPU:1", log)
    assert re.search(r"variable net/last/kernel\S+ \S+CPU:0", log)
    assert re.search(r"hidden/MatMul: \(MatMul\): \S+CPU:1", log) and re.search(
        r"last/MatMul: \(MatMul\): \S+CPU:0", log
    )
    assert_same("ours.npy", "tensorflow.npy")
    print(
        "TensorFlow loads the pinned copy, has that layer and its variables on their device, and gives the same output"
    )


def import_a_drawing():
    nodes = [
        {
            "name": "a",
            "op": "Const",
            "attrs": {
                "dtype": {"type": "float32"},
                "value": {"tensor": {"dtype": "float32", "shape": [2, 2], "values": "1 2 3 4"}},
            },
        },
        {"name": "b", "op": "MatMul", "inputs": ["a", "a"], "attrs": {"T": {"type": "float32"}}},
    ]
    Path("drawn.placeviz").write_text(json.dumps({"format": "placeviz", "version": 1, "nodes": nodes}))
    cli("place", "drawn.placeviz", "--bake", "-o", "drawn.pb")
    cli("run", "drawn.placeviz", "--fetch", "b=ours.npy")
    python("TARGET, FEEDS = 'b:0', {}" + IMPORT)
    assert_same("ours.npy", "tensorflow.npy")
    print("TensorFlow imports and runs a drawn graph")


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        run_recipes()
        follow_a_pin()
        run_here(TOP / "tests/data/keras_model")
        import_a_drawing()


if __name__ == "__main__":
    main()
