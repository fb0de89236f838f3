"""Runs the compute benchmark, and times its rows in the peers that are installed.

Usage: peers.py BENCHMARK [--save FILE.json] [FILTER ...]. chart.py draws what is saved.

PyTorch and CuPy use CUDA, so the benchmark should then be on the
same NVIDIA GPU. Without PyTorch the peer is NumPy, on the CPU, with sides divided by four.
"""

import argparse
import importlib.util
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

Matrix = TypeVar("Matrix")
Work = Callable[[], object]
Peer = tuple[dict[str, Work], Work]

SIDE, BYTE_SIDE, PICTURE = 8192, 16384, (4320, 3840)
WINDOW = (slice(1, 1 + SIDE // 2),) * 2
CALLS, ROUNDS, CPU_SHRINK = 10, 9, 4


def product_sizes(shrink: int) -> dict[str, tuple[tuple[int, int, int], str]]:
    """The rows, the depth and the columns of each `f32` product, and how its factors are stored."""
    cubes = {f"{form}, {side}³": ((side // shrink,) * 3, form) for side in [2048, 4096] for form in ["ab", "abᵀ", "aᵀb"]}
    odd = {
        "abᵀ, 1000×1001×999": ((1000 // shrink, 1001 // shrink, 999 // shrink), "abᵀ"),
        "abᵀ, 49×4608×512": ((49, 4608, 512), "abᵀ"),
    }
    return {f"f32 product {name}": sizes for name, sizes in (cubes | odd).items()}


def factors(make: Callable[[int, int], Matrix], sizes: tuple[int, int, int], form: str) -> tuple[Matrix, Matrix]:
    """Two matrices that can be multiplied, each stored as `form` says."""
    rows, depth, columns = sizes
    a = make(depth, rows).T if form.startswith("aᵀ") else make(rows, depth)
    return a, make(columns, depth).T if form.endswith("bᵀ") else make(depth, columns)


def pytorch_graphs() -> dict[str, Work]:
    """The rows that are not maps, with TF32 off. Each is a CUDA graph, so that Python costs nothing."""
    import torch
    from torch.nn import functional

    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True

    def numbers(dtype: torch.dtype) -> Callable[..., torch.Tensor]:
        return lambda *shape: torch.randint(16, shape, device="cuda").to(dtype)

    def graphed(work: Work) -> Work:
        graph = torch.cuda.CUDAGraph()
        work()
        with torch.cuda.graph(graph):
            work()
        # The graph holds only the addresses of the work's tensors.
        return lambda: (work, graph.replay())

    floats, large = numbers(torch.float32), (4096, 4096, 4096)
    rows = {name: partial(torch.mm, *factors(floats, *sizes)) for name, sizes in product_sizes(1).items()}
    planes, weights, bias = floats(1, 128, 56, 56), floats(128, 128, 3, 3), floats(128)
    table, halves = floats(16384, 4096), numbers(torch.float16)
    keys = torch.randint(-(1 << 31), 1 << 31, (1 << 24,), device="cuda").int()
    places, values, sums = keys & ((1 << 20) - 1), floats(1 << 24), floats(1 << 20)
    rows |= {
        "f16 product abᵀ, 4096³": partial(torch.mm, *factors(halves, large, "abᵀ")),
        "f16 product ab, 4096³": partial(torch.mm, *factors(halves, large, "ab")),
        "bf16 product abᵀ, 4096³": partial(torch.mm, *factors(numbers(torch.bfloat16), large, "abᵀ")),
        "i8 product abᵀ, 4096³": partial(torch._int_mm, *factors(numbers(torch.int8), large, "abᵀ")),
        "f32 product abᵀ, 64 batches of 256³": partial(torch.bmm, floats(64, 256, 256), floats(64, 256, 256).mT),
        "3×3 convolution with bias and ReLU": lambda: functional.conv2d(planes, weights, bias, padding=1).relu_(),
        "f32 rows times a vector": partial(torch.mv, floats(65536, 4096), floats(4096)),
        "f16 rows times a vector": partial(torch.mv, halves(65536, 4096), halves(4096)),
        "softmax": partial(table.softmax, 1),
        "layer norm": partial(functional.layer_norm, table, (4096,)),
        "scan of 2²⁶ i32": partial(numbers(torch.int32)(1 << 26).cumsum, 0, dtype=torch.int32),
        "sort of 2²⁴ i32": partial(keys.sort, stable=True),
        "sort for the best 50 of 128,256": partial(keys[:128_256].topk, 50, largest=False),
        "scatter of 2²⁴ f32 into 2²⁰ sums": lambda: sums.zero_().index_add_(0, places, values),
    }
    return {name: graphed(work) for name, work in rows.items()}


def numpy() -> Peer:
    """Its way to do each row, with as many threads as there are cores."""
    import numpy as np

    def floats(*shape: int) -> np.ndarray:
        return np.random.default_rng(1).random(shape, "f4")

    rows: dict[str, Work] = {
        name: partial(np.matmul, *factors(floats, *sizes)) for name, sizes in product_sizes(CPU_SHRINK).items()
    }
    rows["f32 rows times a vector"] = partial(np.matmul, floats(16384, 1024), floats(1024))
    keys = np.random.default_rng(1).integers(-(1 << 31), 1 << 31, 1 << 20, "i4")
    rows["sort of 2²⁴ i32"] = partial(np.argsort, keys, kind="stable")
    return rows, lambda: None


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
    return rows | pytorch_graphs(), torch.cuda.synchronize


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
    on_gpu = importlib.util.find_spec("torch") is not None
    parser = argparse.ArgumentParser()
    parser.add_argument("--save", type=Path)
    options, benchmark = parser.parse_known_args()
    command = [*benchmark, "--json", f"--shrink={1 if on_gpu else CPU_SHRINK}"]
    rows = [json.loads(line) for line in subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout.splitlines()]
    known = [("PyTorch", "torch", pytorch), ("CuPy", "cupy", cupy)] if on_gpu else [("NumPy", "numpy", numpy)]
    peers = {name: make() for name, module, make in known if importlib.util.find_spec(module)}

    print(f"{rows[0]['device']}. Medians.\n")
    headings = ["work", "µs", "÷ floor", "another way ÷", *(f"{name} ÷" for name in peers), "first call, ms"]
    print("| " + " | ".join(headings) + " |\n|---" + "|--:" * (len(headings) - 1) + "|")
    for row in rows:
        name, ours = row["work"], row["cltensor"]
        cells = [name, f"{ours:,.0f}", f"{ours / row['floor']:.2f}" if row["floor"] else ""]
        cells += [f"{row['other'] / ours:.2f} {row['beside']}" if row["other"] else ""]
        row["peers"] = {peer: microseconds(ways[name], wait) for peer, (ways, wait) in peers.items() if name in ways}
        cells += [f"{row['peers'][peer] / ours:.2f}" if peer in row["peers"] else "" for peer in peers]
        print("| " + " | ".join([*cells, f"{row['first_call_ms']:.0f}"]) + " |")
    if options.save:
        options.save.write_text("[\n" + ",\n".join(json.dumps(row, ensure_ascii=False) for row in rows) + "\n]\n")


if __name__ == "__main__":
    main()
