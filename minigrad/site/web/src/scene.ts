// The plain data that minigrad/lab/scene and minigrad/lab/controls.py produce.

export type Pair = [number, number];
export type Numbers = (number | null)[];

export interface Axis {
  label: string;
  limits: Pair;
  log: boolean;
  ticks: [number, string][];
}

interface Style {
  label: string | null;
  color: string;
  opacity: number;
  trace: boolean;
  frames: boolean;
}

type Shape<N, T> =
  | { kind: "line"; x: N; y: N; width: number; dash: boolean; dots: boolean }
  | { kind: "points"; x: N; y: N; size: number; symbol: PointSymbol }
  | { kind: "bars"; x: N; y: N; x2: N; y2: N }
  | { kind: "band"; x: N; y: N; y2: N }
  | { kind: "arrows"; x: N; y: N; x2: N; y2: N; width: number }
  | { kind: "text"; x: N; y: N; text: T; size: number; anchor: Anchor; dx: number; dy: number }
  | { kind: "guide"; x?: N; y?: N };

export type PointSymbol = "dot" | "ring" | "cross" | "star";
export type Anchor = "start" | "middle" | "end";

export type Field = Style & { x: Pair; y: Pair; z: Numbers[]; key: string } & (
    | { kind: "contours"; levels: number[] }
    | { kind: "heat"; scale: Axis; colors: string[] }
  );
export type Heat = Extract<Field, { kind: "heat" }>;
/** A mark as it stands at one step. */
export type Shown = Style & Shape<Numbers, string[]>;
export type Stroke = Style & Shape<Numbers | Numbers[], string[] | string[][]>;
export type Mark = Stroke | Field;

export interface Panel {
  title: string;
  x: Axis;
  y: Axis;
  aspect: number;
  equal: boolean;
  wide: boolean;
  axes: boolean;
  point: string | null;
  marks: Mark[];
}

export interface LegendEntry {
  label: string;
  kind: Mark["kind"];
  color: string;
  opacity: number;
  dash: boolean | null;
  symbol: PointSymbol | null;
}

export interface Steps {
  label: string;
  names: string[];
  first: number;
}

export interface Scene {
  panels: Panel[];
  columns: number;
  legend: LegendEntry[];
  notes: string[];
  steps: Steps | null;
}

export type Control = { label: string } & (
  | { kind: "slider"; value: number; values: number[]; names: string[] }
  | { kind: "choice"; value: string; options: string[] }
  | { kind: "toggle"; value: boolean; color: string | null }
  | { kind: "point"; value: Pair; x: Pair; y: Pair; names: [string, string] }
);
export type Value = Control["value"];
export type Values = Record<string, Value>;

/** `Figure.spec()`. A figure that a cell has just made has no module. */
export interface Spec {
  module?: string;
  caption: string;
  alt: string;
  controls: Record<string, Control>;
  scene: Scene;
}

export const isField = (mark: Mark): mark is Field => "key" in mark;
export const isHeat = (mark: Mark): mark is Heat => mark.kind === "heat";
export const moves = (mark: Mark) => mark.trace || mark.frames;
export const fieldsOf = (scene: Scene) => scene.panels.flatMap((p) => p.marks).filter(isField);

/** The part of a mark that shows at a step. */
export function atStep(mark: Stroke, step: number): Shown {
  const shown: Record<string, unknown> = { ...mark };
  for (const [name, values] of Object.entries(shown)) {
    if (!Array.isArray(values)) continue;
    if (mark.trace) shown[name] = values.slice(0, step + 1);
    if (mark.frames) shown[name] = values[Math.min(step, values.length - 1)];
  }
  return shown as unknown as Shown;
}
