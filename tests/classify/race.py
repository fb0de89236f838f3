"""Times a picture in the `classify` example and in eager PyTorch, on the GPU if there is one.

The arguments are the example's executable, the model and a photograph. Both sides start from the
photograph's bytes on the host and end with the logits there, and both fold the batch normalisation
into the weights beforehand.
"""

import statistics
import subprocess
import sys
import time

import numpy as np
import torch
from PIL import Image
from reference import DEVIATION, MEAN, SIZE
from safetensors.numpy import load_file
from torch.nn import functional

CLASSIFY, MODEL, PHOTO = sys.argv[1:]
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
RUNS = 400 if DEVICE == "cuda" else 20


def pytorch_network(dtype, layout):
    model = {
        name: torch.from_numpy(w).to(DEVICE, torch.float32) for name, w in load_file(MODEL).items()
    }
    folded = {}
    for name in [name.removesuffix(".weight") for name, w in model.items() if w.ndim == 4]:
        norm = name.replace("conv", "bn").replace("downsample.0", "downsample.1")
        scale = model[f"{norm}.weight"] / (model[f"{norm}.running_var"] + 1e-5).sqrt()
        weights = model[f"{name}.weight"] * scale[:, None, None, None]
        bias = model[f"{norm}.bias"] - model[f"{norm}.running_mean"] * scale
        folded[name] = weights.to(dtype, memory_format=layout), bias.to(dtype)
    classifier = model["fc.weight"].to(dtype), model["fc.bias"].to(dtype)
    mean, deviation = (
        255 * torch.tensor(x, device=DEVICE)[:, None, None] for x in [MEAN, DEVIATION]
    )
    blocks = [f"layer{stage}.{block}" for stage in "1234" for block in "01"]

    def convolve(x, name, stride):
        weights, bias = folded[name]
        return functional.conv2d(x, weights, bias, stride, weights.shape[-1] // 2)

    def run(photo):
        side = min(photo.shape[:2])
        top, left = ((extent - side) // 2 for extent in photo.shape[:2])
        x = photo.to(DEVICE)[None, top : top + side, left : left + side].permute(0, 3, 1, 2)
        x = functional.interpolate(x.float(), (SIZE, SIZE), mode="bilinear")
        x = ((x - mean) / deviation).to(dtype, memory_format=layout)
        x = functional.max_pool2d(convolve(x, "conv1", 2).relu_(), 3, 2, 1)
        for name in blocks:
            stride = 2 if f"{name}.downsample.0" in folded else 1
            y = convolve(convolve(x, f"{name}.conv1", stride).relu_(), f"{name}.conv2", 1)
            x = y.add_(convolve(x, f"{name}.downsample.0", 2) if stride == 2 else x).relu_()
        return functional.linear(x.mean((2, 3)), *classifier)[0].cpu()

    return run


def settled(times):
    """The first half of the runs warms up."""
    return statistics.median(times[len(times) // 2 :])


def time_pytorch(dtype, layout):
    run, times = pytorch_network(dtype, layout), []
    photo = torch.from_numpy(np.array(Image.open(PHOTO).convert("RGB")))
    for _ in range(RUNS):
        start = time.perf_counter()
        logits = run(photo)
        times.append((time.perf_counter() - start) * 1e3)
    return settled(times), int(logits.argmax())


def time_ours(*options):
    command = [CLASSIFY, MODEL, PHOTO, "--stats", f"--runs={RUNS}", *options]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    runs = [line.split()[0] for line in result.stderr.splitlines() if line.startswith("ms=")]
    return settled([float(run.removeprefix("ms=")) for run in runs]), int(result.stdout.split()[0])


@torch.inference_mode()
def main():
    torch.backends.cudnn.benchmark = True
    name = torch.cuda.get_device_name() if DEVICE == "cuda" else "the CPU"
    print(f"PyTorch {torch.__version__} on {name}, median of {RUNS // 2}")
    print("| storage | cltensor, ms | PyTorch, ms | ratio |\n|---|--:|--:|--:|")
    cases = [("f32", torch.float32, [])]
    if DEVICE == "cuda":
        cases.append(("f16", torch.float16, ["--f16"]))
    for storage, dtype, options in cases:
        ours, our_class = time_ours(*options)
        layouts = [torch.contiguous_format, torch.channels_last]
        theirs, their_class = min(time_pytorch(dtype, layout) for layout in layouts)
        assert our_class == their_class, (our_class, their_class)
        print(f"| {storage} | {ours:.2f} | {theirs:.2f} | {ours / theirs:.2f} |")


if __name__ == "__main__":
    main()
