"""Holds the `classify` example to NumPy's logits, and to its promises of builds and memory.

The arguments are the example's executable, the model, and two PNG photographs of different sizes.
"""

import os
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import numpy as np
import reference
from PIL import Image
from safetensors.numpy import load_file, save_file

CLASSIFY, MODEL, PHOTO, OTHER_PHOTO = sys.argv[1:]
PHOTOS = [PHOTO, PHOTO, OTHER_PHOTO]

# The most activations that must be alive at once: the first convolution's output, and its pooling.
LIVE_PEAK = 64 * (112 * 112 + 56 * 56)


def parse_best(output):
    """For each photograph, its classes and their logits."""
    lines = [block.splitlines() for block in output.split("\n\n")]
    matches = [[re.fullmatch(r"(\d+) (-?\d+\.\d{4})", line) for line in each] for each in lines]
    return [([int(m[1]) for m in each], [float(m[2]) for m in each]) for each in matches]


def parse_stats(errors):
    runs = [line.split() for line in errors.splitlines() if line.startswith("ms=")]
    return [{key: float(value) for key, value in (pair.split("=") for pair in r)} for r in runs]


class Classify(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        cls.folder, cls.model = Path(folder.name), load_file(MODEL)
        os.environ["CLTENSOR_CACHE"] = str(cls.folder / "cache")
        photos = [np.asarray(Image.open(path).convert("RGB")) for path in PHOTOS]
        cls.expected = [reference.logits(cls.model, photo) for photo in photos]
        # By the bytes of a stored number.
        cls.first_runs = {4: cls.classify(MODEL, *PHOTOS), 2: cls.classify(MODEL, *PHOTOS, "--f16")}

    @staticmethod
    def classify(*arguments):
        return subprocess.run([CLASSIFY, "--stats", *arguments], capture_output=True, text=True)

    def best(self, result):
        self.assertEqual(result.returncode, 0, result.stderr)
        return parse_best(result.stdout)

    def test_f32_gives_numpys_logits(self):
        found = self.best(self.first_runs[4])
        for (classes, logits), expected in zip(found, self.expected, strict=True):
            self.assertEqual(classes, np.argsort(-expected)[:5].tolist())
            np.testing.assert_allclose(logits, expected[classes], rtol=0, atol=0.001)

    def test_f16_gives_the_same_best_class(self):
        found = self.best(self.first_runs[2])
        for (classes, logits), expected in zip(found, self.expected, strict=True):
            self.assertEqual(classes[0], expected.argmax())
            np.testing.assert_allclose(logits, expected[classes], rtol=0, atol=0.1)

    def test_a_second_picture_makes_no_buffer_and_compiles_nothing(self):
        for number_size, result in self.first_runs.items():
            first, second, resized = parse_stats(result.stderr)
            self.assertGreater(first["builds"], 0)
            self.assertEqual(resized["builds"], first["builds"])
            self.assertEqual(second["buffers"], first["buffers"])
            # Whether a pooled buffer suits the pixels of another size depends on the device's limit
            # on `__constant` memory, which PoCL takes from the processor's cache.
            self.assertLessEqual(resized["buffers"], first["buffers"] + 1)
            self.assertLessEqual(second["activation_bytes"], 2 * LIVE_PEAK * number_size)

    def test_a_second_process_compiles_nothing_and_profiles_each_call(self):
        result = self.classify(MODEL, PHOTO, "--profile")
        self.assertEqual(self.best(result), self.best(self.first_runs[4])[:1])
        self.assertEqual(parse_stats(result.stderr)[0]["builds"], 0)
        counts = re.findall(r"^ *[\d.]+ +[\d.]+% +(\d+) .* \S+network\.rs:\d+$", result.stderr, re.M)
        layers = sum(w.ndim > 1 for w in self.model.values())
        self.assertEqual(sum(map(int, counts)), layers + 2, "each layer and the two poolings")

    def test_a_file_of_f16_weights(self):
        path = self.folder / "f16.safetensors"
        save_file({name: w.astype("f2") for name, w in self.model.items() if w.ndim}, path)
        [(classes, _)] = self.best(self.classify(path, PHOTO))
        self.assertEqual(classes[0], self.expected[0].argmax())

    def test_another_network_is_refused(self):
        path, weights = self.folder / "other.safetensors", self.model["conv1.weight"]
        for model, cause in [
            ({"fc.bias": weights}, "no tensor `conv1.weight`"),
            ({"conv1.weight": weights[:32]}, "has shape [32, 3, 7, 7]"),
            (self.model | {"layer1.2.conv1.weight": weights}, "`layer1.2.conv1.weight` too"),
        ]:
            save_file(model, path)
            result = self.classify(path, PHOTO)
            self.assertEqual((result.returncode, result.stdout), (1, ""))
            self.assertIn(cause, result.stderr)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
