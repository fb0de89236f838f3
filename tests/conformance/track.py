"""Compares the `track` example with OpenCV's tracker. scripts/conformance runs it."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

import samples
from programs import output_of

TOLERANCE = 0.05
LEAST_SHARE = 0.99


def follow(first, second):
    """Rows of x and y in each frame, for the corners that OpenCV can follow. The frames may be UMats."""
    corners = cv2.goodFeaturesToTrack(first, 500, 0.01, 0)
    if corners is None:
        return np.empty((0, 4))
    results = corners, *cv2.calcOpticalFlowPyrLK(first, second, corners, None)[:2]
    starts, ends, found = (each.get() if isinstance(each, cv2.UMat) else each for each in results)
    return np.hstack([starts.reshape(-1, 2), ends.reshape(-1, 2)])[found.ravel() == 1]


def turned(image, degrees, shift):
    height, width = image.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    matrix[:, 2] += shift
    return cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def pairs(video):
    """Most have one size, as each new size needs some more kernels to be built."""
    street = [samples.grey(samples.street(video, frame)) for frame in (0, 1)]
    astronaut = cv2.resize(samples.grey(samples.photographs(video)["astronaut"]), street[0].shape[::-1])
    patch = np.pad(street[0][150:210, 230:300], [(200, 316), (300, 398)], "linear_ramp")
    return {
        "street": street,
        "astronaut, turned": (astronaut, turned(astronaut, 2, (5.3, -8.6))),
        "fewer than 500 corners": (patch, turned(patch, 0, (-2.5, 1.25))),
    }


def write(folder, frames):
    paths = [folder / "first.pgm", folder / "second.pgm"]
    for path, frame in zip(paths, frames, strict=True):
        cv2.imwrite(str(path), frame)
    return paths


def our_tracks(program, folder, frames):
    output = output_of(program, *write(folder, frames), "-o", folder / "tracks.ppm")
    return np.array(output.split(), float).reshape(-1, 4)


def checks(program, video, folder):
    """Pairs of whether a check passed and what it found."""
    for name, frames in pairs(video).items():
        ours, theirs = our_tracks(program, folder, frames), follow(*frames)
        ends = {(x, y): end for x, y, *end in theirs.tolist()}
        close = sum(np.hypot(*np.subtract(end, ends.get((x, y), np.inf))) <= TOLERANCE for x, y, *end in ours.tolist())
        total = max(len(ours), len(theirs))
        yield total > 0 and close >= LEAST_SHARE * total, f"{name}: {close} of {total} tracks are within {TOLERANCE} px"

        drawing = cv2.imread(str(folder / "tracks.ppm"))
        x, y = ours[:, 2:].round().astype(int).T
        is_inside = (x >= 0) & (x < drawing.shape[1]) & (y >= 0) & (y < drawing.shape[0])
        marks = drawing[y[is_inside], x[is_inside]]
        yield len(marks) > 0 and (np.ptp(marks, axis=1) == 255).all(), f"{name}: {len(marks)} ends should be drawn"

    for shape in [(576, 768), (1, 1)]:
        count = len(our_tracks(program, folder, [np.full(shape, 99, np.uint8)] * 2))
        yield count == 0, f"a flat picture of {shape}: {count} tracks"

    first, second = write(folder, [np.zeros((4, 6), np.uint8), np.zeros((6, 4), np.uint8)])
    for other, words in [(second, "is 6x4, but the second 4x6"), (folder / "missing.png", "missing.png: ")]:
        outcome = subprocess.run([program, first, other], capture_output=True, text=True, check=False)
        yield outcome.returncode == 1 and words in outcome.stderr, f"refused: {outcome.stderr.splitlines()[:1]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("track", type=Path, help="the built `track` example")
    parser.add_argument("video", type=Path, help="OpenCV's vtest.avi")
    arguments = parser.parse_args()
    cv2.ocl.setUseOpenCL(False)
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for passed, line in checks(arguments.track, arguments.video, Path(folder)):
            print("ok    " if passed else "FAILED", line, flush=True)
            failures += not passed
    sys.exit(f"{failures} checks failed" if failures else 0)


if __name__ == "__main__":
    main()
