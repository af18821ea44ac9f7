#!/usr/bin/env python3
"""Rewrite the parts of docs/ that come from the library: the settings table and the plot.

Needs the installed Python package. With --check it changes nothing and fails if the table is out of
date; the plot also needs matplotlib.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

import libsampling as ls

DOCS = Path(__file__).resolve().parent.parent / "docs"
TABLE_HEADING = "## All settings\n"
LOGITS = {
    "mat": 6.0,
    "floor": 4.4,
    "couch": 4.0,
    "sofa": 3.6,
    "bed": 2.8,
    "roof": 1.9,
    "zebra": -2.0,
}
LISTS = {
    "uint64": "64-bit number",
    "stages": "list of stages",
    "tokens": "list of tokens",
    "bias": "tokens with biases",
    "sequences": "token sequences",
    "biased_sequences": "token sequences with biases",
}
LIMITS = {2**31 - 1: "2^31 - 1", sys.float_info.max: "any finite", 1e9: "1e9", -1e9: "-1e9"}


def spell(number: float | None) -> str:
    return "" if number is None else LIMITS.get(number, f"{number:g}")


def values_and_default(info: ls.SettingInfo) -> tuple[str, str]:
    if info.kind in LISTS:
        return LISTS[info.kind], ""
    if info.kind == "flag":
        return "on or off", "on" if info.default else "off"
    if info.kind == "choice":
        return ", ".join(info.choices), info.choices[int(info.default or 0)]
    whole = "whole, " if info.kind == "integer" else ""
    return f"{whole}{spell(info.minimum)} to {spell(info.maximum)}", spell(info.default)


def settings_table() -> str:
    rows = ["| Name and aliases | Values | Default | Meaning |", "|---|---|---|---|"]
    for info in ls.SETTINGS:
        names = ", ".join([f"**`{info.name}`**", *(f"`{alias}`" for alias in info.aliases)])
        meaning = ("Stage. " if info.is_stage else "") + info.description + "."
        rows.append(f"| {' | '.join([names, *values_and_default(info), meaning])} |")
    return "\n".join(rows) + "\n"


def plot_temperature() -> None:
    import matplotlib.pyplot as plt

    plt.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "libsampling"})
    temperatures = np.geomspace(0.1, 30, 120)
    row = np.array(list(LOGITS.values()), np.float32)
    probs = np.array([ls.softmax(row, temperature=temperature) for temperature in temperatures])
    figure, axes = plt.subplots(figsize=(7, 3.6), layout="constrained")
    axes.semilogx(temperatures, 100 * probs, label=[f"{k} ({v})" for k, v in LOGITS.items()])
    ticks = [0.1, 0.5, 1, 2, 5, 30]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set(xlabel="temperature", ylabel="probability (%)", xlim=(0.1, 30))
    axes.grid(alpha=0.3)
    axes.legend(title="token (logit)")
    figure.savefig(DOCS / "temperature.svg", metadata={"Date": None, "Creator": None})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true")
    page = DOCS / "settings.md"
    text = page.read_text(encoding="utf-8")
    current = f"{text.partition(TABLE_HEADING)[0]}{TABLE_HEADING}\n{settings_table()}"
    if not parser.parse_args().check:
        page.write_text(current, encoding="utf-8")
        plot_temperature()
    elif text != current:
        sys.exit("docs/settings.md differs from the library's table. Run scripts/draw_docs.py.")


if __name__ == "__main__":
    main()
