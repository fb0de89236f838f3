"""Shows what tuning gains on the default device, from the right constants and from the wrong ones.

Usage: tuning.py WRONG SECONDS RUNS COMMAND ..., where WRONG is `cpu` or `gpu`, and the command is an
example that prints `ms=` for each of the RUNS that its last argument, left open, asks for.
"""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time

WRONG, SECONDS, RUNS, *COMMAND = sys.argv[1:]
ROUNDS = 3


def run(variables: dict[str, str], runs: str, *options: str) -> list[float]:
    command, environment = [*COMMAND, runs, *options], os.environ | variables
    result = subprocess.run(command, env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)
    return [float(each) for each in re.findall(r"^ms=([\d.]+)", result.stderr, re.MULTILINE)]


def main(folder: str) -> None:
    starts = {"right": {}, "wrong": {"CLTENSOR_PLAN_FOR": WRONG}}
    ways: dict[str, tuple[dict[str, str], list[str]]] = {}
    # The wrong start is tuned first, so that no driver's own cache has the right kernels ready for it.
    for start in ["wrong", "right"]:
        variables = starts[start] | {"CLTENSOR_CACHE": f"{folder}/{start}"}
        run(variables, "1")
        begun = time.perf_counter()
        run(variables, "1", "--tune", SECONDS)
        print(f"tuning from the {start} constants took {time.perf_counter() - begun:.1f} s", flush=True)
        ways |= {start: (variables, []), f"{start}, tuned": (variables, ["--tune", "0"])}
    times: dict[str, list[float]] = {name: [] for name in ways}
    for turn in range(ROUNDS):
        for name, (variables, options) in ways.items():
            if name != "wrong" or turn == 0:
                times[name] += run(variables, "3" if name == "wrong" else RUNS, *options)[1:]
    medians = {name: statistics.median(each) for name, each in times.items()}
    for name, median in medians.items():
        print(f"{name}: {median:.3f} ms, {median / medians['right']:.2f} of the right constants' time")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(temporary)
