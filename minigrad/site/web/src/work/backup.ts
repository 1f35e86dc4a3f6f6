// All of the reader's work as one file, which opens on any computer and any copy of the site.

import { button, fileButton, html } from "../dom";
import { notify } from "../notices";
import { readJSON, refusal } from "./files";
import * as store from "./store";

const [FORMAT, VERSION] = ["Adam from Scratch: a reader's work", 1];
const SAVED = store.KINDS.filter((kind) => kind !== "undo");

export function offerBackup() {
  const buttons = [
    button("save", "Save my work", save),
    ...fileButton("Restore my work", ".json", restore),
  ];
  const caption = html("p", { class: "caption" }, "Your work");
  document
    .getElementById("contents")
    ?.append(caption, html("div", { class: "backup" }, ...buttons));
}

function save() {
  const names = SAVED.flatMap((kind) => store.list(`${kind}:`)).sort();
  const work = Object.fromEntries(names.map((name) => [name, store.get(name)]));
  saveFile(
    "adam-from-scratch-work.json",
    JSON.stringify({ format: FORMAT, version: VERSION, work }, null, 1),
  );
}

/** The file's work joins what is here. Where both have a cell, the file's text is the one shown. */
async function restore(file: File) {
  try {
    const work = workIn(await readJSON(file, "a file from “Save my work”"));
    const back = store.replace(work);
    const cells = Object.keys(work).filter((name) => name.startsWith("draft:")).length;
    notify(`Restored your work in ${cells} ${cells === 1 ? "cell" : "cells"}.`, () =>
      store.replace(back),
    );
  } catch (error) {
    notify(refusal(file, error));
  }
}

function workIn({ format, version, work, cells }: Record<string, unknown>): store.Changes {
  if (cells) throw new Error("it is a notebook. Use “Open my notebook” on its assignment's page.");
  if (format !== FORMAT) throw new Error("it is not a file from “Save my work”.");
  if (version !== VERSION) throw new Error("it was saved by a newer version of this site.");
  const fits = ([name, value]: [string, unknown]) =>
    typeof value === "string" && SAVED.some((kind) => name.startsWith(`${kind}:`));
  if (!work || !Object.entries(work).every(fits)) throw new Error("it is damaged.");
  return work as store.Changes;
}
