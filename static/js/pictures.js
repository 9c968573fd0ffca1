// Whether the ballots can be answered. Each choice or pane with a file says so in `data-picture`:
// "loading", "failed", "unplayed" or "ready".
// A picture that failed is asked for again, for as long as it is on the page.

class Pictures {
  static #NEEDED = ".choice img, .pane .pages img:first-child, .prompt .whole-picture img";
  #retryTimer;
  #delay = 0;

  /** `changed()` follows each picture's arrival or failure. */
  constructor(ballots, changed) {
    this.ballots = ballots;
    // These events do not bubble.
    for (const [type, state] of [["load", "ready"], ["error", "failed"]]) {
      const settle = ({ target }) => {
        if (!target.matches(Pictures.#NEEDED)) return;
        this.mark(target, state);
        changed();
      };
      ballots.addEventListener(type, settle, { capture: true });
    }
    addEventListener("online", () => this.#retry());
  }

  /** Take on the pictures that are new to the page. */
  watch() {
    for (const image of this.ballots.querySelectorAll(Pictures.#NEEDED)) {
      if (image.closest("[data-picture]")) continue;
      this.mark(image, !image.complete ? "loading" : image.naturalWidth ? "ready" : "failed");
      image.decode().catch(() => {});
    }
  }

  areReady(within) {
    return !within.querySelector("[data-picture]:not([data-picture=ready])");
  }

  /** `content` is a picture or a player. */
  mark(content, state) {
    const form = content.closest("form");
    content.closest(".choice, .pane, .prompt").dataset.picture = state;
    // Unlike `disabled`, this keeps the keyboard's place.
    for (const button of form.querySelectorAll("[name=choice]:not([value=skip])")) {
      button.setAttribute("aria-disabled", !this.areReady(form));
    }
    if (!this.ballots.querySelector("[data-picture=loading], [data-picture=failed]")) this.#delay = 0;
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
    for (const player of this.ballots.querySelectorAll("[data-picture=failed] :is(audio, video)")) player.load();
  }
}
