"""Draws the everyday rows of the compute benchmark, each against its fastest peer or else its floor.

Usage: chart.py ROWS.json CHART.svg, where the first is what peers.py saves.
"""

import json
import sys
from pathlib import Path
from typing import Any

from matplotlib import pyplot

ROWS = [
    "2a + b",
    "transpose",
    "sum",
    "5-point Laplacian",
    "5×5 Gaussian of bytes",
    "bytes HWC to floats CHW",
    "f32 product ab, 4096³",
    "f16 product ab, 4096³",
    "3×3 convolution with bias and ReLU",
    "f32 rows times a vector",
    "f16 rows times a vector",
    "softmax",
    "layer norm",
    "scan of 2²⁶ i32",
    "sort of 2²⁴ i32",
]


def bar(row: dict[str, Any]) -> tuple[float, str]:
    """A row's speed over that of its fastest peer, or else of copying its bytes, and its label."""
    rivals = row["peers"] or {"a copy": row["floor"]}
    rival = min(rivals, key=rivals.get)
    return rivals[rival] / row["cltensor"], f"{row['work']}, beside {rival}"


def main() -> None:
    rows = json.loads(Path(sys.argv[1]).read_text())
    shown = [row for row in rows if row["work"] in ROWS and (row["peers"] or row["floor"])]
    speeds, labels = zip(*sorted(bar(row) for row in shown), strict=True)
    pyplot.rcParams |= {"svg.fonttype": "none", "svg.hashsalt": "cltensor", "font.size": 9}
    figure, axes = pyplot.subplots(figsize=(8, 1 + len(labels) / 4.5), layout="constrained")
    colours = ["#2a7f62" if speed >= 1 else "#b5651d" for speed in speeds]
    bars = axes.barh(labels, [speed - 1 for speed in speeds], left=1, color=colours)
    axes.bar_label(bars, [f"{speed:.2f}×" for speed in speeds], padding=3)
    axes.set_xscale("log", base=2)
    axes.set_xlim(min(speeds) / 1.6, max(speeds) * 2)
    axes.xaxis.set_major_formatter("{x:g}×")
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(y=0.01)
    sizes = f", with each side divided by {rows[0]['shrink']}" if rows[0]["shrink"] > 1 else ""
    figure.suptitle(f"cltensor's relative speed (right is faster)\n{rows[0]['device']}{sizes}")
    figure.savefig(sys.argv[2], metadata={"Date": None})


if __name__ == "__main__":
    main()
