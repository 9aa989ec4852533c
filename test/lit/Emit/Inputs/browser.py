"""Drives a headless Chromium, with its DevTools protocol over a pipe."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any, Self


class Browser:
    """One tab of a laptop's size. Pointer and keys arrive as a user's would."""

    def __init__(self, profile: Path) -> None:
        commands, self._commands = os.pipe()
        replies, own_replies = os.pipe()
        # The protocol has the descriptors 3 and 4. The sandbox does not work as root, or in most containers.
        self._process = subprocess.Popen(
            ["bash", "-c", f'exec "$@" 3<&{commands} 4>&{own_replies}', "-", "chromium", "--headless", "--no-sandbox",
             "--remote-debugging-pipe", "--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND",
             f"--user-data-dir={profile}"],
            pass_fds=(commands, own_replies),
            stderr=subprocess.DEVNULL,
        )  # fmt: skip
        os.close(commands)
        os.close(own_replies)
        self._replies = replies
        self._unread = b""
        self._count = 0
        self._session: dict[str, str] = {}
        self.events: list[dict[str, Any]] = []
        tab = self.call("Target.createTarget", url="about:blank")
        self._session = self.call("Target.attachToTarget", flatten=True, **tab)
        for domain in ("Page", "Runtime", "Network"):
            self.call(f"{domain}.enable")
        self.call("Emulation.setDeviceMetricsOverride", width=1366, height=700, deviceScaleFactor=1, mobile=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        os.close(self._commands)  # This ends the browser.
        self._process.wait()

    def _receive(self) -> dict[str, Any]:
        while b"\0" not in self._unread:
            if not (more := os.read(self._replies, 1 << 16)):
                raise EOFError("the browser has ended")
            self._unread += more
        text, self._unread = self._unread.split(b"\0", 1)
        message: dict[str, Any] = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method: str, **params: object) -> Any:
        self._count += 1
        command = {"id": self._count, "method": method, "params": params, **self._session}
        os.write(self._commands, json.dumps(command).encode() + b"\0")
        while (reply := self._receive()).get("id") != self._count:
            pass
        assert "error" not in reply, reply
        return reply["result"]

    def open(self, page: Path) -> None:
        self.events.clear()
        self.call("Page.navigate", url=page.resolve().as_uri())
        while not any(event["method"] == "Page.loadEventFired" for event in self.events):
            self._receive()

    def evaluate(self, expression: str) -> Any:
        """Its value, once the page has been drawn."""
        drawn = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"
        reply = self.call(
            "Runtime.evaluate", expression=f"{drawn}.then(() => {expression})", awaitPromise=True, returnByValue=True
        )
        assert "exceptionDetails" not in reply, reply
        return reply["result"].get("value")

    def point_at(self, element: str, click: bool = False) -> None:
        """`element` is an expression."""
        self.evaluate(f"{element}.scrollIntoView({{block: 'center', inline: 'start'}})")
        box = self.evaluate(f"{element}.getBoundingClientRect().toJSON()")
        for kind in ["mouseMoved", *["mousePressed", "mouseReleased"] * click]:
            button = "none" if kind == "mouseMoved" else "left"
            self.call(
                "Input.dispatchMouseEvent", type=kind, x=box["x"] + 8, y=box["y"] + 8, button=button, clickCount=1
            )

    def press(self, *keys: str) -> None:
        for key in keys:
            for kind in ("keyDown", "keyUp"):
                self.call("Input.dispatchKeyEvent", type=kind, key=key)
