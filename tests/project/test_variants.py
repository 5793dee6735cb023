"""Files as people save and name them, and any locale, give the same results as clean ones."""

import os
import re
import shutil
from pathlib import Path

import tap

GRAPH = tap.TOP / "data/examples/classifier.pbtxt"
MACHINE = '{\n"devices": ["CPU:0", "GPU:0",\n {"name": "GPU:1", "profile": {"launch_us": 2.5}}]\n}\n'
SPELLINGS = {
    "windows": lambda text: text.replace("\n", "\r\n"),
    "old mac": lambda text: text.replace("\n", "\r"),
    "marked": lambda text: "\ufeff" + text,
    "padded": lambda text: "\n\n" + text.replace("\n", " \t\n\n").rstrip(),
}


def cli(*words, **variables):
    return tap.run("placeviz-cli", *words, **variables)


def test_line_ends_and_blanks():
    cli("place", GRAPH, "-o", "g.placeviz")
    cli("export", GRAPH, "-o", "g.dot")
    shutil.copy(GRAPH, "g.pbtxt")
    shutil.copy(tap.TOP / "tests/data/logs/run_metadata.stderr.txt", "job.log")
    Path("machine.json").write_text(MACHINE)
    for name, words in {
        "g.pbtxt": [],
        "g.placeviz": [],
        "g.dot": [],
        "job.log": ["--observed"],
        "machine.json": [GRAPH, "--placer", "greedy", "--machine"],
    }.items():
        text, clean = Path(name).read_text(), cli("place", "--json", *words, name)
        for kind, respell in SPELLINGS.items():
            Path(name).write_bytes(respell(text).encode())
            assert cli("place", "--json", *words, name) == clean, f"{name}, {kind}"


def list_results(folder, spell=str, **variables):
    """All that the main commands print and write, with every file in that folder."""
    folder = Path(folder)
    folder.mkdir()
    graph, machine, scores = (folder / spell(name) for name in ("g.pbtxt", "machine.json", "scores.npy"))
    shutil.copy(GRAPH, graph)
    machine.write_text(MACHINE)
    common = [graph, "--machine", machine, "--profile", "GPU:0=t4,1.5GB"]
    results = {"place": cli("place", *common, "--placer", "search", "--effort", "0.1", "--json", **variables)}
    log = cli("run", *common, "--fetch", f"output/scores={scores}", **variables)
    results["run"] = [line for line in log.splitlines() if "output/scores" in line], scores.read_bytes()
    for name in ("o.svg", "o.png", "o.dot", "o.csv"):
        cli("export", *common, "--scale", "1.5", "--no-caption", "-o", folder / spell(name), **variables)
        results[name] = (folder / spell(name)).read_bytes()
    for name in ("o.pb", "o.pbtxt", "o.placeviz"):
        cli("place", *common, "--pin", "hidden=CPU:0", "-o", folder / spell(name), **variables)
        results[name] = re.sub(rb'"(uri|path)": .*', b"", (folder / spell(name)).read_bytes())
        results[name + " again"] = cli("place", folder / spell(name), "--json", **variables)
    return results


def assert_as_clean(results):
    clean = list_results("clean")
    assert results == clean, [key for key in clean if results[key] != clean[key]]


def test_capital_extensions():
    assert_as_clean(list_results("capitals", str.upper))


def test_spaces_and_other_scripts_in_paths():
    assert_as_clean(list_results("my 模型 & модели's", LC_ALL="C"))


def test_a_path_that_is_not_utf_8():
    assert_as_clean(list_results(os.fsdecode(b"mod\xe8les")))


def test_a_decimal_comma_and_a_dotless_i():
    Path("locales").mkdir()
    tap.run("localedef", "-i", "tr_TR", "-f", "UTF-8", "locales/tr_TR.UTF-8")
    turkish = {"LOCPATH": str(Path("locales").resolve()), "LC_ALL": "tr_TR.UTF-8"}
    assert tap.run("locale", "decimal_point", **turkish) == ",\n"
    assert_as_clean(list_results("turkish", str.upper, **turkish))


tap.main(globals())
