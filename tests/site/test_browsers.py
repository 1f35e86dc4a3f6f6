"""A learner's round in Firefox and WebKit, as installed: Playwright drives only its own."""

import os
import shutil
import subprocess
from contextlib import contextmanager

import pytest
from browser import missing
from reader import PATIENCE
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.wait import WebDriverWait

ANSWER = """m = beta1 * m + (1 - beta1) * g
v = beta2 * v + (1 - beta2) * g**2
m_hat = m / (1 - beta1**t)
return w - lr * m_hat / (np.sqrt(v / (1 - beta2**t)) + eps), m, v"""


def program(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(
        f"{names[0]} is not on PATH."
    )


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program(os.environ.get("MINIGRAD_FIREFOX", "firefox"), "firefox-esr")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    command = [
        program("Xvfb"),
        "-displayfd",
        "1",
        "-screen",
        "0",
        "1400x1100x24",
        "-nolisten",
        "tcp",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            env = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
            service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=env)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                yield driver
        finally:
            screen.terminate()


@contextmanager
def chromium():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium", "chromium-browser", "google-chrome")
    for flag in ["--headless", "--disable-background-networking", "--disable-component-update"]:
        options.add_argument(flag)
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@pytest.mark.parametrize("start", [firefox, webkit, chromium])
def test_move_a_figure_type_an_answer_pass_and_reload(address, start):
    with start() as driver:

        def find(selector):
            element = driver.find_element("css selector", selector)
            driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)
            return element

        def text(selector):
            return driver.execute_script(f"return document.querySelector('{selector}').textContent")

        until = WebDriverWait(driver, PATIENCE / 1000, 0.1).until
        driver.set_window_size(1300, 1000)
        driver.get(f"{address}book/08-adam.html")
        before = text("#figure-rescaled-race .note")
        find("#figure-rescaled-race [name=factor]").send_keys(Keys.END)
        until(lambda _: text("#figure-rescaled-race .note") != before)
        assert "Gradient descent diverges" in text("#figure-rescaled-race .note")

        find(".tag_exercise")
        until(lambda _: find(".tag_exercise .cm-line:nth-child(9)")).click()
        keys = ActionChains(driver, duration=0).send_keys(Keys.END)
        keys.send_keys(Keys.BACKSPACE * len("raise NotImplementedError"))
        for line in ANSWER.splitlines():
            keys.send_keys(line).pause(0.2).send_keys(Keys.ENTER)
        keys.key_down(Keys.SHIFT).send_keys(Keys.ENTER).key_up(Keys.SHIFT).perform()
        until(lambda _: set("✓✗") & set(text(".tag_exercise .cell_output")))
        assert "✓ adam" in text(".tag_exercise .cell_output")
        until(lambda _: text("li.current .count") == "1/2")

        driver.refresh()
        find(".tag_exercise")
        until(lambda _: "m / (1 - beta1**t)" in text(".tag_exercise .cm-content"))
        assert (text(".tag_exercise .verdict"), text("li.current .count")) == ("✓ Passed", "1/2")
        assert find("h1").rect["y"] < 200


@pytest.mark.parametrize("width", [1300, 500])
def test_the_page_needs_no_popover(visit, width):
    reader = visit(viewport={"width": width, "height": 800})
    reader.hold("**/pyodide.asm.wasm")
    reader.context.add_init_script(
        "for (const name of ['popover', 'showPopover', 'hidePopover', 'togglePopover'])"
        "  delete HTMLElement.prototype[name]"
    )
    page = reader.open("book/08-adam.html").page
    assert page.locator("[popover], [popovertarget]").count() == 0
    assert page.locator("h1").bounding_box()["y"] < 200
    if width == 500:
        reader.press("Contents")
    page.get_by_role("link", name="Signal and noise", exact=True).first.click()
    assert page.url.endswith("#signal-and-noise") and reader.problems == []
