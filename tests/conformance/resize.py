"""Compares examples/resize.rs with OpenCV's INTER_LINEAR. scripts/conformance runs it."""

import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

import samples

# A GPU may keep only 8 bits of each of the two weights, and both sides round their result.
MOST_LEVELS = 2


def main(program, video):
    largest = 0
    with tempfile.TemporaryDirectory() as folder:
        original, resized = Path(folder, "original.png"), Path(folder, "resized.png")
        for name, photograph in samples.photographs(video).items():
            cv2.imwrite(str(original), photograph)
            for size in [(1001, 733), (211, 157)]:
                subprocess.run([program, original, resized, *map(str, size)], check=True)
                theirs = cv2.resize(cv2.imread(str(original)), size, interpolation=cv2.INTER_LINEAR)
                levels = np.abs(cv2.imread(str(resized)).astype(int) - theirs).max()
                print(f"resize {name} to {size}: within {levels} level(s) of OpenCV")
                largest = max(largest, levels)
    if largest > MOST_LEVELS:
        sys.exit(f"a resized pixel is {largest} levels from OpenCV's")


if __name__ == "__main__":
    main(*sys.argv[1:])
