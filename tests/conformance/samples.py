"""The photographs and models that cltensor and OpenCV are compared on."""

import cv2
import numpy as np
import skimage.data


def street(video, frame=0):
    """A frame of pedestrians from OpenCV's vtest.avi, blue first."""
    capture = cv2.VideoCapture(str(video))
    for _ in range(frame + 1):
        found, image = capture.read()
        if not found:
            raise SystemExit(f"cannot read frame {frame} of {video}")
    return image


def grey(image):
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def photographs(video):
    return {
        "street": street(video),
        "street-grey": grey(street(video, 300)),
        "astronaut": cv2.cvtColor(skimage.data.astronaut(), cv2.COLOR_RGB2BGR),
        "camera": skimage.data.camera(),
        "coins": skimage.data.coins(),
    }


def people():
    hog = cv2.HOGDescriptor()
    hog.setSVMDetector(cv2.HOGDescriptor_getDefaultPeopleDetector())
    return hog


def untrained(window, block, stride, cell, bins, sigma=-1, cap=0.2, gamma=False, signed=False, levels=64):
    """A model with seeded random weights. Sizes are width first."""
    hog = cv2.HOGDescriptor(window, block, stride, cell, bins, 1, sigma, 0, cap, gamma, levels, signed)
    weights = np.random.default_rng(0).normal(0, 0.05, hog.getDescriptorSize() + 1)
    hog.setSVMDetector(weights.astype(np.float32))
    return hog


def models():
    return {
        "people": people(),
        "signed": untrained((48, 48), (16, 16), (8, 8), (8, 8), 18, signed=True),
        "fine": untrained((36, 40), (12, 16), (4, 8), (4, 8), 7, sigma=5.5, cap=0.3, gamma=True),
        "odd": untrained((77, 12), (7, 4), (7, 2), (7, 2), 11),
        "digits": untrained((20, 20), (10, 10), (5, 5), (10, 10), 9, signed=True, gamma=True),
        "sparse": untrained((30, 19), (8, 6), (11, 13), (4, 3), 6, levels=3),
        "one-level": untrained((16, 16), (16, 16), (8, 8), (8, 8), 9, levels=1),
    }
