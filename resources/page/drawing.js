const MARKS_PER_TILE = 150;
const TEXT_ZOOM = 0.3;
const MONO_ADVANCE = 0.6;

/** @param {string} id */
function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} tag @param {Record<string, string | number | undefined>} attributes */
function svgElement(tag, attributes) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined) made.setAttribute(name, String(value));
  }
  return made;
}

/**
 * A run of marks. The painter works along the graph, so they lie close together, and a tile has elements only while it
 * is in view. That keeps a large graph as quick as a small one.
 * @typedef {{ first: number, end: number, extent: Extent, group: SVGElement }} Tile
 */

/** The picture, and the camera on it. */
class Drawing {
  /** @param {PageData} data @param {Sizes} sizes @param {(x: number, y: number) => void} onClick */
  constructor(data, sizes, onClick) {
    this.data = data;
    this.sizes = sizes;
    this.picture = byId("picture");
    this.zoom = 1;
    this.left = 0;
    this.top = 0;
    /** @type {Tile[]} */
    this.tiles = [];
    for (let first = 0; first < data.marks.length; first += 3 * MARKS_PER_TILE) this.addTile(first);
    this.followPointers(onClick);
    this.followWheelAndKeys();
    window.addEventListener("resize", () => this.show());
  }

  /** @param {number} first */
  addTile(first) {
    const { marks, figures } = this.data;
    const end = Math.min(first + 3 * MARKS_PER_TILE, marks.length);
    /** @type {Extent} */
    const extent = [Infinity, Infinity, -Infinity, -Infinity];
    for (let at = first; at < end; at += 3) {
      const own = figures[marks[at + 2]].extent;
      for (const axis of [0, 1]) {
        extent[axis] = Math.min(extent[axis], marks[at + axis] + own[axis]);
        extent[axis + 2] = Math.max(extent[axis + 2], marks[at + axis] + own[axis + 2]);
      }
    }
    this.tiles.push({ first, end, extent, group: byId("marks").appendChild(svgElement("g", {})) });
  }

  /** @param {Tile} tile */
  fill(tile) {
    const { marks, figures } = this.data;
    for (let at = tile.first; at < tile.end; at += 3) {
      const figure = figures[marks[at + 2]];
      const made = "spans" in figure ? this.text(figure) : this.shape(figure);
      made.setAttribute("transform", `translate(${marks[at]} ${marks[at + 1]})`);
      tile.group.append(made);
    }
  }

  /** @param {ShapeFigure} figure */
  shape({ outline, fill, stroke, width }) {
    return svgElement("path", { d: outline, fill: fill ?? "none", stroke, "stroke-width": width });
  }

  /** @param {TextFigure} figure */
  text(figure) {
    const text = svgElement("text", {
      class: figure.isMono ? "mono" : undefined,
      "font-size": figure.height,
      "font-weight": figure.isBold ? 600 : undefined,
      "text-anchor": figure.endsHere ? "end" : undefined,
    });
    for (const span of figure.spans) {
      text.appendChild(svgElement("tspan", { fill: span[1] })).textContent = this.sizes.textOf(span);
    }
    // A number can outgrow the room that the layout kept for it. It is squeezed, never cut.
    if (figure.room && (text.textContent ?? "").length * figure.height * MONO_ADVANCE > figure.room + 0.5) {
      text.setAttribute("textLength", String(figure.room));
      text.setAttribute("lengthAdjust", "spacingAndGlyphs");
    }
    return text;
  }

  show() {
    const right = this.left + this.picture.clientWidth / this.zoom;
    const bottom = this.top + this.picture.clientHeight / this.zoom;
    byId("camera").setAttribute("transform", `scale(${this.zoom}) translate(${-this.left} ${-this.top})`);
    this.picture.classList.toggle("far", this.zoom < TEXT_ZOOM);
    for (const tile of this.tiles) {
      const { extent, group } = tile;
      const isInView = extent[0] <= right && extent[2] >= this.left && extent[1] <= bottom && extent[3] >= this.top;
      if (!isInView) group.replaceChildren();
      else if (!group.hasChildNodes()) this.fill(tile);
    }
  }

  /** For other sizes. */
  redraw() {
    for (const tile of this.tiles) tile.group.replaceChildren();
    this.show();
  }

  /** @param {number} x @param {number} y */
  centreOn(x, y) {
    this.left = x - this.picture.clientWidth / 2 / this.zoom;
    this.top = y - this.picture.clientHeight / 2 / this.zoom;
    this.show();
  }

  fittingZoom() {
    const [width, height] = this.data.size;
    return Math.min(1, this.picture.clientWidth / width, this.picture.clientHeight / height);
  }

  fit() {
    this.zoom = this.fittingZoom();
    this.centreOn(this.data.size[0] / 2, this.data.size[1] / 2);
  }

  /** All of the graph if its text can then be read, and otherwise its start. */
  start() {
    const readableZoom = 0.8;
    const first = this.data.items.find((item) => !item.isBlock && item.box)?.box;
    if (this.fittingZoom() >= readableZoom) return this.fit();
    this.zoom = 0.9;
    const [x, y] = [this.picture.clientWidth, this.picture.clientHeight].map((length, axis) => {
      const half = length / 2 / this.zoom;
      const whole = this.data.size[axis];
      const wanted = first ? first[axis] + first[axis + 2] / 2 : 0;
      return whole <= 2 * half ? whole / 2 : Math.min(Math.max(wanted, half), whole - half);
    });
    this.centreOn(x, y);
  }

  /** Around a point of the view. @param {number} factor */
  zoomBy(factor, x = this.picture.clientWidth / 2, y = this.picture.clientHeight / 2) {
    const zoom = Math.min(4, Math.max(this.fittingZoom() / 2, this.zoom * factor));
    this.left += x / this.zoom - x / zoom;
    this.top += y / this.zoom - y / zoom;
    this.zoom = zoom;
    this.show();
  }

  /** @param {number} x @param {number} y */
  panBy(x, y) {
    this.left += x / this.zoom;
    this.top += y / this.zoom;
    this.show();
  }

  /** @param {Box | undefined} box */
  ring(box) {
    const ring = byId("ring");
    ring.setAttribute("display", box ? "inline" : "none");
    if (!box) return;
    const around = { x: box[0] - 3, y: box[1] - 3, width: box[2] + 6, height: box[3] + 6 };
    for (const [name, value] of Object.entries(around)) ring.setAttribute(name, String(value));
  }

  /** Of a box that is larger than the view, it shows the start. @param {Box} box */
  reveal([x, y, width, height]) {
    this.zoom = Math.max(this.zoom, 0.9);
    const tallest = (0.9 * this.picture.clientHeight) / this.zoom;
    this.centreOn(x + width / 2, y + Math.min(height, tallest) / 2);
  }

  /** @param {MouseEvent} event */
  pointOf(event) {
    const corner = this.picture.getBoundingClientRect();
    return { x: event.clientX - corner.left, y: event.clientY - corner.top };
  }

  /** One pointer pans, and two pinch. @param {(x: number, y: number) => void} onClick */
  followPointers(onClick) {
    /** @type {Map<number, { x: number, y: number }>} */
    const pointers = new Map();
    let travelled = 0;
    this.picture.addEventListener("pointerdown", (event) => {
      this.picture.setPointerCapture(event.pointerId);
      pointers.set(event.pointerId, this.pointOf(event));
      travelled = 0;
    });
    this.picture.addEventListener("pointermove", (event) => {
      const from = pointers.get(event.pointerId);
      if (!from) return;
      const to = this.pointOf(event);
      const other = [...pointers.values()].find((point) => point !== from);
      pointers.set(event.pointerId, to);
      travelled += Math.hypot(to.x - from.x, to.y - from.y);
      if (!other) return this.panBy(from.x - to.x, from.y - to.y);
      const [before, after] = [from, to].map((point) => Math.max(1, Math.hypot(point.x - other.x, point.y - other.y)));
      this.zoomBy(after / before, other.x, other.y);
    });
    this.picture.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
    this.picture.addEventListener("pointerup", (event) => {
      const { x, y } = this.pointOf(event);
      pointers.delete(event.pointerId);
      if (travelled < 5) onClick(this.left + x / this.zoom, this.top + y / this.zoom);
    });
  }

  followWheelAndKeys() {
    const onWheel = (/** @type {WheelEvent} */ event) => {
      event.preventDefault();
      const { x, y } = this.pointOf(event);
      const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
      if (event.ctrlKey || event.metaKey) this.zoomBy(Math.exp(-0.003 * pixels * event.deltaY), x, y);
      else this.panBy(pixels * event.deltaX, pixels * event.deltaY);
    };
    this.picture.addEventListener("wheel", onWheel, { passive: false });
    const actions = new Map([
      ["ArrowLeft", () => this.panBy(-80, 0)],
      ["ArrowRight", () => this.panBy(80, 0)],
      ["ArrowUp", () => this.panBy(0, -80)],
      ["ArrowDown", () => this.panBy(0, 80)],
      ["+", () => this.zoomBy(1.25)],
      ["=", () => this.zoomBy(1.25)],
      ["-", () => this.zoomBy(0.8)],
      [" ", () => this.fit()],
    ]);
    this.picture.addEventListener("keydown", (event) => {
      if (!event.ctrlKey && !event.metaKey) actions.get(event.key)?.();
    });
    byId("zoom-in").addEventListener("click", () => this.zoomBy(1.25));
    byId("zoom-out").addEventListener("click", () => this.zoomBy(0.8));
    byId("fit").addEventListener("click", () => this.fit());
  }
}
