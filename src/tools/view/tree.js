// Pans, zooms, searches and colours the passive tree.
/* exported element, PassiveTree */

/** In pixels: a letter of a name, and its line. */
const [LETTER, LINE] = [6.8, 15];
/** Names that have room are chosen in this order. Unallocated ones wait until a pixel is this few units. */
const [PRECEDENCE, CLOSE_UP] = [[".keystone:not(.free)", ".added", ".refunded", ":not(.free)"], 14];
const [NARROWEST, WIDEST] = [900, 80000];
/** In pixels. */
const REACH = 18;

/**
 * @template {Element} T
 * @param {string} id
 * @param {new () => T} type
 * @returns {T}
 */
function element(id, type) {
  const found = document.getElementById(id);
  if (found instanceof type) return found;
  throw new Error(`The page has no ${id}.`);
}

/** @typedef {{ circle: SVGCircleElement, x: number, y: number, text: string }} Passive */

class PassiveTree {
  /** @param {PassiveTree} [earlier] The one that it replaces, whose view it keeps. */
  constructor(earlier) {
    this.map = element("map", SVGSVGElement);
    this.tip = element("tip", HTMLElement);
    this.search = element("search", HTMLInputElement);
    this.colours = element("colours", HTMLSelectElement);
    /** @type {Passive[]} */
    this.passives = [...this.map.querySelectorAll("circle")].map((circle) => {
      const text = circle.textContent ?? "";
      // The browser would show the title over our own tip.
      circle.replaceChildren();
      return { circle, x: circle.cx.baseVal.value, y: circle.cy.baseVal.value, text };
    });
    /** @type {Passive[]} */
    this.matches = [];
    /** @type {Record<string, number[] | undefined>} */
    this.worths = {};
    this.visited = -1;
    this.listen();
    if (earlier) this.takeOver(earlier);
    else this.centre();
    this.colour();
    new ResizeObserver(() => this.rescale()).observe(this.map);
  }

  /** @param {PassiveTree} earlier */
  takeOver(earlier) {
    this.map.setAttribute("viewBox", earlier.map.getAttribute("viewBox") ?? "");
    [this.search.value, this.colours.value] = [earlier.search.value, earlier.colours.value];
    this.find();
  }

  get view() {
    return this.map.viewBox.baseVal;
  }

  /** The tree's units in a pixel. */
  get unit() {
    return 1 / (this.map.getScreenCTM()?.a || 1);
  }

  listen() {
    const { map, search } = this;
    map.addEventListener("pointerdown", (event) => {
      map.setPointerCapture(event.pointerId);
      this.point(event);
    });
    map.addEventListener("pointermove", (event) => {
      if (map.hasPointerCapture(event.pointerId)) this.pan(-event.movementX, -event.movementY);
      else this.point(event);
    });
    map.addEventListener("pointerleave", (event) => event.pointerType === "mouse" && this.describe());
    // Until the tree has been clicked, the wheel scrolls the page.
    map.addEventListener("wheel", (event) => {
      if (document.activeElement !== map && !event.ctrlKey) return;
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.2 : 1 / 1.2, this.placeOf(event));
    });
    map.addEventListener("keydown", (event) => {
      /** @type {Record<string, (() => void) | undefined>} */
      const keys = {
        ArrowLeft: () => this.pan(-60, 0),
        ArrowRight: () => this.pan(60, 0),
        ArrowUp: () => this.pan(0, -60),
        ArrowDown: () => this.pan(0, 60),
        "+": () => this.zoom(1 / 1.4),
        "=": () => this.zoom(1 / 1.4),
        "-": () => this.zoom(1.4),
        Escape: () => this.describe(),
      };
      if (event.ctrlKey || event.metaKey || event.altKey || !keys[event.key]) return;
      event.preventDefault();
      keys[event.key]?.();
    });
    search.addEventListener("input", () => this.find());
    search.addEventListener("keydown", (event) => event.key === "Enter" && this.visitNext());
    element("zoom-in", HTMLElement).addEventListener("click", () => this.zoom(1 / 1.5));
    element("zoom-out", HTMLElement).addEventListener("click", () => this.zoom(1.5));
    element("zoom-all", HTMLElement).addEventListener("click", () => {
      map.setAttribute("viewBox", map.dataset.whole ?? "");
      this.rescale();
    });
  }

  /** @param {MouseEvent} event */
  placeOf(event) {
    return new DOMPoint(event.clientX, event.clientY).matrixTransform(this.map.getScreenCTM()?.inverse());
  }

  /** Keeps the names at one size on the screen, and shows those that have room. */
  rescale() {
    const { map, unit } = this;
    map.style.setProperty("--unit", String(unit));
    const kinds = unit < CLOSE_UP ? [...PRECEDENCE, ".free"] : PRECEDENCE;
    const names = new Set(kinds.flatMap((kind) => [...map.querySelectorAll(`text${kind}`)]));
    /** @type {{ x: number, y: number, half: number }[]} */
    const placed = [];
    map.querySelectorAll(".has-room").forEach((name) => name.classList.remove("has-room"));
    for (const name of names) {
      const [x, y] = ["x", "y"].map((axis) => Number(name.getAttribute(axis)) / unit);
      const half = (LETTER * (name.textContent ?? "").length) / 2;
      if (placed.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < LINE)) continue;
      placed.push({ x, y, half });
      name.classList.add("has-room");
    }
  }

  /** Shifts the view so as to show as little as may be of the void beside the tree. */
  centre() {
    const [left, , width] = (this.map.dataset.whole ?? "").split(" ").map(Number);
    const half = Math.min(this.map.clientWidth * this.unit, width) / 2;
    const middle = Math.min(Math.max(this.view.x + this.view.width / 2, left + half), left + width - half);
    if (half > 0) this.view.x = middle - this.view.width / 2;
  }

  /**
   * @param {number} across In pixels.
   * @param {number} down
   */
  pan(across, down) {
    const { view, unit } = this;
    [view.x, view.y] = [view.x + across * unit, view.y + down * unit];
    if (across || down) this.describe();
  }

  /**
   * @param {number} factor Above 1 shows more.
   * @param {{ x: number, y: number }} [fixed] The point that stays where it is.
   */
  zoom(factor, fixed) {
    const { view } = this;
    const { x, y } = fixed ?? { x: view.x + view.width / 2, y: view.y + view.height / 2 };
    const by = Math.min(Math.max(view.width * factor, NARROWEST), WIDEST) / view.width;
    Object.assign(view, {
      x: x + (view.x - x) * by,
      y: y + (view.y - y) * by,
      width: view.width * by,
      height: view.height * by,
    });
    this.rescale();
    this.describe();
  }

  /** @param {MouseEvent} event */
  point(event) {
    const [{ x, y }, unit] = [this.placeOf(event), this.unit];
    const distance = (/** @type {Passive} */ one) => Math.hypot(one.x - x, one.y - y);
    const nearest = this.passives.reduce((best, one) => (distance(one) < distance(best) ? one : best));
    this.describe(distance(nearest) < REACH * unit + nearest.circle.r.baseVal.value ? nearest : undefined);
  }

  /** @param {Passive} [passive] Without one, hides the tip. */
  describe(passive) {
    const { tip, map } = this;
    tip.hidden = !passive;
    if (!passive) return;
    const worth = this.worths[passive.circle.dataset.id ?? ""];
    const percent = (/** @type {number} */ value) => `${value > 0 ? "+" : ""}${value}%`;
    tip.textContent =
      passive.text + (worth ? `\nWorth ${percent(worth[0])} damage and ${percent(worth[1])} hit pool` : "");
    const [frame, at] = [map.getBoundingClientRect(), passive.circle.getBoundingClientRect()];
    const below = at.bottom - frame.top + 10;
    tip.style.left = `${Math.max(4, Math.min(at.left - frame.left, frame.width - tip.offsetWidth - 4))}px`;
    tip.style.top = `${below + tip.offsetHeight < frame.height ? below : Math.max(4, at.top - frame.top - tip.offsetHeight - 10)}px`;
  }

  /** Marks the passives that have every word. Those with the words in their name are visited first. */
  find() {
    const words = this.search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const has = (/** @type {string} */ text) =>
      words.length > 0 && words.every((word) => text.toLowerCase().includes(word));
    const isNamed = (/** @type {Passive} */ one) => Number(has(one.text.split("\n")[0]));
    this.matches = this.passives.filter((one) => one.circle.classList.toggle("match", has(one.text)));
    this.matches.reverse().sort((a, b) => isNamed(b) - isNamed(a));
    this.visited = -1;
    element("found", HTMLElement).textContent = words.length > 0 ? `${this.matches.length} found` : "";
  }

  visitNext() {
    if (this.matches.length === 0) return;
    this.visited = (this.visited + 1) % this.matches.length;
    const { view } = this;
    const match = this.matches[this.visited];
    this.zoom(Math.min(1, 6 / this.unit));
    [view.x, view.y] = [match.x - view.width / 2, match.y - view.height / 2];
    this.describe(match);
    element("found", HTMLElement).textContent = `${this.visited + 1} of ${this.matches.length}`;
  }

  /** Shows the heat map, if one is chosen and its figures are there. */
  colour() {
    const heat = element("heat", HTMLElement);
    this.worths = JSON.parse(heat.dataset.worths ?? "{}");
    const isHot = this.colours.value !== "" && heat.dataset.worths !== undefined;
    this.map.classList.toggle("hot", isHot);
    if (!isHot) return;
    const worthOf = (/** @type {Passive} */ one) =>
      this.worths[one.circle.dataset.id ?? ""]?.[Number(this.colours.value)] ?? 0;
    // A few keystones would otherwise leave all else dark.
    const gains = this.passives
      .map(worthOf)
      .filter((worth) => worth > 0)
      .sort((a, b) => b - a);
    const brightest = gains[Math.floor(gains.length / 30)] ?? 1;
    for (const one of this.passives) {
      one.circle.style.setProperty("--heat", String(Math.sqrt(Math.min(1, Math.max(0, worthOf(one)) / brightest))));
    }
    element("found", HTMLElement).textContent = heat.textContent;
  }
}
