/** The sizes that the sliders have set, and all that follows from them. */
class Sizes {
  /** @param {PageData} data */
  constructor(data) {
    this.data = data;
    this.exported = data.symbols.map((symbol) => (symbol.value === undefined ? null : BigInt(symbol.value)));
    this.chosen = [...this.exported];
    /** @type {Map<number, bigint | null>} */
    this.known = new Map();
    /** @type {Set<number>} */
    this.touched = new Set();
    this.problem = this.findProblem();
  }

  /** @param {number} symbol @param {bigint} value */
  set(symbol, value) {
    this.chosen[symbol] = value;
    this.touched.add(symbol);
    this.known.clear();
    for (const [other, { slider }] of this.data.symbols.entries()) {
      if (!slider || this.touched.has(other)) continue;
      this.chosen[other] = this.evaluate(slider.follows) ?? this.chosen[other];
      this.known.clear();
    }
    this.problem = this.findProblem();
  }

  haveMoved() {
    return this.chosen.some((value, symbol) => value !== this.exported[symbol]);
  }

  /** @param {Expression} expression @returns {bigint | null} */
  evaluate(expression) {
    if (expression === null) return null;
    if (!this.known.has(expression)) {
      this.known.set(expression, null); // so that two symbols that equal each other cannot loop
      this.known.set(expression, this.sum(this.data.expressions[expression]));
    }
    return this.known.get(expression) ?? null;
  }

  /** @param {Term[]} terms */
  sum(terms) {
    let sum = 0n;
    for (const [coefficient, atoms] of terms) {
      let product = BigInt(coefficient);
      for (const atom of atoms) {
        const factor = this.factor(atom);
        if (factor === null) return null;
        product *= factor;
      }
      sum += product;
    }
    return sum;
  }

  /** @param {Atom} atom @returns {bigint | null} */
  factor(atom) {
    if (atom[0] === "symbol") {
      const equals = this.data.symbols[atom[1]].equals;
      return equals === undefined ? this.chosen[atom[1]] : this.evaluate(equals);
    }
    const a = this.evaluate(atom[1]);
    const b = this.evaluate(atom[2]);
    if (a === null || b === null) return null;
    if (atom[0] === "min") return a < b ? a : b;
    if (atom[0] === "max") return a > b ? a : b;
    if (b === 0n) return null;
    const roundedUp = a % b !== 0n && a < 0n !== b < 0n;
    return a / b - (roundedUp ? 1n : 0n);
  }

  /** Why the expressions do not hold at these sizes; empty if they do. @returns {string} */
  findProblem() {
    for (const [position, { name, slider }] of this.data.symbols.entries()) {
      const value = this.chosen[position];
      if (slider && value !== null && (value < BigInt(slider.least) || value > BigInt(slider.most)))
        return `${name} = ${value} is outside the range that this page was made for.`;
    }
    return this.data.demands.find((demand) => this.breaks(demand))?.message ?? "";
  }

  /** @param {Demand} demand */
  breaks(demand) {
    const a = this.evaluate(demand.a);
    const b = this.evaluate(demand.b);
    if (a === null || b === null) return false;
    const holds = {
      equal: a === b,
      unequal: a !== b,
      atLeast: a >= b,
      divisible: b === 0n ? a === 0n : a % b === 0n,
      broadcast: a === b || a === 1n || b === 1n,
    };
    return !holds[demand.test];
  }

  /** Null unless every part is known. @param {number} cost */
  multiplyAdds(cost) {
    if (this.problem) return null;
    let sum = 0n;
    for (const [expression, count] of this.data.costs[cost]) {
      const each = this.evaluate(expression);
      if (each === null) return null;
      sum += each * BigInt(count);
    }
    return Number(sum);
  }

  /** @param {number} cost */
  share(cost) {
    const part = this.multiplyAdds(cost);
    const whole = this.multiplyAdds(this.data.wholeCost);
    if (part === null || !whole) return "?%";
    const percent = (100 * part) / whole;
    return percent < 1 ? "<1%" : `${percent.toFixed(0)}%`;
  }

  /** "4.1 GMAC"; empty for what multiplies nothing or is unknown. @param {number} cost */
  costText(cost) {
    const count = this.multiplyAdds(cost);
    if (!count) return "";
    const power = Math.min(5, Math.floor(Math.log10(count) / 3));
    return `${Number((count / 1000 ** power).toPrecision(3))} ${["", "k", "M", "G", "T", "P"][power]}MAC`;
  }

  /** @param {Span} span */
  textOf([text, , meaning]) {
    if (!meaning || !this.haveMoved()) return text;
    if ("share" in meaning) return this.share(meaning.share);
    return String((this.problem ? null : this.evaluate(meaning.size)) ?? "?");
  }
}
