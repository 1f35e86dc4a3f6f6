// An assignment's buttons: run it all, download it to hand in, and carry on from a file.

import { button, fileButton, html } from "../dom";
import { notify } from "../notices";
import { readJSON, refusal } from "../work/files";
import * as store from "../work/store";
import type { Notebook } from "./notebook";
import { readNotebook } from "./reading";
import type { FileCell, Handout } from "./sheet";
import { WrittenCell } from "./written";

const UNDO = store.entry("undo", "open");

export function setUpDesk(notebook: Notebook, handout: Handout) {
  const name = `${store.pageAt(location).split("/").at(-1)}.ipynb`;
  const download = () =>
    saveFile(name, `${JSON.stringify(filledIn(notebook, handout), null, 1)}\n`);

  async function open(file: File) {
    try {
      const { changes, remark } = readNotebook(
        await readJSON(file, "a notebook"),
        notebook,
        handout,
      );
      store.set({ [UNDO]: JSON.stringify(store.replace(changes)) });
      notify(`Opened ${file.name}. ${remark}`, undo);
    } catch (error) {
      notify(refusal(file, error));
    }
  }

  function undo() {
    store.replace({ ...store.getJSON<store.Changes>(UNDO), [UNDO]: null });
  }

  function desk() {
    const back = button("undo", "Undo opening", undo);
    store.watch(() => {
      back.hidden = !store.get(UNDO);
    });
    const main = button("save", "Download my notebook", download);
    main.className = "run";
    const others = [...fileButton("Open my notebook", ".ipynb,.json,.txt", open), back];
    const all = button("play", "Run all", () => notebook.runAll());
    return html("div", { class: "tools desk" }, main, ...others, all);
  }

  document.body.classList.add("assignment");
  document.querySelector("article h1")?.after(desk());
  document.querySelector("article")?.append(desk());
  // Two downloads, of which one is empty, would get the wrong one handed in.
  document.querySelector(".take a[download]")?.addEventListener("click", (event) => {
    event.preventDefault();
    download();
  });
}

function filledIn(notebook: Notebook, handout: Handout): Handout {
  const file: Handout = JSON.parse(addressed(JSON.stringify(handout)));
  const [install, ...given] = file.cells;
  const cells = notebook.order.map((id): FileCell => {
    const [cell, theirs] = [notebook.cells.get(id), given.find((other) => other.id === id)];
    if (cell instanceof WrittenCell) {
      return { id, cell_type: "markdown", metadata: {}, ...theirs, source: cell.whole };
    }
    const blank = { id, cell_type: "code", metadata: {}, outputs: [], execution_count: null };
    return { ...(theirs ?? blank), source: cell?.draft.text ?? theirs?.source ?? "" };
  });
  return { ...file, cells: [install as FileCell, ...cells] };
}
