"""Runs the compute benchmark, and times its headline rows in PyTorch and CuPy where they are installed.

Usage: peers.py BENCHMARK. Both peers use CUDA, so the benchmark should be on the same NVIDIA GPU.
"""

import importlib.util
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable

Work = Callable[[], object]
Peer = tuple[dict[str, Work], Work]

SIDE, BYTE_SIDE, PICTURE = 8192, 16384, (4320, 3840)
WINDOW = (slice(1, 1 + SIDE // 2),) * 2
CALLS, ROUNDS = 10, 9


def pytorch() -> Peer:
    """Its way to do each row, eagerly and into a kept result where it can, and to wait."""
    import torch

    a, b, out = (torch.rand(SIDE, SIDE, device="cuda") for _ in range(3))
    grey = torch.randint(256, (BYTE_SIDE, BYTE_SIDE), dtype=torch.uint8, device="cuda")
    pixels = torch.randint(256, (*PICTURE, 3), dtype=torch.uint8, device="cuda")
    brighter, planes = torch.empty_like(grey), torch.empty(3, *PICTURE, device="cuda")
    rows: dict[str, Work] = {
        "2a + b": lambda: torch.add(b, a, alpha=2, out=out),
        "the same on a window at (1, 1)": lambda: torch.add(b[WINDOW], a[WINDOW], alpha=2, out=out[WINDOW]),
        "transpose": lambda: out.copy_(a.T),
        "sum": a.sum,
        "sum along axis 0": lambda: a.sum(0),
        # It has no saturating add, and this one wraps.
        "saturating add of bytes": lambda: torch.add(grey, 7, out=brighter),
        "bytes HWC to floats CHW": lambda: torch.sub(pixels.permute(2, 0, 1), 120.0, out=planes).mul_(0.017),
    }
    return rows, torch.cuda.synchronize


def cupy() -> Peer:
    """Its way to do each row, with one fused kernel where it can, and to wait."""
    import cupy as cp
    from cupyx.scipy.ndimage import correlate

    a, b, out = (cp.random.rand(SIDE, SIDE, dtype="f4") for _ in range(3))
    grey = cp.random.randint(256, size=(BYTE_SIDE, BYTE_SIDE), dtype="u1")
    pixels = cp.random.randint(256, size=(*PICTURE, 3), dtype="u1")
    new_grey, planes = cp.empty_like(grey), cp.empty((3, *PICTURE), "f4")
    twice_plus = cp.ElementwiseKernel("float32 a, float32 b", "float32 out", "out = 2 * a + b")
    brighten = cp.ElementwiseKernel("uint8 a", "uint8 out", "out = min(a + 7, 255)")
    normalise = cp.ElementwiseKernel("uint8 a", "float32 out", "out = (a - 120.f) * .017f")
    laplacian, taps = cp.array([[0, 1, 0], [1, -4, 1], [0, 1, 0]], "f4"), cp.array([1, 4, 6, 4, 1], "f4")
    gaussian = cp.outer(taps, taps) / 256
    rows: dict[str, Work] = {
        "2a + b": lambda: twice_plus(a, b, out),
        "the same on a window at (1, 1)": lambda: twice_plus(a[WINDOW], b[WINDOW], out[WINDOW]),
        "transpose": lambda: cp.copyto(out, a.T),
        "sum": a.sum,
        "sum along axis 0": lambda: a.sum(0),
        "5-point Laplacian": lambda: correlate(a, laplacian, out, mode="nearest"),
        "saturating add of bytes": lambda: brighten(grey, new_grey),
        "5×5 Gaussian of bytes": lambda: correlate(grey, gaussian, new_grey, mode="nearest"),
        "bytes HWC to floats CHW": lambda: normalise(pixels.transpose(2, 0, 1), planes),
    }
    return rows, cp.cuda.Device().synchronize


def microseconds(work: Work, wait: Work) -> float:
    """The median time of a call, as the benchmark takes it. The first round warms up."""
    samples = []
    for _ in range(1 + ROUNDS):
        start = time.perf_counter()
        for _ in range(CALLS):
            work()
        wait()
        samples.append((time.perf_counter() - start) / CALLS * 1e6)
    return statistics.median(samples[1:])


def main() -> None:
    lines = subprocess.run([sys.argv[1], "--json", "--shrink=1"], check=True, stdout=subprocess.PIPE).stdout
    rows = [json.loads(line) for line in lines.splitlines()]
    known = [("PyTorch", "torch", pytorch), ("CuPy", "cupy", cupy)]
    peers = {name: make() for name, module, make in known if importlib.util.find_spec(module)}

    print(f"{rows[0]['device']}. Medians.\n")
    print("| " + " | ".join(["work", "µs", "÷ floor", *(f"{name} ÷" for name in ["plain C", *peers])]) + " |")
    print("|---" + "|--:" * (3 + len(peers)) + "|")
    for row in rows:
        name, ours = row["work"], row["cltensor"]
        cells = [name, f"{ours:,.0f}", f"{ours / row['floor']:.2f}" if row["floor"] else "", f"{row['plain'] / ours:.2f}"]
        cells += [f"{microseconds(ways[name], wait) / ours:.2f}" if name in ways else "" for ways, wait in peers.values()]
        print("| " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
