"""A voter who knows only the HTML, over Django's test client or real HTTP."""

import html
import re
from dataclasses import dataclass

_FORM = re.compile(r'<form class="ballot" method="post" action="(.*?)">(.*?)</form>', re.DOTALL)
_HIDDEN = re.compile(r'<input type="hidden" name="(.*?)" value="(.*?)">')
_SIDE = re.compile(r'<div class="side (.*?)</button>', re.DOTALL)
_SHOWN = re.compile(r'<b>(.*?)</b>| src="(.*?)"|class="markdown[^>]*>(?:<.*?>)*([^<]*)')
HTMX = {"HX-Request": "true"}


@dataclass
class Ballot:
    action: str
    fields: dict
    left: str
    """A text's title, the start of a long text, or a file's address."""
    right: str

    @property
    def pair(self):
        return frozenset((self.left, self.right))


def ballots_in(text):
    found = []
    for action, body in _FORM.findall(text):
        shown = [html.unescape("".join(_SHOWN.findall(side)[0])) for side in _SIDE.findall(body)]
        found.append(Ballot(action, dict(_HIDDEN.findall(body)), *shown))
    return found


def result_of(response):
    return re.search(r'data-result="(\w+)"', response.text)[1]


class Visitor:
    def __init__(self, client, address):
        self.client, self.address = client, address
        self.pending_ballots = []
        self.reload()

    def reload(self):
        response = self.client.get(self.address)
        if response.status_code == 302:
            self.address = response.headers["Location"]
            response = self.client.get(self.address)
        assert response.status_code == 200, response.text
        self.pending_ballots = ballots_in(response.text)
        return response

    def send(self, ballot, choice):
        return self._post(ballot.action, ballot.fields | {"choice": choice})

    def vote(self, choice="left"):
        self.last = self.pending_ballots[0]
        return self.send(self.last, choice)

    def prefer(self, key):
        """Vote for the side that scores higher."""
        ballot = self.pending_ballots[0]
        return self.vote("left" if key(ballot.left) > key(ballot.right) else "right")

    def undo(self):
        return self._post(self.last.action.replace("/vote/", "/undo/"), self.last.fields)

    def _post(self, address, fields):
        response = self.client.post(address, data=fields, headers=HTMX)
        if held := re.search(r'data-held="(.*?)"', response.text):
            known = {
                b.fields["ballot"]: b for b in [*ballots_in(response.text), *self.pending_ballots]
            }
            self.pending_ballots = [known[token] for token in held[1].split() if token in known]
        return response
