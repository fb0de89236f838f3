<?xml version="1.0"?>
<opencv_storage>
<tiny type_id="opencv-object-detector-hog">
  <winSize>
    4 6</winSize>
  <blockSize>
    4 3</blockSize>
  <blockStride>
    4 3</blockStride>
  <cellSize>
    4 3</cellSize>
  <nbins>2</nbins>
  <winSigma>4.</winSigma>
  <L2HysThreshold>0.25</L2HysThreshold>
  <gammaCorrection>1</gammaCorrection>
  <signedGradient>1</signedGradient>
  <SVMDetector>
    0.5 -1.25e-01 3.
    -4 7.5</SVMDetector></tiny>
</opencv_storage>
