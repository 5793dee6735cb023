"""The commands that the README, the manual and the man pages show do work, and their links lead somewhere."""

import re
import shutil
from pathlib import Path
from unittest import SkipTest

import tap

PAGES = [tap.TOP / "README.md", *sorted((tap.TOP / "docs").glob("*.md"))]
META_GRAPH = """meta_info_def { } graph_def { node { name: "result" op: "Const"
  attr { key: "dtype" value { type: DT_FLOAT } } attr { key: "value" value { tensor { dtype: DT_FLOAT } } } } }"""

# For the files that a reader would have. tests/peers/check_recipes.py makes those with TensorFlow itself.
STAND_INS = {
    "data": "data",
    "model.pb": "data/examples/encoder-decoder.pbtxt",
    "exported": "tests/data/keras_model",
    "step": "tests/data/keras_training",
    "step.pb": "tests/data/logs/run_metadata.graph.pbtxt",
    "job.log": "tests/data/logs/run_metadata.stderr.txt",
    "step.metadata": "tests/data/logs/run_metadata.pb",
    "run": "tests/data/run_trace",
}


def list_blocks(language):
    return [block for page in PAGES for block in re.findall(f"```{language}\n(.*?)```", page.read_text(), re.DOTALL)]


def list_commands():
    lines = "".join(list_blocks("sh")).replace("\\\n", "").splitlines()
    lines += re.findall(r"^\.B (.*)", (tap.BUILD / "app/placeviz-cli.1").read_text().split(".SH EXAMPLES")[1], re.M)
    return [line.replace("\\-", "-") for line in lines if re.match(r"placeviz\\?-cli ", line)]


def lay_out_files():
    for name, source in STAND_INS.items():
        (shutil.copytree if (tap.TOP / source).is_dir() else shutil.copy)(tap.TOP / source, name)
    Path("model.meta").write_text(META_GRAPH)


def test_commands_succeed():
    commands = [command for command in list_commands() if "opencl" not in command]
    assert len(commands) > 10
    lay_out_files()
    for command in commands:
        tap.run("sh", "-c", command, PLACEVIZ_GPU_BACKENDS="/nonexistent")


def test_commands_for_opencl_succeed():
    if not re.search(r"^  \w+ +opencl:0", tap.run("placeviz-cli", "devices"), re.MULTILINE):
        raise SkipTest("there is no OpenCL device")
    (command,) = (command for command in list_commands() if "opencl" in command)
    tap.run("sh", "-c", command)


def test_sessions_print_what_is_shown():
    """A line of three dots stands for any lines."""
    sessions = [session for block in list_blocks("console") for session in block.replace("\\\n", "").split("$ ")[1:]]
    assert sessions
    lay_out_files()
    for session in sessions:
        command, shown = session.split("\n", 1)
        printed = tap.run("sh", "-c", command, PLACEVIZ_GPU_BACKENDS="/nonexistent")
        assert re.fullmatch("(?:.*\n)*".join(map(re.escape, shown.split("...\n"))), printed), f"{command}:\n{printed}"


def test_every_option_is_in_the_manual():
    page = (tap.TOP / "docs/command-line.md").read_text()
    options = re.findall(r"^  (--[a-z0-9-]+)", tap.run("placeviz-cli", "--help"), re.MULTILINE)
    assert len(options) > 20
    assert not [option for option in options if option not in page]


def list_anchors(page):
    return [
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall("#+ (.*)", page.read_text())
    ]


def test_links_lead_somewhere():
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in list_anchors(target)), f"{page}: {name}#{anchor}"


def complete(*words):
    script = 'source "$0"; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _placeviz "$1"; echo "${COMPREPLY[@]}"'
    return tap.run("bash", "-c", script, tap.TOP / "data/placeviz.bash", "placeviz-cli", *words).split()


def test_bash_completes():
    assert complete("ex") == ["explain", "export"]
    assert complete("place", "--max") == ["--max-pins", "--max-copy-bytes"]
    assert complete("run", "--tf") == ["--tf32"]
    assert complete("place", "--placer", "") == ["rules", "greedy", "search"]
    assert complete("place", "--placer", "=", "s") == ["search"]
    assert complete("place", "") == []


tap.main(globals())
