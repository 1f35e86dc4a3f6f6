// A written answer, or a note: Markdown above a preview of its mathematics and tables.

import { html } from "../dom";
import { headingOf } from "../work/progress";
import { Draft } from "./draft";

const HELP = "Markdown, with mathematics between $ signs and tables between | bars.";

export class WrittenCell {
  readonly draft: Draft;
  private preview = html("div", { class: "preview" });
  private previewed: string | undefined;

  /** `marker` is the first line of an answer, which the grader needs and the reader need not see. */
  constructor(
    readonly element: HTMLElement,
    readonly name: string,
    private marker = "",
    arrangers: (cell: WrittenCell) => HTMLElement[] = () => [],
  ) {
    this.draft = new Draft(name, "");
    const heading = headingOf(element);
    const editor = this.draft.open({ label: `Your words: ${heading}` });
    const help = html("span", { class: "help" }, HELP);
    element.className = "cell open written";
    const tools = html("div", { class: "tools" }, help, ...this.draft.buttons, ...arrangers(this));
    element.replaceChildren(editor.element, tools, this.preview);
  }

  get id() {
    return this.name;
  }

  /** As it stands in a notebook. */
  get whole() {
    const { marker, draft } = this;
    return marker ? `${marker}\n\n${draft.text || "YOUR ANSWER HERE"}` : draft.text;
  }

  refresh() {
    this.draft.refresh();
    const { text } = this.draft;
    if (text === this.previewed) return;
    this.previewed = text;
    this.preview.hidden = !text.trim();
    if (globalThis.renderMarkdown) this.preview.innerHTML = globalThis.renderMarkdown(text);
    else this.preview.textContent = "The preview could not be downloaded. Your text is kept.";
  }
}
