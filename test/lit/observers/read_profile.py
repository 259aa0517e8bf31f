"""Prints the parts of a JSON profile that do not depend on time."""

import json
import sys
from pathlib import Path

profile = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
sys.stdout.reconfigure(encoding="utf-8")
print("version", profile["version"])
for site in profile["sites"]:
    traffic = f"{site['to_device']['bytes']} up, {site['from_device']['bytes']} down"
    print(f"{site['file']} {site['line']} {site['construct']}: {site['calls']} calls, {traffic}")
for advice in profile["advice"]:
    line = advice["place"].rpartition(":")[2]
    print(f"{advice['kind']} at {line}: {advice['copies']} copies of", ", ".join(sorted(advice["variables"])))
