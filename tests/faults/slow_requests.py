"""Requests whose bodies stop half-way, as they do when a phone loses its signal."""

from http.client import HTTPConnection

from tests.voters import HTMX


class SlowRequest:
    def __init__(self, site, client, address, **content):
        request = client.build_request("POST", address, headers=HTMX, **content)
        body = request.read()
        self._rest = body[len(body) // 2 :]
        self._connection = HTTPConnection("127.0.0.1", site.port, timeout=30)
        self._connection.request("POST", address, body[: len(body) // 2], dict(request.headers))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._connection.close()

    def status_of_refusal(self):
        """Waits for the server to give up, and to hang up."""
        reply = b"".join(iter(lambda: self._connection.sock.recv(65536), b""))
        return int(reply.split()[1])

    def finish(self):
        self._connection.send(self._rest)
        return self._connection.getresponse().read().decode()


class SlowVote(SlowRequest):
    def __init__(self, site, voter):
        ballot = voter.pending_ballots[0]
        super().__init__(site, voter.client, ballot.action, data=ballot.fields | {"choice": "left"})
