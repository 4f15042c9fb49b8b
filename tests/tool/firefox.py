"""Headless Firefox, driven through WebDriver BiDi on loopback. It is used as Browser is."""

import json
import os
import shutil
import socket
import struct
import subprocess
import tempfile
from pathlib import Path
from typing import Any

# With no name lookup, Firefox's own services cannot leave the machine.
PREFERENCES = {"network.dns.disabled": True, "network.proxy.type": 0,
               "dom.ipc.processPrelaunch.enabled": False, "browser.newtabpage.enabled": False,
               "fission.autostart": False, "extensions.webextensions.remote": False,
               "browser.sessionhistory.max_total_viewers": 0, "layout.frame_rate": 10}


class WebSocket:
    """Enough of a client for whole text messages."""

    def __init__(self, port: int, path: str) -> None:
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=120)
        self.incoming = self.socket.makefile("rb")
        self.socket.sendall(
            f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nUpgrade: websocket\r\n"
            "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\n"
            f"Sec-WebSocket-Key: {'A' * 22}==\r\n\r\n".encode())
        answer = list(iter(lambda: self.incoming.readline().strip(), b""))
        if b" 101 " not in b"".join(answer[:1]):
            raise AssertionError(f"firefox answered {answer} {self.incoming.read()!r}")

    def send(self, text: bytes) -> None:
        size, mask = len(text), os.urandom(3) + b"\1"  # Firefox takes no mask that is all zeros.
        length = (bytes([0x80 | size]) if size < 126 else
                  struct.pack(">BH", 0xfe, size) if size < 1 << 16 else
                  struct.pack(">BQ", 0xff, size))
        self.socket.sendall(b"\x81" + length + mask +
                            bytes(byte ^ mask[i % 4] for i, byte in enumerate(text)))

    def receive(self) -> bytes:
        header = self.incoming.read(2)
        if len(header) < 2:
            raise AssertionError("firefox has quit")
        size = header[1]
        if size >= 126:
            size = int.from_bytes(self.incoming.read(2 if size == 126 else 8), "big")
        return self.incoming.read(size)

    def close(self) -> None:
        self.incoming.close()
        self.socket.close()


class Firefox:
    def __init__(self) -> None:
        program = shutil.which("firefox-esr") or shutil.which("firefox")
        if not program:
            raise AssertionError("the page's tests need firefox-esr on PATH")
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        Path(self.profile.name, "user.js").write_text("".join(
            f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items()))
        self.process = subprocess.Popen(
            [program, "--headless", "--no-remote", "--remote-debugging-port=0",
             "--profile", self.profile.name],
            env={**os.environ, "HOME": self.profile.name, "MOZ_HEADLESS_WIDTH": "1440",
                 "MOZ_HEADLESS_HEIGHT": "500"},
            stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
        self.calls = 0
        self.events: list[Any] = []
        try:
            self.connection = WebSocket(self.announced_port(), "/session")
            self.call("session.new", capabilities={})
            self.tab = self.call("browsingContext.getTree")["contexts"][0]["context"]
            self.call("session.subscribe", events=["log.entryAdded"])
        except BaseException:
            self.quit()
            raise

    def announced_port(self) -> int:
        assert self.process.stderr
        for line in self.process.stderr:
            if line.startswith("WebDriver BiDi listening on"):
                return int(line.rsplit(":", 1)[1])
        raise AssertionError("firefox has quit")

    def close(self) -> None:
        self.connection.close()
        self.quit()

    def quit(self) -> None:
        self.process.terminate()
        self.process.communicate()
        self.profile.cleanup()

    def call(self, method: str, **params: Any) -> Any:
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params}
        self.connection.send(json.dumps(request).encode())
        while (message := json.loads(self.connection.receive())).get("id") != self.calls:
            self.events.append(message)
        if "error" in message:
            raise AssertionError(f"{method}: {message['message']}")
        return message["result"]

    def open(self, page: Path, fragment: str = "") -> None:
        self.events.clear()
        self.call("browsingContext.navigate", context=self.tab, url=page.as_uri() + fragment,
                  wait="complete")

    def evaluate(self, expression: str) -> Any:
        """Its value, or that of the promise which it gives."""
        answer = self.call(
            "script.evaluate", target={"context": self.tab}, awaitPromise=True,
            expression=f"Promise.resolve({expression}).then(it => JSON.stringify(it ?? null))")
        if answer["type"] != "success":
            raise AssertionError(answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])

    def complaints(self) -> list[Any]:
        return [event["params"]["text"] for event in self.events]
