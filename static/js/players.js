// The ballots' sounds and videos. One plays at a time, unless two videos play in step.

class Players {
  static #DRIFT_SECONDS = 0.15;
  #inStep = [];
  #started = new WeakSet();

  /** `mark(player, state)` is told whether one of a pair has been started. */
  constructor(ballots, mark) {
    this.ballots = ballots;
    // These events do not bubble.
    const on = (type, listener) => {
      const forPlayers = ({ target }) => target.matches("audio, video") && listener(target);
      ballots.addEventListener(type, forPlayers, { capture: true });
    };
    this.tell = (player) => {
      if (!player.closest(".pane")) return;
      mark(player, player.error ? "failed" : this.#started.has(player) ? "ready" : "unplayed");
    };
    on("play", (player) => this.#play(player));
    on("playing", (player) => this.#started.add(player) && this.tell(player));
    on("error", this.tell);
    on("loadedmetadata", this.tell);
    on("pause", (player) => this.#pause(player));
    ballots.addEventListener("click", ({ target }) => {
      const sound = target.matches(".waveform") && target.nextElementSibling;
      if (sound) sound.paused ? sound.play().catch(() => {}) : sound.pause();
    });
    on("timeupdate", (player) => this.#keepInStep(player));
  }

  /** Take on those that are new to the page. */
  watch() {
    for (const player of this.ballots.querySelectorAll(".pane:not([data-picture]) :is(audio, video)")) this.tell(player);
    this.preload([...this.ballots.querySelectorAll(".ballot")]);
  }

  /** Those on show, and the next, so that Play starts at once. */
  preload(forms) {
    for (const form of forms.slice(0, 2)) {
      for (const player of form.querySelectorAll("audio, video")) player.preload = "auto";
    }
  }

  /** Both from the start, and silent, since two sounds at once would favour the louder. */
  playInStep(form) {
    this.#inStep = [...form.querySelectorAll(".pane video")];
    for (const video of this.#inStep) Object.assign(video, { currentTime: 0, muted: true }).play().catch(() => {});
  }

  #play(player) {
    const together = this.#inStep.includes(player) ? this.#inStep : [player];
    for (const other of this.ballots.querySelectorAll("audio, video")) if (!together.includes(other)) other.pause();
    // Left on a player that the pointer started, the focus would turn the arrow keys to seeking.
    if (!player.matches(":focus-visible")) player.blur();
  }

  #pause(player) {
    if (!this.#inStep.includes(player)) return;
    // The longer video plays on after the shorter has ended.
    if (player.ended && this.#inStep.some((video) => !video.paused)) return;
    for (const video of this.#inStep.splice(0)) Object.assign(video, { muted: false }).pause();
  }

  #keepInStep(player) {
    const [leader, follower] = this.#inStep;
    if (player !== leader || follower.seeking || follower.paused || leader.currentTime > follower.duration) return;
    if (Math.abs(leader.currentTime - follower.currentTime) > Players.#DRIFT_SECONDS) follower.currentTime = leader.currentTime;
  }
}
