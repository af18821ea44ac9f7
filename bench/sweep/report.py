#!/usr/bin/env python3
"""Reads the sweep's CSV and prints its lines, worst first, beside the fastest peer."""

import argparse
import csv
import fileinput
import re
import statistics
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass

PEERS = {"llama.cpp", "transformers", "pytorch", "numpy", "onnxruntime"}
TARGET_VOCAB = 151936
LONGEST_SHORT_ROW = 1000  # a read of it is lost in the clock's jitter
HALF_PRECISION_ALLOWANCE = 1.15
FEWEST_FOR_P99 = 100


@dataclass
class Result:
    part: str
    line: str
    who: str
    vocab: int
    kind: str
    unit: str
    rounds: int
    read_us: float
    median_us: float
    p99_us: float
    target: float
    peer: "Result | None" = None

    @property
    def case(self) -> str:
        return self.line.split("/")[0]

    @property
    def work(self) -> tuple[str, str, str]:
        """All that matters to a peer, which takes float32 and picks its own instructions."""
        case, rows, _, _, cache, _ = self.line.split("/")
        return case, rows, cache

    @property
    def in_reads(self) -> bool:
        return self.kind != "chore" and self.vocab > LONGEST_SHORT_ROW

    @property
    def reads(self) -> float:
        return self.median_us / self.read_us

    @property
    def flags(self) -> list[str]:
        flags = []
        if self.target and self.who == "c" and self.reads > self.target:
            flags.append(f"TARGET({self.target:.3g})")
        floor = 0 if self.kind == "chore" else self.read_us
        if self.peer and floor <= self.peer.median_us / 2 < self.median_us:
            flags.append("PEER")
        has_p99 = self.kind == "recorded" and self.rounds >= FEWEST_FOR_P99
        if has_p99 and self.p99_us > 5 * self.median_us:
            flags.append("P99")
        return flags


def load(paths: list[str]) -> list[Result]:
    """Our own results, each with its fastest peer. The input may hold several runs end to end."""
    types = (str, str, str, int, str, str, int, float, float, float, float)
    with fileinput.input(paths) as text:
        results = [
            Result(*(convert(field) for convert, field in zip(types, row, strict=True)))
            for row in csv.reader(text)
            if row[0] != "part"
        ]
    slowest_first = sorted(results, key=lambda result: -result.median_us)
    peers = {result.work: result for result in slowest_first if result.who in PEERS}
    ours = [result for result in results if result.who not in PEERS]
    targets = {r.line: r for r in ours if r.part == "targets" and r.who == "c"}
    for result in ours:
        result.peer = peers.get(result.work)
    for line, result in targets.items():
        if "f16/" in line:
            wide = targets.get(line.replace("/bf16/", "/f32/").replace("/f16/", "/f32/"))
            result.target = HALF_PRECISION_ALLOWANCE * wide.reads if wide else 0
    return ours


def distinct(results: list[Result], scale: Callable[[Result], float]) -> list[Result]:
    """Worst first, with one line for each feature and interface. A combination stays only if it
    takes twice as long as the worst line of each feature in it, as does a binding against C."""

    def parts(result: Result) -> frozenset[str]:
        return frozenset(re.sub(r"\+(temperature|history)=[^+]*", "", result.case).split("+"))

    worst: dict[tuple[str, frozenset[str]], Result] = {}
    for result in sorted(results, key=lambda r: -r.median_us / scale(r)):
        worst.setdefault((result.who, parts(result)), result)
    alone = [(key, r.median_us / scale(r)) for key, r in worst.items() if r.part != "combinations"]

    def is_explained(who: str, own: frozenset[str], result: Result) -> bool:
        return any(
            (other <= own if result.part == "combinations" else other == own and through != who)
            and through in (who, "c")
            and result.median_us / scale(result) < 2 * figure
            for (through, other), figure in alone
        )

    return [result for key, result in worst.items() if not is_explained(*key, result)]


def print_section(
    title: str, results: list[Result], scale: Callable[[Result], float], limit: int
) -> None:
    if not results:
        return
    worst_first = sorted(results, key=lambda r: -r.median_us / scale(r))
    shown = worst_first if len(results) <= limit else distinct(results, scale)[:limit]
    print(f"\n{title}: {len(shown)} of {len(results)} lines")
    print(f"{'median':>9} {'p99':>9} {'per':5} {'read_us':>8} {'peer/us':>8} {'peer':12} ", end="")
    print(f"{'through':10} line")
    for r in shown:
        ratio, peer = (f"{r.peer.median_us / r.median_us:.2f}", r.peer.who) if r.peer else "--"
        print(
            f"{r.median_us / scale(r):9.3f} {r.p99_us / scale(r):9.3f} {r.unit:5} {r.read_us:8.2f}"
            f" {ratio:>8} {peer:12} {r.who:10} {r.line}",
            *r.flags,
        )


def describe_machine(results: Iterable[Result]) -> str:
    """How long a read took, which shows how much the machine's speed moved during the run."""
    by_isa: dict[str, list[float]] = {}
    for r in results:
        if r.vocab == TARGET_VOCAB and r.kind != "chore" and "/warm/" in r.line:
            by_isa.setdefault(r.line.split("/")[2], []).append(r.read_us)
    spreads = []
    for isa, reads in sorted(by_isa.items()):
        low, *_, high = statistics.quantiles(reads * 2, n=10, method="inclusive")
        spreads.append(f"{statistics.median(reads):.2f} us ({low:.2f} to {high:.2f}) on {isa}")
    heading = f"A read of {TARGET_VOCAB:,} logits in cache, median (10th to 90th percentile): "
    return heading + "; ".join(spreads) if spreads else ""


def print_report(results: list[Result], limit: int) -> None:
    print(describe_machine(results))
    print("TARGET: over its target in reads. PEER: over half the peer's time, which one read would")
    print("allow. P99: over 5 times the median on recorded rows. peer/us is its time over ours.")
    sections: dict[str, tuple[Callable[[Result], bool], Callable[[Result], float]]] = {
        "Rows, in reads": (lambda r: r.in_reads, lambda r: r.read_us),
        "Short rows, in microseconds": (
            lambda r: not r.in_reads and r.kind != "chore",
            lambda _: 1,
        ),
        "Chores, in microseconds": (lambda r: r.kind == "chore", lambda _: 1),
    }
    for title, (belongs, scale) in sections.items():
        members = [result for result in results if belongs(result)]
        print_section(title, members, scale, limit)
        for flag in ("TARGET", "PEER", "P99") if len(members) > limit else ():
            flagged = [r for r in members if any(name.startswith(flag) for name in r.flags)]
            print_section(f"{title}, flagged {flag}", flagged, scale, limit)


def write_csv(results: list[Result]) -> None:
    writer = csv.writer(sys.stdout)
    columns = ["part", "line", "who", "vocab", "unit", "rounds", "read_us", "median_us", "p99_us"]
    writer.writerow([*columns, "peer", "peer_us", "flags"])
    for r in results:
        peer = (r.peer.who, r.peer.median_us) if r.peer else ("", "")
        writer.writerow([*(getattr(r, column) for column in columns), *peer, " ".join(r.flags)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", help="by default, standard input")
    parser.add_argument(
        "--top",
        type=int,
        default=25,
        help="a longer section is cut to this many distinct lines (25)",
    )
    parser.add_argument("--who", help="only through this interface, such as c or python")
    parser.add_argument("--csv", action="store_true", help="all lines, with peer and flags")
    arguments = parser.parse_args()
    results = [r for r in load(arguments.files) if arguments.who in (None, r.who)]
    if not results:
        raise SystemExit("nothing was timed")
    if arguments.csv:
        write_csv(results)
    else:
        print_report(results, arguments.top)


if __name__ == "__main__":
    main()
