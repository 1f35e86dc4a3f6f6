// Build elements. A string is always put in as text, never parsed as markup.

type Attributes = Record<string, string | number>;
type Child = Node | string;

function fill<E extends Element>(element: E, attributes: Attributes, children: Child[]): E {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, `${value}`);
  element.append(...children);
  return element;
}

export function html<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return fill(document.createElement(tag), attributes, children);
}

export function svg<K extends keyof SVGElementTagNameMap>(
  tag: K,
  attributes: Attributes = {},
  ...children: Child[]
) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

const ICONS = {
  play: "M8 5v14l11-7z",
  pause: "M7 5h3v14H7zM14 5h3v14h-3z",
  stop: "M7 7h10v10H7z",
  reset: "M4 5v5h5M4.5 10a8 8 0 1 1 .6 5.5",
  save: "M12 4v11M7 11l5 5l5-5M5 20h14",
  open: "M12 16V5M7 9l5-5l5 5M5 20h14",
  edit: "M4 20h4L19 9l-4-4L4 16zM13 7l4 4",
  add: "M12 5v14M5 12h14",
  close: "M6 6l12 12M18 6L6 18",
  undo: "M9 5L4 10l5 5M4 10h10a5 5 0 0 1 0 10h-2",
  link: "M10 14a4 4 0 0 0 6 0l3-3a4 4 0 0 0-6-6l-1 1M14 10a4 4 0 0 0-6 0l-3 3a4 4 0 0 0 6 6l1-1",
};
type Icon = keyof typeof ICONS;

export function icon(name: Icon) {
  const look = { class: `icon ${name}`, viewBox: "0 0 24 24", "aria-hidden": "true" };
  return svg("svg", look, svg("path", { d: ICONS[name] }));
}

export function button(picture: Icon, words: string, action: () => void) {
  const made = html("button", { type: "button" }, icon(picture), words);
  // The second half of a double click would land on whatever the first half put here.
  made.addEventListener("click", ({ detail }) => detail < 2 && action());
  return made;
}

/** A button that asks for a file. */
export function fileButton(words: string, accept: string, use: (file: File) => void) {
  const input = html("input", { type: "file", accept, hidden: "", "aria-label": words });
  input.addEventListener("change", () => {
    if (input.files?.[0]) use(input.files[0]);
    input.value = ""; // so that the same file can be chosen again
  });
  return [button("open", words, () => input.click()), input];
}

/** Setting the same words again would make a screen reader repeat them. */
export function say(element: Element, words: string) {
  if (element.textContent !== words) element.textContent = words;
}
