"""Times a real client over stdio against two baselines. docs/performance.md says how to run it."""

from __future__ import annotations

import argparse
import json
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from client import Server, ToolError

PEER = "pob-mcp"
WORK = {
    "start": "Process start to a build's numbers",
    "load": "Load another build",
    "config": "One what-if on a config value",
    "anoints": "Rank all anoints",
    "uniques": "Rank all uniques, every slot",
}


@dataclass
class Host:
    """A server, and its way to do each kind of work."""

    name: str
    command: str
    env: dict[str, str]
    load: Callable[[Server, str], Any]
    config: Callable[[Server, int], Any]
    anoints: Callable[[Server], Any]
    uniques: Callable[[Server], Any]


def ours(name: str, binary: str, env: dict[str, str]) -> Host:
    def whole(server: Server, tool: str) -> None:
        if server.call(tool, time_limit_s=200, grade="any").get("incomplete"):
            raise ToolError(f"{tool} did not try every candidate")

    return Host(
        name,
        binary,
        env,
        load=lambda server, path: server.call("load_build", source=path),
        config=lambda server, level: server.call(
            "compare_changes", edits=[{"op": "set_config", "key": "enemyLevel", "value": level}]
        ),
        anoints=lambda server: whole(server, "rank_anoints"),
        uniques=lambda server: whole(server, "rank_uniques"),
    )


def peer(command: str, pob: str) -> Host:
    def call(server: Server, tool: str, **arguments: Any) -> None:
        reply = server.call(tool, **arguments)
        reply = json.loads(reply) if isinstance(reply, str) else reply
        if not reply.get("ok"):
            raise ToolError(f"{tool}: {reply}")

    return Host(
        PEER,
        command,
        {"POB_SRC": pob, "POB_ZLIB": "libz.so.1"},
        load=lambda server, path: call(server, "pob_load_build", source=path),
        config=lambda server, level: call(
            server,
            "pob_simulate",
            scenarios=[{"label": "a", "changes": [{"kind": "config", "key": "enemyLevel", "value": level}]}],
        ),
        anoints=lambda server: call(server, "pob_anoint"),
        uniques=lambda server: call(server, "pob_find_upgrades"),
    )


def timed(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def one_session(host: Host, first: str, build: str, pause: float) -> dict[str, float]:
    """A new process opens `first`, then `build`, and works on that. Nothing is asked twice."""
    began = time.perf_counter()
    with Server(host.command, host.env) as server:
        host.load(server, first)
        seconds = {"start": time.perf_counter() - began}
        time.sleep(pause)
        seconds["load"] = timed(lambda: host.load(server, build))
        time.sleep(pause)
        seconds["config"] = statistics.median(timed(lambda: host.config(server, level)) for level in range(75, 80))
        seconds["anoints"] = timed(lambda: host.anoints(server))
        seconds["uniques"] = timed(lambda: host.uniques(server))
    return seconds


def warm_caches(host: Host, builds: list[str]) -> None:
    """Those on disk: our bytecode, and the peer's jewel tables."""
    with Server(host.command, host.env) as server:
        for build in builds:
            host.load(server, build)


def compare(hosts: list[Host], first: str, build: str, pause: float) -> dict[str, dict[str, float]] | None:
    """A session of each host, or None if the peer fails: Debian's LuaJIT crashes on some builds."""
    sessions = {}
    for host in hosts:
        try:
            warm_caches(host, [first, build])
            sessions[host.name] = one_session(host, first, build, pause)
        except ToolError as error:
            if host.name != PEER:
                raise
            print(f"{Path(build).stem} is left out, as {PEER} failed: {str(error)[:100]}", flush=True)
            return None
        print(Path(build).stem, host.name, {work: round(s, 3) for work, s in sessions[host.name].items()}, flush=True)
    return sessions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="+", type=Path, help="Path of Exile 1 builds with an amulet")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--peer", help="the pob-mcp command")
    parser.add_argument("--peer-pob", help="the src folder of a copy of PoB that the peer may write to")
    parser.add_argument("--no-stock", action="store_true", help="leave out the slow baseline without fast paths")
    parser.add_argument("--pause", type=float, default=3, help="seconds that the client thinks after each load")
    options = parser.parse_args()

    hosts = [ours("ours", options.binary, {})]
    if not options.no_stock:
        hosts.append(ours("stock", options.binary, {"POB_MCP_FAST_PATHS": "0", "POB_MCP_WORKERS": "1"}))
    if options.peer:
        hosts.append(peer(options.peer, options.peer_pob))
    builds = [str(path.resolve()) for path in options.builds]

    compared = [compare(hosts, builds[index - 1], build, options.pause) for index, build in enumerate(builds)]
    runs = {host.name: [sessions[host.name] for sessions in compared if sessions] for host in hosts}

    print(f"\nMedians over {len(runs['ours'])} builds")
    print("\n| Work | " + " | ".join(runs) + " |\n|" + "---|" * (len(runs) + 1))
    for work, title in WORK.items():
        cells = []
        for name, sessions in runs.items():
            cell = f"{statistics.median(session[work] for session in sessions):.3g} s"
            ratio = statistics.median(theirs[work] / own[work] for theirs, own in zip(sessions, runs["ours"]))
            cells.append(cell if name == "ours" else f"{cell} ({ratio:.1f} times ours)")
        print(f"| {title} | " + " | ".join(cells) + " |")


if __name__ == "__main__":
    main()
