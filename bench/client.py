"""Minimal MCP clients, over stdio and HTTP, on the standard library alone."""

from __future__ import annotations

import http.client
import itertools
import json
import os
import subprocess
import threading
from concurrent.futures import Future
from typing import Any


class ToolError(Exception):
    """A result with isError, or a protocol error."""


class Server:
    """A server process. Use it in a `with` block; calls may come from several threads."""

    def __init__(self, command: str | list[str], env: dict[str, str] | None = None) -> None:
        self.process = subprocess.Popen(
            [command] if isinstance(command, str) else command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "POB_MCP_JSON": "1", "POB_MCP_OFFLINE": "1", **(env or {})},
        )
        self._ids = itertools.count(1)
        self._pending: dict[int, Future[dict[str, Any]]] = {}
        self._writing = threading.Lock()
        threading.Thread(target=self._read, daemon=True).start()
        client = {"name": "bench", "version": "1"}
        self.request("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)[1].result(120)
        self.notify("notifications/initialized")

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()
        self.process.wait()

    def _read(self) -> None:
        for line in self.process.stdout:
            message = json.loads(line)
            if waiting := self._pending.pop(message.get("id"), None):
                waiting.set_result(message)
        for waiting in list(self._pending.values()):
            waiting.set_exception(EOFError("the server ended"))

    def send_line(self, line: str) -> None:
        with self._writing:
            self.process.stdin.write(line.encode() + b"\n")
            self.process.stdin.flush()

    def notify(self, method: str, **params: Any) -> None:
        self.send_line(json.dumps({"jsonrpc": "2.0", "method": method, "params": params}))

    def request(self, method: str, **params: Any) -> tuple[int, Future[dict[str, Any]]]:
        """Sends a request without waiting. Returns its id and its reply to come."""
        request_id, reply = next(self._ids), Future()
        self._pending[request_id] = reply
        self.send_line(json.dumps({"jsonrpc": "2.0", "id": request_id, "method": method, "params": params}))
        return request_id, reply

    def call(self, tool: str, /, **arguments: Any) -> Any:
        """A tool's structured result, or its text if it has none."""
        return result_of(self.request("tools/call", name=tool, arguments=arguments)[1].result(600))


class HttpUser:
    """One user of a server that listens on loopback."""

    def __init__(self, port: int, token: str) -> None:
        self.port, self.token = port, token

    def send(self, tool: str, arguments: dict[str, Any]) -> http.client.HTTPConnection:
        """Sends a call without waiting. Closing the connection cancels it."""
        connection = http.client.HTTPConnection("127.0.0.1", self.port, timeout=600)
        body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}
        headers = {
            "authorization": f"Bearer {self.token}",
            "content-type": "application/json",
            "accept": "application/json, text/event-stream",
        }
        connection.request("POST", "/mcp", json.dumps(body), headers)
        return connection

    def call(self, tool: str, /, **arguments: Any) -> Any:
        text = self.send(tool, arguments).getresponse().read().decode()
        return result_of(json.loads(text.rpartition("data: ")[2]))


def result_of(message: dict[str, Any]) -> Any:
    if "error" in message:
        raise ToolError(message["error"]["message"])
    result = message["result"]
    if result.get("isError"):
        raise ToolError(result["content"][0]["text"])
    return result.get("structuredContent") or result["content"][0]["text"]
