"""Mixed calls from several threads, dependent calls sent without waiting, and an HTTP user beside one who misbehaves.

Fails on a wrong number, a hang or a lost build.
"""

from __future__ import annotations

import argparse
import math
import random
import subprocess
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from client import HttpUser, Server, ToolError, result_of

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

    def __init__(self, server: Server | HttpUser, binary: str, path: Path, seed: int) -> None:
        self.server, self.path, self.random = server, path, random.Random(seed)
        with Server(binary, {"POB_MCP_WORKERS": "1"}) as fresh:
            build = fresh.call("load_build", source=str(path))["build"]
            self.plain = numbers(fresh, build)
            self.other_enemy, self.more_life = preview(fresh, build, OTHER_ENEMY), preview(fresh, build, MORE_LIFE)
        self.build = server.call("load_build", source=path.read_text("utf-8"))["build"]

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


def send_without_waiting(server: Server, players: list[Player], calls: int) -> int:
    """Calls on the default build and on saved files, each of which depends on those before it."""
    choose, sent = random.Random(0), []

    def send(tool: str, expected: list[float] | None = None, /, **arguments: Any) -> None:
        sent.append((tool, expected, server.request("tools/call", name=tool, arguments=arguments)[1]))

    while len(sent) < calls:
        player, name = choose.choice(players), f"Soak {choose.randrange(3)}"
        send("load_build", source=str(player.path))
        send("get_stats", player.plain, stats=STATS)
        if choose.random() < 0.2:
            send("rank_passives", time_limit_s=2)
        send("apply_changes", edits=OTHER_ENEMY)
        send("get_stats", player.other_enemy, stats=STATS)
        send("undo_last_change")
        send("apply_changes", edits=MORE_LIFE)
        send("save_to_pob", name=name, overwrite=True)
        send("undo_last_change")
        send("get_stats", player.plain, stats=STATS)
        send("load_saved_build", name=name)
        send("get_stats", player.more_life, stats=STATS)
    default = None
    for number, (tool, expected, reply) in enumerate(sent):
        result = result_of(reply.result(600))
        default = result["build"] if tool.startswith("load_") else default
        if result["build"] != default:
            raise SystemExit(f"call {number}, {tool}, was about {result['build']} and not {default}")
        if expected:
            expect(list(result["stats"].values()), expected, f"call {number}")
    return len(sent)


def misbehave(user: HttpUser, xml: str, stop: threading.Event) -> list[str]:
    """Sends what once stopped the server, and builds at its limits. Returns the errors."""
    group = '<Skill enabled="true"><Gem nameSpec="Arc" level="20" quality="0"/></Skill>'
    tree = xml[xml.index("<Spec ") : xml.index("</Spec>") + len("</Spec>")]
    build, errors = user.call("load_build", source=xml)["build"], []
    recalculated = [{"op": "set_level", "level": 90}, {"op": "set_main_skill", "group": "main"}]
    calls: list[tuple[str, dict[str, Any]]] = [
        ("load_build", {"source": xml.replace("</SkillSet>", group * 900 + "</SkillSet>")}),
        ("load_build", {"source": xml.replace("</SkillSet>", group * 80 + "</SkillSet>")}),
        ("load_build", {"source": xml.replace("</Tree>", tree * 180 + "</Tree>")}),
        ("apply_changes", {"build": build, "edits": [{"op": "set_notes", "text": "\n" * 4000}]}),
        ("apply_changes", {"build": build, "edits": [{"op": "set_main_skill", "group": "main"}] * 1000}),
        ("apply_changes", {"build": build, "edits": recalculated * 500}),
        ("explain_stat", {"build": build, "stat": "Life", "limit": 2**64 - 1}),
        ("rank_uniques", {"build": build}),
    ]

    def attempt(call: tuple[str, dict[str, Any]]) -> None:
        try:
            user.send("rank_passives", {"build": build}).close()
            user.call(call[0], **call[1])
        except ToolError as error:
            errors.append(str(error))

    with ThreadPoolExecutor(3) as threads:
        while not stop.wait(0.2):
            list(threads.map(attempt, calls))
    return errors


def share_a_server(binary: str, paths: list[Path], calls: int, folder: Path) -> None:
    tokens = {"alice": "alice-0123456789abcdef", "bob": "bob-0123456789abcdef"}
    (folder / "tokens").write_text("".join(f"{name} {token}\n" for name, token in tokens.items()))
    flags = ["--tokens-file", str(folder / "tokens"), "--rate-limit", "0", "--json", "--offline", "--log", "off"]
    command = [binary, "serve", "--http", "0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(process.stderr.readline().rpartition(":")[2].partition("/")[0])
            alice, bob = (HttpUser(port, token) for token in tokens.values())
            players, stop = [Player(alice, binary, path, seed) for seed, path in enumerate(paths)], threading.Event()
            made, longest, choose = 0, 0.0, random.Random(0)
            with ThreadPoolExecutor(1) as thread:
                errors = thread.submit(misbehave, bob, paths[0].read_text("utf-8"), stop)
                try:
                    while made < calls:
                        player, began = choose.choice(players), time.perf_counter()
                        made += choose.choice([player.read, player.compare, player.edit_and_undo, player.reopen])()
                        longest = max(longest, time.perf_counter() - began)
                finally:
                    stop.set()
            stuck = sum("did not finish" in error for error in errors.result())
            print(f"HTTP: {made} calls with no wrong reply, and the longest wait {longest:.1f} s")
            print(f"      The other user had {len(errors.result())} calls refused, {stuck} of them by the watchdog")
        finally:
            process.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path, help="one thread for each")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--calls", type=int, default=2000)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        soak_stdio(options, Path(folder))
        share_a_server(options.binary, options.builds, options.calls // 5, Path(folder))


def soak_stdio(options: argparse.Namespace, folder: Path) -> None:
    with Server(options.binary, {"POB_BUILDS_PATH": str(folder)}) as server:
        players = [Player(server, options.binary, path.resolve(), seed) for seed, path in enumerate(options.builds)]
        with ThreadPoolExecutor(len(players)) as threads:
            made = sum(threads.map(lambda player: player.play(options.calls // len(players)), players))
        memory = server.call("server_status")["memory_mb"]
        sent = send_without_waiting(server, players, options.calls // 4)
        print(f"{sent} dependent calls sent without waiting, with no wrong reply")

        server.request("tools/call", name="rank_uniques", arguments={"metric": "TotalEHP"})
        time.sleep(0.5)
        began = time.perf_counter()
        server.process.stdin.close()
        server.process.wait(30)
        print(f"{made} calls with no wrong number, hang or lost build; {memory} MB at the end")
        print(f"Exit {time.perf_counter() - began:.1f} s after stdin closed in mid-scan")


if __name__ == "__main__":
    main()
