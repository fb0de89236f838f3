"""The forms in which OpenCV saves a model, and the files that people take for one."""

from pathlib import Path

import cv2
import numpy as np

FORMS = [
    "yml.gz",
    "xml.gz",
    "json",
    "base64.yml",
    "base64.xml",
    "base64.json",
    "base64.yml.gz",
    "appended.yml",
    "appended.xml",
]


def write(hog: cv2.HOGDescriptor, stem: Path, form: str) -> Path:
    """Saves the model as `stem.form`, where the form is an extension or one of FORMS."""
    path = stem.with_name(f"{stem.name}.{form}")
    hog.save(f"{path}?base64" if "base64" in form else str(path), "model")
    if "appended" in form:
        put_other_nodes_first(path)
    return path


def put_other_nodes_first(path: Path) -> None:
    # Python cannot give a model an open FileStorage, so the two texts are spliced.
    storage = cv2.FileStorage(path.suffix, cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    storage.write("note", "it's \"quoted\" # [ <b> \\")
    storage.write("camera", np.eye(3))
    storage.startWriteStruct("histogram", cv2.FileNode_MAP | cv2.FileNode_FLOW)
    storage.write("nbins", 256)
    storage.write("winSize", "wide")
    storage.endWriteStruct()
    others, text = storage.releaseAndGetString(), path.read_text()
    start = text.index("<model" if path.suffix == ".xml" else "model:")
    path.write_text(others.replace("</opencv_storage>", "") + text[start:])
    if not cv2.HOGDescriptor().load(str(path), "model"):
        raise ValueError("OpenCV does not load the spliced file")


def write_lookalikes(hog: cv2.HOGDescriptor, folder: Path) -> None:
    """A trained SVM, and the model's weights alone."""
    svm = cv2.ml.SVM_create()
    svm.setKernel(cv2.ml.SVM_LINEAR)
    svm.train(np.eye(4, dtype=np.float32), cv2.ml.ROW_SAMPLE, np.int32([1, 1, -1, -1]))
    svm.save(str(folder / "svm.yml"))
    svm.save(str(folder / "svm.xml"))
    np.savetxt(folder / "weights.txt", hog.svmDetector)
    storage = cv2.FileStorage(str(folder / "weights.yml"), cv2.FILE_STORAGE_WRITE)
    storage.write("weights", np.float32(hog.svmDetector))
    storage.release()
