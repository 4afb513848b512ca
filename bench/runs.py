"""What the benchmarks share that check a server's advice in a second one."""

from __future__ import annotations

import argparse
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from client import Server

Result = dict[str, Any]


def parser_for(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("builds", nargs="+", type=Path, help="build files")
    parser.add_argument("--out", type=Path, required=True, help="the folder for the results")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    return parser


def exported(server: Server) -> str:
    return str(server.call("export_build", format="xml")["xml"])


def measured_once(file: Path, binary: str, measure: Callable[[Server, Server], Result]) -> Result:
    """The result in the file. If there is none, it is measured with a new server and one on stock PoB."""
    if not file.exists():
        plain = {"POB_MCP_HISTORY_MB": "0"}
        stock_settings = plain | {"POB_MCP_FAST_PATHS": "0", "POB_MCP_WORKERS": "1"}
        with Server(binary, plain) as server, Server(binary, stock_settings) as stock:
            measured = measure(server, stock)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(measured, indent=1), encoding="utf-8")
    result: Result = json.loads(file.read_text(encoding="utf-8"))
    return result
