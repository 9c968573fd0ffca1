// Which keys the voting page may take. One that is meant for something else must cast no vote.

class Keys {
  static #ACTIONS = { arrowleft: "left", arrowright: "right", arrowdown: "tie", t: "tie", s: "skip", u: "undo" };
  #embedded = document.body.matches(".embedded");
  #inView = true;

  constructor(ballots) {
    new IntersectionObserver((changes) => (this.#inView = changes.at(-1).isIntersecting)).observe(ballots);
  }

  /** A choice or "undo", or nothing if the key is not ours. */
  actionOf(event) {
    const key = event.key.toLowerCase();
    if (!this.#inView || event.altKey || event.ctrlKey || event.metaKey) return;
    // One click leaves the focus in an embed for good, while its reader moves on to the page around it.
    if (this.#embedded && !document.querySelector(":hover, :focus-visible")) return;
    if (key.startsWith("arrow") && (event.shiftKey || this.#scrolls(event.target, key === "arrowdown"))) return;
    return Keys.#ACTIONS[key];
  }

  #scrolls(focused, down) {
    // An embed cannot see the page around it, which nearly always scrolls down.
    if ((down && this.#embedded) || visualViewport.scale > 1) return true;
    for (let box = focused; box; box = box.parentElement) {
      const overflows = down ? box.scrollHeight > box.clientHeight : box.scrollWidth > box.clientWidth;
      if (overflows && (!box.parentElement || getComputedStyle(box).overflow === "auto")) return true;
    }
    return false;
  }
}
