#!/usr/bin/env python3
"""Prints the targets as a Markdown table from the sweep's CSV, and can plot them (matplotlib)."""

import argparse
import re

from report import Result, describe_machine, load

Table = dict[str, dict[str, Result]]  # by case, then kernel set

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


def targets(results: list[Result]) -> Table:
    """Where a target has several cases or rows, the slowest."""
    table: Table = {number: {} for number in TITLES}
    for result in sorted(results, key=lambda r: r.median_us):
        found = re.fullmatch(r"(\d\d)-[^/]*/[^/]*/(\w+)/f32/warm/aligned", result.line)
        # Only llama.cpp runs line 2 in its own order, and it is not that line's fastest peer.
        is_shown = result.part == "targets" and "llama-order" not in result.line
        if found and is_shown and result.who == "c":
            table[found[1]][found[2]] = result
    if not all(table.values()):
        raise SystemExit("the CSV lacks a target: run the sweep with --part=targets")
    return table


def kernel_sets(table: Table) -> list[str]:
    return [isa for isa in KERNEL_SETS if isa in table["01"]]


def peer_of(result: Result) -> tuple[str, float] | None:
    peer = result.peer
    if peer is None:
        return None
    return (PEER_NAMES.get(peer.who, peer.who), peer.median_us / result.read_us)


def print_table(table: Table) -> None:
    isas = kernel_sets(table)
    columns = [f"{KERNEL_SETS[isa]}: median | p99 | target" for isa in isas]
    print("| # | Work |", " | ".join(columns), "| Fastest peer | Its time over ours |")
    print("|--:|---|" + "--:|" * 3 * len(isas) + "---|--:|")
    for number, by_isa in table.items():
        cells = [str(int(number)), TITLES[number]]
        for r in (by_isa[isa] for isa in isas):
            median = f"**{r.reads:.2f}**" if r.reads > r.target else f"{r.reads:.2f}"
            cells += [median, f"{r.p99_us / r.read_us:.1f}", f"{r.target:g}"]
        first = by_isa[isas[0]]
        peer = peer_of(first)
        cells += [f"{peer[0]} {peer[1]:,.1f}", f"{peer[1] / first.reads:.1f}"] if peer else ["", ""]
        print("|", " | ".join(cells), "|")
    print("\nIn reads; bold is over the target. The slowest cases of lines 11 and 16:\n")
    for number in ("11", "16"):
        for isa in isas:
            print(f"- `{table[number][isa].line.removesuffix('/f32/warm/aligned')}`")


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
    parser.add_argument("files", nargs="*", help="by default, standard input")
    parser.add_argument("--plot", help="write this .svg or .png file")
    arguments = parser.parse_args()
    results = load(arguments.files)
    table = targets(results)
    print_table(table)
    print(f"\n{describe_machine(results)}.")
    if arguments.plot:
        plot(table, arguments.plot)


if __name__ == "__main__":
    main()
