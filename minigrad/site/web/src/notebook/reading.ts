// Match the cells of a student's file with the page's. Editors keep little but the text, so an
// answer or a test is known by its first line, as it is to the grader.

import * as store from "../work/store";
import type { Notebook } from "./notebook";
import { type Added, type FileCell, type Handout, newName } from "./sheet";
import { WrittenCell } from "./written";

const ANSWER = /^[ \t#*]*ANSWER[ \t]+([\w-]+)\/([\w-]+).*\n?/im;
const TEST = /^# TEST [\w-]+/m;
const INSTALL = /^# (Set-up: the first run installs|Install minigrad where)/;

const textOf = ({ source }: FileCell) => [source ?? ""].flat().join("").replace(/\r\n?/g, "\n");
const isCode = (cell: FileCell) => cell.cell_type === "code";
const assignmentOf = (cell: FileCell) => textOf(cell).match(ANSWER)?.[1]?.toLowerCase() ?? [];
const withoutMarker = (text: string) =>
  text.replace(ANSWER, "").replace("YOUR ANSWER HERE", "").trim();
// A link's address depends on the site from which the file was downloaded.
const plain = (cell: FileCell) =>
  textOf(cell)
    .replace(/\]\([^)]*\)/g, "]")
    .trim();

/** Ways to tell that two cells are the same one, from the surest to the least sure. */
const LIKENESSES: ((cell: FileCell) => string | undefined)[] = [
  (cell) => textOf(cell).match(ANSWER)?.[2]?.toLowerCase(),
  (cell) => textOf(cell).match(TEST)?.[0],
  (cell) => `${isCode(cell)} ${plain(cell).replace(/\s+/g, " ")}`,
  (cell) => cell.metadata?.nbgrader?.grade_id,
  (cell) => cell.id && `${isCode(cell)} ${cell.id}`,
];

export function readNotebook(file: Partial<Handout>, notebook: Notebook, handout: Handout) {
  const theirs = cellsOf(file, handout);
  const ours = match(theirs, handout.cells.slice(1));
  const changes: store.Changes = {};
  for (const name of store.list(store.entry("added", ""))) changes[name] = null;
  for (const cell of notebook.cells.values()) Object.assign(changes, cell.draft.holding(null));

  let [after, order] = ["", 0];
  let answer: WrittenCell | undefined; // text cells that follow a written answer are part of it
  const add = (text: string, words: boolean) => {
    const [name, added] = [newName(), { after, order: order++, words } satisfies Added];
    changes[store.entry("added", name)] = JSON.stringify(added);
    changes[store.entry("draft", name)] = text;
  };
  for (const cell of theirs) {
    const [text, given] = [textOf(cell), ours.get(cell)];
    const place = notebook.cells.get(given?.id ?? "");
    after = given?.id ?? after;
    if (given || isCode(cell)) answer = place instanceof WrittenCell ? place : undefined;
    if (answer) {
      const parts = [changes[answer.draft.entry], withoutMarker(text)].filter(Boolean);
      Object.assign(changes, answer.draft.holding(parts.join("\n\n")));
    } else if (place) Object.assign(changes, place.draft.holding(text));
    else if (!given) add(text, !isCode(cell));
    else if (plain(cell) !== plain(given) && plain(cell).startsWith(plain(given))) {
      add(plain(cell).slice(plain(given).length).trim(), true); // typed under the question
    }
  }
  const pictures = theirs.some((cell) => Object.keys(cell.attachments ?? {}).length);
  return { changes, remark: pictures ? "The page cannot hold its pasted pictures." : "" };
}

function cellsOf({ cells }: Partial<Handout>, handout: Handout) {
  if (!Array.isArray(cells) || !cells.every((cell) => cell?.cell_type)) {
    throw new Error("it is not a notebook.");
  }
  const [wanted, found] = [handout.cells.flatMap(assignmentOf)[0], cells.flatMap(assignmentOf)];
  if (!found.length) throw new Error(`no cell in it has an ANSWER line of ${wanted}.`);
  if (!found.includes(wanted ?? "")) throw new Error(`it is ${found[0]}, and this is ${wanted}.`);
  return cells.filter((cell) => textOf(cell).trim() && !INSTALL.test(textOf(cell)));
}

/** Each of the handout's cells is matched once at most. A second copy counts as an added cell. */
function match(theirs: FileCell[], given: FileCell[]) {
  const [pairs, free] = [new Map<FileCell, FileCell>(), new Set(given)];
  for (const likeness of LIKENESSES) {
    const looks = new Map([...free].reverse().map((cell) => [likeness(cell), cell]));
    for (const cell of theirs.filter((cell) => !pairs.has(cell) && likeness(cell))) {
      const twin = looks.get(likeness(cell));
      if (twin && free.delete(twin)) pairs.set(cell, twin);
    }
  }
  return pairs;
}
