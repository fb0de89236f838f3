%YAML:1.0
---
tiny: !!opencv-object-detector-hog
   winSize: [ 4, 6 ]
   blockSize: [ 4, 3 ]
   blockStride: [ 4, 3 ]
   cellSize: [ 4, 3 ]
   nbins: 2
   derivAperture: 1
   winSigma: 4.
   histogramNormType: 0
   L2HysThreshold: 2.5000000000000000e-01
   gammaCorrection: 1
   nlevels: 64
   signedGradient: 1
   SVMDetector: [ 0.5, -1.25e-01,
       3., -4,
       7.5 ]
