// The voting page. It holds the next ballots ready, so a click shows the next pair at once
// while the vote goes through the outbox.
{
  const byId = (id) => document.getElementById(id);
  const [area, ballots, undoForm, dialog] = ["ballot-area", "ballots", "undo", "zoom"].map(byId);
  const undoButton = undoForm.querySelector("button");
  const tokenOf = (form) => form.elements.ballot.value;
  const forms = () => [...ballots.querySelectorAll(".ballot")];
  const messageLine = () => byId("tally").querySelector(".said");
  const heldTokens = () => byId("tally").dataset.held.split(" ").filter(Boolean);

  // A double click or a held key must not answer the next ballot too.
  const IGNORE_INPUT_MS = 200;
  const DOUBLE_CLICK_MS = 400;

  let shown = forms()[0];
  let shownAt = -Infinity;
  let undoTimer;
  let wantsBallots = false;
  let focusOn = null;
  let announcedNote;

  const sender = new Sender(answered, render);
  const outbox = sender.outbox;
  const keys = new Keys(ballots);
  const pictures = new Pictures(ballots, announceFailedPicture);
  const players = new Players(ballots, (pane, state) => pictures.mark(pane, state));
  const zoom = new Zoom(dialog);
  // Only the browser knows whether a text fits.
  const fitting = new ResizeObserver((changes) => {
    for (const { target: side } of changes) {
      const words = side.querySelector(".words");
      side.classList.remove("cut");
      side.classList.toggle("cut", words.scrollHeight > words.clientHeight + 1);
    }
  });

  function answered({ html, message }) {
    if (html) swapIn(html);
    else {
      messageLine().textContent = message;
      byId("judged").replaceChildren();
      wantsBallots = true;
    }
    announce(messageLine().textContent);
  }

  function swapIn(html) {
    // Every reply brings all the branches that hold.
    for (const branch of ballots.querySelectorAll(".branch")) branch.remove();
    htmx.swap(ballots, html, { swapStyle: "beforeend", settleDelay: 0 });
    tidy();
  }

  /** After a reply: keep one copy of each ballot that the server says we hold, in its order. */
  function tidy() {
    const held = heldTokens();
    const kept = new Map();
    for (const form of forms()) {
      if (held.includes(tokenOf(form)) && !kept.has(tokenOf(form))) kept.set(tokenOf(form), form);
      else form.remove();
    }
    const ordered = held.map((token) => kept.get(token)).filter(Boolean);
    if (forms().some((form, place) => form !== ordered[place])) ballots.append(...ordered);
    [...ballots.querySelectorAll(".ending")].slice(0, held.length ? undefined : -1).forEach((old) => old.remove());
    pictures.watch();
    players.watch();
    fitting.disconnect();
    for (const words of ballots.querySelectorAll(".words")) fitting.observe(words.closest(".side"));
  }

  async function fetchBallots() {
    wantsBallots = false;
    const message = messageLine().textContent;
    const reply = await sender.request("GET", location.href);
    if (reply?.html) swapIn(reply.html);
    messageLine().textContent = message;
    // After any other failure, rendering would only ask again at once.
    if (reply?.html || sender.halted) sender.changed();
  }

  function render() {
    const waiting = outbox.entries;
    const spent = waiting.map((entry) => entry.values.ballot);
    forms().filter((form) => spent.includes(tokenOf(form))).forEach((form) => form.remove());
    // Where the next ballot depends on the answer, the page holds a branch for each.
    for (const { path, values } of waiting) {
      const branch = path === "vote/" && ballots.querySelector(`.branch[data-after="${values.ballot}"][data-choices~="${values.choice.replace("both_bad", "tie")}"]`);
      if (branch && !spent.includes(tokenOf(branch))) Object.assign(branch, { className: "ballot", inert: false });
    }
    // A voter who sorts can undo one answer after another, and the server says which is next.
    const { undo } = byId("tally").dataset;
    if (undo !== undefined && !waiting.length) {
      undoForm.elements.ballot.value = undo;
      offerUndo(undo ? Number(area.dataset.undoSeconds) : 0);
    }
    area.classList.toggle("undoing", waiting.some((entry) => entry.path === "undo/"));
    area.classList.toggle("sending", waiting.length > 0);
    area.classList.toggle("failing", outbox.failing);
    area.inert = Boolean(sender.halted);
    if (area.inert) dialog.close();

    const note = byId("unconfirmed");
    const text = outbox.failing ? `${sender.trouble} ${unsaved(waiting.length)}` : saving(waiting.length);
    if (outbox.failing && note.textContent !== text) announce(text);
    note.textContent = text;
    note.hidden = !waiting.length || area.inert;

    const current = forms()[0] ?? ballots.querySelector(".ending");
    if (current && current !== shown) present(current);
    announceFailedPicture();
    const lacksBallots = !current && heldTokens().length > 0;
    if (!waiting.length && !area.inert && (wantsBallots || lacksBallots)) fetchBallots();
  }

  function saving(clicks) {
    return interpolate(ngettext("Saving %s click…", "Saving %s clicks…", clicks), [clicks]);
  }

  function unsaved(clicks) {
    const text = ngettext("%s click not saved yet. Trying again…", "%s clicks not saved yet. Trying again…", clicks);
    return interpolate(text, [clicks]);
  }

  function present(current) {
    shown = current;
    shownAt = performance.now();
    players.preload(forms());
    if (focusOn) (current.querySelector(`[value="${focusOn}"]`) ?? current).focus({ preventScroll: true });
    const names = [...current.querySelectorAll(".words b")].map((title) => title.textContent);
    if (current.matches(".ending")) announce(current.querySelector("h2").textContent);
    else announce(names.length === 2 ? interpolate(gettext("Next: %(one)s, or %(other)s"), { one: names[0], other: names[1] }, true) : gettext("Next pair"));
  }

  function announceFailedPicture() {
    const note = forms()[0]?.querySelector("[data-picture=failed] .if-failed");
    if (note && note !== announcedNote) announce(note.textContent);
    announcedNote = note;
  }

  function announce(text) {
    const announcer = byId("announcer");
    announcer.append(Object.assign(document.createElement("span"), { textContent: `${text} ` }));
    while (announcer.children.length > 3) announcer.firstChild.remove();
  }

  function offerUndo(seconds) {
    clearTimeout(undoTimer);
    undoButton.disabled = !seconds;
    undoTimer = setTimeout(() => (undoButton.disabled = true), 1000 * seconds);
  }

  function choose(choice, clicks = 0) {
    const form = forms()[0];
    const tooSoon = clicks > 1 ? DOUBLE_CLICK_MS : IGNORE_INPUT_MS;
    if (!form || area.matches(".undoing") || performance.now() - shownAt < tooSoon) return;
    if (!form.querySelector(`[name=choice][value=${choice}]`)) return;
    if (choice !== "skip" && !pictures.areReady(form)) return;
    // Whoever tabbed into the ballot stays in the next one, on the same button.
    const focused = form.querySelector(":focus-visible");
    focusOn = focused && (focused.value || "left");
    undoForm.elements.ballot.value = tokenOf(form);
    offerUndo(Number(area.dataset.undoSeconds));
    outbox.add({ path: "vote/", values: { ballot: tokenOf(form), choice } });
    render();
  }

  function undo() {
    if (undoButton.disabled) return;
    if (undoButton.matches(":focus-visible")) focusOn = "left";
    offerUndo(0);
    outbox.add({ path: "undo/", values: { ballot: tokenOf(undoForm) } });
    render();
  }

  area.addEventListener("click", (event) => {
    const target = event.target.closest("[name=choice], #undo button, .zoom, .whole-picture, .in-step");
    if (!target) return;
    event.preventDefault();
    // Left on a button that the pointer pressed, the focus would turn Space from scrolling to voting.
    if (event.detail) target.blur();
    if (target === undoButton) undo();
    else if (target.matches(".zoom, .whole-picture")) zoom.show(target);
    else if (target.matches(".in-step")) players.playInStep(target.form);
    else choose(target.value, event.detail);
  });

  // The second half of a double click that closes it would land on the ballot behind.
  dialog.addEventListener("click", () => (shownAt = performance.now()));

  addEventListener("keydown", (event) => {
    if (dialog.open || area.inert || event.target.matches("audio, video")) return;
    const action = keys.actionOf(event);
    if (action || event.repeat && event.key === "Enter") event.preventDefault();
    if (!action || event.repeat) return;
    if (action === "undo") undo();
    else choose(action);
  });

  addEventListener("beforeunload", (event) => {
    if (outbox.failing && !sender.halted) event.preventDefault();
  });

  // Back may bring the page out of the browser's memory, with ballots answered since.
  addEventListener("pageshow", (event) => {
    if (!event.persisted) return;
    wantsBallots = true;
    outbox.flush();
  });

  offerUndo(Number(area.dataset.undoLeft));
  tidy();
  render();
  outbox.flush();
}
