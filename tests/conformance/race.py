"""Times cltensor and OpenCV in turn, on the same images. scripts/bench-vision runs it."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median

import cv2
import numpy as np

import camera
import samples
import track
from programs import output_of


def milliseconds(work):
    """The median of as many runs as fit in half a second, and at least three, after one more."""
    work()
    times = []
    while len(times) < 3 or sum(times) < 0.5:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return 1000 * median(times)


def time_opencv(images, on_gpu):
    """From an image on the device to results on the host. The integral image stays on the device."""
    cv2.ocl.setUseOpenCL(on_gpu)
    frame, next_frame, photograph, flat, nv12 = (cv2.UMat(image) if on_gpu else image for image in images)
    hog = samples.people()

    def count(image):
        bins = cv2.calcHist([image], [0], None, [256], [0, 256])
        return bins.get() if on_gpu else bins

    integral = np.zeros(np.add(images[0].shape, 1), np.int32)
    integral = cv2.UMat(integral) if on_gpu else integral

    def integrate():
        cv2.integral(frame, integral, cv2.CV_32S)
        if on_gpu:
            cv2.ocl.finish()

    return {
        "detect": milliseconds(lambda: hog.detectMultiScale(frame, winStride=(8, 8), padding=(0, 0), scale=1.05)),
        "histogram": milliseconds(lambda: count(photograph)),
        "flat histogram": milliseconds(lambda: count(flat)),
        "camera": milliseconds(lambda: camera.process(nv12, (1280, 720))),
        "track": milliseconds(lambda: track.follow(frame, next_frame)),
        "integral image": milliseconds(integrate),
    }


def time_cltensor(bench, files):
    """The device's description, and the times."""
    device, *rows = output_of(bench, *files).decode().splitlines()
    cells = (row.split(":") for row in rows)
    return device, {work: float(figure.split()[0]) for work, figure in cells}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bench", type=Path, help="the built `vision` benchmark")
    parser.add_argument("video", type=Path, help="OpenCV's vtest.avi")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    street = samples.grey(samples.street(arguments.video))
    frame, photograph = cv2.resize(street, (1920, 1080)), cv2.resize(street, (3840, 2160))
    next_frame = cv2.resize(samples.grey(samples.street(arguments.video, 1)), (1920, 1080))
    nv12 = camera.nv12(cv2.resize(samples.street(arguments.video), (1920, 1080)))

    ours, theirs = [], []
    with tempfile.TemporaryDirectory() as folder:
        files = [f"{folder}/{name}" for name in ["people.yml", "frame.pgm", "next.pgm", "photograph.pgm", "frame.nv12"]]
        samples.people().save(files[0])
        cv2.imwrite(files[1], frame)
        cv2.imwrite(files[2], next_frame)
        cv2.imwrite(files[3], photograph)
        nv12.tofile(files[4])
        for _ in range(arguments.rounds):
            device, times = time_cltensor(arguments.bench.resolve(), files)
            on_gpu = device.startswith("Gpu")
            # Without a device, OpenCV would quietly use the CPU.
            if on_gpu and not (cv2.ocl.haveOpenCL() and device.endswith(cv2.ocl.Device_getDefault().name() or "?")):
                raise SystemExit(f"OpenCV is not on {device}: set OPENCV_OPENCL_DEVICE and OPENCV_OPENCL_RUNTIME")
            ours.append(times)
            theirs.append(time_opencv([frame, next_frame, photograph, np.full_like(photograph, 128), nv12], on_gpu))

    path = "OpenCL path" if on_gpu else f"CPU path, {cv2.getNumThreads()} threads"
    print(f"{device}; OpenCV {cv2.__version__}, {path}")
    print(f"{'':16}{'cltensor, ms':>14}{'OpenCV, ms':>14}{'speed-up':>10}")
    for work in theirs[0]:
        us, them = (median(times[work] for times in rounds) for rounds in (ours, theirs))
        print(f"{work:16}{us:14.4f}{them:14.4f}{them / us:10.1f}")
    print(f"flat / photograph: {median(times['flat histogram'] / times['histogram'] for times in ours):.2f}")


if __name__ == "__main__":
    main()
