#!/usr/bin/env python3
"""Measures the timeless search against players' own jewels, and checks the promises of the solvers.

    python3 bench/solve.py BUILDS... [--binary PATH] [--modes timeless options map] [--every N]

docs/solving.md explains the modes. The exit status is 1 if a promise fails or a target is missed.
"""

from __future__ import annotations

import argparse
import math
import statistics
import sys
import time
from pathlib import Path
from typing import Any

from client import Server, ToolError

KINDS = {
    "poe1": ("aura", "flask", "jewel", "cluster_notable", "tattoo", "bandit", "pantheon", "ascendancy"),
    "poe2": ("spirit", "flask", "jewel", "rune", "ascendancy"),
}
TARGET_S = 10
TOLERANCE = 1e-3

Result = dict[str, Any]


class Bench:
    """One server solves; the other, which never solves, applies what the first promises."""

    def __init__(self, solver: Server, judge: Server) -> None:
        self.solver, self.judge = solver, judge
        self.seconds: dict[str, list[float]] = {}
        self.ratios: list[float] = []
        self.promises, self.broken = 0, 0

    def solve(self, build: Path, label: str, tool: str, **arguments: Any) -> Result | None:
        """The first row that has edits, after timing the call and checking that row."""
        started = time.perf_counter()
        result = self.solver.call(tool, **arguments)
        seconds = time.perf_counter() - started
        self.seconds.setdefault(label, []).append(seconds)
        row = next((row for row in result.get("results", []) if row.get("edits")), None)
        said = "no row"
        if row:
            self.judge.call("load_build", source=self.solver.call("export_build", format="xml")["xml"])
            applied = self.judge.call("compare_changes", edits=row["edits"], stats=[result["metric"]])
            holds = math.isclose(applied["changes"][0]["after"], row["after"], rel_tol=TOLERANCE)
            self.promises, self.broken = self.promises + 1, self.broken + (not holds)
            said = f"{row['name']}: {row['before']:,.0f} to {row['after']:,.0f}" + ("" if holds else " BROKEN")
        print(f"{build.stem} {label} {seconds:.1f} s{' INCOMPLETE' * bool(result.get('incomplete'))} {said}", flush=True)
        return row

    def timeless(self, build: Path) -> None:
        """Takes the player's jewel off, so that the search has to find its like among all seeds and sockets."""
        worn = [item for item in self.solver.call("get_items")["items"] if item["name"].endswith("Timeless Jewel")]
        players = self.solver.call("get_stats", stats=["DPS"])["stats"]["DPS"]
        if not worn or players <= 0:
            return
        self.solver.call("apply_changes", edits=[{"op": "unequip_slot", "slot": item["slot"]} for item in worn])
        row = self.solve(build, "timeless", "search_timeless_jewels")
        self.ratios.append(row["after"] / players if row else 0)
        print(f"    {self.ratios[-1]:.3f} of the DPS with the player's {worn[0]['name']}", flush=True)
        self.solver.call("undo_last_change")

    def run(self, build: Path, modes: list[str]) -> None:
        game = self.solver.call("load_build", source=str(build.resolve()))["game"]
        if "timeless" in modes and game == "poe1":
            self.timeless(build)
        for kind in KINDS[game] if "options" in modes else ():
            self.solve(build, kind, "rank_options", kind=kind)
        if "map" in modes:
            self.solve(build, "map", "evaluate_map")

    def report(self) -> bool:
        print("\n| Call | Builds | Median s | Slowest s |\n|---|---|---|---|")
        for label, seconds in self.seconds.items():
            print(f"| {label} | {len(seconds)} | {statistics.median(seconds):.1f} | {max(seconds):.1f} |")
        print(f"\n{self.promises - self.broken} of {self.promises} first rows gave their number in another engine.")
        if not self.ratios:
            return not self.broken
        count, searches = len(self.ratios), self.seconds["timeless"]
        as_good, in_time = sum(ratio >= 1 - 1e-9 for ratio in self.ratios), sum(s < TARGET_S for s in searches)
        print(f"Timeless: {as_good} of {count} at least as good as the player's, median {statistics.median(self.ratios):.3f}.")
        print(f"Timeless: {in_time} of {count} under {TARGET_S} s.")
        return not self.broken and as_good > count / 2 and statistics.median(searches) < TARGET_S


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", type=Path, help="XML files, or folders of them")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--modes", nargs="+", choices=("timeless", "options", "map"), default=["timeless"])
    parser.add_argument("--every", type=int, default=1, help="take every Nth build")
    args = parser.parse_args()
    builds = [file for path in args.builds for file in (sorted(path.glob("*.xml")) if path.is_dir() else [path])]
    failed = 0
    with Server(args.binary) as solver, Server(args.binary, {"POB_MCP_WORKERS": "1"}) as judge:
        bench = Bench(solver, judge)
        for build in builds[:: args.every]:
            try:
                bench.run(build, args.modes)
            except ToolError as error:
                failed += 1
                print(f"{build.stem} FAILED {error}", flush=True)
    return 0 if bench.report() and not failed else 1


if __name__ == "__main__":
    sys.exit(main())
