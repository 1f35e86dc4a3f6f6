"""Find a Chromium for the browser tests and benchmarks, and serve them a built site."""

import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager, suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from playwright.sync_api import Error, sync_playwright

NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
SUB_PATH = "/a/sub-path/"


def missing(reason):
    """Skip for want of something, except in CI, where a skip would hide that nothing was tested."""
    if os.environ.get("CI"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


def find_chromium(playwright):
    """The one named by MINIGRAD_CHROMIUM, else one on PATH, else Playwright's own."""
    if setting := os.environ.get("MINIGRAD_CHROMIUM"):
        return shutil.which(setting) or pytest.fail(f"MINIGRAD_CHROMIUM: cannot run {setting}")
    if found := next(filter(None, map(shutil.which, NAMES)), None):
        return found
    if not Path(playwright.chromium.executable_path).exists():
        install = [sys.executable, "-m", "playwright", "install", "--no-shell", "chromium"]
        done = subprocess.run(install, capture_output=True, text=True)
        if done.returncode:
            missing(
                "No Chromium is on PATH, and Playwright could not install one. Install Chromium, "
                f"or set MINIGRAD_CHROMIUM to it.\n{(done.stdout + done.stderr)[-500:]}"
            )
    return playwright.chromium.executable_path


@contextmanager
def chromium():
    """A headless Playwright browser."""
    with sync_playwright() as playwright:
        path = find_chromium(playwright)
        try:
            browser = playwright.chromium.launch(executable_path=path)
        except Error as error:
            missing(f"{path} would not start: {error.message[:500]}")
        with browser:
            yield browser


class _Handler(SimpleHTTPRequestHandler):
    def send_head(self):
        if not self.path.startswith(SUB_PATH):
            return self.send_error(404)
        self.path = self.path[len(SUB_PATH) - 1 :]
        return super().send_head()

    def handle(self):
        with suppress(ConnectionError):  # a reader may leave in the middle of a download
            super().handle()

    def log_message(self, *args):
        pass


@contextmanager
def serve(folder):
    """Serve a folder on loopback, under a sub-path as GitHub Pages does. Gives its address."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}{SUB_PATH}"
        finally:
            server.shutdown()
