// CodeMirror, set up for a few lines of Python or a few paragraphs of Markdown.

import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import {
  bracketMatching,
  HighlightStyle,
  indentOnInput,
  indentUnit,
  syntaxHighlighting,
} from "@codemirror/language";
import { StateEffect, StateField } from "@codemirror/state";
import { Decoration, EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { highlightCode, tags } from "@lezer/highlight";
import { html } from "../dom";

// Pygments's class names, so that one style sheet colours all the code on a page.
const colors = HighlightStyle.define([
  { tag: [tags.keyword, tags.bool, tags.null], class: "k" },
  { tag: tags.string, class: "s" },
  { tag: tags.number, class: "m" },
  { tag: tags.comment, class: "c1" },
  { tag: tags.function(tags.definition(tags.variableName)), class: "nf" },
  { tag: tags.definition(tags.className), class: "nc" },
]);

/** Python that is only to be read. */
export function listing(code: string) {
  const pre = html("pre", { tabindex: 0 });
  const put = (text: string, look: string) => pre.append(html("span", { class: look }, text));
  highlightCode(code, pythonLanguage.parser.parse(code), colors, put, () => pre.append("\n"));
  return html("div", { class: "highlight" }, pre);
}

const blame = StateEffect.define<number>();
const blamedLine = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const line = effects.find((effect) => effect.is(blame))?.value;
    if (line === undefined) return docChanged ? Decoration.none : marks;
    if (line < 1 || line > newDoc.lines) return Decoration.none;
    return Decoration.set(Decoration.line({ class: "blamed" }).range(newDoc.line(line).from));
  },
  provide: (field) => EditorView.decorations.from(field),
});

function forPython(onRun: () => void) {
  const run = () => {
    onRun();
    return true;
  };
  return [
    keymap.of([{ key: "Shift-Enter", run }, { key: "Mod-Enter", run }, indentWithTab]),
    [pythonLanguage, syntaxHighlighting(colors), indentUnit.of("    "), indentOnInput()],
    [lineNumbers(), bracketMatching(), blamedLine],
  ];
}

const forWords = [
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ spellcheck: "true" }),
  placeholder("Write your answer here."),
];

export interface Options {
  label: string;
  /** Without this, the text is not Python. */
  onRun?: () => void;
}

export type Editor = ReturnType<typeof makeEditor>;

export function makeEditor(
  text: string,
  onEdit: (text: string) => void,
  { label, onRun }: Options,
) {
  let mirroring = false;
  const view = new EditorView({
    doc: text,
    extensions: [
      onRun ? forPython(onRun) : forWords,
      [keymap.of([...defaultKeymap, ...historyKeymap]), history()],
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged && !mirroring) onEdit(`${state.doc}`);
      }),
    ],
  });
  return {
    element: html("div", { class: "highlight" }, view.dom),
    /** Take on a text from elsewhere, as an edit that the reader can undo. */
    mirror(insert: string) {
      if (view.state.toText(insert).eq(view.state.doc)) return;
      mirroring = true;
      view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert }, userEvent: "set" });
      mirroring = false;
    },
    focus(at?: { x: number; y: number }) {
      const anchor = at && view.posAtCoords(at);
      if (anchor) view.dispatch({ selection: { anchor } });
      view.focus();
    },
    /** Mark a line, counted from 1, or none with 0. */
    blame: (line: number) => view.dispatch({ effects: blame.of(line) }),
  };
}

// Outside any text, the browser's own Undo would go to the editor last typed in, wherever that is.
addEventListener("keydown", (event) => {
  const inText = (event.target as Element).closest?.(".cm-content, input[type=search]");
  if ((event.ctrlKey || event.metaKey) && /^[yz]$/i.test(event.key) && !inText)
    event.preventDefault();
});
