// Clicks that the server has not confirmed yet. They are sent in order, tried again until they
// get an answer, and kept across a reload. Sending one twice is harmless.

class Outbox {
  #stored;
  #retryTimer;
  #delay = 0;
  #sending = false;

  /** `send(entry)` resolves to whether the server gave its answer. `changed()` follows each try. */
  constructor(name, send, changed) {
    this.send = send;
    this.changed = changed;
    this.#stored = new StoredMap(`outbox ${name}`, () => this.flush());
    addEventListener("online", () => this.flush());
  }

  get entries() {
    return this.#inOrder().map(([, entry]) => entry);
  }

  get failing() {
    return this.#delay > 0 && this.#stored.size > 0;
  }

  add(entry) {
    entry.at = Date.now();
    this.#stored.set([entry.path, ...Object.values(entry.values)].join(" "), entry);
    this.flush();
  }

  async flush() {
    if (this.#sending) return;
    clearTimeout(this.#retryTimer);
    this.#sending = true;
    while (this.#stored.size) {
      const [key, entry] = this.#inOrder()[0];
      if (!(await this.send(entry))) {
        this.#delay = Math.min(2 * this.#delay || 500, 5000);
        this.#retryTimer = setTimeout(() => this.flush(), this.#delay);
        break;
      }
      this.#delay = 0;
      this.#stored.delete(key);
      this.changed();
    }
    this.#sending = false;
    this.changed();
  }

  #inOrder() {
    return [...this.#stored].sort(([, a], [, b]) => a.at - b.at);
  }
}
