// Gets one voter's clicks to the server, and never as anyone else. Several invited people may share
// a browser, whose cookie is that of the last to open their link, so each has an outbox of their
// own under their tag. Without an invitation a browser is one voter, whose tag here is empty.

class Sender {
  static #SOMEONE_ELSE = gettext("This page is out of date: someone else now votes in this browser.");
  #notice = document.getElementById("uncounted");
  #url = this.#notice.dataset.url;
  #invitee = this.#notice.dataset.guest;
  #latestInviteeKey = `facemash guest ${this.#notice.dataset.contest} ${this.#notice.dataset.field}`;
  #refusal = "";
  #uncounted;
  /** Why the last click got no answer. */
  trouble = "";

  /** `answered(reply)` follows the answer to a click, and `changed()` any change of state. */
  constructor(answered = () => {}, changed = () => {}) {
    this.answered = answered;
    this.changed = () => {
      this.#uncounted.show(this.halted, this.outbox.entries.length);
      changed();
    };
    // An invitee's clicks follow their invitation to any new address of the contest.
    const name = this.#invitee || this.#url;
    this.#uncounted = new Uncounted(this.#notice, name, this.changed);
    this.outbox = new Outbox(name, (entry) => this.#send(entry), this.changed);

    withStorage((storage) => storage.setItem(this.#latestInviteeKey, this.#invitee));
    addEventListener("storage", ({ key }) => key === this.#latestInviteeKey && this.changed());

    // A last try for clicks under way. They also stay in the outbox for the next visit.
    addEventListener("pagehide", () => {
      if (this.halted) return;
      for (const { path, values } of this.outbox.entries) {
        navigator.sendBeacon(this.#url + path, new URLSearchParams({ ...values, ...this.#credentials() }));
      }
    });
  }

  /** Why this page can no longer speak for its voter, or "". */
  get halted() {
    const latest = withStorage((storage) => storage.getItem(this.#latestInviteeKey)) ?? this.#invitee;
    return latest === this.#invitee ? this.#refusal : Sender.#SOMEONE_ELSE;
  }

  /** One request through htmx. Resolves to `{ result, html }` or `{ result, message }`, if it was answered. */
  async request(method, address, values) {
    let xhr;
    const handler = (_, response) => (xhr = response.xhr);
    await htmx.ajax(method, address, { source: this.#notice, values, handler }).catch(() => {});
    const text = xhr?.responseText ?? "";
    const explained = xhr?.getResponseHeader("Content-Type")?.startsWith("text/plain");
    this.trouble = explained ? text : gettext("No connection.");

    const tally = new DOMParser().parseFromString(text, "text/html").getElementById("tally");
    if (tally?.dataset.guest === this.#invitee) return { result: tally.dataset.result, html: text };
    // An invitee can come back by their link. Anyone else whom the site has forgotten cannot.
    if (explained && xhr.status === 400 && !this.#invitee) return { result: "NOT_OURS", message: text };
    if (tally) this.#refusal = Sender.#SOMEONE_ELSE;
    else if (explained && [400, 403, 404].includes(xhr.status)) this.#refusal = text;
    // Anything else may be a proxy's error or a Wi-Fi sign-in page, and confirms nothing.
  }

  async #send(entry) {
    if (this.halted) return false;
    const reply = await this.request("POST", this.#url + entry.path, { ...entry.values, ...this.#credentials() });
    if (!reply) return false;
    this.#uncounted.record(entry, reply.result);
    this.answered(reply);
    return true;
  }

  #credentials() {
    const { field, value } = this.#notice.dataset;
    // Signing in from another tab changes the CSRF cookie, and with it what the server accepts.
    const cookie = field !== "voter" && document.cookie.match(/(?:^|; )csrftoken=(\w+)/);
    return { [field]: cookie ? cookie[1] : value };
  }
}
