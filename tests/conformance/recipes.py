"""Compares the recipes of docs/recipes.md with OpenCV and NumPy. scripts/conformance runs it."""

import argparse
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import samples
from programs import output_of

BACKGROUND = 2**32 - 1
WAIT_LIMIT = 20


def run_recipe(program, name, arrays, *numbers):
    """The array that a recipe gives, and what it prints."""
    with tempfile.TemporaryDirectory() as folder:
        for position, array in enumerate(arrays):
            np.save(f"{folder}/{position}.npy", np.ascontiguousarray(array))
        printed = output_of(program, name, *numbers, folder=folder)
        return np.load(f"{folder}/out.npy"), printed


def integral_image(run, grey):
    ours, _ = run("integral_image", [grey])
    yield np.array_equal(ours, cv2.integral(grey)), "integral image"


def suppression(run, random):
    """Whole coordinates make every overlap exact, and scores of three digits make ties."""
    for count, objects in [(8400, 60), (0, 1)]:
        clusters = np.hstack([random.integers(0, 500, (objects, 2)), random.integers(30, 140, (objects, 2))])
        rectangles = random.choice(clusters, count) + random.integers(-12, 13, (count, 4))
        scores = (random.integers(1, 1000, count) / 1000).astype(np.float32)
        boxes = np.hstack([rectangles[:, :2], rectangles[:, :2] + rectangles[:, 2:]])[:, [1, 0, 3, 2]]
        ours, _ = run("suppress", [boxes.astype(np.float32), scores], 0.5)
        theirs = cv2.dnn.NMSBoxes(rectangles.tolist(), scores.tolist(), 0, 0.5)
        yield np.array_equal(ours, theirs), f"suppression of {count} boxes keeps {len(ours)}"


def components(run, grey, random):
    vga = cv2.resize(grey, (640, 480))
    snake = np.zeros_like(vga)
    snake[:, ::2] = snake[0, 1::4] = snake[-1, 3::4] = 1
    # At this density, noise is about to percolate, and its components are at their most tangled.
    masks = {"a photograph": vga > 128, "noise": random.random(vga.shape) < 0.41, "a snake": snake, "nothing": vga * 0}
    for name, mask in masks.items():
        ours, waits = run("components", [mask := mask.astype(np.uint8)])
        count, labels = cv2.connectedComponents(mask, connectivity=8)
        first_pixels = np.unique(labels, return_index=True)[1]
        is_right = np.array_equal(ours, np.where(mask, first_pixels[labels], BACKGROUND))
        yield is_right and int(waits) < WAIT_LIMIT, f"{count - 1} components of {name}, in {int(waits)} waits"


def depth_buffer(run, random):
    """The points keep away from the pixels' edges, where a division's last bit would decide."""
    count, shape, focal = 500_000, np.array([480, 640]), 525
    pixels, depths = random.integers(-40, shape + 40, (count, 2)), random.uniform(-2, 10, count).astype(np.float32)
    offsets = (pixels + random.uniform(0.01, 0.99, (count, 2)) - shape / 2) * depths[:, None] / focal
    ours, _ = run("depth_buffer", [np.column_stack([offsets[:, ::-1], depths]).astype(np.float32)], *shape, focal)
    is_seen = (depths > 0) & ((pixels >= 0) & (pixels < shape)).all(axis=1)
    theirs = np.full(shape, np.inf, np.float32)
    np.minimum.at(theirs, tuple(pixels[is_seen].T), depths[is_seen])
    yield np.array_equal(ours, theirs), f"depth buffer of {count} points"


def window_filter(run, grey):
    """The window is in a corner, so two of its sides have surroundings and two the border."""
    top, left, height, width = 0, grey.shape[1] - 131, 75, 131
    ours, _ = run("blur_window", [grey], top, left, height, width)
    theirs, window = grey.copy(), np.s_[top : top + height, left : left + width]
    theirs[window] = cv2.blur(grey, (5, 5))[window]
    yield np.array_equal(ours, theirs), "blur of a window"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recipes", type=Path, help="recipes.rs, built")
    parser.add_argument("video", type=Path, help="OpenCV's vtest.avi")
    arguments = parser.parse_args()
    cv2.ocl.setUseOpenCL(False)
    run, random = partial(run_recipe, arguments.recipes.resolve()), np.random.default_rng(0)
    grey = samples.grey(samples.street(arguments.video))
    failures = 0
    for checks in [
        integral_image(run, grey),
        suppression(run, random),
        components(run, grey, random),
        depth_buffer(run, random),
        window_filter(run, grey),
    ]:
        for passed, line in checks:
            print("ok    " if passed else "FAILED", line, flush=True)
            failures += not passed
    sys.exit(f"{failures} checks failed" if failures else 0)


if __name__ == "__main__":
    main()
