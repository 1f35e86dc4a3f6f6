// Messages at the foot of the window, for what belongs to no one place on the page.

import { button, html } from "./dom";

const spoken = html("div", { role: "status" });
export const notices = document.body.appendChild(html("div", { class: "notices" }, spoken));

/** It stays until it is closed or replaced. */
export function notify(words: string, undo?: () => void) {
  const close = () => spoken.replaceChildren();
  const undoing = () => {
    close();
    undo?.();
  };
  const buttons = [
    ...(undo ? [button("undo", "Undo", undoing)] : []),
    button("close", "Close", close),
  ];
  spoken.replaceChildren(html("div", { class: "notice" }, html("span", {}, words), ...buttons));
}
