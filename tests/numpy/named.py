"""Has NumPy and safetensors write named tensors, cltensor convert them, and the other read them.

The arguments are the command that runs the `convert_tensors` example.
"""

import itertools
import json
import resource
import signal
import subprocess
import sys
import tempfile
import unittest
import zipfile
from pathlib import Path

import ml_dtypes
import numpy as np
import safetensors
import safetensors.numpy

CONVERT = sys.argv[1:]
DTYPES = ["?", "u1", "u2", "u4", "u8", "i1", "i2", "i4", "i8", "f2", "f4", "f8", "c8"]
SHAPES = [(), (5,), (3, 4), (2, 3, 1, 5), (0, 3)]
NAMES = ["layer.0/weight", "θ", 'a "b"', "x.npy", "../up"]
RANDOM = np.random.default_rng(2)


def random_array(dtype, shape):
    values = RANDOM.integers(0, 100, shape) + 1j * RANDOM.integers(0, 100, shape)
    return np.asarray(values if np.dtype(dtype).kind == "c" else values.real).astype(dtype)


def as_loaded(array):
    """What cltensor makes of an array."""
    array = np.atleast_1d(array)
    if array.dtype.kind == "c":
        array = np.stack([array.real, array.imag], -1)
    return array.astype("u1" if array.dtype == bool else array.dtype.newbyteorder("="))


class AgainstPython(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)
        self.npz, self.safetensors = self.folder / "a.npz", self.folder / "a.safetensors"

    def convert(self, source, target, **options):
        result = subprocess.run([*CONVERT, source, target], capture_output=True, **options)
        self.assertEqual(result.returncode == 0, not result.stderr, result)
        return result.stderr.decode()

    def assert_loaded(self, found, arrays):
        self.assertEqual(sorted(found), sorted(arrays))
        for name, array in arrays.items():
            np.testing.assert_array_equal(found[name], as_loaded(array), name, strict=True)

    def test_from_npz(self):
        arrays = {name: random_array("f4", (2,)) for name in NAMES}
        for case in itertools.product([*DTYPES, "c16"], SHAPES, "<>", "CF"):
            dtype, shape, byte_order, order = case
            arrays[str(case)] = random_array(dtype, shape).astype(byte_order + dtype, order=order)
        arrays["several pieces"] = random_array(">f4", (1100, 2001))
        for save in [np.savez, np.savez_compressed]:
            save(self.npz, **arrays)
            self.assertEqual(self.convert(self.npz, self.safetensors), "")
            self.assert_loaded(safetensors.numpy.load_file(self.safetensors), arrays)

    def test_from_safetensors_and_from_a_pipe(self):
        arrays = {name: random_array("f4", (2,)) for name in NAMES}
        arrays |= {str(case): random_array(*case) for case in itertools.product(DTYPES, SHAPES)}
        safetensors.numpy.save_file(arrays, self.safetensors, metadata={"format": "np"})
        piped = self.safetensors.read_bytes()
        for source, options in [(self.safetensors, {}), ("/dev/stdin", {"input": piped})]:
            self.assertEqual(self.convert(source, self.npz, **options), "")
            with np.load(self.npz) as found:
                self.assert_loaded(found, arrays)

    def test_metadata_is_kept_also_when_shards_are_joined(self):
        arrays = {name: random_array("f4", (2,)) for name in NAMES}
        shards = {name: f"{number}.safetensors" for number, name in enumerate(NAMES)}
        for name, shard in shards.items():
            safetensors.numpy.save_file({name: arrays[name]}, self.folder / shard, {"format": "pt"})
        index, copy = self.folder / "model.safetensors.index.json", self.folder / "b.safetensors"
        index.write_text(json.dumps({"metadata": {"total_size": 40}, "weight_map": shards}))
        for source, target in [(index, self.safetensors), (self.safetensors, copy)]:
            self.assertEqual(self.convert(source, target), "")
            self.assert_loaded(safetensors.numpy.load_file(target), arrays)
            with safetensors.safe_open(target, "np") as saved:
                self.assertEqual(saved.metadata(), {"format": "pt"})

    def test_an_archive_that_was_written_to_a_pipe(self):
        code = "import numpy, sys; numpy.savez(sys.stdout.buffer, w=numpy.arange(3))"
        self.npz.write_bytes(subprocess.check_output([sys.executable, "-c", code]))
        self.assertEqual(self.convert(self.npz, self.safetensors), "")
        self.assert_loaded(safetensors.numpy.load_file(self.safetensors), {"w": np.arange(3)})

    def test_bfloat16(self):
        array = np.array([1.5, -2.0, 256.0], ml_dtypes.bfloat16)
        np.savez(self.npz, w=array)
        self.assertEqual(self.convert(self.npz, self.safetensors), "")
        [(_, saved)] = safetensors.deserialize(self.safetensors.read_bytes())
        self.assertEqual((saved["dtype"], saved["data"]), ("BF16", array.tobytes()))
        self.assertEqual(self.convert(self.safetensors, self.npz), "")
        with np.load(self.npz) as found:
            self.assertEqual(found["w"].view(ml_dtypes.bfloat16).tolist(), array.tolist())

    def test_a_cut_file_names_the_tensor(self):
        arrays = {"a": random_array("f4", (9,)), "b": random_array("f4", (9000,))}
        safetensors.numpy.save_file(arrays, self.safetensors)
        np.savez_compressed(self.npz, **arrays)
        for path in [self.safetensors, self.npz]:
            path.write_bytes(path.read_bytes()[:-2000])
            self.assertIn("tensor `b`", self.convert(path, self.folder / "unused"))

    def test_an_archive_that_inflates_too_far(self):
        with (
            zipfile.ZipFile(self.npz, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
            archive.open("zeros.npy", "w") as member,
        ):
            np.save(member, np.broadcast_to(np.uint64(0), (1 << 27) + 1))
        error = self.convert(self.npz, self.safetensors)
        self.assertRegex(error, "tensor `zeros`.* may inflate to")

    def test_a_save_that_runs_out_of_room_keeps_the_old_file(self):
        def limit_files():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (8 << 20, 8 << 20))

        source = self.folder / "source.npz"
        np.savez(source, w=np.ones(4 << 20, "f4"))
        for target in [self.npz, self.safetensors]:
            target.write_bytes(b"old")
            error = self.convert(source, target, preexec_fn=limit_files)
            self.assertIn(f"{target.name}: File too large", error.splitlines()[0])
            self.assertEqual(target.read_bytes(), b"old")
        self.assertEqual(len(list(self.folder.iterdir())), 3)


if __name__ == "__main__":
    unittest.main(argv=sys.argv[:1])
