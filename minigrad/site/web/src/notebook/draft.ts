// A cell's text: the book's, until the reader changes it.

import { button } from "../dom";
import * as store from "../work/store";
import { type Editor, makeEditor, type Options } from "./editor";

export class Draft {
  editor: Editor | undefined;
  readonly entry: string;
  private earlier: string;
  private again = button("reset", "Start again", () => this.change(this.original));
  private back = button("undo", "Bring mine back", () => this.change(store.get(this.earlier)));
  readonly buttons = [this.again, this.back];

  constructor(
    name: string,
    readonly original: string,
  ) {
    this.entry = store.entry("draft", name);
    this.earlier = store.entry("earlier", name);
    this.back.title = "Go back to the text that you had here before it was replaced";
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
    this.back.hidden = (store.get(this.earlier) ?? this.text) === this.text;
  }

  /** The focus goes to the editor, so that Undo takes back this change and no other. */
  private change(text: string | null) {
    store.replace(this.holding(text));
    this.editor?.focus();
  }
}
