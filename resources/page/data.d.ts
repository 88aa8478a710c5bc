// What ui/web writes into a page. A plain number that stands for a record is its position in the list of that kind.

/** A position in `expressions`, or null for one that is unknown. */
type Expression = number | null;
type Atom = ["symbol", number] | ["div" | "min" | "max", Expression, Expression];
/** A coefficient and its factors. */
type Term = [string, Atom[]];
/** Multiply-adds, each with the number of nodes that have them. */
type Cost = [Expression, number][];
/** The text at the exported sizes, its colour, and what it stands for at other sizes. */
type Span = [string, string, ({ size: Expression } | { share: number })?];
/** Left, top, right and bottom. */
type Extent = [number, number, number, number];
/** Left, top, width and height. */
type Box = [number, number, number, number];
/** A role, and a position in `values`. */
type Operand = [string, number];

interface ShapeFigure {
  extent: Extent;
  outline: string;
  fill?: string;
  stroke?: string;
  width?: number;
}

interface TextFigure {
  extent: Extent;
  spans: Span[];
  height: number;
  room?: number;
  isMono?: boolean;
  isBold?: boolean;
  endsHere?: boolean;
}

interface Item {
  name: string;
  kind: string;
  box?: Box;
  isBlock?: boolean;
  /** It is inside a closed block, whose box it has. */
  isHidden?: boolean;
  about?: string;
  cost?: number;
  takes?: Operand[];
  gives?: Operand[];
  facts?: [string, string][];
  source?: string;
}

interface Slider {
  steps: number[];
  demand: string;
  /** What it keeps up with until the reader sets it. */
  follows: Expression;
  least: string;
  most: string;
}

interface SizeSymbol {
  name: string;
  color: string;
  value?: string;
  equals?: number;
  slider?: Slider;
}

interface Demand {
  test: "equal" | "unequal" | "atLeast" | "divisible" | "broadcast";
  a: Expression;
  b: Expression;
  message: string;
}

interface Place {
  name: string;
  item: number | null;
}

interface PageData {
  title: string;
  facts: string;
  sizes: string;
  colors: Record<string, string>;
  legend: { heading: string; entries: [string, string][] };
  size: [number, number];
  figures: (ShapeFigure | TextFigure)[];
  /** x, y and a figure, for each mark in turn. */
  marks: number[];
  items: Item[];
  leftOut: number;
  /** A name, and a position in `types`. */
  values: [string, number][];
  types: { sizes: Span[]; symbolic?: Span[] }[];
  findings: { severity: string; rule: string; message: string; advice: string; places: Place[] }[];
  notes: { place: Place; text: string; isBookmark: boolean }[];
  symbols: SizeSymbol[];
  demands: Demand[];
  expressions: Term[][];
  costs: Cost[];
  wholeCost: number;
}
