#!/usr/bin/env python3
"""Estimate the cost of the NEON kernels' inner loops, which an emulator cannot time.

Needs Debian's gcc-aarch64-linux-gnu and llvm-19. Prints, for one turn of each loop, the bytes
it loads, its instructions and stack accesses, and its simulated cycles.
"""

import re
import subprocess
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CORES = ["neoverse-v2", "apple-m1"]
ITERATIONS = 200
FLAGS = ["-std=c11", "-O3", "-ffp-contract=off", "-fno-trapping-math", "-fno-schedule-insns"]
BYTES_LOADED = {"q": 16, "d": 8}


def run(*command: str, given: str = "") -> str:
    done = subprocess.run(command, input=given, cwd=ROOT, capture_output=True, text=True)
    done.check_returncode()
    return done.stdout


def inner_loops(assembly: str) -> Iterator[tuple[str, list[str]]]:
    """Each run of instructions that ends by branching back to its own label."""
    function = label = ""
    body: list[str] = []
    for line in assembly.splitlines():
        if line.endswith(":"):
            label, body = line[:-1], []
            function = function if label.startswith(".") else label
        elif not line.strip().startswith((".", "//")):
            body.append(line)
            if re.fullmatch(rf"\s+(b\w+|cbn?z)\s.*{re.escape(label)}", line):
                yield function, body[:]


def cycles(loop: list[str], core: str) -> float:
    options = ["-mtriple=aarch64", f"-mcpu={core}", f"-iterations={ITERATIONS}"]
    report = run("llvm-mca-19", *options, given="\n".join(loop[:-1]))
    return int(re.findall(r"Total Cycles:\s+(\d+)", report)[0]) / ITERATIONS


def main() -> None:
    source = ["-Iinclude", "-Isrc", "-S", "-o-", "src/arm/kernels_neon.c"]
    assembly = run("aarch64-linux-gnu-gcc", *FLAGS, *source)
    print(f"{'kernel':20} {'bytes':>5} {'instr':>6} {'stack':>6}", *(f"{c:>12}" for c in CORES))
    for function, loop in inner_loops(assembly):
        loads = [re.match(r"\s+ld(u?r|p)\s+([qd])", line) for line in loop if "[sp" not in line]
        size = sum(BYTES_LOADED[load[2]] * (1 + (load[1] == "p")) for load in loads if load)
        if size >= 16:
            stack = sum("[sp" in line for line in loop)
            estimates = (f"{cycles(loop, core):12.1f}" for core in CORES)
            print(f"{function:20} {size:5} {len(loop):6} {stack:6}", *estimates)


if __name__ == "__main__":
    main()
