"""A captured step, and what the programs can do with it."""

from __future__ import annotations

import base64
import html
import os
import shutil
import subprocess
import sys
import tempfile
import warnings
import weakref
from pathlib import Path
from typing import Any

from ._errors import PlacevizError, XlaWarning
from ._plan import Plan, load_plan
from ._programs import ask_cli, find_program, run_cli

US_PER_MS = 1000
BYTES_PER_MB = 1_000_000


def describe_machine(gpus: int, card: str | None, memory: str | None) -> list[str]:
    """The options for a machine whose GPUs are all planned, so that no answer depends on this computer."""
    if gpus < 0:
        raise PlacevizError(f"A machine cannot have {gpus} GPUs.")
    devices = ["CPU:0", *(f"GPU:{index}=planned" for index in range(gpus))]
    profile = ",".join(filter(None, [card, memory]))
    return [f"--machine={','.join(devices)}", *([f"--profile=GPU={profile}"] if profile else [])]


def is_in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


def summarise_prediction(answer: dict[str, Any]) -> str:
    peaks = [
        f"{name.rsplit('device:')[-1]} {use['bytes'] / BYTES_PER_MB:,.1f} MB"
        for name, use in answer["memory"].items()
        if "GPU" in name
    ]
    return f"Predicted: {answer['makespan_us'] / US_PER_MS:.3g} ms a step, with {' and '.join(peaks)} at the peak."


class Graph:
    """The graph of one step, with its shapes and the names of its variables, but no weights.

    `gpus`, `card` and `memory` describe the machine to plan for, which need not be this one. `card` is a name such
    as "t4" or "a100", and `memory` a size for each GPU such as "8GB". With a `plan`, the layers are where that has
    them, and there are as many GPUs as it needs.
    """

    def __init__(self, graph_def: bytes, name: str, notes: list[str]) -> None:
        self._folder = Path(tempfile.mkdtemp(prefix="placeviz-"))
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)
        self._path = self._folder / f"{name}.pb"
        self._path.write_bytes(graph_def)
        self.notes = notes

    def __repr__(self) -> str:
        return f"<placeviz.Graph {self._path.stem}>"

    def _list_options(self, plan: Plan | None, gpus: int, card: str | None, memory: str | None) -> list[str]:
        if plan is None:
            return describe_machine(gpus, card, memory)
        layers = [f"--layer={name}={device}" for name, device in {**plan.others, **plan.layers}.items()]
        return describe_machine(max(gpus, plan.count_gpus()), card, memory) + layers

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the graph as a GraphDef, which both programs open."""
        shutil.copyfile(self._path, path)

    def explain(
        self, plan: Plan | None = None, *, gpus: int = 1, card: str | None = None, memory: str | None = None
    ) -> str:
        """Say what to do about the placement, and which ops are not on a GPU."""
        return self._explain(self._list_options(plan, gpus, card, memory))

    def _explain(self, options: list[str]) -> str:
        done = run_cli("explain", self._path, *options)
        if done.returncode != 0:
            raise PlacevizError(done.stderr.strip())
        return "\n\n".join([done.stdout.strip(), *self.notes])

    def export(
        self,
        path: str | os.PathLike[str],
        plan: Plan | None = None,
        *,
        gpus: int = 1,
        card: str | None = None,
        memory: str | None = None,
    ) -> None:
        """Write the picture as .svg, .png or .pdf."""
        ask_cli("export", self._path, f"--output={os.fspath(path)}", *self._list_options(plan, gpus, card, memory))

    def show(
        self, plan: Plan | None = None, *, gpus: int = 1, card: str | None = None, memory: str | None = None
    ) -> None:
        """Open the window, and wait until it is closed. In a notebook, show the picture and the findings instead."""
        options = self._list_options(plan, gpus, card, memory)
        if is_in_notebook():
            sys.modules["IPython"].display.display_html(self._render(options), raw=True)
            return

        # What the user saved beside the graph would be deleted with it.
        environment = {"PLACEVIZ_SAVE_FOLDER": str(Path.cwd()), **os.environ}
        if subprocess.run([find_program("placeviz"), self._path, *options], env=environment, check=False).returncode:
            raise PlacevizError("The window could not be shown. Without a display, use explain() and export().")

    def _render(self, options: list[str]) -> str:
        picture = self._folder / "picture.svg"
        ask_cli("export", self._path, f"--output={picture}", *options)

        # As an image, its ids cannot clash with those of another picture on the page.
        source = "data:image/svg+xml;base64," + base64.b64encode(picture.read_bytes()).decode()
        return (
            f'<img src="{source}" alt="The placement of the graph" style="max-width: 100%">'
            f'<pre style="white-space: pre-wrap">{html.escape(self._explain(options))}</pre>'
        )

    def _repr_html_(self) -> str:
        return self._render(describe_machine(1, None, None))

    def search(self, *, gpus: int, card: str | None = None, memory: str | None = None) -> Plan:
        """Find the fastest split of whole layers that fits. If none does, the error says what would."""
        if gpus < 1:
            raise PlacevizError("A search needs at least one GPU.")
        path = self._folder / "plan.json"
        placer = ["--placer=search", "--whole-layers", "--use=GPU"]
        answer = ask_cli("place", self._path, f"--output={path}", *placer, *describe_machine(gpus, card, memory))
        plan = load_plan(path)
        return Plan(plan.layers, plan.others, summary=summarise_prediction(answer))


def capture(model: Any, /, *inputs: Any, train: bool = False, batch_size: int | None = None, **named: Any) -> Graph:
    """Trace one step of a Keras model or of a tf.function. Nothing is run, and no weight changes.

    For a Keras model, the inputs are `x`, or with `train=True` also `y` and perhaps `sample_weight`, as `fit` takes
    them. A tf.data.Dataset gives its first batch. The step is then Keras's own, with the compiled loss and optimiser.
    For a tf.function, the inputs are its arguments.

    Only the inputs' shapes and types count, so a tf.TensorSpec will do. They are taken for one batch, unless
    `batch_size` gives another size for their first axis.
    """
    from . import _tracing

    trace = _tracing.trace(model, inputs, named, train, batch_size)
    notes = []
    if trace.is_compiled:
        notes.append(
            "This step is compiled with XLA, which runs all of it as one op on one device. "
            "The graph shows it without XLA, as it runs with jit_compile=False or under a plan."
        )
        warnings.warn(notes[0], XlaWarning, stacklevel=2)
    elif trace.may_be_compiled_with_gpu:
        notes.append("Where there is a GPU, Keras compiles this step with XLA unless you pass jit_compile=False.")
    return Graph(trace.graph_def, trace.name, notes)
