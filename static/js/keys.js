// Which keys the voting page may take. One that is meant for something else must cast no vote.

class Keys {
  static #ALWAYS = { arrowleft: "left", arrowright: "right", t: "tie", b: "both_bad", s: "skip", u: "undo" };
  static #BESIDE = { ...Keys.#ALWAYS, arrowdown: "tie" };
  static #STACKED = { ...Keys.#ALWAYS, arrowup: "left", arrowdown: "right" };
  #embedded = document.body.matches(".embedded");
  #inView = true;

  constructor(ballots) {
    this.ballots = ballots;
    new IntersectionObserver((changes) => (this.#inView = changes.at(-1).isIntersecting)).observe(ballots);
  }

  /** A choice or "undo", or nothing if the key is not ours. */
  actionOf(event) {
    const key = event.key.toLowerCase();
    if (!this.#inView || event.altKey || event.ctrlKey || event.metaKey) return;
    // One click leaves the focus in an embed for good, while its reader moves on to the page around it.
    if (this.#embedded && !document.querySelector(":hover, :focus-visible")) return;
    if (key.startsWith("arrow") && (event.shiftKey || this.#scrolls(event.target, /up|down/.test(key)))) return;
    const [first, second] = this.ballots.querySelectorAll(".ballot .side");
    // Whoever presses these over a text means to scroll it.
    if (/arrow(up|down)/.test(key) && first?.parentElement.querySelector(".pane")) return;
    return (first && first.offsetTop < second.offsetTop ? Keys.#STACKED : Keys.#BESIDE)[key];
  }

  #scrolls(focused, upright) {
    // An embed cannot see the page around it, which nearly always scrolls.
    if ((upright && this.#embedded) || visualViewport.scale > 1) return true;
    for (let box = focused; box; box = box.parentElement) {
      const overflows = upright ? box.scrollHeight > box.clientHeight : box.scrollWidth > box.clientWidth;
      if (overflows && (!box.parentElement || getComputedStyle(box).overflow === "auto")) return true;
    }
    return false;
  }
}
