#!/usr/bin/env python3
"""Compile the float32 kernels for sm_90, and fail if one spills registers or lacks its vector loads.

usage: check_kernels.py NVCC
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
WITH_VECTOR_LOADS = {
    "copy",
    "depthwise",
    "gather",
    "light_map",
    "map",
    "normalise",
    "pool",
    "reduce",
    "softmax",
    "unfold",
}
ENTRY = r"_Z\w*?\d+([a-z_]+)_entry"


def compile_kernels(nvcc: str) -> tuple[str, str]:
    """The PTX, and what the assembler says of it."""
    with tempfile.TemporaryDirectory() as folder:
        command = [nvcc, "-O3", "-arch=sm_90", "-cubin", "-keep", "-Xptxas", "-v", f"-I{ROOT}"]
        command += ["-DSUFFIX=float32", "-DELEMENT=float", "-DIS_FLOAT=1", f"{ROOT}/kernels/cuda/pv-cuda-kernels.cu"]
        done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if done.returncode != 0:
            sys.exit(done.stderr)
        return (Path(folder) / "pv-cuda-kernels.ptx").read_text(encoding="utf-8"), done.stderr


def main() -> None:
    ptx, report = compile_kernels(sys.argv[1])
    _, *pieces = re.split(rf"\.entry {ENTRY}", ptx)
    bodies = dict(zip(pieces[::2], pieces[1::2], strict=True))
    spills = dict(re.findall(rf"properties for {ENTRY}\w*\n.* (\d+) bytes spill stores", report))

    faults = [f"{name} spills registers" for name in bodies if spills[name] != "0"]
    faults += [f"{name} has no vector load" for name in WITH_VECTOR_LOADS if not re.search(r"ld\S*\.v4", bodies[name])]
    if faults:
        sys.exit("\n".join(faults))
    print(f"None of the {len(bodies)} kernels spills, and {len(WITH_VECTOR_LOADS)} were seen to load vectors.")


if __name__ == "__main__":
    main()
