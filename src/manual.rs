//! The README and the manual, so that their code is compiled and run as doctests.
