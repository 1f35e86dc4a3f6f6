// The preview of a written answer. HTML in it stays text, and it can load no picture.

import "katex/dist/katex.css";
import katex from "@vscode/markdown-it-katex";
import MarkdownIt from "markdown-it";

// A CommonJS module, whose own default export arrives one level down.
const maths = (katex as unknown as { default: typeof katex }).default;
const markdown = new MarkdownIt({ html: false })
  .disable("image")
  .use(maths, { throwOnError: false, strict: false, enableBareBlocks: true });

/** As in Jupyter, the bars of $|g|$ in a table's row do not divide its cells. */
const keepBars = (row: string) =>
  row.replace(/\$[^$]+\$/g, (formula) =>
    formula.replace(/\\?\|/g, (bar) => (bar === "|" ? "\\vert{}" : "\\Vert{}")),
  );

globalThis.renderMarkdown = (text) => markdown.render(text.replace(/^\s*\|.*/gm, keepBars));
