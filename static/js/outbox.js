// Clicks that the server has not confirmed yet. They are sent in order, tried again until they
// get an answer, and kept across a reload. Sending one twice is harmless.

class Outbox {
  #retryTimer;
  #delay = 0;
  #sending = false;

  /** `send(entry)` resolves to whether the server gave its answer. `changed()` follows each try. */
  constructor(name, send, changed) {
    this.prefix = `facemash outbox ${name} `;
    this.send = send;
    this.changed = changed;
    this.entries = this.#stored((storage) =>
      Object.keys(storage)
        .filter((key) => key.startsWith(this.prefix))
        .map((key) => JSON.parse(storage.getItem(key)))
        .sort((a, b) => a.at - b.at),
    ) ?? [];
    addEventListener("online", () => this.flush());
  }

  get failing() {
    return this.#delay > 0;
  }

  add(entry) {
    entry.at = Date.now();
    this.entries.push(entry);
    this.#stored((storage) => storage.setItem(this.#key(entry), JSON.stringify(entry)));
    this.flush();
  }

  async flush() {
    if (this.#sending) return;
    clearTimeout(this.#retryTimer);
    this.#sending = true;
    while (this.entries.length) {
      const entry = this.entries[0];
      if (!(await this.send(entry))) {
        this.#delay = Math.min(2 * this.#delay || 500, 5000);
        this.#retryTimer = setTimeout(() => this.flush(), this.#delay);
        break;
      }
      this.#delay = 0;
      this.entries.shift();
      this.#stored((storage) => storage.removeItem(this.#key(entry)));
      this.changed();
    }
    this.#sending = false;
    this.changed();
  }

  // A key for each entry, so that two tabs never overwrite each other's.
  #key(entry) {
    return `${this.prefix}${entry.path} ${entry.values.ballot}`;
  }

  #stored(use) {
    try {
      return use(localStorage);
    } catch {
      // Storage is blocked in some iframes. The entries then last as long as the page.
    }
  }
}
