// The theme, the contents and downloads. It runs before the first paint, and needs no build step.
(() => {
  const root = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = () => (root.dataset.theme ? root.dataset.theme === "dark" : system.matches);
  try {
    root.dataset.theme = localStorage.getItem("minigrad:theme") ?? "";
  } catch {
    // Storage is switched off, so the system's setting decides.
  }

  addEventListener("DOMContentLoaded", () => {
    const button = document.querySelector("button.theme");
    const show = () => button.setAttribute("aria-pressed", isDark());
    button.hidden = false;
    show();
    system.addEventListener("change", show);
    button.addEventListener("click", () => {
      root.dataset.theme = isDark() ? "light" : "dark";
      show();
      try {
        localStorage.setItem("minigrad:theme", root.dataset.theme);
      } catch {
        // The choice lasts for this page only.
      }
    });
  });

  // On a narrow screen the contents are a menu. Browsers from before 2024 have no `popover`.
  addEventListener("DOMContentLoaded", () => {
    const [contents, button] = ["#contents", "button.menu"].map((x) => document.querySelector(x));
    const isOpen = () => contents.classList.contains("open");
    const show = (open) => {
      contents.classList.toggle("open", open);
      button.setAttribute("aria-expanded", open);
    };
    const centre = () => {
      contents.scrollTop = (contents.querySelector("li.current")?.offsetTop ?? 0) - innerHeight / 2;
    };
    button.hidden = false;
    show(false);
    centre();
    addEventListener("click", ({ target }) => {
      if (button.contains(target)) {
        show(!isOpen());
        centre();
        if (isOpen()) contents.querySelector("li.current > a, a").focus({ preventScroll: true });
      } else if (!contents.contains(target) || target.closest("a")) show(false);
    });
    addEventListener("keydown", ({ key }) => {
      if (key !== "Escape" || !isOpen()) return;
      show(false);
      button.focus();
    });
  });

  // A notebook installs from the site and links to it, and only here is its address known for sure.
  window.addressed = (text) => {
    const { origin, pathname } = new URL(root.dataset.content_root, location.href);
    return origin.startsWith("http") ? text.split(root.dataset.site).join(origin + pathname) : text;
  };
  window.saveFile = (name, text) => {
    const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  };
  addEventListener("click", async (event) => {
    const link = event.target.closest("a[download][href$='.ipynb']");
    if (!link || event.defaultPrevented || location.protocol === "file:") return;
    event.preventDefault();
    const response = await fetch(link.href).catch(() => null);
    if (response?.ok) saveFile(link.pathname.split("/").pop(), addressed(await response.text()));
    else alert("The notebook could not be downloaded. Check your connection, and try again.");
  });

  // A keyboard can scroll wide code, tables and equations only if it can reach them.
  const reach = () => {
    for (const box of document.querySelectorAll("main :is(pre, table, div.math)")) {
      if (box.scrollWidth > box.clientWidth) box.tabIndex = 0;
    }
  };
  addEventListener("load", () => Promise.resolve(window.MathJax?.startup?.promise).then(reach));
  addEventListener("resize", reach);
  addEventListener("toggle", reach, true);
})();
