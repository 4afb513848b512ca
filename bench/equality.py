"""Checks that builds give equal stats and equal rankings with the fast paths on and off."""

from __future__ import annotations

import argparse
import math
from pathlib import Path
from typing import Any

from client import Server, ToolError

RANKINGS: list[tuple[str, dict[str, Any]]] = [
    ("rank_anoints", {"grade": "any"}),
    ("rank_uniques", {"slot": "Belt", "grade": "any"}),
    ("rank_passives", {"mode": "remove", "metric": "TotalEHP"}),
    ("rank_support_gems", {"grade": "any"}),
    ("rank_uniques", {"slot": "Boots", "metric": "TotalEHP", "grade": "any"}),
]
PREVIEW = ("compare_changes", {"edits": [{"op": "set_config", "key": "enemyIsBoss", "value": "Uber"}]})
VARIES_BY_RUN = {"build", "proposal"}


def differences(fast: Any, stock: Any, place: str) -> list[str]:
    if isinstance(fast, dict) and isinstance(stock, dict):
        keys = sorted((fast.keys() | stock.keys()) - VARIES_BY_RUN)
        return [found for key in keys for found in differences(fast.get(key), stock.get(key), f"{place}.{key}")]
    if isinstance(fast, list) and isinstance(stock, list) and len(fast) == len(stock):
        return [found for at, pair in enumerate(zip(fast, stock)) for found in differences(*pair, f"{place}[{at}]")]
    if isinstance(fast, float) and isinstance(stock, float) and math.isclose(fast, stock, rel_tol=1e-9, abs_tol=1e-7):
        return []
    return [] if fast == stock else [f"{place}: {str(fast)[:150]} with fast paths, {str(stock)[:150]} without"]


def answers(server: Server, build: Path, turn: int | None) -> dict[str, Any]:
    found = {"summary": server.call("load_build", source=str(build)), "stats": server.call("get_stats", filter="*")}
    rows = 10 if turn is None else 3
    calls = [(tool, {"time_limit_s": 200, "limit": rows, **arguments}) for tool, arguments in RANKINGS]
    if turn is not None:
        calls = [calls[turn % len(calls)]]
    if turn is None or turn % 8 == 0:
        calls.append(PREVIEW)
    for place, (tool, arguments) in enumerate(calls):
        try:
            found[f"{tool} {place}"] = server.call(tool, **arguments)
        except ToolError as error:
            found[f"{tool} {place}"] = str(error)
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path)
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--thorough", action="store_true", help="ten rows of every ranking, not three of one in turn")
    options = parser.parse_args()
    unequal = 0
    alone = {"POB_MCP_WORKERS": "1"}
    with Server(options.binary, alone) as fast, Server(options.binary, alone | {"POB_MCP_FAST_PATHS": "0"}) as stock:
        for index, build in enumerate(options.builds):
            turn = None if options.thorough else index
            found = differences(answers(fast, build.resolve(), turn), answers(stock, build.resolve(), turn), "")
            unequal += bool(found)
            print(build.name, "differs:" if found else "equal", *found[:4], sep="\n  " if found else " ", flush=True)
    print(f"{len(options.builds) - unequal} of {len(options.builds)} builds are equal")
    raise SystemExit(unequal > 0)


if __name__ == "__main__":
    main()
