// A cell's text: the book's, until the reader changes it.

import { button } from "../dom";
import * as store from "../work/store";
import { type Editor, makeEditor, type Options } from "./editor";

export class Draft {
  editor: Editor | undefined;
  readonly entry: string;
  private again = button("reset", "Start again", () => this.change(this.original));
  private back = button("undo", "Bring mine back", () => this.goBack());
  readonly buttons = [this.again, this.back];

  constructor(
    name: string,
    readonly original: string,
  ) {
    this.entry = store.entry("draft", name);
    this.back.title = "Go back to a text that you had here. Press again for an older one.";
  }

  get text() {
    return store.get(this.entry) ?? this.original;
  }

  get edited() {
    return this.text !== this.original;
  }

  /** What to store for a text. */
  holding(text: string | null): store.Changes {
    return { [this.entry]: text === this.original ? null : text };
  }

  open(options: Options) {
    this.editor = makeEditor(this.text, (text) => store.set(this.holding(text)), options);
    this.refresh();
    return this.editor;
  }

  refresh() {
    this.editor?.mirror(this.text);
    this.again.hidden = !this.edited;
    this.back.hidden = this.earlier.length === 0;
  }

  get earlier() {
    return store.earlier(this.entry).filter((text) => text !== this.text);
  }

  /** The text on show goes to the back of the queue, so that pressing on comes round to it. */
  private goBack() {
    const [latest, ...older] = this.earlier;
    const queue = JSON.stringify([...older, ...(this.edited ? [this.text] : [])]);
    store.set({
      ...this.holding(latest ?? this.text),
      [this.entry.replace("draft", "earlier")]: queue,
    });
    this.editor?.focus();
  }

  /** The focus goes to the editor, so that Undo takes back this change and no other. */
  private change(text: string | null) {
    store.replace(this.holding(text));
    this.editor?.focus();
  }
}
