"""Each folder includes only what the table in docs/architecture.md lets it."""

import re
from collections import Counter

import tap

MAX_C_FILES = 30

# The one file that may name each framework, by the header at the top of its folder.
REGISTRY = "core/frameworks/pv-registry.c"

# Libraries that are not for every folder, by the start of their headers' names.
LIBRARIES = {
    "GTK": ("gtk/", "gdk/", "atk/"),
    "cairo": ("cairo", "pango/"),
    "Graphviz": ("gvc.h",),
    "cgraph": ("cgraph.h",),
    "Jansson": ("jansson.h",),
    "OpenBLAS": ("cblas.h",),
    "oneDNN": ("dnnl", "oneapi/"),
    "CUDA": ("cuda", "cublas"),
    "OpenCL": ("CL/", "clblast"),
}


def read_rules():
    """A folder may use what its row names, and the folders that those may use."""
    rules = {}
    text = (tap.TOP / "docs/architecture.md").read_text()
    for folder, uses in re.findall(r"^\| `([\w/]+/)` \|[^|]+\|([^|]+)\|$", text, re.MULTILINE):
        named = {word.strip(" `") for word in uses.split(",")}
        rules[folder] = {folder, *named, *(use for name in named for use in rules.get(name, ()) if "/" in use)}
    return rules


def find_layer(path, rules):
    return max((folder for folder in rules if path.startswith(folder)), key=len, default=path)


def list_breaches(path, text, rules):
    for header in re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)', text, re.MULTILINE):
        library = next((name for name, starts in LIBRARIES.items() if header.startswith(starts)), None)
        if path == REGISTRY and re.fullmatch(r"core/frameworks/\w+/[\w-]+\.h", header):
            continue
        is_ours = header.startswith(("app/", "core/", "kernels/", "tests/", "ui/", ".."))
        if (library or is_ours) and not {header, library or find_layer(header, rules)} & rules[find_layer(path, rules)]:
            yield f"{path} includes {header}"


def test_no_layer_includes_what_it_may_not():
    rules = read_rules()
    paths = [path for top in ("app", "core", "kernels", "ui") for path in (tap.TOP / top).rglob("*.[ch]*")]
    sources = {str(path.relative_to(tap.TOP)): path.read_text() for path in paths if path.suffix != ".css"}
    breaches = [breach for path, text in sources.items() for breach in list_breaches(path, text, rules)]
    assert len(sources) > 100
    assert not breaches, "\n".join(breaches)


def test_no_folder_is_a_heap():
    sources = [path for top in ("app", "core", "kernels", "tests", "ui") for path in (tap.TOP / top).rglob("*.c")]
    folder, count = Counter(path.parent for path in sources).most_common(1)[0]
    assert count <= MAX_C_FILES, f"{folder} has {count} C files"


def test_a_breach_is_seen():
    for path, header in [
        ("core/graph/a.c", '"core/place/pv-placement.h"'),
        ("core/graph/a.c", '"../place/pv-placement.h"'),
        ("core/document/a.c", '"ui/scene/tree/pv-tree.h"'),
        ("core/place/a.c", "<jansson.h>"),
        ("kernels/cpu/a.c", '"core/run/pv-plan.h"'),
        ("kernels/cpu/a.c", '"kernels/gpu/pv-gpu.h"'),
        ("core/formats/a.c", '"core/run/pv-executor.h"'),
        ("core/study/a.c", '"core/run/pv-executor.h"'),
        ("core/study/a.c", '"core/frameworks/tensorflow/pv-tensorflow.h"'),
        ("core/frameworks/a.c", '"core/frameworks/tensorflow/pv-tensorflow.h"'),
        ("core/frameworks/workload/a.c", '"core/frameworks/tensorflow/ops/pv-tf-ops.h"'),
        ("app/cli/a.c", '"core/frameworks/tensorflow/place/pv-diagnosis.h"'),
        (REGISTRY, '"core/frameworks/tensorflow/ops/pv-tf-ops.h"'),
        ("core/run/a.c", '"core/cost/pv-prediction.h"'),
        ("ui/scene/paint/a.c", "<gtk/gtk.h>"),
        ("ui/scene/paint/a.c", '"ui/state/pv-workspace.h"'),
    ]:
        assert list(list_breaches(path, f"#include {header}\n", read_rules())), f"{path} may include {header}"


tap.main(globals())
