"""Compares the profiles of kernels that are named for a fault, before and after it is mended."""

import json
import sys
from pathlib import Path


def main(*paths: str) -> None:
    before, after = (json.loads(Path(path).read_text())["kernels"] for path in paths)
    for faulty, mended in zip(before, after, strict=True):
        if faulty["name"] == "nothing":
            continue
        first = faulty["advice"][0]
        assert faulty["name"].startswith(first["kind"].replace("-", "_")), faulty["advice"]
        saved = faulty["estimatedMicroseconds"] - mended["estimatedMicroseconds"]
        assert 1 / 1.5 < first["savedMicroseconds"] / saved < 1.5, (first, saved)
        # Halving the loads leaves some that are repeated.
        if first["kind"] != "repeated-loads":
            assert first["kind"] not in [each["kind"] for each in mended["advice"]], mended[
                "advice"
            ]


if __name__ == "__main__":
    main(*sys.argv[1:])
