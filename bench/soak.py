"""Mixed calls from several threads, some cancelled or malformed. Fails on a wrong number, a hang or a lost build."""

from __future__ import annotations

import argparse
import math
import random
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from client import Server, ToolError

STATS = ["DPS", "TotalEHP", "Life", "Mana"]
READS = ["get_skills", "get_items", "get_passive_tree", "get_config", "get_warnings", "list_item_slots"]
MORE_LIFE = [{"op": "add_custom_mod", "text": "+100 to maximum Life"}]
OTHER_ENEMY = [{"op": "set_config", "key": "enemyIsBoss", "value": "Uber"}]
MALFORMED: list[tuple[str, dict[str, Any]]] = [
    ("get_stats", {"stat": "Life"}),
    ("get_stats", {"stats": ["No such stat"]}),
    ("apply_changes", {"edits": [{"op": "set_level", "level": 50}, {"op": "allocate_node", "node": "No such node"}]}),
    ("apply_changes", {"edits": "{"}),
    ("no_such_tool", {}),
]


def numbers(server: Server, build: str) -> list[float]:
    return list(server.call("get_stats", build=build, stats=STATS)["stats"].values())


def preview(server: Server, build: str, edits: list[dict[str, Any]]) -> list[float]:
    return [row["after"] for row in server.call("compare_changes", build=build, edits=edits, stats=STATS)["changes"]]


def expect(actual: list[float], expected: list[float], what: str) -> None:
    if not all(math.isclose(a, b, rel_tol=1e-9) for a, b in zip(actual, expected, strict=True)):
        raise SystemExit(f"wrong number in {what}: {actual} is not {expected}")


class Player:
    """Works on one build, and knows from a fresh process what every answer must be."""

    def __init__(self, server: Server, binary: str, path: Path, seed: int) -> None:
        self.server, self.path, self.random = server, path, random.Random(seed)
        with Server(binary, {"POB_MCP_WORKERS": "1"}) as fresh:
            build = fresh.call("load_build", source=str(path))["build"]
            self.plain = numbers(fresh, build)
            self.other_enemy, self.more_life = preview(fresh, build, OTHER_ENEMY), preview(fresh, build, MORE_LIFE)
        self.build = server.call("load_build", source=str(path))["build"]

    def check(self) -> int:
        expect(numbers(self.server, self.build), self.plain, self.path.name)
        return 1

    def read(self) -> int:
        self.server.call(self.random.choice(READS), build=self.build)
        return 1

    def compare(self) -> int:
        expect(preview(self.server, self.build, OTHER_ENEMY), self.other_enemy, f"a preview of {self.path.name}")
        return 1

    def edit_and_undo(self) -> int:
        self.server.call("apply_changes", build=self.build, edits=MORE_LIFE)
        expect(numbers(self.server, self.build), self.more_life, f"an edit of {self.path.name}")
        self.server.call("undo_last_change", build=self.build)
        return 3 + self.check()

    def reopen(self) -> int:
        code = self.server.call("export_build", build=self.build)["code"]
        self.build = self.server.call("load_build", source=code)["build"]
        return 2 + self.check()

    def cancel_a_scan(self) -> int:
        tool = self.random.choice(["rank_passives", "rank_uniques", "rank_support_gems"])
        request, _ = self.server.request("tools/call", name=tool, arguments={"build": self.build})
        time.sleep(self.random.uniform(0, 0.4))
        self.server.notify("notifications/cancelled", requestId=request)
        return 1

    def send_nonsense(self) -> int:
        self.server.send_line(self.random.choice(["{", "[]", '{"jsonrpc":"2.0","method":7}']))
        tool, arguments = self.random.choice(MALFORMED)
        try:
            self.server.call(tool, build=self.build, **arguments)
        except ToolError:
            return 2 + self.check()
        raise SystemExit(f"{tool} accepted {arguments}")

    def play(self, calls: int) -> int:
        moves = {
            self.check: 50,
            self.read: 20,
            self.compare: 10,
            self.send_nonsense: 10,
            self.edit_and_undo: 4,
            self.cancel_a_scan: 4,
            self.reopen: 2,
        }
        made = 0
        while made < calls:
            made += self.random.choices(list(moves), list(moves.values()))[0]()
        return made + self.check()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path, help="one thread for each")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--calls", type=int, default=2000)
    options = parser.parse_args()

    with Server(options.binary) as server:
        players = [Player(server, options.binary, path.resolve(), seed) for seed, path in enumerate(options.builds)]
        with ThreadPoolExecutor(len(players)) as threads:
            made = sum(threads.map(lambda player: player.play(options.calls // len(players)), players))
        memory = server.call("server_status")["memory_mb"]

        server.request("tools/call", name="rank_uniques", arguments={"build": players[0].build, "metric": "TotalEHP"})
        time.sleep(0.5)
        began = time.perf_counter()
        server.process.stdin.close()
        server.process.wait(30)
        print(f"{made} calls with no wrong number, hang or lost build; {memory} MB at the end")
        print(f"Exit {time.perf_counter() - began:.1f} s after stdin closed in mid-scan")


if __name__ == "__main__":
    main()
