"""HOG in NumPy, for the norms that OpenCV lacks. compare.py checks its L2-Hys against OpenCV's."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


def votes(image, hog):
    """Each pixel's share of each bin, as [y, x, bin]. A colour image is blue first."""
    pixels = np.atleast_3d(image).astype(np.float32)
    if hog.gammaCorrection:
        pixels = np.sqrt(pixels)
    pixels = np.pad(pixels, [(1, 1), (1, 1), (0, 0)], mode="reflect")
    dx = pixels[1:-1, 2:] - pixels[1:-1, :-2]
    dy = pixels[2:, 1:-1] - pixels[:-2, 1:-1]
    strongest = np.argmax(dx * dx + dy * dy, axis=2, keepdims=True)
    dx, dy = (np.take_along_axis(d, strongest, axis=2).astype(float) for d in (dx, dy))

    position = np.arctan2(dy, dx) * hog.nbins / (2 * np.pi if hog.signedGradient else np.pi) - 0.5
    first, share, bins = np.floor(position), position % 1, np.arange(hog.nbins)
    return np.hypot(dx, dy) * (
        (first % hog.nbins == bins) * (1 - share) + ((first + 1) % hog.nbins == bins) * share
    )


def cell_weights(block, cell, sigma):
    """Each pixel's weight in each cell along one axis, as [cell, pixel]."""
    pixel = np.arange(block)
    distance = np.abs((pixel + 0.5) / cell - 0.5 - np.arange(block // cell)[:, None])
    return np.exp(-((pixel - block / 2) ** 2) / (2 * sigma**2)) * np.maximum(1 - distance, 0)


def normalize(blocks, norm, cap):
    def length(values):
        return np.linalg.norm(values, ord=1 if norm == "l1" else 2, axis=-1, keepdims=True)

    blocks = blocks / (length(blocks) + 0.1 * blocks.shape[-1])
    if norm != "l2-hys":
        return blocks
    blocks = np.minimum(blocks, cap)
    return blocks / (length(blocks) + 0.001)


def descriptors(image, hog, norm, stride):
    """Every window's descriptor, row by row, for a cv2.HOGDescriptor. Sizes are width first."""
    pairs = zip(hog.blockSize, hog.cellSize, strict=True)
    across, down = (cell_weights(*sizes, hog.getWinSigma()) for sizes in pairs)
    patches = sliding_window_view(votes(image, hog), hog.blockSize[::-1], axis=(0, 1))
    spans = np.subtract(hog.winSize, hog.blockSize) + 1
    windows = []
    for y in range(0, image.shape[0] - hog.winSize[1] + 1, stride[1]):
        for x in range(0, image.shape[1] - hog.winSize[0] + 1, stride[0]):
            window = patches[y : y + spans[1] : hog.blockStride[1], x : x + spans[0] : hog.blockStride[0]]
            blocks = np.einsum("yxbij,vi,uj->xyuvb", window, down, across, optimize=True)
            windows.append(normalize(blocks.reshape(*blocks.shape[:2], -1), norm, hog.L2HysThreshold))
    return np.ravel(windows)
