"""Times the adviser on loaded builds, and with --check proves its promises. docs/advice.md says how to run it."""

from __future__ import annotations

import argparse
import math
import statistics
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from client import Server

WORK = {
    "analyze_character": ("analyze_character", {}),
    "analyze_character with full": ("analyze_character", {"full": True}),
    "optimize_skills": ("optimize_skills", {}),
}
FLATTERY = ["buffOnslaught", "conditionEnemyUnnerved", "conditionEnemyIntimidated", "useFrenzyCharges"]

Edits = list[dict[str, Any]]


def timed(server: Server, tool: str, **arguments: Any) -> tuple[float, Any]:
    began = time.perf_counter()
    result = server.call(tool, **arguments)
    return time.perf_counter() - began, result


def measure(binary: str, paths: list[Path], work: list[str], pause: float) -> None:
    seconds: dict[str, list[float]] = defaultdict(list)
    cut_short: dict[str, int] = defaultdict(int)
    with Server(binary) as server:
        for path in paths:
            for name in work:
                # A new load is a new revision, so nothing is answered from the memo.
                seconds["load_build"].append(timed(server, "load_build", source=str(path))[0])
                time.sleep(pause)
                took, result = timed(server, WORK[name][0], **WORK[name][1])
                seconds[name].append(took)
                cut_short[name] += bool(result.get("incomplete"))
    load = statistics.median(seconds["load_build"])
    print(f"| Work, on {len(paths)} builds | Median | Slowest | In loads | Cut short |\n|---|---|---|---|---|")
    for name, all_times in seconds.items():
        median = statistics.median(all_times)
        print(f"| {name} | {median:.2f} s | {max(all_times):.2f} s | {median / load:.1f} | {cut_short[name]} |")


def score_with(server: Server, edits: Edits) -> float:
    server.call("apply_changes", edits=edits)
    score = server.call("analyze_character")["score"]
    server.call("undo_last_change")
    return score


def harms(server: Server) -> Iterator[tuple[str, Edits]]:
    yield "stripping the tree", [{"op": "reset_tree"}]
    spare = server.call("get_stats", stats=["ColdResistOverCap"])["stats"]["ColdResistOverCap"]
    yield "uncapping cold resistance", [{"op": "add_custom_mod", "text": f"-{spare + 20:.0f}% to Cold Resistance"}]
    main = next(group for group in server.call("get_skills")["groups"] if group.get("main"))
    supports = [gem["index"] for gem in main["gems"] if gem.get("support") and not gem.get("disabled")]
    if len(supports) >= 2 and not main.get("granted_by"):
        for which, pair in (("first", supports[:2]), ("last", supports[-2:])):
            yield f"removing the {which} two supports", [{"op": "remove_gem", "gem": index} for index in pair[::-1]]


def score_faults(server: Server) -> Iterator[str]:
    whole = server.call("analyze_character")["score"]
    for name, edits in list(harms(server)):
        if (score := score_with(server, edits)) >= whole:
            yield f"{name} takes the score from {whole:.4f} to {score:.4f}"
    ticks = [{"op": "set_config", "key": key, "value": True} for key in FLATTERY]
    audit = server.call("audit_config", given=ticks)
    unsourced = {edit.get("key") for edit in audit.get("edits", [])}
    if ticks := [tick for tick in ticks if tick["key"] in unsourced]:
        if (score := score_with(server, ticks)) > whole + 1e-9:
            yield f"sourceless conditions take the score from {whole:.4f} to {score:.4f}"


def promise_faults(server: Server, binary: str, path: Path) -> Iterator[str]:
    rows = [*server.call("analyze_character", time_limit_s=120)["next_steps"], server.call("optimize_skills")]
    with Server(binary, {"POB_MCP_WORKERS": "1"}) as fresh:
        fresh.call("load_build", source=str(path))
        for row in (row for row in rows if row.get("edits")):
            fresh.call("apply_changes", edits=row["edits"])
            reached = fresh.call("get_stats", stats=[row["metric"]])["stats"][row["metric"]]
            fresh.call("undo_last_change")
            if not math.isclose(reached, row["after"], rel_tol=1e-3):
                yield f"{row.get('step') or row['answer']} promises {row['after']:.0f} and gives {reached:.0f}"


def check(binary: str, paths: list[Path], kind: str) -> None:
    failed = 0
    with Server(binary) as server:
        for path in paths:
            server.call("load_build", source=str(path))
            faults = list(score_faults(server) if kind == "scores" else promise_faults(server, binary, path))
            failed += bool(faults)
            for fault in faults:
                print(f"{path.name}: {fault}", flush=True)
    print(f"{len(paths) - failed} of {len(paths)} builds pass.")
    sys.exit(1 if failed else 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path, help="build files, or folders of them")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--every", type=int, default=1, help="take one build in this many")
    parser.add_argument("--pause", type=float, default=1.5, help="seconds between a load and its call, as a client has")
    parser.add_argument("--no-skills", action="store_true", help="do not time optimize_skills")
    parser.add_argument("--check", choices=["scores", "promises"], help="check instead of timing")
    arguments = parser.parse_args()
    found = [file for path in arguments.builds for file in (sorted(path.glob("*.xml")) if path.is_dir() else [path])]
    paths = [path.resolve() for path in found[:: arguments.every]]
    if arguments.check:
        check(arguments.binary, paths, arguments.check)
    else:
        work = [name for name in WORK if name != "optimize_skills" or not arguments.no_skills]
        measure(arguments.binary, paths, work, arguments.pause)


if __name__ == "__main__":
    main()
