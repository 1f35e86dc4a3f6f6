declare module "*.css";

// From theme/static/page.js, which every page has.
declare function addressed(text: string): string;
declare function saveFile(name: string, text: string): void;

// From markdown.ts, which only the assignments load.
declare var renderMarkdown: ((text: string) => string) | undefined;
