"""Checks that a trace's device work lies on named streams and within its construct; counts the slices."""

import json
import sys
from collections import Counter
from pathlib import Path

events = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))["traceEvents"]
streams = {event["tid"] for event in events if event["name"] == "thread_name"}
slices = [event for event in events if event["ph"] == "X"]
hosts = {event["args"]["operation"]: event for event in slices if event["cat"] == "host"}
for event in slices:
    host = hosts[event["args"]["operation"]]
    assert (event["tid"] in streams) == (event is not host), event
    assert event["ts"] >= host["ts"] and event["dur"] >= 0, event
    assert host["args"]["nowait"] or event["ts"] <= host["ts"] + host["dur"] + 1000, event

names = Counter((e["cat"], e["name"].split()[0] if e["cat"] == "host" else e["name"]) for e in slices)
for (category, name), count in sorted(names.items()):
    print(count, category, name)
