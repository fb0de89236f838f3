"""Runs the demo on scikit-image's photographs and on broken files. Usage: demo.py PROGRAM"""

import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image

PHOTOGRAPHS = Path(skimage.data.__file__).parent


def demo(*arguments):
    return subprocess.run([sys.argv[1], *arguments], capture_output=True, text=True)


def middle(picture):
    return tuple(slice(n // 3, n // 3 + max(n // 3, 1)) for n in picture.shape)


def equalised(grey):
    result, window = grey.copy(), grey[middle(grey)]
    seen = np.cumsum(np.bincount(window.ravel(), minlength=256))
    darkest = seen[window.min()]
    if darkest < window.size:
        table = np.floor((seen - darkest) * 255 / (window.size - darkest) + 0.5)
        result[middle(grey)] = table[window]
    return result


def result_for(source, output):
    run = demo(source, "-o", output)
    assert run.returncode == 0, run.stderr
    picture = np.asarray(Image.open(output))
    digest = hashlib.sha256(picture.tobytes()).hexdigest()[:12]
    print(f"{source.name:14} {digest} {run.stdout.splitlines()[0]}")
    return picture


def check_grey(folder):
    output = folder / "out.png"
    sources = [PHOTOGRAPHS / f"{name}.png" for name in ["camera", "coins", "moon", "page"]]
    Image.open(sources[1]).save(folder / "coins.pgm")
    Image.open(sources[1]).save(folder / "misnamed.jpg", format="PNG")
    Image.new("L", (1, 1), 77).save(folder / "one.png")
    Image.new("L", (50, 2), 77).save(folder / "flat.png")
    for source in sources + [folder / name for name in ["coins.pgm", "misnamed.jpg", "one.png", "flat.png"]]:
        assert np.array_equal(result_for(source, output), equalised(np.asarray(Image.open(source)))), source


def check_colour(folder):
    """Decoders round colour differently, so only the untouched border is compared, loosely."""
    rocket, turned = Image.open(PHOTOGRAPHS / "rocket.jpg"), Image.Exif()
    turned[0x0112] = 6
    rocket.transpose(Image.Transpose.ROTATE_90).save(folder / "turned.jpg", exif=turned, quality=95)
    for source in [PHOTOGRAPHS / "rocket.jpg", folder / "turned.jpg"]:
        picture = result_for(source, folder / "out.png")
        error = np.abs(picture - np.asarray(rocket) @ [0.2126, 0.7152, 0.0722])
        error[middle(picture)] = 0
        assert error.mean() < 2, (source, error.mean())


def check_broken(folder):
    broken = {"empty.png": b"", "text.png": b"not a picture\n", "huge.pgm": b"P5 90000 90000 255\n"}
    for name in ["camera.png", "rocket.jpg"]:
        whole = (PHOTOGRAPHS / name).read_bytes()
        broken[f"half-{name}"] = whole[: len(whole) // 2]
    for name, contents in broken.items():
        (folder / name).write_bytes(contents)
    for name in [*broken, "missing.png"]:
        run = demo(folder / name, "-o", folder / "never.png")
        print(run.stderr, end="")
        assert run.returncode == 1 and run.stderr.count("\n") == 1 and name in run.stderr, name
        assert not (folder / "never.png").exists()


with tempfile.TemporaryDirectory() as folder:
    for check in [check_grey, check_colour, check_broken]:
        check(Path(folder))
    assert demo("-o", Path(folder) / "scene.png").returncode == 0
