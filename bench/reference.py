"""Derives the reference table of analyze_character from folders of real builds. docs/advice.md has the method."""

from __future__ import annotations

import argparse
import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path
from typing import Any

from client import Server, ToolError

TABLE = Path(__file__).resolve().parent.parent / "src/advice/score/reference.json"
INFINITE = 1e300


def measures(analysis: dict[str, Any]) -> dict[str, float]:
    return {row["name"]: row["value"] for row in analysis["measures"]}


def rounded(value: float) -> float:
    """To three digits: a hundred builds support no more."""
    short = float(f"{value:.3g}")
    return int(short) if short.is_integer() else short


def spread(start: float, values: list[float]) -> dict[str, float]:
    cuts = statistics.quantiles(values, n=20, method="inclusive")
    row = {"start": start, "p10": cuts[1], "p25": cuts[4], "median": cuts[9], "p75": cuts[14], "p90": cuts[17]}
    return {name: rounded(value) for name, value in row.items()}


def derive(server: Server, game: str, analyses: list[dict[str, Any]]) -> dict[str, Any]:
    server.call("new_build", game=game, level=1)
    start = measures(server.call("analyze_character"))
    values: dict[str, list[float]] = defaultdict(list)
    for analysis in analyses:
        for name, value in measures(analysis).items():
            # Immunity has no place on a scale, and no damage means that PoB cannot calculate the skill.
            if value < INFINITE and (value > 0 or name != "dps"):
                values[name].append(value)
    return {
        "builds": len(analyses),
        "level": statistics.median_low(analysis["judged_at_level"] for analysis in analyses),
        "measures": {name: spread(start.get(name, 1), found) for name, found in values.items()},
    }


def layout(table: dict[str, Any]) -> str:
    """JSON with one line for each measure."""

    def game(entry: dict[str, Any]) -> str:
        rows = ",\n".join(f'      "{name}": {json.dumps(row)}' for name, row in entry["measures"].items())
        head = f'    "builds": {entry["builds"]},\n    "level": {entry["level"]},\n'
        return f'{{\n{head}    "measures": {{\n{rows}\n    }}\n  }}'

    return "{\n" + ",\n".join(f'  "{name}": {game(entry)}' for name, entry in table.items()) + "\n}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of build XML, with builds of both games")
    parser.add_argument("--binary", default="target/release/pathofbuilding-mcp")
    parser.add_argument("--output", type=Path, default=TABLE)
    parser.add_argument("--analyses", type=Path, help="also write each build's analysis to this JSON file")
    arguments = parser.parse_args()

    by_game: dict[str, dict[str, Any]] = {"poe1": {}, "poe2": {}}
    with Server(arguments.binary, {"POB_MCP_WORKERS": "1"}) as server:
        for path in sorted(path for folder in arguments.folders for path in folder.glob("*.xml")):
            try:
                game = server.call("load_build", source=str(path.resolve()))["game"]
                by_game[game][path.name] = server.call("analyze_character")
            except ToolError as error:
                print(f"{path.name} is left out: {error}", file=sys.stderr)
        if arguments.analyses:
            arguments.analyses.write_text(json.dumps(by_game), encoding="utf-8")
        if few := [game for game, analyses in by_game.items() if len(analyses) < 10]:
            sys.exit(f"At least 10 builds of each game are needed, and {few[0]} has fewer.")
        table = {game: derive(server, game, list(analyses.values())) for game, analyses in by_game.items()}
    arguments.output.write_text(layout(table), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    main()
