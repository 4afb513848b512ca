#!/usr/bin/env python3
"""Holds optimize_build and create_build against players' builds, and checks each result in a second server.

    python3 bench/whole.py BUILDS... --out results

docs/whole-builds.md has the method. Each result is a JSON file in --out, and a run skips those that exist.
"""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from chain import CHAIN, breaches, follow, gain, read
from client import Server, ToolError
from runs import Result, exported, measured_once, parser_for

GRADE = "endgame"
# What a change of mechanism may give up. What those were for is still checked: the hit pool, max hits and ailments.
LAYERS = ("Armour", "Evasion", "EnergyShield", "Ward", "Deflect", "Life", "EffectiveBlock", "EffectiveSpell")


def optimise(server: Server, stock: Server, path: Path, seconds: float) -> Result:
    server.call("load_build", source=str(path.resolve()))
    xml, began = exported(server), time.monotonic()
    plan = server.call("optimize_build", grade=GRADE, time_limit_s=seconds)
    took, before = time.monotonic() - began, read(stock, xml)
    if plan["edits"]:
        stock.call("apply_changes", edits=plan["edits"])
    after = read(stock, exported(stock))
    words = " ".join(step["changes"] for step in plan["steps"])
    replaced = {name for name in before.skills if name not in after.skills and name in words}
    exchanged = " ".join(plan["exchanged"])

    def is_declared(breach: str) -> bool:
        is_keystone = any(
            f"keystone {name} " in breach and name in exchanged for name in after.keystones ^ before.keystones
        )
        return is_keystone or (bool(exchanged) and breach.startswith(LAYERS))

    faults = [breach for breach in breaches(before, after, replaced) if not is_declared(breach)]
    return {"damage": gain(before, after), "seconds": took, "faults": faults, "plan": plan}


def in_turn(server: Server, stock: Server, path: Path, seconds: float) -> Result:
    followed = follow(server, stock, path, seconds / len(CHAIN), GRADE)
    return {"damage": followed["gain"], "seconds": sum(step.get("seconds", 0) for step in followed["steps"].values())}


def in_the_standard_fight(stock: Server, xml: str) -> tuple[Result, Result]:
    summary = stock.call("load_build", source=xml)
    measures = stock.call("analyze_character", time_limit_s=0.1)["measures"]
    return summary, {measure["name"]: measure["value"] for measure in measures}


def create(server: Server, stock: Server, path: Path, seconds: float) -> Result:
    summary, theirs = in_the_standard_fight(stock, str(path.resolve()))
    brief = {key: summary[key] for key in ("game", "ascendancy", "level")}
    brief["skill"] = summary["playstyle"]["damage_skills"][0]["skill"].partition(" (group")[0]
    began = time.monotonic()
    try:
        made = server.call("create_build", **brief, grade=GRADE, time_limit_s=seconds)
    except ToolError as error:
        return {"damage": 0, "ehp": 0, "seconds": 0, "faults": [str(error)]}
    took, (_, ours) = time.monotonic() - began, in_the_standard_fight(stock, exported(server))
    ratios = {"damage": ours["dps"] / theirs["dps"], "ehp": ours["ehp"] / theirs["ehp"]}
    return ratios | {"seconds": took, "faults": stock.call("get_warnings")["warnings"], "build": made}


PARTS: dict[str, Callable[..., Result]] = {
    "optimise": optimise,
    "in_turn": in_turn,
    "create": create,
}


def print_table(results: dict[str, list[Result]]) -> None:
    print("| Part | Builds | With a fault | Median damage | Median EHP | Median seconds |\n" + "| --- " * 6 + "|")
    for part, own in results.items():
        damage, ehp, seconds = (
            statistics.median(one.get(key, 1) for one in own) for key in ("damage", "ehp", "seconds")
        )
        faulty = sum(bool(one.get("faults")) for one in own)
        shown = f"{ehp:.2f}" if "ehp" in own[0] else ""
        print(f"| {part} | {len(own)} | {faulty} | {damage:.2f} | {shown} | {seconds:.0f} |")
    if "optimise" in results and "in_turn" in results:
        pairs = zip(results["optimise"], results["in_turn"], strict=True)
        print(f"Against the single tools: {statistics.median(a['damage'] / b['damage'] for a, b in pairs):.2f}")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--seconds", type=float, default=120, help="for each build and part")
    options = parser.parse_args()

    results: dict[str, list[Result]] = {part: [] for part in options.parts}
    for path in options.builds:
        for part in options.parts:
            measure = partial(PARTS[part], path=path, seconds=options.seconds)
            result = measured_once(options.out / f"{path.stem}.{part}.json", options.binary, measure)
            figures = (f"{key} {result[key]:.2f}" for key in ("damage", "ehp", "seconds") if key in result)
            print(f"{path.stem}, {part}: {', '.join(figures)}", *result.get("faults", []), sep="\n  ", flush=True)
            results[part].append(result)
    print_table(results)
    return int(any(one.get("faults") for own in results.values() for one in own))


if __name__ == "__main__":
    sys.exit(main())
