// Shows one item by itself. A picture can be magnified and moved, by finger, mouse or keys. A text or
// pages scroll as usual, and the buttons make pages larger.

class Zoom {
  static #LARGEST = 8;
  static #TAP_PIXELS = 6;
  static #PANS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
  #pointers = new Map();
  #moved = 0;
  #image;
  // The picture's middle is at (x, y) from that of the screen.
  #place = { x: 0, y: 0, scale: 1 };

  constructor(dialog) {
    this.dialog = dialog;
    const view = (this.view = dialog.querySelector(".view"));
    view.addEventListener("pointerdown", (event) => {
      if (!this.#image) return;
      if (!this.#pointers.size) this.#moved = 0;
      view.setPointerCapture(event.pointerId);
      this.#pointers.set(event.pointerId, event);
    });
    view.addEventListener("pointermove", (event) => this.#drag(event));
    for (const type of ["pointerup", "pointercancel"]) {
      view.addEventListener(type, (event) => this.#pointers.delete(event.pointerId));
    }
    view.addEventListener("click", (event) => this.#tap(event));
    view.addEventListener("wheel", (event) => {
      if (!this.#image) return;
      event.preventDefault();
      // A trackpad's pinch arrives as a wheel with Ctrl, in much smaller steps.
      this.#move(Math.exp(-event.deltaY / (event.ctrlKey ? 100 : 400)), event);
    });
    for (const button of dialog.querySelectorAll("[data-factor]")) {
      const factor = Number(button.dataset.factor);
      button.addEventListener("click", () => (this.#image ? this.#move(factor) : this.#widen(factor)));
    }
    dialog.addEventListener("keydown", (event) => {
      const factor = { "+": 1.6, "=": 1.6, "-": 0.625 }[event.key];
      const [x, y] = Zoom.#PANS[event.key] ?? [0, 0];
      if (!this.#image || event.ctrlKey || event.metaKey || !(factor || x || y)) return;
      event.preventDefault();
      this.#move(factor ?? 1, undefined, 80 * x, 80 * y);
    });
  }

  /** Open on the item whose zoom `link` this is. */
  show(link) {
    const side = link.closest(".side, .prompt");
    const pane = side.querySelector(".pane > :is(.markdown, .pages)")?.cloneNode(true);
    const small = !pane && side.querySelector("img");
    this.view.classList.toggle("of-picture", Boolean(small));
    // Only what can take the focus scrolls by the keys.
    if (!small) this.view.tabIndex = 0;
    else this.view.removeAttribute("tabindex");
    // The ballot's own picture stands in until the large one has come, or if it never does.
    const image = (this.#image = small && Object.assign(new Image(), { alt: "", draggable: false }));
    if (image) {
      image.src = small.currentSrc || small.src;
      Object.assign(new Image(), { onload: () => (image.src = link.href), src: link.href });
    }
    const words = side.querySelector(".words")?.cloneNode(true);
    this.view.replaceChildren(...[image, words, pane].filter(Boolean));
    this.#place = { x: 0, y: 0, scale: 1 };
    this.#pointers.clear();
    this.view.style.removeProperty("--width");
    this.dialog.showModal();
    if (pane) this.view.focus();
    this.view.scrollTo(0, 0);
  }

  /** Pages grow about the middle of the screen. */
  #widen(factor) {
    const { view } = this;
    const scale = Math.min(Math.max(this.#place.scale * factor, 1), Zoom.#LARGEST / 2);
    const growth = scale / this.#place.scale;
    const [x, y] = [view.scrollLeft + view.clientWidth / 2, view.scrollTop + view.clientHeight / 2];
    this.#place.scale = scale;
    view.style.setProperty("--width", scale);
    view.scrollTo(x * growth - view.clientWidth / 2, y * growth - view.clientHeight / 2);
  }

  #drag(event) {
    const before = this.#pointers.get(event.pointerId);
    if (!before) return;
    this.#pointers.set(event.pointerId, event);
    const [x, y] = [event.x - before.x, event.y - before.y];
    this.#moved += Math.hypot(x, y);
    const other = [...this.#pointers.values()].find((each) => each !== event);
    if (!other) return this.#move(1, event, x, y);
    const gap = (from) => Math.hypot(from.x - other.x, from.y - other.y) || 1;
    const middle = { x: (before.x + other.x) / 2, y: (before.y + other.y) / 2 };
    this.#move(gap(event) / gap(before), middle, x / 2, y / 2);
  }

  #tap(event) {
    // The second half of a double click on Zoom is not meant for this.
    if (!this.#image || this.#moved > Zoom.#TAP_PIXELS || event.detail > 1) return;
    const [width, height] = this.#size();
    const isBeside = Math.abs(2 * event.x - innerWidth) > width || Math.abs(2 * event.y - innerHeight) > height;
    if (this.#place.scale > 1) this.#move(0);
    else if (isBeside) this.dialog.close();
    else this.#move(2.5, event);
  }

  /** Of the picture before it is magnified. */
  #size() {
    const { naturalWidth: width, naturalHeight: height } = this.#image;
    const fit = Math.min(innerWidth / width, innerHeight / height) || 0;
    return [width * fit || 0, height * fit || 0];
  }

  /** Magnify by `factor` about a point of the screen, then shift. No edge comes into the screen. */
  #move(factor, about = { x: innerWidth / 2, y: innerHeight / 2 }, byX = 0, byY = 0) {
    const old = this.#place;
    const scale = Math.min(Math.max(old.scale * factor, 1), Zoom.#LARGEST);
    const along = (from, point, by, size, screen) => {
      const offset = point - screen / 2;
      const slack = Math.max(0, (size * scale - screen) / 2);
      return Math.min(Math.max(offset + ((from - offset) * scale) / old.scale + by, -slack), slack);
    };
    const [width, height] = this.#size();
    const x = along(old.x, about.x, byX, width, innerWidth);
    const y = along(old.y, about.y, byY, height, innerHeight);
    this.#place = { x, y, scale };
    this.#image.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
    this.#image.classList.toggle("magnified", scale > 1);
  }
}
