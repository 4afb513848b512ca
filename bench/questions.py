#!/usr/bin/env python3
"""Times the answers on survival, patches, other skills and other builds, and checks each in a second server.

    python3 bench/questions.py BUILDS... --out results

docs/questions.md has the method. Each result is a JSON file in --out, and a run skips those that exist.
"""

from __future__ import annotations

import math
import statistics
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from client import Server, ToolError
from runs import Result, exported, measured_once, parser_for

LONGEST_S = 10
HEADLINES = ("DPS", "TotalEHP")
SWEPT = "#% increased Cooldown Recovery Rate"


@dataclass
class Examination:
    server: Server
    stock: Server
    path: Path
    xml: str
    summary: Result
    before: str | None
    seconds: dict[str, float] = field(default_factory=dict)
    incomplete: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def ask(self, question: str, tool: str, **arguments: Any) -> Any:
        began = time.monotonic()
        answer = self.server.call(tool, **arguments)
        self.seconds[question] = time.monotonic() - began
        if answer.get("incomplete"):
            self.incomplete.append(question)
        return answer

    def afresh(self, edits: list[Result], *stats: str) -> list[float]:
        self.stock.call("load_build", source=self.xml)
        if edits:
            self.stock.call("apply_changes", edits=edits)
        found = self.stock.call("get_stats", stats=list(stats))["stats"]
        return [found[name] for name in stats]

    def check(self, question: str, rows: list[Result], metric: str) -> None:
        for row in rows[:1]:
            (real,) = self.afresh(row["edits"], metric)
            if not math.isclose(real, row["after"], rel_tol=1e-3):
                self.faults.append(f"{question}: {row['after']} was promised, and stock PoB gives {real}")


def survival(exam: Examination) -> None:
    exam.ask("defences", "explain_defences")
    ranked = exam.ask("survival", "rank_passives", goal="survival")
    exam.check("survival", ranked["results"], ranked["metric"])


def skills(exam: Examination) -> None:
    ranked = exam.ask("skills", "rank_options", kind="skill")
    exam.check("skills", ranked["results"], ranked["metric"])


def sweep(exam: Examination) -> None:
    swept = exam.ask("sweep", "get_stat_weights", sweep=SWEPT)
    last = swept["curve"][-1]
    edit = {"op": "add_custom_mod", "text": SWEPT.replace("#", f"{last['value']:g}")}
    exam.check("sweep", [last | {"edits": [edit]}], swept["metric"])


def comparison(exam: Examination) -> None:
    """With the next build in its folder whose name begins alike, which is of the same tree and ascendancy."""
    alike = sorted(exam.path.parent.glob("-".join(exam.path.name.split("-")[:2]) + "-*.xml"))
    if len(alike) > 1:
        other = alike[(alike.index(exam.path) + 1) % len(alike)]
        exam.check("steps", exam.ask("steps", "compare_builds", other=str(other), rank=True)["steps"], "DPS")


def patch(exam: Examination) -> None:
    if not any("old passive tree" in warning for warning in exam.summary["warnings"]):
        return
    exam.ask("review", "analyze_character")
    edits = exam.ask("conversion", "compare_changes", edits=[{"op": "convert_tree"}])["edits"]
    ours = exam.afresh(edits, *HEADLINES)
    after = exam.stock.call("load_build", source=exported(exam.stock))
    if any("cannot connect" in warning for warning in after["warnings"]):
        exam.faults.append("conversion: the tree is not connected")
    if after["points"]["used"] > max(after["points"]["available"], exam.summary["points"]["used"]):
        exam.faults.append(f"conversion: {after['points']}")
    if exam.before:
        with Server(exam.before) as earlier:
            earlier.call("load_build", source=exam.xml)
            rows = earlier.call("compare_changes", edits=[{"op": "convert_tree"}], stats=list(HEADLINES))["changes"]
        worse = [(row, value) for row, value in zip(rows, ours, strict=True) if value < row["after"] * 0.999]
        exam.faults += [f"conversion: {row['stat']} is {value:.0f}, and was {row['after']:.0f}" for row, value in worse]


def loadouts(exam: Examination) -> None:
    if exam.summary["loadouts"]:
        last = exam.ask("loadouts", "get_warnings", loadouts=True)["loadouts"][-1]
        switch = {"op": "switch_loadout", "name": str(last["id"])}
        exam.check("loadouts", [{"edits": [switch], "after": last["dps"]}], "DPS")


PARTS: dict[str, Callable[[Examination], None]] = {
    part.__name__: part for part in (survival, skills, sweep, comparison, patch, loadouts)
}


def examine(server: Server, stock: Server, path: Path, parts: list[str], before: str | None) -> Result:
    summary = server.call("load_build", source=str(path))
    exam = Examination(server, stock, path, exported(server), summary, before)
    # The helper engines boot, and the self-check ends.
    server.call("get_stat_weights")
    for part in parts:
        try:
            PARTS[part](exam)
        except ToolError as error:
            exam.faults.append(f"{part}: {error}")
    slow = [f"{question}: {seconds:.1f} s" for question, seconds in exam.seconds.items() if seconds > LONGEST_S]
    return {"seconds": exam.seconds, "incomplete": exam.incomplete, "faults": exam.faults + slow}


def print_table(results: list[Result]) -> None:
    print("| Question | Builds | Median seconds | Most seconds | Incomplete |\n" + "| --- " * 5 + "|")
    for question in dict.fromkeys(question for one in results for question in one["seconds"]):
        times = [one["seconds"][question] for one in results if question in one["seconds"]]
        incomplete = sum(question in one["incomplete"] for one in results)
        print(f"| {question} | {len(times)} | {statistics.median(times):.1f} | {max(times):.1f} | {incomplete} |")


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("--parts", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--before", help="an earlier binary, whose conversions are to be matched")
    options = parser.parse_args()

    results = []
    for path in options.builds:
        file = options.out / f"{path.stem}.json"
        results.append(
            measured_once(
                file, options.binary, partial(examine, path=path.resolve(), parts=options.parts, before=options.before)
            )
        )
        print(path.stem, *results[-1]["faults"], sep="\n  ", flush=True)
    print_table(results)
    return int(any(one["faults"] for one in results))


if __name__ == "__main__":
    sys.exit(main())
