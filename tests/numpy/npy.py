"""Has NumPy write files, cltensor load and save them, and NumPy read them back.

The arguments are the command that runs the `copy_npy` example.
"""

import io
import itertools
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

import ml_dtypes
import numpy as np

COPY_NPY = sys.argv[1:]
DTYPES = ["u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8"]
SHAPES = [(5,), (3, 4), (2, 3, 4), (2, 3, 1, 5), (0, 3), (3, 0)]
RANDOM = np.random.default_rng(1)


def random_array(dtype, shape):
    """Any integers, or floats that print exactly."""
    if np.dtype(dtype).kind == "f":
        return (RANDOM.integers(-400, 400, shape) / 4).astype(dtype)
    limits = np.iinfo(dtype)
    return RANDOM.integers(limits.min, limits.max, shape, dtype, endpoint=True)


class AgainstNumPy(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.saved = self.folder / "saved"
        self.saved.mkdir()

    def copy(self, *files, **options):
        command = [*COPY_NPY, "--into", self.saved, *files]
        return subprocess.run(command, capture_output=True, check=False, **options)

    def write(self, name, array, version=None):
        path = self.folder / f"{name}.npy"
        with open(path, "wb") as file:
            np.lib.format.write_array(file, array, version)
        return path

    def assert_saved(self, name, array):
        saved = np.load(self.saved / name)
        native = array.astype(array.dtype.newbyteorder("="), order="C")
        self.assertEqual((saved.dtype, saved.shape), (native.dtype, native.shape), name)
        self.assertTrue(saved.tobytes() == native.tobytes(), name)

    def test_every_dtype_version_and_order(self):
        arrays = {}
        for case in itertools.product(DTYPES, SHAPES, "<>", "CF", [1, 2, 3]):
            dtype, shape, byte_order, order, version = case
            array = random_array(dtype, shape).astype(byte_order + dtype, order=order)
            arrays[self.write(len(arrays), array, (version, 0))] = array
        result = self.copy(*arrays)
        self.assertEqual(result.returncode, 0, result.stderr)
        printed = dict(line.split(": ") for line in result.stdout.decode().splitlines())
        for path, array in arrays.items():
            data_type = f"{array.dtype.kind.upper()}{array.itemsize * 8}"
            self.assertEqual(printed[str(path)], f"{data_type} {list(array.shape)}")
            self.assert_saved(path.name, array)

    def test_a_large_array_keeps_every_bit(self):
        bits = random_array("u4", (3, 1080, 1921)).astype(">u4", order="F")
        result = self.copy(self.write("large", bits.view(">f4")))
        self.assertEqual(result.returncode, 0, result.stderr)
        self.assertTrue(np.array_equal(np.load(self.saved / "large.npy").view("u4"), bits))

    def test_bfloat16(self):
        array = np.array([1.5, -2.0, 256.0], ml_dtypes.bfloat16)
        result = self.copy(self.write("brain", array))
        self.assertIn(b"Bf16 [3]", result.stdout)
        saved = np.load(self.saved / "brain.npy").view(ml_dtypes.bfloat16)
        self.assertEqual(saved.tolist(), array.tolist())

    def test_a_pipe(self):
        array, contents = random_array("u1", (100_000,)), io.BytesIO()
        np.save(contents, array)
        self.assertEqual(self.copy("/dev/stdin", input=contents.getvalue()).returncode, 0)
        self.assert_saved("stdin", array)

    def test_what_no_tensor_holds_is_named(self):
        np.savez(self.folder / "many.npz", np.zeros(3))
        files = {
            self.folder / "many.npz": "zip archive",
            self.write("text", np.array(["abc"])): "holds str96",
            self.write("dates", np.zeros(3, "M8[s]")): "holds datetime64",
            self.write("objects", np.array([None])): "holds pickled objects",
            self.write("records", np.zeros(3, [("θ", "f4", 2)]), (3, 0)): "holds records [('θ'",
        }
        for path, cause in files.items():
            error = self.copy(path).stderr.decode()
            self.assertIn(path.name, error)
            self.assertIn(cause, error)

    def test_a_save_that_runs_out_of_room_keeps_the_old_file(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20))

        old = np.arange(3)
        np.save(self.saved / "weights.npy", old)
        result = self.copy(self.write("weights", np.ones(4 << 20, "f4")), preexec_fn=limit_files)
        self.assertIn(b"weights.npy: File too large", result.stderr)
        self.assertEqual([path.name for path in self.saved.iterdir()], ["weights.npy"])
        self.assert_saved("weights.npy", old)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
