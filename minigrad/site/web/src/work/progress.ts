// How far the reader has come: counts in the contents, and the place where they stopped.

import { html, say } from "../dom";
import * as store from "./store";

interface Place {
  page: string;
  anchor: string;
  title: string;
  heading: string;
}

const PLACE = store.entry("place", "last", "");

export function showCounts() {
  const contents = document.getElementById("contents");
  const site = new URL(document.documentElement.dataset.content_root ?? ".", location.href);
  const tasks: Record<string, number> = JSON.parse(contents?.dataset.tasks ?? "{}");
  const links = [...(contents?.querySelectorAll("a") ?? [])].filter((link) => !link.hash);
  for (const link of links) {
    const page = store.pageAt(link);
    const [, total] =
      Object.entries(tasks).find(([to]) => store.pageAt(new URL(to, site)) === page) ?? [];
    if (!total) continue;
    link.classList.add("counted");
    const count = link.appendChild(html("span", { class: "count", role: "img" }));
    store.watch(() => {
      const passed = Math.min(store.list(store.entry("passed", "", page)).length, total);
      say(count, `${passed}/${total}`);
      count.setAttribute("aria-label", `${passed} of ${total} passed`);
      count.classList.toggle("begun", passed > 0);
      count.classList.toggle("done", passed === total);
    });
  }
}

const wordsOf = (heading?: Element | null) =>
  heading?.textContent?.replace(/#$/, "").replace(/\s+/g, " ").trim() ?? "";

export const headingOf = (element: Element) =>
  wordsOf(element.closest("section")?.querySelector("h1, h2, h3, h4"));

/** Only chapters and assignments count: a glance at an appendix does not move the bookmark. */
export function rememberPlace() {
  if (!document.getElementById("sheet")) return;
  const headings = [...document.querySelectorAll("article section > :is(h1, h2, h3)")];
  let timer = 0;
  const remember = () => {
    const at = headings.findLast((h) => h.getBoundingClientRect().top < innerHeight / 4);
    const place: Place = {
      page: store.pageAt(location),
      anchor: at?.parentElement?.id ?? "",
      title: wordsOf(headings[0]),
      heading: at === headings[0] ? "" : wordsOf(at),
    };
    store.set({ [PLACE]: JSON.stringify(place) });
  };
  const soon = () => {
    clearTimeout(timer);
    timer = setTimeout(remember, 200);
  };
  for (const event of ["scroll", "keydown", "pointerdown"]) addEventListener(event, soon);
}

export function offerToCarryOn() {
  const link = html("a");
  const element = html("p", { class: "carry-on" }, link);
  document.querySelector("article h1 + p")?.after(element);
  store.watch(() => {
    const place = store.getJSON<Place>(PLACE);
    element.hidden = !place;
    if (!place) return;
    link.href = new URL(`./${place.page}.html#${place.anchor}`, store.book).href;
    const where = [place.title, place.heading].filter(Boolean).join(" › ");
    link.replaceChildren(html("small", {}, "Carry on where you stopped"), where);
  });
}
