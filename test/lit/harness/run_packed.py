#!/usr/bin/env python3
"""Runs a packed suite, on a machine that has no compiler and no LLVM."""

import argparse
import collections
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device", choices=["gpu", "cpu", "both"])
    parser.add_argument("filter", nargs="?", default=".", help="a regular expression for test names")
    parser.add_argument("-j", "--jobs", type=int, default=min(8, len(os.sched_getaffinity(0))))
    parser.add_argument("--seconds", type=int, default=60, help="the time limit of each program")
    parser.add_argument("--remote", metavar="COMMAND|SOCKET", help="use the devices of this server")
    options = parser.parse_args()

    root = Path(__file__).resolve().parent
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch) / "report.json"
        lit = [sys.executable, str(root / "tools/lit.py"), "--succinct", "--verbose", "--no-progress-bar"]
        selection = [
            f"-Ddevice={options.device}",
            f"-Dseconds={options.seconds}",
            f"--filter={options.filter}",
            *([f"-Dremote={options.remote}"] if options.remote else []),
            str(root),
        ]
        status = subprocess.call([*lit, f"--workers={options.jobs}", f"--output={report}", *selection])
        if not report.exists():
            return status
        codes = collections.Counter(test["code"] for test in json.loads(report.read_text())["tests"])

    failed = sum(codes[code] for code in ("FAIL", "XPASS", "UNRESOLVED", "TIMEOUT"))
    print(f"{codes['PASS']} passed, {failed} failed")
    return status


if __name__ == "__main__":
    sys.exit(main())
