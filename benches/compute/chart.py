"""Draws each row of the compute benchmark against the fastest of its peers.

Usage: chart.py ROWS.json CHART.svg, where the first is what peers.py saves.
"""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib import pyplot


def bar(row: dict[str, Any]) -> tuple[float, str]:
    """A row's speed over that of its fastest peer, and its label."""
    peer = min(row["peers"], key=row["peers"].get)
    return row["peers"][peer] / row["cltensor"], f"{row['work']} ({peer})"


def main() -> None:
    rows = json.loads(Path(sys.argv[1]).read_text())
    speeds, labels = zip(*sorted(bar(row) for row in rows if row["peers"]), strict=True)
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "cltensor", "font.size": 9}
    figure, axes = pyplot.subplots(figsize=(8, 1 + len(labels) / 4.5), layout="constrained")
    colours = ["#2a7f62" if speed >= 1 else "#b5651d" for speed in speeds]
    bars = axes.barh(labels, [speed - 1 for speed in speeds], left=1, color=colours)
    axes.bar_label(bars, [f"{speed:.2f}×" for speed in speeds], padding=3)
    axes.set_xscale("log", base=2)
    axes.set_xlim(min(speeds) / 1.6, max(speeds) * 1.6)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(y=0.01)
    axes.set_title(f"cltensor's speed over the fastest peer's, on {rows[0]['device']}")
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
