// Tell the reader what Python is doing, or why it cannot.

import { button, html, say } from "../dom";
import { notices } from "../notices";
import { python } from "./client";

const inTrouble = () => python.state === "failed" || python.state === "stalled";

function words() {
  switch (python.state) {
    case "idle":
      return "Python starts when you need it";
    case "loading":
      return python.percent < 100 ? `Loading Python… ${python.percent}%` : "Starting Python…";
    case "stalled":
      return `Loading Python has stalled at ${python.percent}%.`;
    case "ready":
      return "Python is running in your browser";
    case "failed":
      return python.reason;
  }
}

function status(shown: () => boolean) {
  const [text, retry] = [html("span"), button("reset", "Try again", () => python.restart())];
  const element = html("span", { class: "status" }, text, retry);
  python.watch(() => {
    say(text, shown() ? words() : "");
    element.hidden = !shown();
    retry.hidden = !inTrouble() || location.protocol === "file:";
  });
  return element;
}

/** For a cell, whose one line says everything. */
export const pythonLine = () => status(() => true);

/** For the foot of a figure. Bad news goes to `pythonTrouble`, beside its controls. */
export const pythonStatus = () => status(() => !inTrouble());

export function pythonTrouble() {
  const element = html("div", { class: "tools trouble" }, status(inTrouble));
  python.watch(() => {
    element.hidden = !inTrouble();
  });
  return element;
}

/** Work that lasts can be seen, and stopped, from anywhere on the page. */
export function showLongWork() {
  const text = html("span");
  const stop = button("stop", "Stop", () => python.current && python.stop(python.current));
  const element = notices.appendChild(html("div", { class: "activity", hidden: "" }, text, stop));
  setInterval(() => {
    const turn = python.current;
    const seconds = turn ? Math.floor((performance.now() - turn.began) / 1000) : 0;
    element.hidden = seconds < 2;
    if (turn) say(text, `${turn.job.words} · ${seconds} s`);
  }, 250);
}
