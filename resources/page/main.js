/** Ties the picture, the sizes and the panels together. */
class Page {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.sizes = new Sizes(data);
    this.panels = new Panels(data, this.sizes, (item) => this.visit(item));
    this.drawing = new Drawing(data, this.sizes, (x, y) => this.select(this.itemAt(x, y)));
    /** @type {number | null} */
    this.selected = null;
  }

  start() {
    const { colors, title, facts } = this.data;
    for (const [name, color] of Object.entries(colors)) document.documentElement.style.setProperty(`--${name}`, color);
    document.title = `${title} – Shapescope`;
    byId("title").textContent = title;
    byId("facts").textContent = facts;
    this.panels.showSliders(() => {
      this.showSizes();
      this.drawing.redraw();
    });
    this.followSearch();
    this.showSizes();
    this.drawing.start();
    byId("picture").focus();
  }

  showSizes() {
    byId("cost").textContent = this.sizes.costText(this.data.wholeCost);
    byId("problem").textContent = this.sizes.problem;
    byId("problem").hidden = !this.sizes.problem;
    this.panels.showLists();
    this.panels.describe(this.selected);
  }

  /** The smallest box around a point. @param {number} x @param {number} y */
  itemAt(x, y) {
    let found = null;
    let smallest = Infinity;
    for (const [position, { box, isHidden }] of this.data.items.entries()) {
      if (!box || isHidden || box[2] * box[3] >= smallest) continue;
      if (x < box[0] || y < box[1] || x > box[0] + box[2] || y > box[1] + box[3]) continue;
      found = position;
      smallest = box[2] * box[3];
    }
    return found;
  }

  /** @param {number | null} item */
  select(item) {
    this.selected = item;
    this.drawing.ring(item === null ? undefined : this.data.items[item].box);
    this.panels.describe(item);
  }

  /** @param {number} item */
  visit(item) {
    this.select(item);
    const box = this.data.items[item].box;
    if (box) this.drawing.reveal(box);
  }

  followSearch() {
    const field = /** @type {HTMLInputElement} */ (byId("search"));
    /** @type {number[]} */
    let hits = [];
    field.addEventListener("input", () => {
      hits = this.panels.search(field.value);
    });
    field.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && hits.length > 0)
        this.visit(hits[(hits.indexOf(this.selected ?? -1) + 1) % hits.length]);
    });
    document.addEventListener("keydown", (event) => {
      if (event.key === "Escape") this.select(null);
      // The browser's own search would see only the part of the picture that is in view.
      if (event.key !== "f" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      field.focus();
    });
  }
}

new Page(JSON.parse(byId("data").textContent ?? "")).start();
