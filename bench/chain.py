#!/usr/bin/env python3
"""Follows the first suggestion of seven tools in turn, and checks the promise of docs/judge.md after each.

    python3 bench/chain.py BUILDS... --out results

A second server, with stock PoB, loads each export afresh. The checks here share nothing with the judge. Each result is
a JSON file in --out, and a run skips those that exist. It fails if any suggestion or chain breaks the promise.
"""

from __future__ import annotations

import math
import re
import statistics
import sys
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from client import Server, ToolError
from runs import Result, measured_once, parser_for

Stats = dict[str, float]

CHAIN: dict[str, tuple[str, Result]] = {
    "tree": ("optimize_passive_tree", {}),
    "link": ("optimize_skills", {}),
    "supports": ("rank_support_gems", {"limit": 1}),
    "uniques": ("rank_uniques", {"limit": 1}),
    "gear": ("optimize_gear", {}),
    "jewel": ("rank_options", {"kind": "jewel", "limit": 1}),
    "aura": ("rank_options", {"kind": "aura", "limit": 1}),
}
TYPES = ("Physical", "Fire", "Cold", "Lightning", "Chaos")
AFFLICTIONS = ("Freeze", "Chill", "Shock", "Ignite", "Bleed", "Poison", "Stun")
# The share that must stay, of what every build keeps.
KEPT = {
    **dict.fromkeys(["TotalEHP", "EffectiveMovementSpeedMod", *(f"{kind}MaximumHitTaken" for kind in TYPES)], 0.98),
    **dict.fromkeys(["EffectiveSpellSuppressionChance", "EffectiveBlockChance", "EffectiveSpellBlockChance"], 1.0),
    **dict.fromkeys(["PowerChargesMax", "FrenzyChargesMax", "EnduranceChargesMax", "EnemyCurseLimit"], 1.0),
    **dict.fromkeys(["HitChance", "ProjectileCount", "PierceCount", "ChainMax", "StrikeTargets"], 1.0),
    **dict.fromkeys(["ActiveMinionLimit", "ActiveTotemLimit", "ActiveBrandLimit"], 1.0),
    **dict.fromkeys(["LifeUnreserved", "AreaOfEffectRadius"], 0.95),
    **dict.fromkeys(["Duration", "Minion.Life"], 0.9),
}
RECOVERY = ("RegenRecovery", "LeechGainRate", "Recharge", "OnBlock")
# A skill with less of the damage, such as a travel skill, is used for something else.
LEAST_SHARE = 0.01
NEW_FAULTS = re.compile(r"No socket for|limited to \d")


@dataclass
class State:
    stats: Stats
    # Of each skill that can be used, by name: its damage, count included.
    skills: Stats
    # Of the playstyle's skills.
    shares: Stats
    overspent: int
    unaffordable: set[str]
    faults: int
    keystones: set[str]


def read(stock: Server, xml: str) -> State:
    summary = stock.call("load_build", source=xml)
    report, warnings = stock.call("calculate_dps"), stock.call("get_warnings")["warnings"]
    skills: Stats = dict.fromkeys(report["no_damage"], 0.0)
    for row in report["skills"]:
        own = stock.call("get_stats", filter=row["name"] + ".")["stats"]
        counts = [own.get(f"{row['name']}.{name}", 1) for name in ("Count", "Minion.Count")]
        skills[row["name"]] = max(skills.get(row["name"], 0), row["dps"] * math.prod(counts))
    shares: Stats = {}
    for row in summary["playstyle"]["damage_skills"]:
        name = re.sub(r" \(group \d+\)$", "", row["skill"])
        shares[name] = shares.get(name, 0) + row["share_percent"] / 100
    too_dear = (line.partition(" to use: ")[2] for line in warnings if line.startswith("You do not have enough"))
    return State(
        stats=stock.call("get_stats", filter="*")["stats"],
        skills=skills,
        shares=shares,
        overspent=max(0, summary["points"]["used"] - summary["points"]["available"]),
        unaffordable={name.strip(" .") for names in too_dear for name in names.split(",")},
        faults=sum(bool(NEW_FAULTS.search(line)) for line in warnings),
        keystones={node["name"] for node in stock.call("get_passive_tree")["keystones"]},
    )


def floors(stats: Stats) -> Iterator[tuple[str, float]]:
    def of(name: str) -> float:
        return stats.get(name, 0)

    pool = of("LifeUnreserved") + of("EnergyShield") + of("Ward")
    yield from ((name, share * of(name)) for name, share in KEPT.items() if of(name) > 0)
    for kind in TYPES[1:]:
        if of(f"{kind}MaximumHitTaken") < 1e300:
            yield f"{kind}Resist", of(f"{kind}Resist")
    layers = {"Armour": 5000, "Evasion": 6000, "EnergyShield": pool / 5, "Ward": pool / 5, "DeflectChance": 30}
    layers |= {f"{name}{way}": pool / 100 for name in ("Life", "EnergyShield") for way in RECOVERY}
    yield from ((name, 0.9 * of(name)) for name, least in layers.items() if of(name) >= least > 0)
    avoided = (f"{name}AvoidChance" for name in AFFLICTIONS)
    yield from ((name, min(100, of(name))) for name in avoided if of(name) >= 20)


def spare(stats: Stats) -> Stats:
    """What a character can be short of."""
    attributes = {name: stats.get(name, 0) - stats.get(f"Req{name}", 0) for name in ("Str", "Dex", "Int", "Omni")}
    return attributes | {pool: stats.get(f"{pool}Unreserved", 0) for pool in ("Mana", "Spirit")}


def mana_sustain(stats: Stats) -> float:
    cost = stats.get("ManaPerSecondCost", 0)
    return max(1, stats.get("ManaRegenRecovery", 0) + stats.get("ManaLeechGainRate", 0)) / cost if cost else math.inf


def breaches(before: State, after: State, replaced: set[str]) -> list[str]:
    """`replaced` has the gems that a suggestion said it takes out, with whatever skill they grant."""

    def is_under(value: float, floor: float) -> bool:
        return value < floor - 1e-5 * max(1, abs(floor))

    checks = [(name, after.stats.get(name, 0), floor) for name, floor in floors(before.stats)]
    checks += [(f"spare {name}", spare(after.stats)[name], min(0, had)) for name, had in spare(before.stats).items()]
    checks.append(("mana sustain", mana_sustain(after.stats), min(1, 0.9 * mana_sustain(before.stats))))
    least = LEAST_SHARE * sum(before.skills.get(name, 0) for name in before.shares)
    kept = {name: dps for name, dps in before.skills.items() if name not in replaced}
    checks += [(name, after.skills.get(name, 0), 0.9 * dps) for name, dps in kept.items() if dps > least]
    found = [f"{name} {value:.6g}, under {floor:.6g}" for name, value, floor in checks if is_under(value, floor)]
    found += [f"{name} cannot be used" for name in kept.keys() - after.skills.keys()]
    found += [f"{name} cannot be paid for" for name in after.unaffordable - before.unaffordable]
    found += [f"the keystone {name} came or went" for name in before.keystones ^ after.keystones]
    found += ["more points are overspent"] * (after.overspent > before.overspent)
    return found + ["a socket, link or item limit is exceeded"] * (after.faults > before.faults)


def gain(before: State, after: State) -> float:
    shares = {name: share for name, share in before.shares.items() if before.skills.get(name, 0) > 0}
    ratios = (share * after.skills.get(name, 0) / before.skills[name] for name, share in shares.items())
    return sum(ratios) / sum(shares.values()) if shares else 1


def follow(server: Server, stock: Server, path: Path, seconds: float | None, grade: str | None) -> Result:
    server.call("load_build", source=str(path.resolve()))
    start = last = read(stock, server.call("export_build", format="xml")["xml"])
    steps: Result = {}
    replaced: set[str] = set()
    for name, (tool, arguments) in CHAIN.items():
        began = time.monotonic()
        try:
            shared = {"time_limit_s": seconds, "grade": grade if name != "tree" else None}
            reply = server.call(tool, **arguments, **{key: value for key, value in shared.items() if value})
        except ToolError as error:
            steps[name] = {"error": str(error)}
            continue
        first: Result = next(iter(reply["results"]), {}) if "results" in reply else reply
        steps[name] = {"answer": reply.get("answer"), "seconds": time.monotonic() - began}
        if first.get("edits"):
            server.call("apply_changes", edits=first["edits"])
            now = read(stock, server.call("export_build", format="xml")["xml"])
            replaced |= {*first.get("replaces", "").split(" + "), *first.get("remove", [])}
            steps[name] |= {"gain": gain(last, now), "breaches": breaches(last, now, replaced), "edits": first["edits"]}
            last = now
    return {"steps": steps, "gain": gain(start, last), "breaches": breaches(start, last, replaced)}


def faults_of(result: Result) -> list[str]:
    stages = {**result["steps"], "chain": result}
    return [f"{name}: {breach}" for name, stage in stages.items() for breach in stage.get("breaches", [])]


def print_table(results: list[Result]) -> None:
    print("| Step | Followed | Harmful | Median gain | Median seconds |\n| --- | --- | --- | --- | --- |")
    for name in [*CHAIN, "chain"]:
        stages = [result if name == "chain" else result["steps"][name] for result in results]
        followed = [stage for stage in stages if "gain" in stage]
        harmful = sum(bool(stage["breaches"]) for stage in followed)
        median = statistics.median([stage["gain"] for stage in followed] or [1])
        parts = [stage.get("steps", {name: stage}).values() for stage in stages]
        seconds = statistics.median(sum(part.get("seconds", 0) for part in own) for own in parts)
        print(f"| {name} | {len(followed)} of {len(stages)} | {harmful} | {median:.2f} | {seconds:.1f} |")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--seconds", type=float, help="each call's time limit; default: the tool's own")
    parser.add_argument("--grade", help="of the items and gems; default: as the worn gear")
    options = parser.parse_args()

    results = []
    for path in options.builds:
        chain = partial(follow, path=path, seconds=options.seconds, grade=options.grade)
        result = measured_once(options.out / f"{path.stem}.json", options.binary, chain)
        errors = [f"{name}: {step['error']}" for name, step in result["steps"].items() if "error" in step]
        print(f"{path.stem}: {result['gain']:.2f}", *faults_of(result), *errors, sep="\n  ", flush=True)
        results.append(result)
    print_table(results)
    return int(any(map(faults_of, results)))


if __name__ == "__main__":
    sys.exit(main())
