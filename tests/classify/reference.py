"""ResNet-18 in NumPy, in float64 and in PyTorch's own layout, with nothing folded."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

SIZE = 224
MEAN, DEVIATION = [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]


def prepare(photo):
    """From [height, width, 3] bytes to [3, 224, 224]."""
    side = min(photo.shape[:2])
    top, left = ((extent - side) // 2 for extent in photo.shape[:2])
    square = photo[top : top + side, left : left + side] / 255
    positions = (np.arange(SIZE) + 0.5) * side / SIZE - 0.5
    for axis in [0, 1]:
        square = np.apply_along_axis(
            lambda line: np.interp(positions, np.arange(side), line), axis, square
        )
    return ((square - MEAN) / DEVIATION).transpose(2, 0, 1)


def windows(x, size, stride, outside):
    padded = np.pad(x, [(0, 0), *[(size // 2, size // 2)] * 2], constant_values=outside)
    return sliding_window_view(padded, (size, size), (1, 2))[:, ::stride, ::stride]


def logits(model, photo):
    def convolve(x, name, norm, stride):
        weights = model[f"{name}.weight"].astype(float)
        y = np.tensordot(weights, windows(x, weights.shape[-1], stride, 0), ([1, 2, 3], [0, 3, 4]))
        mean, variance, gain, bias = (
            model[f"{norm}.{part}"].astype(float)[:, None, None]
            for part in ["running_mean", "running_var", "weight", "bias"]
        )
        return (y - mean) / np.sqrt(variance + 1e-5) * gain + bias

    x = convolve(prepare(photo), "conv1", "bn1", 2).clip(0)
    x = windows(x, 3, 2, -np.inf).max((3, 4))
    for name in [f"layer{stage}.{block}" for stage in "1234" for block in "01"]:
        stride = 2 if f"{name}.downsample.0.weight" in model else 1
        y = convolve(x, f"{name}.conv1", f"{name}.bn1", stride).clip(0)
        y = convolve(y, f"{name}.conv2", f"{name}.bn2", 1)
        if stride == 2:
            x = convolve(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        x = (x + y).clip(0)
    return model["fc.weight"] @ x.mean((1, 2)) + model["fc.bias"]
