"""One small interface to two browsers, with real key presses and clicks.

Playwright drives only its own build of Firefox, so a stock one is driven over WebDriver BiDi.
"""

import base64
import itertools
import json
import subprocess
import time
from contextlib import contextmanager

PATIENCE = 120  # s; a busy machine starves the browser
FIREFOX_KEYS = {
    "Tab": "\ue004",
    "Enter": "\ue007",
    "Shift": "\ue008",
    "Control": "\ue009",
    "Escape": "\ue00c",
    "Space": " ",
    "PageDown": "\ue00f",
    "End": "\ue010",
    "ArrowDown": "\ue015",
}


class Browser:
    """A subclass gives `go`, `resize`, `value`, `press`, `click_at`, `choose_file`, `download` and `screenshot`."""

    def until(self, expression, expected=True):
        deadline = time.monotonic() + PATIENCE / 4
        while (found := self.value(expression)) != expected and time.monotonic() < deadline:
            time.sleep(0.03)
        assert found == expected, expression

    def texts(self, selector, expected):
        self.until(f"[...document.querySelectorAll({selector!r})].map(each => each.textContent.trim())", expected)

    def shows(self, selector, text):
        self.until(f"document.querySelector({selector!r})?.innerText.includes({json.dumps(text)})")

    def click(self, selector):
        self.until(f"document.querySelector({selector!r}) !== null")
        self.value(f"document.querySelector({selector!r}).scrollIntoView({{block: 'center'}})")
        box = self.value(f"document.querySelector({selector!r}).getClientRects()[0]")
        self.click_at(round(box["x"] + box["width"] / 2), round(box["y"] + box["height"] / 2))


class Chromium(Browser):
    def __init__(self, page, folder):
        self.page, self.folder = page, folder
        page.set_default_timeout(1000 * PATIENCE)

    def go(self, address):
        self.page.goto("about:blank")
        self.page.goto(address)

    def resize(self, width, height):
        self.page.set_viewport_size({"width": width, "height": height})

    def value(self, expression):
        return json.loads(self.page.evaluate(f"JSON.stringify(({expression}) ?? null)"))

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def click_at(self, x, y):
        self.page.mouse.click(x, y)

    def choose_file(self, selector, path):
        self.page.set_input_files(selector, path)

    def download(self, selector):
        with self.page.expect_download() as started:
            self.click(selector)
        return started.value.path().read_bytes()

    def screenshot(self, path):
        self.page.screenshot(path=path)


class Firefox(Browser):
    def __init__(self, socket, folder):
        self.socket, self.folder, self.numbers = socket, folder, itertools.count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(PATIENCE))).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def go(self, address):
        for url in ("about:blank", address):
            self.send("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def resize(self, width, height):
        self.send("browsingContext.setViewport", context=self.context, viewport={"width": width, "height": height})

    def evaluate(self, expression):
        reply = self.send(
            "script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=False
        )
        assert reply["type"] == "success", reply
        return reply["result"]

    def value(self, expression):
        return json.loads(self.evaluate(f"JSON.stringify(({expression}) ?? null)")["value"])

    def act(self, kind, actions):
        self.send(
            "input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )

    def press(self, *keys):
        for key in keys:
            chord = [FIREFOX_KEYS.get(name, name) for name in key.split("+")]
            moves = [("keyDown", each) for each in chord] + [("keyUp", each) for each in reversed(chord)]
            self.act("key", [{"type": move, "value": each} for move, each in moves])

    def click_at(self, x, y):
        presses = [{"type": move, "button": 0} for move in ("pointerDown", "pointerUp")]
        self.act("pointer", [{"type": "pointerMove", "x": x, "y": y}, *presses])

    def choose_file(self, selector, path):
        element = {"sharedId": self.evaluate(f"document.querySelector({selector!r})")["sharedId"]}
        self.send("input.setFiles", context=self.context, element=element, files=[str(path)])

    def download(self, selector):
        self.click(selector)
        deadline = time.monotonic() + PATIENCE
        while not (done := [file for file in self.folder.glob("*.json") if file.read_bytes().endswith(b"}\n")]):
            assert time.monotonic() < deadline
            time.sleep(0.05)
        return done[0].replace(self.folder / "taken").read_bytes()

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.send("browsingContext.captureScreenshot", context=self.context)["data"]))


@contextmanager
def firefox(program, folder):
    """With a new profile that looks up no host, and downloads to `folder`."""
    from websockets.sync.client import connect

    (profile := folder / "profile").mkdir()
    preferences = {
        "network.dns.disabled": True,
        "network.proxy.type": 0,
        "network.captive-portal-service.enabled": False,
        "network.connectivity-service.enabled": False,
        "browser.download.folderList": 2,
        "browser.download.dir": str(folder),
        "browser.download.alwaysOpenPanel": False,
        "dom.ipc.processPrelaunch.enabled": False,
    }
    lines = (f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in preferences.items())
    (profile / "user.js").write_text("".join(lines))
    command = [
        program,
        "--headless",
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port",
        "0",
        "about:blank",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            announced, deadline = profile / "WebDriverBiDiServer.json", time.monotonic() + PATIENCE
            while not (announced.exists() and announced.read_text().rstrip().endswith("}")):
                assert process.poll() is None and time.monotonic() < deadline, "Firefox did not start"
                time.sleep(0.1)
            address = f"ws://127.0.0.1:{json.loads(announced.read_text())['ws_port']}/session"
            with connect(address, proxy=None, open_timeout=PATIENCE, ping_interval=None, max_size=None) as socket:
                yield Firefox(socket, folder)
        finally:
            process.kill()
