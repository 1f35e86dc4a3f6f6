// The reader's work, in the browser's storage. docs/site.md has the format.
//
// Each cell has its own entries, and the storage is the only copy: an editor mirrors its entry.
// So no tab can write an old text over a newer one.

import { notify } from "../notices";

export const KINDS = ["draft", "earlier", "passed", "added", "undo", "place"] as const;
export type Kind = (typeof KINDS)[number];
/** Values by `kind:page:name`. Null removes one. */
export type Changes = Record<string, string | null>;

const KEPT = 20; // earlier texts for each cell

export const book = new URL(
  ".",
  new URL(document.documentElement.dataset.book ?? ".", location.href),
);

/** A page's name within the book. A folder's address and its index.html are the same page. */
export const pageAt = ({ pathname }: { pathname: string }) =>
  pathname.slice(book.pathname.length).replace(/(index)?\.html$/, "");

export const entry = (kind: Kind, name: string, page = pageAt(location)) =>
  `${kind}:${page}:${name}`;

// Several books may share one host, so a key holds the book's own path.
const keyOf = (name: string) => `minigrad:${name.replace(":", () => `:${book.pathname}`)}`;
const unsaved = new Map<string, string | null>();
const watchers: (() => void)[] = [];

export function get(name: string): string | null {
  if (unsaved.has(name)) return unsaved.get(name) ?? null;
  try {
    return localStorage.getItem(keyOf(name));
  } catch {
    return null; // storage is switched off
  }
}

/** An entry that holds JSON. One that is damaged counts as missing. */
export function getJSON<T>(name: string): T | undefined {
  try {
    return JSON.parse(get(name) ?? "") ?? undefined;
  } catch {
    return undefined;
  }
}

/** The names of the entries that start with `start`. */
export function list(start: string): string[] {
  let keys: string[] = [];
  try {
    keys = Object.keys(localStorage);
  } catch {
    // storage is switched off
  }
  const stored = keys.filter((key) => key.startsWith(keyOf(start)));
  const names = stored.map((key) => start + key.slice(keyOf(start).length));
  const all = new Set([...names, ...unsaved.keys()]);
  return [...all].filter((name) => name.startsWith(start) && get(name) !== null);
}

const atRisk = () => [...unsaved.keys()].some((name) => name.startsWith("draft:"));

export function set(changes: Changes) {
  const real = Object.entries(changes).filter(([name, value]) => get(name) !== value);
  const warned = atRisk();
  for (const [name, value] of real) {
    try {
      if (value === null) localStorage.removeItem(keyOf(name));
      else localStorage.setItem(keyOf(name), value);
      unsaved.delete(name);
    } catch {
      unsaved.set(name, value);
    }
  }
  if (atRisk() && !warned) {
    notify("This browser is not keeping your work. Use “Save my work”, in the contents.");
  }
  if (real.length) changed();
}

/** The texts that a cell's draft has had before, the latest first. */
export function earlier(draft: string): string[] {
  const texts = getJSON<string[]>(draft.replace("draft", "earlier"));
  return Array.isArray(texts) ? texts : [];
}

/** As `set`, but a draft that goes joins its cell's earlier texts. Returns the way back. */
export function replace(changes: Changes): Changes {
  const all = { ...changes };
  for (const [name, value] of Object.entries(changes)) {
    const old = get(name);
    if (!name.startsWith("draft:") || !old || old === value) continue;
    const texts = new Set([old, ...earlier(name)]);
    all[name.replace("draft", "earlier")] = JSON.stringify([...texts].slice(0, KEPT));
  }
  const back = Object.fromEntries(Object.keys(all).map((name) => [name, get(name)]));
  set(all);
  return back;
}

/** Call `watcher` now, and whenever this tab or another changes something. */
export function watch(watcher: () => void) {
  watchers.push(watcher);
  watcher();
}

function changed() {
  for (const watcher of watchers) watcher();
}

// A tab that was asleep, or kept for the Back button, has missed its `storage` events.
for (const event of ["storage", "pageshow", "focus"]) addEventListener(event, changed);
addEventListener("beforeunload", (event) => atRisk() && event.preventDefault());
