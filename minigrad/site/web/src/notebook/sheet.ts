// What the build says about a page's cells: see minigrad/site/cells.py.

import type { Role } from "../python/protocol";

export interface Described {
  id: string;
  role: Role | "written" | "text";
  source: string;
  needs: string[];
  /** Whether a reader can pass it. */
  task: boolean;
}

/** A cell of an .ipynb file. */
export interface FileCell {
  id?: string;
  cell_type: string;
  source: string | string[];
  metadata?: { id?: string; nbgrader?: { grade_id?: string } };
  attachments?: object;
}

export interface Handout {
  cells: FileCell[];
}

/** A cell that the reader added, below the book's cell `after`, or at the top if that is "". */
export interface Added {
  after: string;
  order: number;
  words: boolean;
}

export const sheet: { cells: Described[]; handout: Handout | null } = JSON.parse(
  document.getElementById("sheet")?.textContent ?? "",
);

export const newName = () => `added-${Math.random().toString(36).slice(2, 12)}`;
