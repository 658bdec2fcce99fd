"""Checks that a profile is a well-formed Chrome trace, and prints it in a form for FileCheck."""

import json
import sys
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Any

Event = dict[str, Any]


def nanoseconds(event: Event) -> tuple[int, int]:
    return round(event["ts"] * 1000), round((event["ts"] + event["dur"]) * 1000)


def main(path: str) -> None:
    text = Path(path).read_text(encoding="utf-8")
    if path.endswith(".html"):
        # As a browser finds it.
        data = text.split('<script id="data" type="application/json">')[1].split("</script")[0]
        trace = json.loads(data)["trace"]
    else:
        trace = json.loads(text)

    names = {}
    tracks: dict[tuple[int, int], list[Event]] = defaultdict(list)
    for event in trace["traceEvents"]:
        if event["ph"] == "X":
            tracks[event["pid"], event["tid"]].append(event)
        elif event["name"].endswith("_name"):
            names[event["pid"], event.get("tid")] = event["args"]["name"]

    for kernel in trace["kernels"]:
        for key, value in kernel.items():
            print(f"{key}: {json.dumps(value, ensure_ascii=False)}")
    print(f"shortened: {trace['timelineIsShortened']}")
    for (process, thread), slices in tracks.items():
        for first, second in pairwise(sorted(map(nanoseconds, slices))):
            assert first[1] <= second[0], f"{first} overlaps {second}"
        for event in slices[:20]:
            start, end = nanoseconds(event)
            arguments = event["args"]
            print(
                f"{names[process, None]}, {names[process, thread]}: {event['name']}",
                f"from {start} to {end} at {arguments['line']} | {arguments.get('source', '')}",
            )


if __name__ == "__main__":
    main(sys.argv[1])
