// Tells the voter how many of their clicks were not counted, and why, until they dismiss it.

class Uncounted {
  static #REASONS = {
    ANSWERED_OTHERWISE: gettext("you had already answered that pair, and your first answer stands"),
    WITHDRAWN: gettext("the pair had been withdrawn"),
    NOT_OURS: gettext("the ballot was no longer valid"),
    CLOSED: gettext("voting had closed"),
  };
  #results;

  constructor(notice, name, changed) {
    this.notice = notice;
    // By ballot, so that a click that two tabs have sent is reported once.
    this.#results = new StoredMap(`uncounted ${name}`, changed);
    notice.querySelector(".dismiss").addEventListener("click", () => {
      for (const ballot of this.#results.keys()) this.#results.delete(ballot);
      changed();
    });
    notice.querySelector(".reload").addEventListener("click", () => location.reload());
  }

  /** Take note of the server's last word on a click. */
  record({ values: { ballot } }, result) {
    // A vote that is sent again after its undo arrived is called withdrawn, but nothing was lost.
    if (result === "UNDONE") this.#results.delete(ballot);
    const isFailure = result in Uncounted.#REASONS || result === "TOO_LATE";
    if (isFailure && !this.#results.has(ballot)) this.#results.set(ballot, result);
  }

  /** `halted` says why this page may send no more, if so, and `waiting` how many clicks it holds. */
  show(halted, waiting) {
    const lines = [];
    for (const [result, reason] of Object.entries(Uncounted.#REASONS)) {
      const count = [...this.#results.values()].filter((other) => other === result).length;
      const text = ngettext("%(count)s click was not counted: %(reason)s.", "%(count)s clicks were not counted: %(reason)s.", count);
      if (count) lines.push(interpolate(text, { count, reason }, true));
    }
    if ([...this.#results.values()].includes("TOO_LATE")) lines.push(gettext("It was too late to undo, so that answer stands."));
    if (halted) lines.push(halted);
    if (halted && waiting) {
      const text = ngettext(
        "%s click is not counted yet, but kept until the same voter is back in this browser.",
        "%s clicks are not counted yet, but kept until the same voter is back in this browser.",
        waiting,
      );
      lines.push(interpolate(text, [waiting]));
    }
    this.notice.hidden = !lines.length;
    this.notice.querySelector(".dismiss").hidden = Boolean(halted);
    this.notice.querySelector(".reload").hidden = !halted;
    // A screen reader reads it out whenever it is written.
    const [words, text] = [this.notice.querySelector("p"), lines.join(" ")];
    if (words.textContent !== text) words.textContent = text;
  }
}
