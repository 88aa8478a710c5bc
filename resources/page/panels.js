const MOST_RESULTS = 50;

/**
 * A string among the children becomes a text node, which is how a model's text stays text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag @param {string} className @param {(Node | string)[]} children
 */
function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Nothing if there are no entries. @param {string} heading @param {Node[]} entries */
function section(heading, entries) {
  return entries.length > 0 ? [element("h3", "", heading), ...entries] : [];
}

/** All that stands beside the picture. */
class Panels {
  /** @param {PageData} data @param {Sizes} sizes @param {(item: number) => void} visit */
  constructor(data, sizes, visit) {
    this.data = data;
    this.sizes = sizes;
    this.visit = visit;
    /** @type {(() => void)[]} */
    this.sliderUpdates = [];
  }

  /** @param {Place} place */
  link({ name, item }) {
    if (item === null) return element("span", "muted", name);
    const button = element("button", "link", name);
    button.addEventListener("click", () => this.visit(item));
    return button;
  }

  /** @param {Span[]} spans */
  typeLine(spans) {
    const line = element("div", "mono");
    for (const span of spans) line.appendChild(element("span", "", this.sizes.textOf(span))).style.color = span[1];
    return line;
  }

  /** @param {() => void} onChange */
  showSliders(onChange) {
    const rows = this.data.symbols.flatMap((symbol, position) =>
      symbol.slider ? [this.sliderRow(symbol, symbol.slider, position, onChange)] : [],
    );
    byId("sliders").append(...section("Sizes", rows));
  }

  /** @param {SizeSymbol} symbol @param {Slider} slider @param {number} position @param {() => void} onChange */
  sliderRow(symbol, { steps, demand }, position, onChange) {
    const field = Object.assign(element("input", "mono"), { type: "text", inputMode: "numeric", value: symbol.value });
    const range = Object.assign(element("input", ""), { type: "range", min: "0", max: String(steps.length - 1) });
    field.setAttribute("aria-label", symbol.name);
    range.setAttribute("aria-label", `${symbol.name}, as a slider`);
    range.style.accentColor = symbol.color;
    range.disabled = steps.length < 2;
    const update = () => {
      field.value = String(this.sizes.chosen[position]);
      range.value = String(steps.filter((step) => step < Number(field.value)).length);
    };
    const apply = (/** @type {number | string} */ value) => {
      this.sizes.set(position, BigInt(value));
      for (const each of this.sliderUpdates) each();
      onChange();
    };
    range.addEventListener("input", () => apply(steps[Number(range.value)]));
    field.addEventListener("change", () => (/^\s*\d{1,18}\s*$/.test(field.value) ? apply(field.value) : update()));
    this.sliderUpdates.push(update);
    update();
    const name = element("b", "", symbol.name);
    name.style.color = symbol.color;
    return element("div", "entry", element("div", "row", name, field), range, element("div", "muted", demand));
  }

  /** @param {PageData["findings"][number]} finding */
  findingEntry({ severity, rule, message, advice, places }) {
    const heading = element("div", "muted", element("b", severity, severity), ` · ${rule}`);
    const links = places.map((place) => element("div", "", this.link(place)));
    return element("div", "entry", heading, message, element("div", "muted", advice), ...links);
  }

  /** Findings and colours were worked out once, so they say at which sizes. */
  showLists() {
    const { findings, notes, legend, sizes } = this.data;
    const caveat = this.sizes.haveMoved() ? [element("p", "muted", `These are for ${sizes}.`)] : [];
    const listed = (/** @type {Node[]} */ entries) => (entries.length > 0 ? [...caveat, ...entries] : []);
    const noteEntries = notes.map(({ place, text, isBookmark }) => {
      const remark = text ? [element("div", "remark", text)] : [];
      return element("div", "entry", isBookmark ? "★ " : "", this.link(place), ...remark);
    });
    const swatches = legend.entries.map(([name, color]) => {
      const swatch = element("span", "swatch");
      swatch.style.background = color;
      return element("div", "", swatch, name);
    });
    byId("findings").replaceChildren(...section("Findings", listed(findings.map((each) => this.findingEntry(each)))));
    byId("notes").replaceChildren(...section("Notes", noteEntries));
    byId("legend").replaceChildren(...section(legend.heading, listed(swatches)));
  }

  /** Returns the items that have every word of the query. @param {string} query */
  search(query) {
    const { items, values, leftOut } = this.data;
    const words = query.toLowerCase().split(/\s+/).filter(Boolean);
    const hits = [...items.keys()].filter((position) => {
      const { name, kind, gives = [] } = items[position];
      const text = [name, kind, ...gives.map(([, value]) => values[value][0])].join(" ").toLowerCase();
      return words.length > 0 && words.every((word) => text.includes(word));
    });
    const rows = hits.slice(0, MOST_RESULTS).map((item) => {
      const { name, kind } = items[item];
      return element("div", "entry", this.link({ name, item }), element("div", "muted", kind));
    });
    const remarks = [
      hits.length === 0 && "Nothing matches.",
      hits.length > MOST_RESULTS && `There are ${hits.length - MOST_RESULTS} more. Enter steps through all of them.`,
      leftOut > 0 && `This page has no room for ${leftOut} further nodes or tensors, so it cannot find those.`,
    ].flatMap((text) => (text ? [element("p", "muted", text)] : []));
    byId("results").replaceChildren(...(words.length > 0 ? section("Results", [...rows, ...remarks]) : []));
    return hits;
  }

  /** Its name leads to the item at its other end. @param {Operand} operand @param {"takes" | "gives"} otherEnd */
  operandEntry([role, value], otherEnd) {
    const [name, type] = this.data.values[value];
    const { sizes, symbolic } = this.data.types[type];
    const other = this.data.items.findIndex((item) => !item.isBlock && item[otherEnd]?.some(([, id]) => id === value));
    const title = element("div", "muted", role ? `${role} ` : "", this.link({ name, item: other < 0 ? null : other }));
    return element("div", "entry", title, this.typeLine(sizes), symbolic ? this.typeLine(symbolic) : "");
  }

  /** The model's own inputs and outputs if there is no item. @param {number | null} position */
  describe(position) {
    byId("details").replaceChildren(...(position === null ? this.overview() : this.details(position)));
  }

  overview() {
    const ends = (/** @type {string} */ kind) => this.data.items.filter((item) => item.kind === kind && !item.isBlock);
    const inputs = ends("input").flatMap((item) => item.gives ?? []);
    const outputs = ends("output").flatMap((item) => item.takes ?? []);
    return [
      element("p", "muted", "Click a box for its details. Drag to move, and hold Ctrl and scroll to zoom."),
      ...section("Inputs", inputs.map((operand) => this.operandEntry(operand, "gives"))),
      ...section("Outputs", outputs.map((operand) => this.operandEntry(operand, "takes"))),
    ];
  }

  /** @param {number} position */
  details(position) {
    const { kind, name, about, isHidden, cost, takes = [], gives = [], facts = [], source } = this.data.items[position];
    const notes = this.data.notes.filter((note) => note.place.item === position && note.text);
    const findings = this.data.findings.filter((finding) => finding.places.some((place) => place.item === position));
    const amount = cost === undefined ? "" : this.sizes.costText(cost);
    const costs = amount && cost !== undefined ? [element("p", "", `${amount} · ${this.sizes.share(cost)}`)] : [];
    const factRows = facts.map(([key, text]) => element("div", "row", element("span", "muted", key), text));
    return [
      element("h2", "", kind),
      element("p", "", name),
      element("p", "muted", about ?? "", isHidden ? " It is inside the marked block." : ""),
      ...notes.map((note) => element("div", "remark", note.text)),
      ...findings.map((finding) => element("p", finding.severity, finding.message)),
      ...section("Inputs", takes.map((operand) => this.operandEntry(operand, "gives"))),
      ...section("Outputs", gives.map((operand) => this.operandEntry(operand, "takes"))),
      ...section("Cost", costs),
      ...section("Attributes", factRows),
      ...section("Source", source ? [element("p", "mono", source)] : []),
    ];
  }
}
