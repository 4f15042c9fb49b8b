"""Headless Chromium, driven through its debugging pipe."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync",
         "--disable-background-networking", "--disable-component-update",
         "--remote-debugging-pipe", "--window-size=1440,500", "--disable-extensions",
         "--no-startup-window", "--disable-software-rasterizer",
         "--disable-features=BackForwardCache,RenderDocument,SpareRendererForSitePerProcess,"
         "WebUIOmniboxPopup,WebUIOmniboxAimPopup")


class Browser:
    def __init__(self) -> None:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        if not program:
            raise AssertionError("the page's tests need chromium on PATH")
        self.profile = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        as_root = ["--no-sandbox"] if os.geteuid() == 0 else []
        # Chromium takes commands on descriptor 3, and answers on 4.
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", program, *FLAGS,
             *as_root, f"--user-data-dir={self.profile.name}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.unread = b""
        self.calls = 0
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        tab = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def close(self) -> None:
        """Chromium quits when its pipe closes."""
        self.process.communicate()
        self.profile.cleanup()

    def receive(self) -> Any:
        assert self.process.stdout
        while b"\0" not in self.unread:
            more = self.process.stdout.read(1 << 20)
            if not more:
                raise AssertionError("chromium has quit")
            self.unread += more
        message, self.unread = self.unread.split(b"\0", 1)
        return json.loads(message)

    def call(self, method: str, **params: Any) -> Any:
        assert self.process.stdin
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            self.events.append(message)
        if "error" in message:
            raise AssertionError(f"{method}: {message['error']}")
        return message["result"]

    def seen(self, *methods: str) -> list[Any]:
        return [event["params"] for event in self.events if event.get("method") in methods]

    def open(self, page: Path, fragment: str = "") -> None:
        self.events.clear()
        self.call("Page.navigate", url=page.as_uri() + fragment)
        while not self.seen("Page.loadEventFired"):
            self.events.append(self.receive())

    def evaluate(self, expression: str) -> Any:
        """Its value, or that of the promise which it gives."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        if "exceptionDetails" in answer:
            raise AssertionError(answer["result"])
        return answer["result"].get("value")

    def complaints(self) -> list[Any]:
        return self.seen("Runtime.exceptionThrown", "Runtime.consoleAPICalled", "Log.entryAdded")

    def requests(self) -> list[str]:
        return [each["request"]["url"] for each in self.seen("Network.requestWillBeSent")]
