"""Compares cltensor with OpenCV's CPU path on photographs. scripts/conformance runs it."""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
from functools import partial
from itertools import product
from pathlib import Path

import cv2
import numpy as np

import camera
import model_files
import reference
import samples
from programs import output_of

EVERY_SCORE = -1000


def largest_difference(ours, theirs):
    ours, theirs = np.ravel(ours).astype(float), np.ravel(theirs)
    if ours.size != theirs.size or ours.size == 0:
        raise ValueError(f"cltensor has {ours.size} values and the reference {theirs.size}")
    return np.abs(ours - theirs).max()


def in_order(boxes):
    """Rows of x, y, width, height and score, sorted by those."""
    return boxes[np.lexsort(boxes.T[::-1])]


class Comparison:
    """Each check returns the largest difference that it finds."""

    def __init__(self, programs, video, folder):
        self.programs, self.folder = programs, folder
        for name, hog in samples.models().items():
            hog.save(str(folder / f"{name}.yml"))
            hog.save(str(folder / f"{name}.xml"))
        for name, image in samples.photographs(video).items():
            cv2.imwrite(str(folder / f"{name}.pnm"), image)
            cv2.imwrite(str(folder / f"{name}-part.pnm"), image[100:260, 200:344])
            cv2.imwrite(str(folder / f"{name}-speck.pnm"), image[100:109, 200:216])

    def model(self, name):
        return samples.models()[name]

    def image(self, name):
        return cv2.imread(str(self.folder / f"{name}.pnm"), cv2.IMREAD_UNCHANGED)

    def run(self, program, *arguments):
        return output_of(self.programs[program], *arguments, folder=self.folder)

    def histogram(self, element, gain, shift, bins, offset, span):
        values = (self.image("coins").astype(np.int64) * gain + shift).astype(element)
        with tempfile.NamedTemporaryFile(dir=self.folder) as file:
            values.tofile(file.name)
            ours = self.run("probe", "histogram", file.name, element, values.shape[1], bins, offset, span)
        # calcHist has no signed integers; these values are exact as floats.
        values = values.astype(np.float32) if element.startswith("int") else values
        theirs = cv2.calcHist([values], [0], None, [bins], [offset, offset + span])
        return largest_difference(np.frombuffer(ours, np.uint32), theirs)

    def our_descriptors(self, model, image, norm, stride):
        output = self.run("probe", "descriptors", f"{model}.yml", f"{image}.pnm", norm, *stride[::-1])
        return np.frombuffer(output, np.float32)

    def descriptors(self, model, image, stride):
        theirs = self.model(model).compute(self.image(image), stride)
        return largest_difference(self.our_descriptors(model, image, "l2-hys", stride), theirs)

    def numpy_is_opencv(self, model, image):
        hog, pixels = self.model(model), self.image(image)
        return largest_difference(reference.descriptors(pixels, hog, "l2-hys", (16, 16)), hog.compute(pixels, (16, 16)))

    def norm(self, model, image, norm):
        theirs = reference.descriptors(self.image(image), self.model(model), norm, (16, 16))
        return largest_difference(self.our_descriptors(model, image, norm, (16, 16)), theirs)

    def detect(self, model, image, threshold, scale, group, stride=(8, 8), padding=(0, 0)):
        """Our boxes and OpenCV's."""
        options = [f"--threshold={threshold}", f"--scale={scale}", f"--group={group}"]
        options += [f"--stride={stride[1]},{stride[0]}", f"--padding={padding[1]},{padding[0]}"]
        ours = np.array(self.run("detect", f"{model}.xml", f"{image}.pnm", *options).split(), float)
        boxes, scores = self.model(model).detectMultiScale(
            self.image(image), hitThreshold=threshold, winStride=stride, padding=padding, scale=scale, groupThreshold=group
        )
        return in_order(ours.reshape(-1, 5)), in_order(np.column_stack([np.reshape(boxes, (-1, 4)), scores]))

    def scores(self, model, image, scale, *search):
        """Of every window. A box that differs by a pixel counts as a difference of 1."""
        return largest_difference(*self.detect(model, image, EVERY_SCORE, scale, 0, *search))

    def groups(self, image, threshold, scale, group, *search):
        ours, theirs = self.detect("people", image, threshold, scale, group, *search)
        if largest_difference(ours[:, 4], theirs[:, 4]) > 0.03:
            raise ValueError(f"the groups' scores differ:\n{ours}\n{theirs}")
        return largest_difference(ours[:, :4], theirs[:, :4])

    def saved(self, model, source, target):
        def contents(hog):
            sizes = [*hog.winSize, *hog.blockSize, *hog.blockStride, *hog.cellSize, hog.nbins, hog.nlevels]
            options = [hog.getWinSigma(), hog.L2HysThreshold, hog.gammaCorrection, hog.signedGradient]
            return np.float32([*sizes, *options, hog.histogramNormType, *np.ravel(hog.svmDetector)])

        original = model_files.write(self.model(model), self.folder / f"{model}-to-{target}-from", source)
        copy, loaded = original.with_name(f"{original.name}-copy.{target}"), cv2.HOGDescriptor()
        self.run("probe", "copy", original, copy)
        if not loaded.load(str(copy)):
            raise ValueError("OpenCV did not load it")
        return largest_difference(contents(loaded), contents(self.model(model)))

    def refused(self, model: str, image: str, words: str) -> int:
        """0 if `detect` fails, prints no box, and says why."""
        model_files.write_lookalikes(self.model("digits"), folder := Path(tempfile.mkdtemp(dir=self.folder)))
        jpeg = cv2.imencode(".jpg", self.image("street"))[1].tobytes()
        (folder / "whole.jpg").write_bytes(jpeg)
        (folder / "half.jpg").write_bytes(jpeg[: len(jpeg) // 2])
        command = [self.programs["detect"], model, image]
        outcome = subprocess.run(command, cwd=folder, env=os.environ, capture_output=True, text=True, check=False)
        if outcome.returncode != 1 or outcome.stdout or words not in outcome.stderr:
            raise ValueError(f"it exited with {outcome.returncode}, and said {outcome.stderr!r}")
        return 0

    def camera(self, image, size):
        """Our blurred picture and set of corners, and OpenCV's."""
        frame, (width, height) = camera.nv12(self.image(image)), size
        with tempfile.NamedTemporaryFile(dir=self.folder) as file:
            frame.tofile(file.name)
            output = self.run("probe", "camera", file.name, frame.shape[0] * 2 // 3, frame.shape[1], height, width)
        blurred, corners = camera.process(frame, size)
        our_corners = np.frombuffer(output[blurred.size :], np.uint32).reshape(-1, 2)[:, ::-1]
        ours = np.frombuffer(output[: blurred.size], np.uint8), set(map(tuple, our_corners.tolist()))
        return ours, (blurred, set(map(tuple, corners.reshape(-1, 2).astype(int).tolist())))

    def blur(self, image, size):
        (ours, _), (theirs, _) = self.camera(image, size)
        return largest_difference(ours, theirs)

    def corners(self, image, size):
        """The share of either side's corners that the other does not have at the same pixel."""
        (_, ours), (_, theirs) = self.camera(image, size)
        return 1 - len(ours & theirs) / max(len(ours), len(theirs))

    def checks(self):
        """Pairs of a check and the difference that it allows."""
        for case in [
            ("uint8", 1, 0, 256, 0, 256),
            ("uint8", 1, 0, 3, 0, 256),
            ("uint8", 1, 0, 10, 50, 160),
            ("uint16", 257, 0, 1000, 0, 65536),
            ("uint16", 257, 0, 65536, 0, 65536),
            ("int16", 200, -25000, 64, -16384, 32768),
            ("int32", 30001, -4000000, 4096, -(2**21), 2**22),
        ]:
            yield partial(self.histogram, *case), 0
        for image in ["street", "street-grey", "astronaut", "camera", "coins"]:
            yield partial(self.descriptors, "people", image, (16, 24)), 0.001
            yield partial(self.scores, "people", image, 1), 0.01
            yield partial(self.scores, "people", image, 1.05), 0.03
        for model, image in product(["signed", "fine", "odd", "digits", "sparse"], ["astronaut", "coins"]):
            yield partial(self.descriptors, model, image, (8, 8)), 0.001
            yield partial(self.scores, model, image, 1), 0.01
            yield partial(self.scores, model, image, 1.3), 0.03
        for model, image in [("people", "camera-part"), ("signed", "astronaut-part")]:
            yield partial(self.numpy_is_opencv, model, image), 0.001
            yield partial(self.norm, model, image, "l1"), 0.001
            yield partial(self.norm, model, image, "l2"), 0.001
        for image, options in product(["street", "street-grey"], [(0, 1.05, 2), (-0.5, 1.1, 1), (0.3, 1.03, 0)]):
            yield partial(self.groups, image, *options), 2
        for model, formats in product(["people", "signed", "fine"], [("yml", "xml"), ("xml", "yml")]):
            yield partial(self.saved, model, *formats), 0
        for source in model_files.FORMS:
            yield partial(self.saved, "sparse", source, "xml.gz" if "yml" in source else "yml.gz"), 0
        yield partial(self.scores, "one-level", "coins-part", 2), 0.01
        for case in [
            ("people", "street-part", 1.05, (8, 8), (32, 16)),
            ("people", "camera-part", 1.1, (4, 6), (5, 3)),
            # OpenCV asserts if it must round the padding up to a stride that is no power of two.
            ("digits", "coins-part", 1.2, (5, 10), (10, 25)),
            ("one-level", "astronaut-speck", 1.05, (8, 8), (8, 24)),
        ]:
            yield partial(self.scores, *case), 0.03
        yield partial(self.groups, "street", -0.5, 1.05, 2, (8, 8), (32, 32)), 2
        for case in [
            ("svm.yml", "whole.jpg", "it is an SVM"),
            ("svm.xml", "whole.jpg", "it is an SVM"),
            ("weights.txt", "whole.jpg", "a list of numbers"),
            ("weights.yml", "whole.jpg", "a list of numbers"),
            ("../people.yml", "half.jpg", "ends before its picture does"),
        ]:
            yield partial(self.refused, *case), 0
        for case in [
            ("street", (512, 384)),
            ("street", (1280, 720)),
            ("astronaut", (301, 433)),
            ("camera", (256, 256)),
            ("coins", (384, 302)),
        ]:
            yield partial(self.blur, *case), 1
            yield partial(self.corners, *case), 0.05


def judge(case):
    check, allowed = case
    cv2.ocl.setUseOpenCL(False)
    # The checks run side by side instead.
    cv2.setNumThreads(1)
    name = f"{check.func.__name__}{check.args}"
    try:
        difference = check()
    except (ValueError, cv2.error, subprocess.CalledProcessError) as error:
        return False, f"{name}: {error}"
    return difference <= allowed, f"{name}: differs by {difference:.2g}, of {allowed} allowed"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("detect", type=Path, help="the built `detect` example")
    parser.add_argument("probe", type=Path, help="the built `probe` example")
    parser.add_argument("video", type=Path, help="OpenCV's vtest.avi")
    arguments = parser.parse_args()
    cv2.ocl.setUseOpenCL(False)

    # A process for each check: OpenCV keeps the first L2-Hys threshold that a process uses, for all models.
    processes = multiprocessing.get_context("forkserver")
    processes.set_forkserver_preload(["cv2", "skimage.data"])
    pool = processes.Pool(min(cv2.getNumberOfCPUs(), 8), maxtasksperchild=1)
    failures = 0
    with tempfile.TemporaryDirectory() as folder, pool:
        programs = {"detect": arguments.detect.resolve(), "probe": arguments.probe.resolve()}
        comparison = Comparison(programs, arguments.video, Path(folder))
        print(f"OpenCV {cv2.__version__}, and cltensor on {comparison.run('probe', 'device').decode()}")
        for passed, line in pool.imap(judge, comparison.checks()):
            print("ok    " if passed else "FAILED", line, flush=True)
            failures += not passed
    sys.exit(f"{failures} checks failed" if failures else 0)


if __name__ == "__main__":
    main()
