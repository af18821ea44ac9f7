#!/usr/bin/env python3
"""Prints the targets as Markdown tables from runs of the sweep, and can plot them (matplotlib)."""

import argparse
import re
from collections.abc import Callable
from dataclasses import replace
from statistics import median_low

from report import Result, describe_machine, load

Table = dict[str, dict[str, Result]]  # by case, then kernel set
Runs = dict[str, list[Result]]  # by line, fastest first

TITLES = {
    "01": "greedy",
    "02": "top-k 40, top-p, min-p, temperature",
    "03": "min-p 0.05",
    "04": "temperature alone",
    "05": "top-p 0.95",
    "06": "top-p 0.95, flat row",
    "07": "top-k 1,000",
    "08": "softmax written out",
    "09": "penalties, 64 tokens of history",
    "10": "penalties, 32,768 tokens of history",
    "11": "mask and top-k 40",
    "12": "top-k 40 with 20 logprobs",
    "13": "top-n-sigma",
    "14": "mirostat 2",
    "15": "typical-p",
    "16": "any one stage on a hard row",
}
KERNEL_SETS = {"avx512": "AVX-512", "avx2": "AVX2", "neon": "NEON"}
PEER_NAMES = {"pytorch": "PyTorch", "numpy": "NumPy", "onnxruntime": "ONNX Runtime"}


def group_runs(results: list[Result]) -> Runs:
    runs: Runs = {}
    for result in sorted(results, key=lambda r: r.reads):
        # Only llama.cpp runs line 2 in its own order, and it is not that line's fastest peer.
        if result.part == "targets" and result.who == "c" and "llama-order" not in result.line:
            runs.setdefault(result.line, []).append(result)
    return runs


def middle(results: list[Result]) -> Result:
    """Its peer's time is set by the middle ratio of all runs, since a peer has bad runs too."""
    ours = results[(len(results) - 1) // 2]
    ratios = [(r.peer.median_us / r.median_us, r.peer) for r in results if r.peer]
    if not ratios:
        return ours
    ratio, peer = sorted(ratios, key=lambda pair: pair[0])[(len(ratios) - 1) // 2]
    return replace(ours, peer=replace(peer, median_us=ours.median_us * ratio))


def best(results: list[Result]) -> Result:
    return results[0]


def targets(
    runs: Runs, choose: Callable[[list[Result]], Result], variant: str = "f32/warm"
) -> Table:
    """One run of each line and, where a target has several cases or rows, the slowest."""
    table: Table = {}
    for result in sorted(map(choose, runs.values()), key=lambda r: r.reads):
        if found := re.fullmatch(rf"(\d\d)-[^/]*/[^/]*/(\w+)/{variant}/aligned", result.line):
            table.setdefault(found[1], {})[found[2]] = result
    if "01" not in table:
        raise SystemExit("the CSV lacks a target: run the sweep with --part=targets")
    return dict(sorted(table.items()))


def kernel_sets(table: Table) -> list[str]:
    return [isa for isa in KERNEL_SETS if isa in table["01"]]


def peer_of(result: Result) -> tuple[str, float] | None:
    peer = result.peer
    if peer is None:
        return None
    return (PEER_NAMES.get(peer.who, peer.who), peer.median_us / result.read_us)


def in_reads(result: Result) -> str:
    return f"**{result.reads:.2f}**" if result.reads > result.target else f"{result.reads:.2f}"


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|")


def print_targets(runs: Runs, variant: str) -> None:
    table, bests = targets(runs, middle, variant), targets(runs, best, variant)
    isas = kernel_sets(table)
    print(f"\n{variant}, in reads, as", " / ".join(KERNEL_SETS[isa] for isa in isas), end="\n\n")
    print_row(
        "#", "Work", "Target", "Best run", "Middle run", "p99", "Fastest peer", "Its time over ours"
    )
    print("|--:|---|--:|--:|--:|--:|---|--:|")
    for number, by_isa in table.items():
        results = [by_isa[isa] for isa in isas]
        peer = peer_of(results[0])
        print_row(
            str(int(number)),
            TITLES[number],
            " / ".join(f"{r.target:g}" for r in results),
            " / ".join(in_reads(bests[number][isa]) for isa in isas),
            " / ".join(map(in_reads, results)),
            " / ".join(
                f"{median_low(run.p99_us / run.read_us for run in runs[r.line]):.1f}"
                for r in results
            ),
            peer[0] if peer else "",
            f"{peer[1] / results[0].reads:,.1f}" if peer else "",
        )


def print_16_bit_rows(runs: Runs) -> None:
    wide = targets(runs, best)
    narrow = [targets(runs, best, f"{dtype}/warm") for dtype in ("f16", "bf16")]
    print("\nTime over float32's, in the best runs\n")
    print_row("#", "Float16", "Bfloat16")
    print("|--:|--:|--:|")
    for number in narrow[0]:
        ratios = (
            " / ".join(
                f"{table[number][isa].reads / wide[number][isa].reads:.2f}"
                for isa in kernel_sets(wide)
            )
            for table in narrow
        )
        print_row(str(int(number)), *ratios)


def plot(table: Table, path: str) -> None:
    from matplotlib import pyplot, ticker

    pyplot.rcParams.update({"font.size": 9, "svg.fonttype": "none", "svg.hashsalt": "plot"})
    figure, axes = pyplot.subplots(figsize=(8, 5.2), layout="constrained")
    isas, heights = kernel_sets(table), range(len(table))
    for isa, marker, colour in zip(isas, "oD", ("#0b5fa5", "#58b4e5"), strict=False):
        reads = [by_isa[isa].reads for by_isa in table.values()]
        label = f"libsampling, {KERNEL_SETS[isa]}"
        axes.scatter(
            reads, heights, 34 if isa == isas[0] else 20, colour, marker=marker, label=label
        )
    label = "fastest peer"
    for height, by_isa in enumerate(table.values()):
        ours = by_isa[isas[0]]
        if peer := peer_of(ours):
            name, theirs = peer
            axes.plot([ours.reads, theirs], [height] * 2, color="#c8c8c8", linewidth=1, zorder=0)
            axes.scatter(theirs, height, 30, "#d1600a", marker="s", label=label)
            text = f"{name}, {theirs / ours.reads:,.1f}\N{MULTIPLICATION SIGN}"
            axes.annotate(text, (theirs, height), (9, -3), textcoords="offset points", fontsize=8)
            label = ""
    axes.set(xscale="log", xlabel="median time of a call, in reads of a row of 151,936 logits")
    axes.set_xlim(0.9, axes.get_xlim()[1] * 5)
    axes.xaxis.set_major_formatter(ticker.StrMethodFormatter("{x:,.0f}"))
    axes.set_yticks(heights, list(TITLES.values()))
    axes.invert_yaxis()
    axes.grid(axis="x", color="#ececec")
    axes.set_axisbelow(True)
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(path, dpi=110, metadata={"Date": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", help="one for each run")
    parser.add_argument("--plot", help="write the middle runs to this .svg or .png file")
    arguments = parser.parse_args()
    # One by one, so that each result meets the peers of its own run.
    results = [result for path in arguments.files for result in load([path])]
    runs = group_runs(results)
    print(f"{describe_machine(results)}.")
    print_targets(runs, "f32/warm")
    print_targets(runs, "f32/cold")
    print_16_bit_rows(runs)
    if arguments.plot:
        plot(targets(runs, middle), arguments.plot)


if __name__ == "__main__":
    main()
