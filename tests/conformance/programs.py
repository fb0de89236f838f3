"""Running cltensor's programs from a process that has OpenCV."""

import os
import subprocess


def output_of(program, *arguments, folder=None):
    # Python's copy of the environment is the one from start-up. An OpenCL loader that OpenCV has
    # opened may have cut OCL_ICD_FILENAMES in the process's own, which would hide drivers from a child.
    command = [program, *map(str, arguments)]
    return subprocess.run(command, cwd=folder, env=os.environ, check=True, stdout=subprocess.PIPE).stdout
