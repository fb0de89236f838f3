"""The `camera` example's pipeline, as OpenCV runs it."""

import cv2
import numpy as np


def nv12(image: np.ndarray) -> np.ndarray:
    """A grey or blue-first image as a frame: the rows of luma, and then those of chroma."""
    height, width = (extent & ~1 for extent in image.shape[:2])
    colour = image if image.ndim == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
    planes = cv2.cvtColor(colour[:height, :width], cv2.COLOR_BGR2YUV_I420)
    return np.vstack([planes[:height], planes[height:].reshape(2, -1).T.reshape(-1, width)])


def process(frame, size):
    """The blurred picture at a size that is width first, and its corners. The frame may be a UMat."""
    picture = cv2.resize(cv2.cvtColor(frame, cv2.COLOR_YUV2RGB_NV12), size, interpolation=cv2.INTER_LINEAR)
    blurred = cv2.GaussianBlur(picture, (5, 5), 0)
    grey = cv2.cvtColor(blurred, cv2.COLOR_RGB2GRAY)
    corners = cv2.goodFeaturesToTrack(grey, 0, 0.01, 0, blockSize=3, useHarrisDetector=True, k=0.04)
    return blurred, corners.get() if isinstance(corners, cv2.UMat) else corners
