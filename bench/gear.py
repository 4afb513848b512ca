#!/usr/bin/env python3
"""Times the gear solvers on players' builds, and applies what they promise in a second server.

    python3 bench/gear.py FOLDER [--binary PATH] [--modes stash slot design plan] [--every N]

docs/gear.md explains the modes. The exit status is 1 if a promise fails or a target is missed.
"""

from __future__ import annotations

import argparse
import itertools
import math
import random
import statistics
import sys
import time
from collections import defaultdict
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from client import Server

MODES = ("stash", "slot", "design", "plan")
SLOTS = ("Helmet", "Ring 1", "Weapon 1", "Boots", "Amulet", "Body Armour", "Belt", "Gloves")
STASH_SIZE = 200
TARGETS_S = {"stash": 10, "slot": 1}
TOLERANCE = 1e-3


def items_of(build: Path) -> list[str]:
    return [item.text.strip() for item in ElementTree.parse(build).iterfind("Items/Item") if item.text]


def call_for(mode: str, slot: str, stash: list[str]) -> tuple[str, dict[str, Any]]:
    return {
        "stash": ("choose_best_gear", {"items": stash}),
        "slot": ("optimize_gear", {"slots": [slot]}),
        "design": ("design_rare", {"slot": slot}),
        "plan": ("optimize_gear", {}),
    }[mode]


def promise_holds(judge: Server, build: Path, result: dict[str, Any]) -> bool:
    judge.call("load_build", source=str(build))
    judge.call("apply_changes", edits=result["edits"])
    applied = judge.call("get_stats", stats=[result["metric"]])["stats"][result["metric"]]
    return math.isclose(applied, result["after"], rel_tol=TOLERANCE)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path, help="builds of one game")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=["stash", "slot", "design"])
    parser.add_argument("--every", type=int, default=4, help="take every Nth build")
    parser.add_argument("--idle", type=float, default=2, help="seconds between a load and a call, as a client leaves")
    arguments = parser.parse_args()

    builds = sorted(arguments.folder.resolve().glob("*.xml"))
    seconds, gains, broken = defaultdict(list), defaultdict(list), 0
    with Server(arguments.binary) as solver, Server(arguments.binary, {"POB_MCP_WORKERS": "1"}) as judge:
        for build, slot in zip(builds[:: arguments.every], itertools.cycle(SLOTS)):
            others = [item for other in builds if other != build for item in items_of(other)]
            stash = random.Random(build.name).sample(others, min(STASH_SIZE, len(others)))
            for mode in arguments.modes:
                # A new load has no remembered calculations.
                solver.call("load_build", source=str(build))
                time.sleep(arguments.idle)
                tool, given = call_for(mode, slot, stash)
                started = time.perf_counter()
                result = solver.call(tool, **given)
                seconds[mode].append(time.perf_counter() - started)
                gains[mode].append(result["gain_percent"])
                holds = not result["edits"] or promise_holds(judge, build, result)
                broken += not holds
                marks = " INCOMPLETE" * bool(result.get("incomplete")) + " BROKEN" * (not holds)
                print(f"{build.stem} {mode} {seconds[mode][-1]:.2f} s{marks} {result['answer']}", flush=True)

    print("\n| Mode | Builds | Median s | Slowest s | Median gain |\n|---|---|---|---|---|")
    for mode, times in seconds.items():
        gain = statistics.median(gains[mode])
        print(f"| {mode} | {len(times)} | {statistics.median(times):.2f} | {max(times):.2f} | {gain:+.1f}% |")
    missed = [mode for mode, times in seconds.items() if statistics.median(times) > TARGETS_S.get(mode, math.inf)]
    print(f"\nBroken promises: {broken}. Missed targets: {', '.join(missed) or 'none'}.")
    return int(bool(broken or missed))


if __name__ == "__main__":
    sys.exit(main())
