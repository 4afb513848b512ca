"""What keeping the history costs a load and an edit: two servers, one without it, take turns."""

from __future__ import annotations

import argparse
import statistics
import tempfile
import time
from pathlib import Path
from typing import Any

from client import Server

ROOT = Path(__file__).resolve().parent.parent


def timed(server: Server, tool: str, **arguments: Any) -> float:
    # Past the pause after which an idle server starts to prepare its engines, so that both are at rest.
    time.sleep(0.5)
    began = time.perf_counter()
    server.call(tool, **arguments)
    return time.perf_counter() - began


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("builds", nargs="*", type=Path, default=sorted((ROOT / "samples").glob("*.xml")))
    parser.add_argument("--binary", default=str(ROOT / "target/release/pathofbuilding-mcp"))
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as data:
        common = {"POB_MCP_DATA_DIR": data, "POB_MCP_WORKERS": "1"}
        with Server(options.binary, common) as on, Server(options.binary, {**common, "POB_MCP_HISTORY_MB": "0"}) as off:
            times: dict[str, dict[Server, list[float]]] = {}
            for build in options.builds:
                for server in (on, off):
                    server.call("load_build", source=str(build))
                for turn in range(options.rounds):
                    calls = {
                        "load_build": {"source": str(build)},
                        "apply_changes": {"edits": [{"op": "set_level", "level": 90 + turn % 10}]},
                        "undo_last_change": {},
                    }
                    for server in (on, off) if turn % 2 else (off, on):
                        for tool, arguments in calls.items():
                            times.setdefault(tool, {}).setdefault(server, []).append(timed(server, tool, **arguments))

    print("| Call | With the history | Without | Ratio |\n|---|---|---|---|")
    for tool, by_server in times.items():
        kept, bare = (statistics.median(by_server[server]) * 1000 for server in (on, off))
        print(f"| `{tool}` | {kept:.1f} ms | {bare:.1f} ms | {kept / bare:.2f} |")


if __name__ == "__main__":
    main()
