"""Simulated voters who click as fast as the server answers, for a bounded time.

They share the machine with the server, so they use raw sockets and do as little as they can.
"""

import random
import re
import selectors
import socket
import time
from collections import deque
from dataclasses import dataclass, field

VOTERS = 16
_FORM = re.compile(
    rb'class="ballot" method="post" action="(.*?)">'
    rb'\s*<input type="hidden" name="\w+" value="(\w+)">'
    rb'\s*<input type="hidden" name="ballot" value="(.*?)">.*?<b>Item (\d+)<.*?<b>Item (\d+)<',
    re.DOTALL,
)
_COOKIE = re.compile(rb"(?i)set-cookie: *([^;]+)")
_LENGTH = re.compile(rb"(?i)content-length: *(\d+)")


@dataclass
class Load:
    seconds: float = 0.0
    waits: list = field(default_factory=list)
    errors: int = 0

    @property
    def rate(self):
        return len(self.waits) / self.seconds

    @property
    def p99(self):
        return sorted(self.waits)[int(0.99 * len(self.waits))]


class _Voter:
    def __init__(self, port, slug):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=30)
        self.socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self.received = b""
        host = f"Host: 127.0.0.1:{port}\r\n".encode()
        self.socket.sendall(f"GET /c/{slug}/ HTTP/1.1\r\n".encode() + host + b"\r\n")
        while not (reply := self.receive()):
            pass
        self.pending_ballots = deque(_FORM.findall(reply))
        self.headers = (
            host + f"Origin: http://127.0.0.1:{port}\r\n".encode() + b"HX-Request: true\r\n"
            b"Content-Type: application/x-www-form-urlencoded\r\n"
            b"Cookie: " + b"; ".join(_COOKIE.findall(reply)) + b"\r\n"
        )

    def vote(self):
        action, csrf, ballot, left, right = self.pending_ballots.popleft()
        # Each item has a hidden strength, so that pairing has something to find.
        lead = int(left) * 7919 % 600 - int(right) * 7919 % 600
        choice = b"left" if random.random() < 1 / (1 + 10 ** (-lead / 400)) else b"right"
        body = b"csrfmiddlewaretoken=%b&ballot=%b&choice=%b" % (csrf, ballot, choice)
        self.sent_at = time.perf_counter()
        self.socket.sendall(
            b"POST %b HTTP/1.1\r\n%bContent-Length: %d\r\n\r\n%b"
            % (action, self.headers, len(body), body)
        )

    def receive(self):
        """The whole reply, once it is here."""
        piece = self.socket.recv(65536)
        assert piece, "the server closed the connection"
        self.received += piece
        head, gap, body = self.received.partition(b"\r\n\r\n")
        length = _LENGTH.search(head)
        if not gap or not (len(body) >= int(length[1]) if length else body.endswith(b"0\r\n\r\n")):
            return None
        reply, self.received = self.received, b""
        return reply


def vote_for(port, slug, seconds):
    load, voters = Load(), [_Voter(port, slug) for _ in range(VOTERS)]
    with selectors.DefaultSelector() as waiting:
        started = time.perf_counter()
        for voter in voters:
            waiting.register(voter.socket, selectors.EVENT_READ, voter)
            voter.vote()
        while waiting.get_map():
            ready = waiting.select(30)
            assert ready, "the server stopped answering"
            for key, _ in ready:
                voter = key.data
                if not (reply := voter.receive()):
                    continue
                now = time.perf_counter()
                if reply.startswith(b"HTTP/1.1 200") and (slug == "floor" or b'"SAVED"' in reply):
                    load.waits.append(now - voter.sent_at)
                    voter.pending_ballots += _FORM.findall(reply)
                else:
                    load.errors += 1
                if now - started < seconds and voter.pending_ballots:
                    voter.vote()
                else:
                    waiting.unregister(voter.socket).fileobj.close()
        load.seconds = time.perf_counter() - started
    return load
