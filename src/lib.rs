//! Typed OpenCL memory objects.
