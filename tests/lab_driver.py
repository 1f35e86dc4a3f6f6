"""Drive a real JupyterLab, on loopback, in Chromium."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

# Press a key on a figure's first slider; resolve with the milliseconds until the new picture shows.
NUDGE = """async (box, key) => {
  const image = box.querySelector("img"), start = performance.now();
  const redrawn = new Promise((done) => image.addEventListener("load", done, { once: true }));
  box.querySelector(".noUi-handle").dispatchEvent(new KeyboardEvent("keydown", { key }));
  await Promise.race([redrawn, new Promise((_, fail) => setTimeout(fail, 30000, "no redraw"))]);
  return performance.now() - start;
}"""

IDLE = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"


@contextmanager
def jupyterlab(browser, notebook):
    """A page in which a copy of the notebook has been run from top to bottom."""
    with tempfile.TemporaryDirectory() as folder:
        home, token = Path(folder), secrets.token_hex()
        shutil.copy(notebook, home)
        settings = home / "settings" / "@jupyterlab" / "notebook-extension"
        settings.mkdir(parents=True)
        (settings / "tracker.jupyterlab-settings").write_text('{"windowingMode": "none"}')
        places = {
            "JUPYTER_CONFIG_DIR": "config",
            "JUPYTER_RUNTIME_DIR": "runtime",
            "JUPYTERLAB_SETTINGS_DIR": "settings",
            "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        }
        environment = os.environ | {name: str(home / place) for name, place in places.items()}
        command = [
            *(sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"),
            *(
                "--port=0",
                f"--IdentityProvider.token={token}",
                "--LabApp.expose_app_in_browser=True",
            ),
            *("--LabApp.extension_manager=readonly", "--LabApp.news_url=None"),
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
        ]
        with subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL) as lab:
            try:
                page = browser.new_page(viewport={"width": 1300, "height": 1000})
                page.set_default_timeout(120_000)
                page.goto(f"{_address(home, lab)}lab/tree/{notebook.name}?token={token}")
                page.wait_for_function(IDLE)
                page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')")
                yield page
                page.close()
            finally:
                lab.terminate()


def _address(home, lab):
    for _ in range(600):
        for file in home.glob("runtime/jpserver-*-open.html"):  # written once the JSON is whole
            return json.loads(Path(str(file).replace("-open.html", ".json")).read_text())["url"]
        assert lab.poll() is None, "JupyterLab stopped as it started"
        time.sleep(0.1)
    raise TimeoutError("JupyterLab did not start")


def save_and_reopen(page):
    """As on the next day: the file is saved, and its kernel has gone."""
    page.evaluate(
        """async () => {
          const { context, sessionContext } = jupyterapp.shell.currentWidget;
          await context.save();
          await sessionContext.shutdown();
          await context.save();
        }"""
    )
    page.reload()
    page.wait_for_function(IDLE)


def figures(page):
    """The figures that have a slider on show."""
    boxes = page.locator(".widget-vbox").filter(has=page.locator(".noUi-handle:visible"))
    boxes.first.wait_for()
    return boxes.all()


def nudge(figure):
    """Move the first slider one notch, away from its end. Gives the milliseconds to redraw."""
    handle = figure.locator(".noUi-handle").first
    at_end = handle.get_attribute("aria-valuenow") == handle.get_attribute("aria-valuemax")
    return figure.evaluate(NUDGE, "ArrowLeft" if at_end else "ArrowRight")
