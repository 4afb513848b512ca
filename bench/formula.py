#!/usr/bin/env python3
"""Measures the recorded formula: against the same binary without it, and against an older binary.

    python3 bench/formula.py BUILDS... --parts records rankings rebuild respec gear memory [--before BINARY]

docs/formula.md explains the parts. The exit status is 1 if a ranking differs.
"""

from __future__ import annotations

import argparse
import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from client import Server, ToolError
from equality import differences

import tree

QUIET = {"POB_MCP_HISTORY_MB": "0"}
WITHOUT = QUIET | {"POB_MCP_FORMULA": "0"}
RANKINGS: list[tuple[str, dict[str, Any]]] = [
    ("rank_anoints", {"grade": "any"}),
    ("rank_passives", {}),
    ("rank_passives", {"metric": "TotalEHP", "max_points": 3}),
    ("rank_gear_upgrades", {"grade": "any"}),
]
# The older binary's time limit, and the limits that the new one is given in turn.
LIMITS_S = {"rebuild": (30, [2, 4, 8]), "respec": (15, [1, 2, 4])}
NEAR_ENOUGH = 0.99
RECORDER_IDLE_S = 125


@dataclass
class Run:
    builds: list[Path]
    binary: str
    before: str
    pause_s: float

    def open(self, server: Server, source: str | Path) -> None:
        """A new load has no remembered calculations. The pause is the one that a client leaves."""
        server.call("load_build", source=str(source))
        time.sleep(self.pause_s)


def timed(server: Server, tool: str, **arguments: Any) -> tuple[float, Any]:
    began = time.perf_counter()
    reply = server.call(tool, **arguments)
    return time.perf_counter() - began, reply


def report(title: str, rows: dict[Path, list[float]], columns: list[str]) -> None:
    print(f"\n| {title} | Builds | {' | '.join(columns)} |\n|{'---|' * (len(columns) + 2)}")
    for game in sorted({path.parent.name for path in rows}):
        own = [row for path, row in rows.items() if path.parent.name == game]
        medians = [f"{statistics.median(column):.4g}" for column in zip(*own, strict=True)]
        print(f"| {game} | {len(own)} | {' | '.join(medians)} |")
    print(flush=True)


def records(run: Run) -> bool:
    rates: dict[Path, list[float]] = {}
    with Server(run.binary, QUIET) as server:
        for build in run.builds:
            server.call("load_build", source=str(build))
            before = server.call("server_status")["formula"]
            server.call("optimize_passive_tree", max_calculations=14, guards=True)
            used = {name: count - before[name] for name, count in server.call("server_status")["formula"].items()}
            if used["recordings"] and used["replays"]:
                rates[build] = [used["replays"] / used["replay_ms"] * 1e3]
            else:
                print(build.stem, "does not record", flush=True)
    print(f"{len(rates)} of {len(run.builds)} builds record")
    report("Replays", rates, ["Candidates a second"])
    return True


def first_rows(run: Run, server: Server, build: Path) -> tuple[list[float], list[Any]]:
    run.open(server, build)
    seconds, rows = [], []
    for tool, arguments in RANKINGS:
        began = time.perf_counter()
        try:
            rows.append(server.call(tool, limit=10, time_limit_s=600, **arguments).get("results"))
        except ToolError as error:
            rows.append(str(error))
        seconds.append(time.perf_counter() - began)
    return seconds, rows


def rankings(run: Run) -> bool:
    gains: dict[Path, list[float]] = {}
    unequal = 0
    with Server(run.binary, QUIET) as recorded, Server(run.binary, WITHOUT) as measured:
        for build in run.builds:
            (fast, ours), (slow, theirs) = (first_rows(run, server, build) for server in (recorded, measured))
            gains[build] = [old / new for old, new in zip(slow, fast, strict=True)]
            found = differences(ours, theirs, "")
            unequal += bool(found)
            print(build.stem, *found[:2] or ["equal"], flush=True)
    print(f"{len(run.builds) - unequal} of {len(run.builds)} builds have the same first rows")
    report("Times as fast", gains, [f"{tool} {' '.join(map(str, given.values()))}" for tool, given in RANKINGS])
    return not unequal


def tree_task(server: Server, build: Path, part: str) -> tuple[str, Callable[[Server, float], tuple[float, float]]]:
    """The build to open, and a search on it that gives its time and its DPS: 0 if it misses a target."""
    summary = tree.open_build(server, build)
    metric, arguments = summary["dps_metric"], dict[str, Any](weights={"DPS": 1})
    if part == "respec":
        tool, arguments = "optimize_passive_tree", arguments | {"max_respec": 10, "points": 0, "apply": True}
    else:
        targets = tree.guard_targets(server, tree.all_stats(server))
        server.call("apply_changes", edits=[{"op": "reset_tree"}])
        free = summary["points"]["used"] - server.call("get_build_summary")["points"]["used"]
        tool, arguments = "auto_allocate_passives", arguments | {"targets": targets, "points": free}

    def search(searcher: Server, limit: float) -> tuple[float, float]:
        seconds, reply = timed(searcher, tool, time_limit_s=limit, **arguments)
        return seconds, 0 if reply.get("unmet") else tree.all_stats(searcher).get(metric, 0)

    return server.call("export_build", format="xml")["xml"], search


def trees(run: Run, part: str) -> bool:
    rows: dict[Path, list[float]] = {}
    longest, limits = LIMITS_S[part]
    with Server(run.before, QUIET) as old, Server(run.binary, QUIET) as new:
        for build in run.builds:
            xml, search = tree_task(new, build, part)
            run.open(old, xml)
            old_seconds, goal = search(old, longest)
            shares, needed = [], math.inf
            for limit in limits if goal > 0 else []:
                run.open(new, xml)
                seconds, dps = search(new, limit)
                shares.append(dps / goal)
                if dps >= NEAR_ENOUGH * goal:
                    needed = seconds
                    break
            if shares:
                rows[build] = [old_seconds, needed, shares[0]]
            print(build.stem, f"{needed:.1f} s", *(f"{share:.3f}" for share in shares), flush=True)
    report(part, rows, ["Seconds before", "Seconds to within 1%", f"Share of its DPS with {limits[0]} s"])
    return True


def gear(run: Run) -> bool:
    rows: dict[Path, list[float]] = {}
    with Server(run.before, QUIET) as old, Server(run.binary, QUIET) as new:
        for build in run.builds:
            plans = []
            for server in (old, new):
                run.open(server, build)
                seconds, plan = timed(server, "optimize_gear")
                plans.append((seconds, 1 + (plan.get("gain_percent") or 0) / 100))
            rows[build] = [plans[0][0], plans[1][0], plans[1][1] / plans[0][1]]
            print(build.stem, *(f"{figure:.3f}" for figure in rows[build]), flush=True)
    report("Gear", rows, ["Seconds before", "Seconds", "Damage against before's"])
    return True


def memory(run: Run) -> bool:
    with Server(run.binary, QUIET | {"POB_MCP_WORKERS": "1"}) as server:
        peak = 0
        # From both ends, so that the games take turns.
        for pair in zip(run.builds, reversed(run.builds), strict=True):
            for build in pair:
                run.open(server, build)
                server.call("optimize_passive_tree", time_limit_s=1)
                peak = max(peak, server.call("server_status")["memory_mb"])
        time.sleep(RECORDER_IDLE_S)
        print(f"At most {peak} MB after a search, and {server.call('server_status')['memory_mb']} MB once idle")
    return True


PARTS: dict[str, Callable[[Run], bool]] = {
    "records": records,
    "rankings": rankings,
    "rebuild": lambda run: trees(run, "rebuild"),
    "respec": lambda run: trees(run, "respec"),
    "gear": gear,
    "memory": memory,
}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", type=Path, help="in a folder for each game")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--before", help="the binary to compare searches with")
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=["records", "rankings"])
    parser.add_argument("--pause", type=float, default=1.5, help="seconds between a load and a call")
    options = parser.parse_args()
    if not options.before and {"rebuild", "respec", "gear"} & set(options.parts):
        parser.error("rebuild, respec and gear need --before")
    run = Run([path.resolve() for path in options.builds], options.binary, options.before, options.pause)
    return int(not all([PARTS[part](run) for part in options.parts]))


if __name__ == "__main__":
    sys.exit(main())
