"""Headless Chromium, driven through the two pipes of its DevTools protocol."""

import base64
import json
import os
import subprocess
import time
from pathlib import Path

# Without a network, and on the descriptors that it expects.
LINE = """exec chromium --headless --no-sandbox --disable-gpu --disable-dev-shm-usage \
--disable-background-networking --disable-component-update --no-first-run \
--host-resolver-rules='MAP * ~NOTFOUND' --window-size=1280,900 --user-data-dir="$0" \
--remote-debugging-pipe about:blank 3<&0 4>&1 >/dev/null 2>&1"""
KEY_CODES = {"Tab": 9, "Enter": 13, "End": 35, "ArrowUp": 38, "ArrowDown": 40}


class Browser:
    def __init__(self, profile):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        self.process = subprocess.Popen(["sh", "-c", LINE, profile], bufsize=0, **pipes)
        self.unread, self.calls, self.session, self.events = b"", 0, {}, []
        page = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **page, flatten=True)
        for domain in "Runtime", "Network", "Log":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        self.session = {}
        self.call("Browser.close")
        self.process.communicate(timeout=60)

    def call(self, method, **parameters):
        self.calls += 1
        message = {"id": self.calls, "method": method, "params": parameters, **self.session}
        self.process.stdin.write(json.dumps(message).encode() + b"\0")
        while True:
            while b"\0" not in self.unread:
                more = os.read(self.process.stdout.fileno(), 1 << 20)
                assert more, "Chromium has ended"
                self.unread += more
            text, self.unread = self.unread.split(b"\0", 1)
            answer = json.loads(text)
            if answer.get("id") == self.calls:
                assert "error" not in answer, answer
                return answer["result"]
            self.events.append(answer)

    def value(self, expression):
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        assert "exceptionDetails" not in answer, answer
        return answer["result"].get("value")

    def wait_for(self, expression):
        deadline = time.monotonic() + 60
        while not self.value(f"Boolean({expression})"):
            assert time.monotonic() < deadline, expression
            time.sleep(0.01)

    def open(self, path, fragment="", until="document.readyState == 'complete'"):
        self.events = []
        self.call("Page.navigate", url=Path(path).resolve().as_uri() + fragment)
        self.wait_for(until)

    def texts(self, selector):
        found = f"document.querySelectorAll({json.dumps(selector)})"
        return self.value(f"Array.from({found}, (one) => one.textContent)")

    def click(self, selector):
        """With the mouse, in the middle of the first element that matches."""
        found = f"document.querySelector({json.dumps(selector)})"
        self.value(f"{found}.scrollIntoView({{block: 'center'}})")
        box = self.value(f"{found}.getBoundingClientRect().toJSON()")
        place = {"x": box["x"] + box["width"] / 2, "y": box["y"] + box["height"] / 2}
        for kind in "mousePressed", "mouseReleased":
            self.call("Input.dispatchMouseEvent", type=kind, button="left", clickCount=1, **place)

    def press(self, *keys):
        for key in keys:
            text = "\r" if key == "Enter" else key if len(key) == 1 else ""
            which = {"key": key, "windowsVirtualKeyCode": KEY_CODES.get(key, 0)}
            self.call("Input.dispatchKeyEvent", type="keyDown", text=text, **which)
            self.call("Input.dispatchKeyEvent", type="keyUp", **which)

    def printed(self):
        return base64.b64decode(self.call("Page.printToPDF")["data"])

    def faults(self):
        """Since the page was opened: its errors, and its requests for anything but itself."""
        errors = "Runtime.exceptionThrown", "Log.entryAdded"
        requests = [one for one in self.events if one["method"] == "Network.requestWillBeSent"]
        return [one for one in self.events if one["method"] in errors] + requests[1:]
