// Run one cell, and put what it and the cells before it give where it belongs.

import { type Job, python } from "../python/client";
import type { Event, Source } from "../python/protocol";
import { headingOf } from "../work/progress";
import type { CodeCell, Home } from "./code";
import { Output } from "./output";

export type Outcome = "done" | "failed" | "cut short";

/** `asker` is the cell whose Run was pressed. It shows the progress, and its Stop ends the run. */
export async function execute(
  home: Home & { sources(): Source[] },
  target: CodeCell,
  asker: CodeCell,
): Promise<Outcome> {
  let cells: Source[] = [];
  let now: { cell: CodeCell; output: Output; words: string } | undefined;
  let targetEnded = false;

  function tell(words: string) {
    job.words = words;
    asker.tell(`${words}…`);
  }

  function onEvent(event: Event) {
    if ("began" in event) {
      const cell = home.code(event.began);
      if (!cell) return; // the reader has just removed it
      const output = new Output(cell.id, event.version, event.needs, cells, cell.anchors);
      now = { cell, output, words: describe(cell, target, asker) };
      tell(now.words);
      if (cell === asker) cell.show(output);
    } else if (!now) return;
    else if ("ended" in event) {
      const { cell, output } = now;
      // An earlier cell whose output is up to date stays as it is, with its figures as they are set.
      const news = cell === target || cell.stale || event.error;
      if (news && cell !== asker) cell.show(output);
      if (news) cell.settle(event.error);
      targetEnded = cell === target;
      now = undefined;
    } else {
      now.output.show(event);
      if ("line" in event && now.cell !== asker) tell(`${now.words}: ${event.words}`);
    }
  }

  const job: Job = {
    words: "Running",
    stop: asker.running?.signal,
    onEvent,
    request() {
      cells = home.sources();
      return { kind: "run", cells, cell: target.id };
    },
  };
  const { error, cutShort } = await python.ask(job);
  if (now?.cell === asker) asker.settle(error);
  else if (error && !targetEnded) target.report(error);
  if (python.state === "failed") target.open(); // whose status line offers to try again
  return cutShort ? "cut short" : error ? "failed" : "done";
}

function describe(cell: CodeCell, target: CodeCell, asker: CodeCell) {
  if (target !== asker && target.role === "test") return "Running its test";
  if (target !== asker) return "Redrawing the figures that this feeds";
  if (cell === target) return "Running";
  return `First running a cell in “${headingOf(cell.element)}”`;
}
