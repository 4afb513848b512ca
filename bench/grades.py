#!/usr/bin/env python3
"""Takes the gear off players' builds, has optimize_gear dress them at each grade, and checks that in a second server.

    python3 bench/grades.py BUILDS... --out results

docs/grades.md has the checks. Each result is a JSON file in --out, and a run skips those that exist.
"""

from __future__ import annotations

import json
import math
import re
import statistics
import sys
import time
from functools import partial
from itertools import pairwise
from pathlib import Path

from client import Server
from runs import Result, exported, measured_once, parser_for

GRADES = ("campaign", "starter", "modest", "endgame", "any")
ELEMENTS = ("Fire", "Cold", "Lightning")
NO_GEAR = re.compile("Flask|Charm|Jewel|Socket")
LUXURIES = re.compile(r"Mageblood|Headhunter|The Squire|Awakened|2 additional Arrows|\+2\d\d% Surpassing")
KINDS = ("implicit", "gem_upgrade")


def figures(server: Server) -> Result:
    names = ["DPS", "TotalEHP", *(f"{form}{element}Resist" for element in ELEMENTS for form in ("", "Missing"))]
    return dict(server.call("get_stats", stats=names)["stats"])


def stripped(server: Server) -> str:
    worn = [row["slot"] for row in server.call("list_item_slots")["slots"] if "item" in row]
    gear = [slot for slot in reversed(worn) if not NO_GEAR.search(slot)]
    server.call("apply_changes", edits=[{"op": "unequip_slot", "slot": slot} for slot in gear])
    return exported(server)


def empty_slots(server: Server) -> list[str]:
    """The off hand counts as filled if it takes no shield, quiver or focus beside the weapon."""
    rows = [row for row in server.call("list_item_slots")["slots"] if not row.get("on_other_weapon_set")]
    usual = re.compile(r"Weapon|Helmet|Body Armour|Gloves|Boots|Amulet|Ring [12]|Belt")
    empty = [row["slot"] for row in rows if "item" not in row and usual.match(row["slot"])]
    held = next((row["item"] for row in rows if "item" in row and row["slot"] in ("Weapon 1", "Weapon 1 Swap")), "")
    # A magic item's name does not set its base apart.
    kinds = server.call("search_item_bases", query=held.rpartition(", ")[2])["bases"][0]["type"] if ", " in held else ""
    takes_both_hands = re.search("Two Hand|Staff|Crossbow|Talisman", kinds)
    return [slot for slot in empty if not NO_GEAR.search(slot) and not (takes_both_hands and "Weapon 2" in slot)]


def dress(server: Server, stock: Server, bare: str, grade: str, unused: list[str]) -> Result:
    """`unused` has the slots that the player left empty too, as for an unarmed skill."""
    server.call("load_build", source=bare)
    began = time.monotonic()
    plan = server.call("optimize_gear", grade=grade)
    seconds = time.monotonic() - began
    stock.call("load_build", source=bare)
    stock.call("apply_changes", edits=plan["edits"])
    stats = figures(stock)
    faults = [f"{slot} is empty" for slot in empty_slots(stock) if slot not in unused]
    faults += [f"{name} resistance is not capped" for name in ELEMENTS if stats[f"Missing{name}Resist"] > 0]
    if GRADES.index(grade) <= GRADES.index("starter"):
        faults += [f"it has {name}" for name in LUXURIES.findall(json.dumps(plan["steps"]))]
    if not math.isclose(stats["DPS"], plan["after"], rel_tol=1e-3) and plan["metric"] == "DPS":
        faults.append("its DPS is not the promised one")
    return {"stats": stats, "gain": plan["gain_percent"], "seconds": seconds, "faults": faults, "plan": plan}


def first_row(server: Server, stock: Server, source: str, kind: str) -> Result:
    began = time.monotonic()
    reply = server.call("rank_options", kind=kind, limit=1, grade="endgame")
    result: Result = {"seconds": time.monotonic() - began, "answer": reply["answer"], "faults": []}
    for row in reply["results"]:
        stock.call("load_build", source=source)
        stock.call("apply_changes", edits=row["edits"])
        value = stock.call("get_stats", stats=[reply["metric"]])["stats"][reply["metric"]]
        result["gain"] = row["gain_percent"]
        if not math.isclose(value, row["after"], rel_tol=1e-3):
            result["faults"].append("its figure is not the promised one")
    return result


def measure(server: Server, stock: Server, path: Path, in_full: bool) -> Result:
    source = str(path.resolve())
    server.call("load_build", source=source)
    own, unused = figures(server), empty_slots(server)
    kinds = {kind: first_row(server, stock, source, kind) for kind in KINDS if in_full}
    bare, grades = stripped(server), GRADES[1:4] if in_full else GRADES[1:2]
    plans = {grade: dress(server, stock, bare, grade, unused) for grade in grades}
    return {"own": own, "kinds": kinds, "grades": plans}


def faults_of(result: Result) -> list[str]:
    gains = [(grade, one["gain"]) for grade, one in result["grades"].items()]
    falls = [f"{higher} gains no more than {lower}" for (lower, a), (higher, b) in pairwise(gains) if b <= a]
    parts = {**result["kinds"], **result["grades"]}
    return falls + [f"{name}: {fault}" for name, one in parts.items() for fault in one["faults"]]


def print_table(results: list[Result]) -> None:
    print("| Grade | Builds | With a fault | Median DPS | Median EHP | Median seconds |\n" + "| --- " * 6 + "|")
    for grade in GRADES:
        plans = [(result["own"], result["grades"][grade]) for result in results if grade in result["grades"]]
        if plans:
            dps, ehp = (
                statistics.median(plan["stats"][name] / own[name] for own, plan in plans if own[name] > 0)
                for name in ("DPS", "TotalEHP")
            )
            faulty, seconds = sum(bool(plan["faults"]) for _, plan in plans), [plan["seconds"] for _, plan in plans]
            print(f"| {grade} | {len(plans)} | {faulty} | {dps:.2f} | {ehp:.2f} | {statistics.median(seconds):.1f} |")
    for kind in KINDS:
        rows = [result["kinds"][kind] for result in results if result["kinds"]]
        gains, seconds = [row["gain"] for row in rows if "gain" in row], [row["seconds"] for row in rows]
        print(
            f"{kind}: {len(gains)} first rows, {sum(bool(row['faults']) for row in rows)} with a fault, median gain "
            f"{statistics.median(gains or [0]):.1f}%, median {statistics.median(seconds):.1f} s"
        )


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--every", type=int, default=1, help="every Nth build also gets higher grades and the rankings")
    options = parser.parse_args()

    results = []
    for index, path in enumerate(options.builds):
        examine = partial(measure, path=path, in_full=index % options.every == 0)
        results.append(measured_once(options.out / f"{path.stem}.json", options.binary, examine))
        print(path.stem, *faults_of(results[-1]), sep="\n  ", flush=True)
    print_table(results)
    return int(any(map(faults_of, results)))


if __name__ == "__main__":
    sys.exit(main())
