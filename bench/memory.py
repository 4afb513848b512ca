"""Memory over many loads, the cost of a large build, and the release of idle engines."""

from __future__ import annotations

import argparse
import copy
import itertools
import statistics
import threading
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

from client import Server

LOADS = 200
SAMPLE_S = 0.05
IDLE_S = 190


def peak_while_loading(server: Server, builds: list[Path]) -> int:
    """The most megabytes resident while these load."""
    samples, done = [], threading.Event()

    def sample() -> None:
        while not done.wait(SAMPLE_S):
            samples.append(server.call("server_status")["memory_mb"])

    sampler = threading.Thread(target=sample)
    sampler.start()
    for build in builds:
        server.call("load_build", source=str(build))
    done.set()
    sampler.join()
    return max(samples)


def many_loads(binary: str, builds: list[Path]) -> None:
    # A stride that is prime to the count mixes games and tree versions through both halves.
    order = [builds[index * 37 % len(builds)] for index in range(LOADS)]
    with Server(binary, {"POB_MCP_WORKERS": "1"}) as server:
        first, second = (peak_while_loading(server, half) for half in (order[: LOADS // 2], order[LOADS // 2 :]))
    print(f"{LOADS} loads of {len(set(order))} builds: peak {first} MB in the first half, {second} MB in the second")


def enlarged(build: Path, times: int) -> str:
    """The build with `times` as many trees, items, item sets and skill sets."""
    root = ElementTree.parse(build).getroot()
    ids = itertools.count(1000)
    for section, tags in {"Tree": ["Spec"], "Items": ["Item", "ItemSet"], "Skills": ["SkillSet"]}.items():
        parent = root.find(section)
        for element in [child for child in parent if child.tag in tags] * (times - 1):
            twin = copy.deepcopy(element)
            if "id" in twin.attrib:
                twin.set("id", str(next(ids)))
            parent.append(twin)
    return ElementTree.tostring(root, encoding="unicode")


def large_build(binary: str, build: Path) -> None:
    with Server(binary, {"POB_MCP_WORKERS": "1"}) as server:

        def seconds(xml: str) -> float:
            began = time.perf_counter()
            server.call("load_build", source=xml)
            return time.perf_counter() - began

        usual, large = enlarged(build, 1), enlarged(build, 10)
        seconds(usual)
        ratio = statistics.median(seconds(large) / seconds(usual) for _ in range(5))
    print(f"A build of {len(large) / len(usual):.1f} times the size loads in {ratio:.1f} times the time")


def idle_helpers(binary: str, build: Path) -> None:
    with Server(binary, {"POB_MCP_WORKERS": "2"}) as server:

        def state() -> str:
            status = server.call("server_status")
            return f"{sum(pob['engines_running'] for pob in status['pob'])} engines and {status['memory_mb']} MB"

        server.call("load_build", source=str(build))
        server.call("rank_passives")
        after_scan = state()
        time.sleep(IDLE_S)
        print(f"After a scan: {after_scan}. After {IDLE_S} s without a call: {state()}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    options = parser.parse_args()
    builds = sorted(path.resolve() for folder in options.folders for path in folder.glob("*.xml"))
    usual = sorted(builds, key=lambda path: path.stat().st_size)[len(builds) // 2]
    many_loads(options.binary, builds)
    large_build(options.binary, usual)
    idle_helpers(options.binary, usual)


if __name__ == "__main__":
    main()
