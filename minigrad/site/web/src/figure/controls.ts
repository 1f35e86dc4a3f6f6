// A figure's controls as native inputs.

import { html } from "../dom";
import { paint } from "../draw/text";
import { fraction, readable, valueAt } from "../numbers";
import type { Control, Pair, Panel, Value } from "../scene";

export interface Input<V extends Value = Value> {
  element: HTMLElement;
  show(value: V): void;
}

type Of<Kind> = Extract<Control, { kind: Kind }>;
type Change = (value: Value) => void;

/** `panel` is the one in which a point is dragged; its sliders follow that panel's scales. */
export function makeInput(name: string, control: Control, change: Change, panel?: Panel): Input {
  switch (control.kind) {
    case "slider":
      return slider(name, control, change);
    case "choice":
      return (fitsInARow(control.options) ? segments : menu)(name, control, change);
    case "toggle":
      return toggle(name, control, change);
    case "point":
      return point(name, control, change, panel);
  }
}

/** A labelled range input with a read-out. */
export function range(name: string, label: string, move: (position: number) => void) {
  const input = html("input", { type: "range", name, min: 0, "aria-label": label });
  const words = html("span", { class: "reading", "aria-hidden": "true" });
  input.addEventListener("input", () => move(input.valueAsNumber));
  return {
    element: html("label", { class: "slider" }, html("span", {}, label), words, input),
    input,
    show(position: number, last: number, reading: string) {
      input.max = `${last}`;
      input.value = `${position}`;
      input.style.setProperty("--along", `${position / (last || 1)}`);
      input.setAttribute("aria-valuetext", reading);
      words.textContent = reading;
    },
  };
}

function slider(name: string, control: Of<"slider">, change: Change): Input<number> {
  const { values, names } = control;
  const { element, show } = range(name, control.label, (i) => change(values[i] ?? control.value));
  return {
    element,
    show(value) {
      const i = values.indexOf(value);
      show(i, values.length - 1, names[i] ?? "");
    },
  };
}

function point(name: string, control: Of<"point">, change: Change, panel?: Panel): Input<Pair> {
  let at = control.value;
  const sliders = (["x", "y"] as const).map((letter, i) => {
    const scale = { limits: control[letter], log: !!panel?.[letter].log && control[letter][0] > 0 };
    const made = range(`${name}.${letter}`, `${control.label}: ${control.names[i]}`, (percent) =>
      change(at.with(i, valueAt(percent / 100, scale)) as Pair),
    );
    made.input.step = "any";
    return { ...made, scale };
  });
  return {
    element: html("div", { class: "pair" }, ...sliders.map(({ element }) => element)),
    show(value) {
      at = value;
      for (const [i, { show, scale }] of sliders.entries()) {
        const coordinate = value[i] ?? 0;
        show(100 * fraction(coordinate, scale), 100, readable(coordinate));
      }
    },
  };
}

function toggle(name: string, control: Of<"toggle">, change: Change): Input<boolean> {
  const input = html("input", { type: "checkbox", name });
  const element = html("label", { class: "toggle" }, input, control.label);
  if (control.color) element.style.setProperty("--color", paint(control.color));
  input.addEventListener("change", () => change(input.checked));
  return {
    element,
    show(value) {
      input.checked = value;
      element.classList.toggle("chosen", value);
    },
  };
}

const fitsInARow = (options: string[]) => options.length <= 6 && options.join("").length <= 64;

function segments(name: string, control: Of<"choice">, change: Change): Input<string> {
  const inputs = control.options.map((value) => html("input", { type: "radio", name, value }));
  const options = inputs.map((input) => html("label", {}, input, input.value));
  const group = { class: "choice", role: "radiogroup", "aria-label": control.label };
  for (const input of inputs) input.addEventListener("change", () => change(input.value));
  return {
    element: html("div", group, html("span", {}, control.label), html("div", {}, ...options)),
    show(value) {
      for (const input of inputs) {
        input.checked = input.value === value;
        input.parentElement?.classList.toggle("chosen", input.checked);
      }
    },
  };
}

function menu(name: string, control: Of<"choice">, change: Change): Input<string> {
  const options = control.options.map((value) => html("option", { value }, value));
  const select = html("select", { name }, ...options);
  select.addEventListener("change", () => change(select.value));
  return {
    element: html("label", { class: "choice" }, html("span", {}, control.label), select),
    show(value) {
      select.value = value;
    },
  };
}
