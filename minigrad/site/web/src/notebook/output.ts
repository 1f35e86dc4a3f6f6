// What a cell has printed, shown and raised. All of it goes into the page as text.

import { html } from "../dom";
import { Figure } from "../figure/figure";
import type { Failure, Shown, Source } from "../python/protocol";
import { book } from "../work/store";
import { listing } from "./editor";

/** The texts that an output came from: its own cell's and those that it needs, by name. */
export type Basis = Record<string, string>;

const YOURS = "These are your results. The caption was written for the book's: ";

/** One run of one cell. */
export class Output {
  readonly element = html("div", { class: "cell_output", "aria-live": "polite" });
  readonly basis: Basis;
  failed = false;
  private printed = "";
  private lines = new Map<number, HTMLElement>();
  private figures = 0;

  /** `anchors` are the ids of the book's figures in this cell, which its own figures take over. */
  constructor(
    private cell: string,
    readonly version: string,
    needs: string[],
    private cells: Source[],
    private anchors: string[],
  ) {
    const used = cells.filter(({ name }) => name === cell || needs.includes(name));
    this.basis = Object.fromEntries(used.map(({ name, source }) => [name, source]));
  }

  private get role() {
    return this.cells.find(({ name }) => name === this.cell)?.role;
  }

  /** Checks print a tick for a pass, and a circle for what is not written yet. */
  get passed() {
    return !this.failed && /^✓/m.test(this.printed) && !/^○/m.test(this.printed);
  }

  show(shown: Shown) {
    if ("text" in shown) this.print(shown.text);
    else if ("code" in shown) this.element.append(listing(shown.code));
    else if ("line" in shown) {
      const line = this.lines.get(shown.line) ?? this.element.appendChild(html("pre"));
      this.lines.set(shown.line, line);
      line.textContent = shown.words;
    } else {
      const [index, element] = [this.figures++, html("figure", { class: "live" })];
      if (this.anchors[index]) element.id = this.anchors[index];
      this.element.append(element);
      const own = this.cells.some((c) => c.name in this.basis && c.source !== c.original);
      const whose = own && element.id && this.role === "code" ? YOURS : "";
      const spec = { ...shown.spec, caption: whose + shown.spec.caption };
      new Figure(element, spec, shown.figure, { cells: this.cells, cell: this.cell, index });
    }
  }

  fail(error: Failure) {
    this.failed = true;
    this.element.append(failure(error));
  }

  /** A tick is a line of its own, so that it can be taken away when the code changes. */
  private print(text: string) {
    const last = this.element.lastElementChild;
    const pre = last?.matches(".stream") ? last : html("pre", { class: "stream", tabindex: 0 });
    const tick = text.startsWith("✓") && /(^|\n)$/.test(this.printed);
    const open = pre.lastChild instanceof Element && !this.printed.endsWith("\n");
    if (tick) pre.append(html("span", { class: "passed" }, text));
    else (open ? (pre.lastChild as Element) : pre).append(text);
    this.printed += text;
    if (pre !== last) this.element.append(pre);
  }
}

export function failure({ words, section }: Failure) {
  const box = html("div", { class: "failure" }, html("p", {}, `✗ ${words}`));
  if (section) {
    const anchor = encodeURIComponent(section.heading.replaceAll(" ", "-"));
    const { href } = new URL(`./${section.page}.html#${anchor}`, book);
    box.append(html("p", {}, "See ", html("a", { href }, section.heading), "."));
  }
  return box;
}
