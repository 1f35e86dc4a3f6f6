// Bring a page to life: its figures first, then its cells, and Python last, in the background.

import "./prose";
import { Figure } from "./figure/figure";
import { setUpDesk } from "./notebook/desk";
import { Notebook } from "./notebook/notebook";
import { sheet } from "./notebook/sheet";
import { python } from "./python/client";
import { showLongWork } from "./python/status";

const figures = new Map<Element, Figure>();
for (const element of document.querySelectorAll<HTMLElement>("figure.live")) {
  const still = [...element.children];
  try {
    const spec = JSON.parse(element.querySelector("script")?.textContent ?? "");
    figures.set(element, new Figure(element, spec));
  } catch (error) {
    element.replaceChildren(...still);
    element.classList.add("still");
    reportError(error);
  }
}
const notebook = new Notebook();
if (sheet.handout) setUpDesk(notebook, sheet.handout);
showLongWork();

// The landing page opens on a run in motion, once.
const calm = matchMedia("(prefers-reduced-motion: reduce)").matches;
if (document.body.classList.contains("home") && !calm && !location.search) {
  [...figures.values()][0]?.player.play();
}

const nearby = new IntersectionObserver(
  (entries) => {
    for (const { target, isIntersecting } of entries) {
      if (isIntersecting && python.state === "ready") figures.get(target)?.warmUp();
    }
  },
  { rootMargin: "300px" },
);
python.watch(() => {
  nearby.disconnect();
  if (python.state === "ready") for (const element of figures.keys()) nearby.observe(element);
});

const { connection } = navigator as { connection?: { saveData: boolean } };
if (notebook.cells.size && !connection?.saveData) {
  const start = () => python.state === "idle" && python.start();
  addEventListener("load", start);
  setTimeout(start, 4000); // one font or picture that never arrives would hold back `load`
}
