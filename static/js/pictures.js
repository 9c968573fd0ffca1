// Whether the ballots' pictures have arrived. Each choice with a picture says so in `data-picture`:
// "loading", "failed" or "ready". One that failed is asked for again, for as long as it is on the page.

class Pictures {
  #retryTimer;
  #delay = 0;

  /** `changed()` follows each picture's arrival or failure. */
  constructor(ballots, changed) {
    this.ballots = ballots;
    // These events do not bubble.
    for (const [type, state] of [["load", "ready"], ["error", "failed"]]) {
      const settle = ({ target }) => {
        if (!target.matches("img")) return;
        this.#mark(target, state);
        changed();
      };
      ballots.addEventListener(type, settle, { capture: true });
    }
    addEventListener("online", () => this.#retry());
  }

  /** Take on the pictures that are new to the page. */
  watch() {
    for (const image of this.ballots.querySelectorAll(".choice:not([data-picture]) img")) {
      this.#mark(image, !image.complete ? "loading" : image.naturalWidth ? "ready" : "failed");
      image.decode().catch(() => {});
    }
  }

  areReady(within) {
    return !within.querySelector("[data-picture=loading], [data-picture=failed]");
  }

  #mark(image, state) {
    const form = image.closest("form");
    image.closest(".choice").dataset.picture = state;
    // Unlike `disabled`, this keeps the keyboard's place.
    for (const button of form.querySelectorAll("[name=choice]:not([value=skip])")) {
      button.setAttribute("aria-disabled", !this.areReady(form));
    }
    if (this.areReady(this.ballots)) this.#delay = 0;
    if (state !== "failed" || this.#retryTimer) return;
    this.#delay = Math.min(2 * this.#delay || 500, 8000);
    this.#retryTimer = setTimeout(() => this.#retry(), this.#delay);
  }

  #retry() {
    clearTimeout(this.#retryTimer);
    this.#retryTimer = null;
    for (const image of this.ballots.querySelectorAll("[data-picture=failed] img")) {
      // Setting the address, even to itself, starts the load again, so one under way is left alone.
      if (image.complete) image.src = image.src;
    }
  }
}
