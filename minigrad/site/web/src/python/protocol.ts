// What the page and minigrad/site/live/worker.py say to each other.

import type { Scene, Spec, Values } from "../scene";

export type Role = "code" | "exercise" | "solution" | "answer" | "test";

/** `original` is the book's text, or null for a cell that the reader added. */
export interface Source {
  name: string;
  role: Role;
  source: string;
  original: string | null;
}

/** The book's spec of a figure, or the cells that made one and which of their figures it was. */
export type Recipe =
  (Omit<Spec, "scene"> & { scene: undefined }) | { cells: Source[]; cell: string; index: number };

export type Request =
  | { kind: "run"; cells: Source[]; cell: string }
  | { kind: "survey"; cells: Source[] }
  | {
      kind: "scene";
      figure: string;
      values: Values;
      /** The keys of the fields whose grids need not be sent again. */
      fields: string[];
      recipe?: Recipe;
    };

/** `cell` names an earlier cell that is to blame. */
export interface Failure {
  words: string;
  section?: { page: string; heading: string };
  cell?: string;
}

/** A version is a digest of a cell and all that it needs; `printed` is that of the book's text. */
export interface Finding {
  version: string;
  printed: string | null;
  needs: string[];
}

export interface Answer {
  scene?: Scene;
  /** Python does not have that figure, and needs its recipe. */
  unknown?: true;
  survey?: Record<string, Finding>;
  error?: Failure;
  /** The request was not seen through: the reader stopped it, or Python has gone. */
  cutShort?: true;
}

export type Shown =
  | { text: string }
  | { code: string }
  | { line: number; words: string }
  | { figure: string; spec: Spec };

/** What happens in a run. Whatever is shown belongs to the cell that began last. */
export type Event =
  { began: string; version: string; needs: string[] } | Shown | { ended: string; error?: Failure };

/** From the worker. An answer or an event is JSON, and `broken` says why Python is gone. */
export type Message =
  | { loaded: number }
  | { ready: true }
  | { answer: string }
  | { event: string }
  | { broken: string };
