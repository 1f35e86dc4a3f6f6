// One <figure class="live">: its controls ask Python for scenes, and its stage draws them.

import { button, html, say } from "../dom";
import { python } from "../python/client";
import type { Recipe } from "../python/protocol";
import { pythonStatus, pythonTrouble } from "../python/status";
import { fieldsOf, type Pair, type Scene, type Spec, type Value, type Values } from "../scene";
import { type Input, makeInput } from "./controls";
import { inBox, linked, linkTo } from "./link";
import { Player } from "./player";
import { savePicture } from "./save";
import { Stage } from "./stage";

export class Figure {
  readonly player = new Player((step) => this.goTo(step));
  private stage: Stage;
  private inputs = new Map<string, Input>();
  private form = html("fieldset", { "aria-label": "Settings" });
  private note = html("p", { class: "note" });
  private message = html("p", { class: "message", role: "status" });
  private first: Values;
  private values: Values;
  private drawn: { scene: Scene; values: Values };
  private catchingUp: Promise<void> | undefined;
  private linkedStep: number | null = null;
  private warmFor = 0; // which start of Python has computed this figure

  /** `name` is what the worker calls this figure, and `recipe` is how it can make it again. */
  constructor(
    private element: HTMLElement,
    private spec: Spec,
    private name = element.id,
    private recipe: Recipe = { ...spec, scene: undefined },
  ) {
    const controls = Object.entries(spec.controls);
    this.first = Object.fromEntries(controls.map(([name, { value }]) => [name, value]));
    this.values = this.first;
    this.drawn = { scene: spec.scene, values: this.first };
    this.stage = new Stage(spec.alt, (name, to) => this.change(name, to));
    const toggles = html("div", { class: "toggles" });
    for (const [name, control] of controls) {
      const panel = spec.scene.panels.find(({ point }) => point === name);
      const input = makeInput(name, control, (value) => this.change(name, value), panel);
      this.inputs.set(name, input);
      (control.kind === "toggle" ? toggles : this.form).append(input.element);
    }
    if (toggles.children.length) this.form.append(toggles);
    element.replaceChildren(
      ...(controls.length
        ? [html("form", { autocomplete: "off" }, this.form), pythonTrouble()]
        : []),
      this.stage.element,
      this.player.element,
      this.note,
      this.message,
      this.tools(),
      html("figcaption", {}, spec.caption),
    );
    element.classList.add("staged");
    element.addEventListener("submit", (event) => event.preventDefault());
    this.draw(spec.scene, this.first);
    this.set(this.first);
    if (controls.length) python.watch(() => this.followPython());

    const link = spec.module && linked(element.id, spec.controls);
    if (link) {
      this.linkedStep = link.step;
      this.set(link.values);
    }
  }

  /** Compute the first scene again and drop it, so that the first move finds Python warm. */
  warmUp() {
    if (this.inputs.size && this.warmFor !== python.starts && !this.catchingUp)
      void this.ask(() => this.first);
  }

  private change(name: string, value: Value) {
    const control = this.spec.controls[name];
    const allowed = control?.kind === "point" ? inBox(value as Pair, control) : value;
    this.set({ ...this.values, [name]: allowed });
  }

  private set(values: Values) {
    this.values = values;
    for (const [name, value] of Object.entries(values)) this.inputs.get(name)?.show(value);
    this.stage.placeHandles(values);
    this.follow();
  }

  /** Whether the drawing is of other settings than the controls show. */
  private get behind() {
    return !same(this.drawn.values, this.values);
  }

  /** While Python is out of action the settings wait, and are drawn when it is back. */
  private follow() {
    if (this.catchingUp) return;
    if (this.behind && python.state !== "failed") {
      this.element.setAttribute("aria-busy", "true");
      // It starts a moment later, because starting Python calls this again.
      this.catchingUp = Promise.resolve().then(() => this.catchUp());
    } else this.rest();
  }

  /** Only one request is ever out, and it takes the values of the moment when its turn comes. */
  private async catchUp() {
    let asked = this.drawn.values;
    while (!same(asked, this.values) && python.state !== "failed") {
      const scene = await this.ask(() => {
        asked = this.values;
        return asked;
      });
      if (scene) this.draw(scene, asked);
    }
    this.catchingUp = undefined;
    this.rest();
  }

  private rest() {
    this.element.setAttribute("aria-busy", "false");
    this.element.classList.toggle("behind", this.behind);
    if (this.behind || this.linkedStep === null) return;
    this.player.seek(this.linkedStep);
    this.linkedStep = null;
  }

  private async ask(values: () => Values, recipe?: Recipe): Promise<Scene | undefined> {
    let grids = new Map<string, (number | null)[][]>();
    const { scene, error, unknown } = await python.ask({
      words: "Drawing a figure",
      request: () => {
        grids = new Map(fieldsOf(this.drawn.scene).map(({ key, z }) => [key, z]));
        const fields = [...grids.keys()];
        return { kind: "scene", figure: this.name, values: values(), fields, recipe };
      },
    });
    if (unknown) return this.ask(values, this.recipe);
    this.report(python.state === "failed" ? "" : (error?.words ?? ""), true);
    if (!scene) return undefined;
    this.warmFor = python.starts;
    for (const field of fieldsOf(scene)) field.z = grids.get(field.key) ?? field.z;
    return scene;
  }

  private followPython() {
    const wasOut = this.form.disabled;
    this.form.disabled = python.state === "failed";
    if (this.form.disabled === wasOut) return;
    this.stage.allowMoves(!this.form.disabled);
    if (wasOut) this.follow();
  }

  private draw(scene: Scene, values: Values) {
    this.drawn = { scene, values };
    this.player.follow(scene);
    // An optimizer's switch already shows its name and colour.
    const switches = Object.values(this.spec.controls).filter((c) => c.kind === "toggle");
    const legend = scene.legend.filter(
      ({ label, color, dash }) =>
        dash || !switches.some((c) => c.label === label && c.color === color),
    );
    this.stage.show({ ...scene, legend }, this.player.step);
    this.annotate();
  }

  private goTo(step: number) {
    this.stage.goTo(step);
    this.annotate();
  }

  private annotate() {
    const { notes } = this.drawn.scene;
    this.note.setAttribute("aria-live", this.player.playing ? "off" : "polite");
    say(this.note, notes[Math.min(this.player.step, notes.length - 1)] ?? "");
  }

  private report(words: string, isError = false) {
    say(this.message, words);
    this.message.classList.toggle("error", isError);
  }

  private tools() {
    const adjustable = this.inputs.size > 0 || this.spec.scene.steps !== null;
    const linkable = adjustable && this.spec.module; // a link cannot carry a reader's results
    return html(
      "div",
      { class: "tools" },
      ...(this.inputs.size ? [pythonStatus()] : []),
      ...(adjustable ? [button("reset", "Reset", () => this.reset())] : []),
      button("save", "Save picture", () => this.save()),
      ...(linkable ? [button("link", "Copy link", () => this.copyLink())] : []),
    );
  }

  private async save() {
    if (this.catchingUp) this.report("The picture will be saved as soon as it has been drawn.");
    await this.catchingUp;
    try {
      if (this.behind) throw new Error("it has not been drawn with these settings.");
      await savePicture(this.drawn.scene, this.player.step, this.element.id || "figure");
    } catch (error) {
      this.report(`The picture was not saved: ${(error as Error).message}`, true);
    }
  }

  private reset() {
    this.linkedStep = null;
    this.report("");
    this.player.reset();
    this.draw(this.spec.scene, this.first);
    this.set(this.first);
  }

  private async copyLink() {
    const step = this.drawn.scene.steps ? (this.linkedStep ?? this.player.step) : null;
    const link = linkTo(this.element.id, this.values, step);
    try {
      await navigator.clipboard.writeText(link);
      this.report("Copied a link to these settings.");
    } catch {
      this.report(`The browser would not copy it, so here is the link: ${link}`);
    }
  }
}

const same = (a: Values, b: Values) => JSON.stringify(a) === JSON.stringify(b);
