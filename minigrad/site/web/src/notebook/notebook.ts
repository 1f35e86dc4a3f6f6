// A page's cells, in order: the book's, and those that the reader has added.

import { button, html } from "../dom";
import { notify } from "../notices";
import { python } from "../python/client";
import type { Finding } from "../python/protocol";
import * as store from "../work/store";
import { CodeCell, type Home } from "./code";
import { execute, type Outcome } from "./running";
import { type Added, type Described, newName, sheet } from "./sheet";
import { WrittenCell } from "./written";

export type Cell = CodeCell | WrittenCell;
const ADDED = store.entry("added", "");

export class Notebook implements Home {
  /** The book's cells by their ids, and added ones by their names. */
  readonly cells = new Map<string, Cell>();
  private added = new Map<string, Added>();
  private survey = { of: "", findings: {} as Record<string, Finding> };
  /** The cells that could not run for want of Python. "Try again" runs them. */
  private stranded = new Set<CodeCell>();
  private surveying = false;
  private surveyHolds = false;

  constructor() {
    for (const described of sheet.cells) {
      const element = document.getElementById(`in-${described.id}`);
      if (element) this.cells.set(described.id, this.make(element, described));
    }
    store.watch(() => this.refresh());
    python.watch(() => {
      this.keepSurveyed();
      if (python.state !== "loading") return;
      const cells = [...this.stranded];
      this.stranded.clear();
      for (const cell of cells) void this.run(cell);
    });
  }

  private make(element: HTMLElement, described: Described) {
    const { id, role, source } = described;
    if (role === "written") return new WrittenCell(element, id, source.split("\n")[0]);
    // An exercise's draft is stored under its heading, and its place among that section's.
    const section = element.closest("section");
    const position = [...(section?.querySelectorAll(".tag_exercise") ?? [])].indexOf(element);
    const name = role === "exercise" ? `${section?.id}:${position}` : id;
    return new CodeCell(this, element, name, described);
  }

  /** Every id in order, the book's prose included. */
  get order() {
    const ids = ["", ...sheet.cells.map(({ id }) => id)];
    const sorted = [...this.added].sort(([x, a], [y, b]) => a.order - b.order || (x < y ? -1 : 1));
    // A cell whose neighbour has left the book goes to the end.
    const home = ({ after }: Added) => (ids.includes(after) ? after : ids.at(-1));
    const below = (id: string) => sorted.filter(([, at]) => home(at) === id).map(([name]) => name);
    return ids.flatMap((id) => [id, ...below(id)]).slice(1);
  }

  get codeCells() {
    return this.order.flatMap((id) => this.code(id) ?? []);
  }

  code(id: string) {
    const cell = this.cells.get(id);
    return cell instanceof CodeCell ? cell : undefined;
  }

  sources() {
    return this.codeCells.map((cell) => cell.source);
  }

  finding(id: string) {
    return this.surveyHolds ? this.survey.findings[id] : undefined;
  }

  /** Run a cell, and then its tests, and the figures that it has put out of date. */
  async run(cell: CodeCell, feed = true): Promise<Outcome> {
    if (cell.running) return "done";
    const stop = new AbortController();
    cell.setRunning(stop);
    let outcome = await execute(this, cell, cell);
    if (outcome !== "cut short") await this.takeSurvey();
    const feeds = (other: CodeCell) => this.finding(other.id)?.needs.includes(cell.id);
    for (const fed of feed && outcome === "done" ? this.codeCells.filter(feeds) : []) {
      if (stop.signal.aborted || outcome === "cut short") break;
      const redraw = fed.drawsFigures && fed.stale && fed.role !== "solution";
      if (redraw || this.testsOf(cell).includes(fed)) outcome = await execute(this, fed, cell);
    }
    cell.setRunning();
    if (python.state === "failed") this.stranded.add(cell);
    if (outcome === "done" && cell.isBlank) cell.tell("It ran, and printed nothing.");
    this.refresh();
    return stop.signal.aborted ? "cut short" : outcome;
  }

  /** The tests between an answer and the next one. */
  private testsOf(answer: CodeCell) {
    const below = this.codeCells.slice(this.codeCells.indexOf(answer) + 1);
    const end = below.findIndex(({ role }) => role === "answer");
    const tests = below.slice(0, end < 0 ? undefined : end).filter(({ role }) => role === "test");
    return answer.role === "answer" ? tests : [];
  }

  /** Unlike Jupyter's, this goes on after an error, as the grader does. */
  async runAll() {
    for (const cell of this.codeCells) if ((await this.run(cell, false)) === "cut short") return;
  }

  arrangers(cell: Cell) {
    const add = button("add", "Add a cell", () => this.addBelow(cell));
    const remove = button("close", "Remove", () => this.remove(cell));
    if (cell instanceof CodeCell && cell.role === "solution") return [];
    return this.added.has(cell.id) ? [add, remove] : [add];
  }

  private addBelow({ id }: Cell) {
    const here = this.added.get(id);
    const next = this.added.get(this.order[this.order.indexOf(id) + 1] ?? "");
    const order =
      here && next ? (here.order + next.order) / 2 : here ? here.order + 1 : (next?.order ?? 1) - 1;
    const [name, added] = [newName(), { after: here?.after ?? id, order, words: false }];
    store.set({ [ADDED + name]: JSON.stringify(added) });
    this.cells.get(name)?.draft.editor?.focus();
  }

  private remove({ name, draft }: Cell) {
    const { edited } = draft;
    const back = store.replace({ [ADDED + name]: null, ...draft.holding(null) });
    if (edited) notify("The cell was removed.", () => store.replace(back));
  }

  private refresh() {
    this.placeAdded();
    this.surveyHolds = this.survey.of === JSON.stringify(this.sources());
    for (const cell of this.cells.values()) cell.refresh();
    this.keepSurveyed();
  }

  private placeAdded() {
    const before = this.added;
    const entries = store.list(ADDED).map((x) => [x.slice(ADDED.length), store.getJSON<Added>(x)]);
    this.added = new Map(entries.filter(([, added]) => added) as [string, Added][]);
    for (const name of [...before.keys()].filter((name) => !this.added.has(name))) {
      this.code(name)?.running?.abort();
      this.cells.get(name)?.element.remove();
      this.cells.delete(name);
    }
    const { order } = this;
    for (const [i, name] of order.entries()) {
      if (!this.added.has(name) || this.cells.has(name)) continue;
      const element = html("div", { class: "cell", id: `in-${name}` });
      const [above] = order.slice(Math.max(i - 1, 0), i).flatMap((id) => this.cells.get(id) ?? []);
      const [below] = order.slice(i).flatMap((id) => this.cells.get(id) ?? []);
      if (above) above.element.after(element);
      else if (below) below.element.before(element);
      else document.querySelector("article > section")?.append(element);
      const cell = this.added.get(name)?.words
        ? new WrittenCell(element, name, "", (cell) => this.arrangers(cell))
        : new CodeCell(this, element, name);
      this.cells.set(name, cell);
    }
  }

  /** Only Python can tell which cells an edit bears on. It is asked when the typing pauses. */
  private keepSurveyed() {
    const touched = this.survey.of || this.codeCells.some((cell) => cell.draft.edited);
    if (this.surveying || this.surveyHolds || !touched || python.state !== "ready") return;
    this.surveying = true;
    setTimeout(async () => {
      await this.takeSurvey();
      this.surveying = false;
      this.keepSurveyed();
    }, 300);
  }

  private async takeSurvey() {
    let of = "";
    const { survey } = await python.ask({
      words: "Reading the cells",
      request: () => {
        of = JSON.stringify(this.sources());
        return { kind: "survey", cells: JSON.parse(of) };
      },
    });
    this.survey = { of, findings: survey ?? {} };
    this.refresh();
  }
}
