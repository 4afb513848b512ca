#!/usr/bin/env python3
"""Measures the tree optimiser against players' own trees. docs/optimiser.md explains the modes and the table.

    python3 bench/tree.py BUILDS... --out results [--modes open guarded respec greedy] [--one-per-ascendancy]

Each result is a JSON file in --out. A run skips those that exist, so it can be stopped and resumed.
"""

from __future__ import annotations

import argparse
import json
import re
import statistics
import time
from pathlib import Path
from typing import Any

from client import Server, ToolError

MODES = ("open", "guarded", "respec", "greedy")
MAX_HITS = [f"{kind}MaximumHitTaken" for kind in ("Physical", "Fire", "Cold", "Lightning", "Chaos")]
CHANCES = ("EffectiveSpellSuppressionChance", "EffectiveBlockChance", "EffectiveSpellBlockChance")
MANA_INCOME = ("ManaRegenRecovery", "ManaLeechGainRate")
FIRST_RESULT_S = 2

Stats = dict[str, float]
Result = dict[str, Any]


def all_stats(server: Server) -> Stats:
    return server.call("get_stats", filter="*")["stats"]


def reloaded(server: Server) -> tuple[Stats, dict[str, Any], str]:
    """The default build's numbers, summary and XML after an export and a fresh load."""
    xml = server.call("export_build", format="xml")["xml"]
    summary = server.call("load_build", source=xml)
    return all_stats(server), summary, xml


def margins(stats: Stats) -> Stats:
    """What must not be negative for a character to be playable."""
    spare = {name: stats.get(name, 0) - stats.get(f"Req{name}", 0) for name in ("Str", "Dex", "Int")}
    pools = {pool: stats.get(f"{pool}Unreserved", 0) for pool in ("Mana", "Spirit")}
    return {**spare, **pools, "Life": stats["LifeUnreserved"] - 1}


def published_targets(player: Stats) -> Stats:
    hits = {name: 0.98 * player[name] for name in MAX_HITS}
    return hits | {name: player[name] for name in CHANCES if player.get(name, 0) > 0}


def guard_targets(server: Server, player: Stats) -> Stats:
    """The guards of the default build, as targets."""
    targets = server.call("optimize_passive_tree", max_calculations=1)["guarded"]
    # Mana sustain is a ratio, which no target can state: its sources keep what the player's skill needs of them.
    income = sum(player.get(name, 0) for name in MANA_INCOME)
    needed = min(1, player.get("ManaPerSecondCost", 0) / income) if income > 0 else 0
    return targets | {name: 0.9 * needed * player[name] for name in MANA_INCOME if needed * player.get(name, 0) > 0}


def judge(player: Stats, metric: str, stats: Stats, targets: Stats, extra_points: int) -> Result:
    ratio = stats.get(metric, 0) / player[metric]
    max_hit = min(stats[name] / player[name] for name in MAX_HITS)
    allowed = margins(player)
    invalid = [name for name, margin in margins(stats).items() if margin < min(0, allowed[name])]
    invalid += ["points"] if extra_points > 0 else []
    matches = ratio >= 0.9 and max_hit >= 0.95 and not invalid
    missed = {
        name: [stats.get(name, 0), least]
        for name, least in targets.items()
        if stats.get(name, 0) < least - 1e-6 * max(1, abs(least))
    }
    return {
        "ratio": ratio,
        "max_hit": max_hit,
        "ehp": stats["TotalEHP"] / player["TotalEHP"],
        "matches": matches,
        "beats": matches and ratio > 1,
        "invalid": invalid,
        "missed": missed,
    }


def open_build(server: Server, path: Path) -> dict[str, Any]:
    """Many ladder exports have a buff as their main skill. Those get their strongest skill instead."""
    summary = server.call("load_build", source=str(path.resolve()))
    skills = [] if summary["dps"] > 0 else server.call("calculate_dps").get("skills", [])
    if not skills:
        return summary
    best = max(skills, key=lambda skill: skill["dps"])
    server.call("apply_changes", edits=[{"op": "set_main_skill", "skill": best["name"], "group": str(best["group"])}])
    return reloaded(server)[1]


def run(server: Server, path: Path, mode: str, options: argparse.Namespace) -> Result:
    summary = open_build(server, path)
    player, points = all_stats(server), summary["points"]["used"]
    if player["DPS"] <= 0:
        return {"skipped": "the player's build has no DPS"}
    seconds = options.respec_seconds if mode == "respec" else options.seconds
    limit = {"max_calculations": options.max_calculations} if options.max_calculations else {"time_limit_s": seconds}
    result: Result = {}

    if mode == "respec":
        tool, arguments = "optimize_passive_tree", {"max_respec": 10, "points": 0}
        if not options.max_calculations:
            began = time.monotonic()
            early = server.call(tool, time_limit_s=FIRST_RESULT_S, **arguments)
            result["early_seconds"] = time.monotonic() - began
            result["early"] = any(row["stat"] == "DPS" and row["change"] > 0 for row in early.get("changes", []))
            # Opened again, so that the timed run gains nothing from these calculations.
            open_build(server, path)
        arguments["apply"] = True
    else:
        targets = guard_targets(server, player) if mode == "guarded" else published_targets(player)
        server.call("apply_changes", edits=[{"op": "reset_tree"}])
        free = points - server.call("get_build_summary")["points"]["used"]
        tool = "auto_allocate_passives"
        arguments = {"targets": targets, "points": free, "guards": mode == "guarded", "greedy": mode == "greedy"}

    began = time.monotonic()
    reply = server.call(tool, weights={"DPS": 1}, seed=options.seed, **arguments, **limit)
    result |= {"seconds": time.monotonic() - began, "calculations": reply["calculations"]}
    stats, after, xml = reloaded(server)
    if options.save:
        (options.out / f"{path.stem}.{mode}.xml").write_text(xml, encoding="utf-8")
    targets = reply["guarded"] if mode == "respec" else arguments["targets"]
    # The same figure on both sides, even if another has become the build's DPS.
    metric = summary["dps_metric"]
    return result | judge(player, metric, stats, targets, after["points"]["used"] - points) | {"reply": reply}


def find_builds(sources: list[Path], one_per_ascendancy: bool) -> list[Path]:
    paths = [path for source in sources for path in (sorted(source.glob("*.xml")) if source.is_dir() else [source])]
    if not one_per_ascendancy:
        return paths
    # Of each ascendancy, the first by name on its newest tree. Alternate and ruthless trees are left out.
    chosen: dict[str, tuple[list[int], Path]] = {}
    for path in paths:
        xml = path.read_text(encoding="utf-8")
        ascendancy = re.search(r'ascendClassName="([^"]*)"', xml)[1]
        versions = [[int(part) for part in found] for found in re.findall(r'treeVersion="(\d+)_(\d+)"', xml)]
        if versions and (ascendancy not in chosen or max(versions) > chosen[ascendancy][0]):
            chosen[ascendancy] = (max(versions), path)
    return [chosen[ascendancy][1] for ascendancy in sorted(chosen)]


def cell(result: Result | None) -> str:
    if not result or "ratio" not in result:
        return "" if not result else "error" if "error" in result else "skipped"
    flaws = [*result["invalid"], *result["missed"]]
    return f"{result['ratio']:.2f}" + (f" (short: {', '.join(flaws)})" if flaws else "")


def print_table(results: dict[str, dict[str, Result]], modes: list[str]) -> None:
    def row(label: str, cells: list[str]) -> None:
        print("| " + " | ".join([label, *cells]) + " |")

    row("Build", modes)
    row("---", ["---"] * len(modes))
    for name, by_mode in results.items():
        row(name, [cell(by_mode.get(mode)) for mode in modes])
    tried = [[by[mode] for by in results.values() if mode in by and "skipped" not in by[mode]] for mode in modes]
    for label, field, form in (("Median DPS", "ratio", ".2f"), ("Median seconds", "seconds", ".1f"), ("Median calculations", "calculations", ".0f")):
        row(label, [format(statistics.median(r.get(field, 0) for r in runs), form) if runs else "" for runs in tried])
    counts = {
        "Match": lambda result: result.get("matches"),
        "Beat": lambda result: result.get("beats"),
        "Every target met": lambda result: result.get("missed") == {},
    }
    for label, holds in counts.items():
        row(label, [f"{sum(map(bool, map(holds, runs)))} of {len(runs)}" for runs in tried])
    early = [[result["early"] for result in runs if "early" in result] for runs in tried]
    if any(early):
        row(f"Better within {FIRST_RESULT_S} s", [f"{sum(runs)} of {len(runs)}" if runs else "" for runs in early])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", type=Path, help="build files, or folders of them")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the results")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--modes", nargs="+", choices=MODES, default=list(MODES))
    parser.add_argument("--one-per-ascendancy", action="store_true")
    parser.add_argument("--seconds", type=float, default=30, help="for a rebuild")
    parser.add_argument("--respec-seconds", type=float, default=15)
    parser.add_argument("--max-calculations", type=int, help="instead of the time limits")
    parser.add_argument("--workers", default="2")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save", action="store_true", help="also write each rebuilt build's XML")
    parser.add_argument("--table-only", action="store_true", help="print what is in --out, and run nothing")
    options = parser.parse_args()

    options.out.mkdir(parents=True, exist_ok=True)
    paths = find_builds(options.builds, options.one_per_ascendancy)
    results: dict[str, dict[str, Result]] = {path.stem: {} for path in paths}
    with Server(options.binary, {"POB_MCP_WORKERS": options.workers}) as server:
        for mode in options.modes:
            for path in paths:
                file = options.out / f"{path.stem}.{mode}.json"
                if not file.exists() and not options.table_only:
                    try:
                        result = run(server, path, mode, options)
                    except ToolError as error:
                        result = {"error": str(error)}
                    file.write_text(json.dumps(result, indent=1), encoding="utf-8")
                    work = f"{result.get('calculations', 0)} calculations, {result.get('seconds', 0):.1f} s"
                    print(f"{mode} {path.stem}: {result.get('error') or cell(result)}; {work}", flush=True)
                if file.exists():
                    results[path.stem][mode] = json.loads(file.read_text(encoding="utf-8"))
    print_table(results, options.modes)


if __name__ == "__main__":
    main()
