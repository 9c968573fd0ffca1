"""Drives stock Firefox through Marionette, the remote control that is built into it.

Playwright needs its own build, and Mozilla's client imports `telnetlib`, which Python 3.13 lacks.
"""

import json
import os
import socket
import subprocess
from contextlib import contextmanager

from tests.sites import wait_until

# Cookies and storage keep their defaults. No name is looked up, so nothing is fetched unasked.
_PREFERENCES = {
    "marionette.port": 0,
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
    "datareporting.policy.dataSubmissionEnabled": False,
}


@contextmanager
def running(program, profile):
    (profile / "user.js").write_text(
        "".join(f'user_pref("{name}", {json.dumps(to)});\n' for name, to in _PREFERENCES.items())
    )
    command = [program, "--headless", "--marionette", "--no-remote", "--profile", profile]
    # Without the second, a release build ignores the preference for its settings server.
    variables = {"HOME": str(profile), "MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with subprocess.Popen(command, env=os.environ | variables) as process:
        try:
            chosen = profile / "MarionetteActivePort"
            port = wait_until(lambda: chosen.exists() and chosen.read_text(), 120, "Firefox")
            with (
                socket.create_connection(("127.0.0.1", int(port)), timeout=120) as connection,
                connection.makefile("rwb") as stream,
            ):
                yield Firefox(stream)
        finally:
            process.terminate()


class Firefox:
    """Each message is its length, a colon, and JSON."""

    def __init__(self, stream):
        self._stream = stream
        self._receive()
        self.do("NewSession")

    def do(self, command, **parameters):
        message = json.dumps([0, 1, f"WebDriver:{command}", parameters])
        self._stream.write(f"{len(message)}:{message}".encode())
        self._stream.flush()
        _, _, error, result = self._receive()
        assert not error, error
        return result

    def _receive(self):
        length = b""
        while (byte := self._stream.read(1)).isdigit():
            length += byte
        return json.loads(self._stream.read(int(length)))

    def wait_for(self, condition):
        """The first true value of some JavaScript, in which `$` finds an element."""
        script = f"const $ = (selector) => document.querySelector(selector); return {condition}"
        return wait_until(lambda: self.do("ExecuteScript", script=script)["value"], what=condition)

    def click(self, selector):
        (element,) = self.wait_for(f"$({json.dumps(selector)})").values()
        self.do("ElementClick", id=element)

    def press(self, key):
        strokes = [{"type": stroke, "value": key} for stroke in ("keyDown", "keyUp")]
        self.do("PerformActions", actions=[{"type": "key", "id": "keys", "actions": strokes}])
