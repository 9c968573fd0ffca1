"""A form as a page showed it, to be sent later as a browser would send it."""

from dataclasses import dataclass, field
from html.parser import HTMLParser


@dataclass
class Form:
    client: object
    action: str
    fields: dict = field(default_factory=dict)
    buttons: list = field(default_factory=list)
    """Each is [its text, the field that it adds]."""

    def send(self, **typed):
        """A value of None unticks a box. Redirects are followed."""
        fields = {name: value for name, value in (self.fields | typed).items() if value is not None}
        return self.client.post(self.action, fields, follow=True)


class _Forms(HTMLParser):
    def __init__(self, client, address):
        super().__init__()
        self.client, self.address, self.forms = client, address, []
        self._inside = self._name = None

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "form":
            self.forms.append(Form(self.client, given.get("action") or self.address))
        if not self.forms or "disabled" in given:
            return
        form, name, kind = self.forms[-1], given.get("name"), given.get("type")
        if tag == "button" or kind == "submit":
            label = given["value"] if tag == "input" else ""
            form.buttons.append([label, {name: given.get("value")} if name else {}])
        elif tag == "input" and name and kind != "file":
            if kind not in ("checkbox", "radio") or "checked" in given:
                form.fields[name] = given.get("value", "on" if kind == "checkbox" else "")
        elif tag == "option" and "selected" in given:
            form.fields[self._name] = given["value"]
        elif tag == "textarea":
            form.fields[name] = ""
        if tag in ("button", "select", "textarea"):
            self._inside, self._name = tag, name

    def handle_endtag(self, tag):
        if tag == self._inside:
            self._inside = None

    def handle_data(self, text):
        if self._inside == "button":
            self.forms[-1].buttons[-1][0] += text
        elif self._inside == "textarea":
            self.forms[-1].fields[self._name] += text.removeprefix("\n").replace("\n", "\r\n")


def form_with(client, address, button, page=None):
    """The first form with a button whose text starts so, on `page` or a fresh load of `address`."""
    parser = _Forms(client, address)
    parser.feed(page or client.get(address).text)
    for form in parser.forms:
        for text, adds in form.buttons:
            if text.startswith(button):
                form.fields |= adds
                return form
    raise AssertionError(f"{address} has no button “{button}”")
