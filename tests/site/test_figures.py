"""What a reader can do with a figure, tried on the landing page's race."""

import io
import json
import re
from contextlib import redirect_stdout

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from reader import HOME, Reader, specs

from minigrad.lab.scene.colors import PALETTE

pytestmark = pytest.mark.xdist_group("figures")

RACE = "figure-four-optimizers"
WASM = "**/pyodide.asm.wasm"
ADAM = 'stroke="var(--red)"'


@pytest.fixture(scope="module")
def reader(browser, address):
    options = {"permissions": ["clipboard-read", "clipboard-write"], "color_scheme": "dark"}
    reader = Reader(browser, address, viewport={"width": 1280, "height": 1300}, **options)
    reader.open(HOME).python_is("ready")
    yield reader
    assert reader.problems == []
    reader.close()


@pytest.fixture
def race(reader):
    figure = reader.figure(RACE)
    figure.press("Reset")
    figure.settle()
    return figure


def on_map(figure, x, y):
    """Where a point of the map is on the screen."""
    figure.element.locator(".stage").scroll_into_view_if_needed()
    left, top, width, height = figure.element.locator(".marks svg").first.evaluate(
        """layer => {
          const { e, f } = layer.parentNode.getScreenCTM();
          return [e, f, layer.width.baseVal.value, layer.height.baseVal.value];
        }"""
    )
    panel = specs(HOME)[RACE]["scene"]["panels"][0]
    across = np.interp(x, panel["x"]["limits"], [0, width])
    return left + across, top + np.interp(y, panel["y"]["limits"], [height, 0])


def last_values(figure):
    figure.settle()
    return figure.exchanges()[-1][0]["values"]


def test_click_and_drag_move_the_start(race):
    mouse = race.page.mouse
    mouse.click(*on_map(race, 2, -0.5))
    assert last_values(race)["start"] == pytest.approx([2, -0.5], abs=0.02)
    mouse.down()
    mouse.move(*on_map(race, 5, 0.8), steps=5)
    mouse.up()
    mouse.move(*on_map(race, 1, 0))
    assert last_values(race)["start"] == pytest.approx([5, 0.8], abs=0.02)
    expect(race.input("start.x")).to_have_attribute(
        "aria-valuetext", str(last_values(race)["start"][0]).removesuffix(".0")
    )


def test_a_fast_drag_skips_to_the_latest_value(race):
    before = len(race.exchanges())
    race.input("scale").evaluate(
        """slider => {
          for (let i = 0; i <= slider.max; i++) {
            slider.value = i;
            slider.dispatchEvent(new Event("input"));
          }
        }"""
    )
    assert last_values(race)["scale"] == 10
    assert len(race.exchanges()) - before == 1


def test_an_unchanged_field_is_neither_sent_nor_drawn_again(race):
    contours = race.element.locator(".marks svg").first.element_handle()
    race.input("scale").fill("3")
    race.settle()
    assert race.exchanges()[-1][1]["scene"]["panels"][0]["marks"][0]["z"] is None
    assert contours.evaluate("layer => layer.isConnected")


def test_the_keyboard_switches_and_slides_and_reset_undoes_it(race):
    first = race.drawing()
    race.input("adam").press("Space")
    assert ADAM in first and ADAM not in race.drawing()
    race.input("scale").press("ArrowRight")
    race.input("start.y").press("Home")
    race.input("_step").press("ArrowLeft")
    assert (last_values(race)["scale"], last_values(race)["start"]) == (1.2, [0, -1.1])
    expect(race.input("_step")).to_have_value("199")
    race.press("Reset")
    assert race.drawing() == first
    expect(race.input("adam")).to_be_checked()


def test_hover_reads_out_a_point(race):
    path = next(m for m in specs(HOME)[RACE]["scene"]["panels"][0]["marks"] if m["label"] == "Adam")
    race.page.mouse.move(*on_map(race, path["x"][16], path["y"][16]))
    words = race.element.locator(".tip").inner_text().replace("−", "-").split("\n")
    assert words[:3] == ["Adam", "step", "16"]
    shown = [float(words[4]), float(words[6])]
    assert shown == pytest.approx([path["x"][16], path["y"][16]], rel=1e-3)


def colors_in(download):
    picture = Image.open(download.path()).convert("RGB")
    return {"#" + bytes(rgb).hex() for _, rgb in picture.getcolors(2**24)}


def test_a_saved_picture_is_light_even_on_a_dark_page(race):
    with race.page.expect_download() as download:
        race.press("Save picture")
    assert download.value.suggested_filename == f"{RACE}.png"
    picture = Image.open(download.value.path()).convert("RGB")
    assert picture.width > 1920 and picture.getpixel((0, 0)) == (255, 255, 255)
    assert {PALETTE[name][0] for name in ("red", "blue", "orange", "green")} <= colors_in(
        download.value
    )


def test_a_link_restores_the_settings(race, visit):
    race.page.mouse.click(*on_map(race, 5, -0.5))
    race.input("scale").fill("3")
    race.input("gd").uncheck()
    race.settle()
    race.input("_step").fill("40")
    race.press("Copy link")
    expect(race.element).to_contain_text("Copied")
    link = race.page.evaluate("navigator.clipboard.readText()")
    other = visit(viewport=race.page.viewport_size)
    figure = other.open(link.removeprefix(other.address)).figure(RACE)
    assert figure.drawing() == race.drawing()
    expect(figure.input("gd")).not_to_be_checked()


def test_a_link_sets_only_what_the_controls_allow(visit):
    query = f"?_figure={RACE}&scale=7777&start=99,0&adam=<b>&rule=print(1)&code=print(1)&_step=1e"
    reader = visit().open(HOME + query)
    first = {name: control["value"] for name, control in specs(HOME)[RACE]["controls"].items()}
    assert last_values(reader.figure(RACE)) == first | {"start": [6, 0]}
    assert not reader.page.evaluate("exchanges.some(x => x.request.includes('print'))")
    assert reader.problems == []


def test_the_figure_plays_before_python_and_a_move_waits_for_it(visit):
    reader = visit()
    release = reader.hold(WASM)
    race = reader.open(HOME).figure(RACE)
    first = race.drawing()
    expect(race.element.locator(".status:visible")).to_contain_text("Loading Python…")
    race.press("Play")
    expect(race.input("_step")).not_to_have_value("200")
    race.input("_step").fill("5")  # which also pauses
    expect(race.element.get_by_role("button", name="Play")).to_be_visible()
    assert ADAM in first and race.drawing() != first
    race.input("adam").uncheck()
    expect(race.element).to_have_attribute("aria-busy", "true")
    release()
    assert ADAM not in race.drawing()
    expect(race.input("_step")).to_have_value("5")


@pytest.mark.parametrize(("motion", "button"), [("no-preference", "Pause"), ("reduce", "Play")])
def test_the_landing_page_moves_by_itself_unless_motion_is_reduced(visit, motion, button):
    reader = visit(reduced_motion=motion)
    reader.hold(WASM)
    reader.page.clock.install(time=0)
    reader.page.clock.pause_at(1)
    reader.page.goto(reader.address + HOME)
    reader.page.clock.run_for(1000)
    race = reader.figure(RACE)
    assert race.element.locator(".player button").get_attribute("aria-label") == button
    assert bool(reader.page.evaluate("document.getAnimations().length")) == (button == "Pause")
    if button == "Pause":
        race.element.locator(".player button").dispatch_event("click")
    step = race.input("_step").input_value()
    reader.page.clock.run_for(1000)
    assert race.input("_step").input_value() == step
    assert (0 < int(step) < 200) == (button == "Pause")


def test_a_finger_taps_and_drags_but_can_still_scroll(visit):
    reader = visit(has_touch=True, is_mobile=True, viewport={"width": 390, "height": 800})
    race = reader.open(HOME).figure(RACE)
    session = reader.context.new_cdp_session(reader.page)

    def swipe(start, end):
        places = [[{"x": x, "y": y}] for x, y in np.linspace(start, end, 8)]
        kinds = ["touchStart", *["touchMove"] * 7, "touchEnd"]
        for kind, points in zip(kinds, [*places, []], strict=True):
            session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})

    reader.page.touchscreen.tap(*on_map(race, 2, -0.5))
    assert last_values(race)["start"] == pytest.approx([2, -0.5], abs=0.05)
    swipe(on_map(race, 2, -0.5), on_map(race, 5, 0.8))
    assert last_values(race)["start"] == pytest.approx([5, 0.8], abs=0.05)
    race.input("scale").tap(position={"x": 5, "y": 15})
    assert last_values(race)["scale"] < 0.2
    (x, y), top = on_map(race, 1, -0.8), reader.page.evaluate("scrollY")
    swipe((x, y), (x, y - 150))
    reader.page.wait_for_function(f"scrollY > {top}")
    assert last_values(race)["start"] == pytest.approx([5, 0.8], abs=0.05)


@pytest.mark.parametrize("file", ["worker.js", "pyodide.mjs", "pyodide.asm.wasm", ".whl"])
def test_a_failed_download_is_explained_beside_the_controls(visit, file):
    reader = visit(viewport={"width": 360, "height": 700})
    reader.context.route(f"**/*{file}", lambda route: route.abort())
    race = reader.open(HOME).figure(RACE)
    trouble = race.element.locator(".trouble")
    expect(trouble).to_contain_text("Python cannot run")
    assert file in trouble.inner_text() and "http" not in trouble.inner_text()
    controls = race.element.locator("form").bounding_box()
    assert trouble.bounding_box()["y"] == pytest.approx(controls["y"] + controls["height"], abs=2)
    assert reader.page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(race.input("adam")).to_be_disabled()
    assert ADAM in race.drawing()


def test_trying_again_keeps_a_links_settings(visit):
    reader = visit()
    reader.context.route("**/*.whl", lambda route: route.abort())
    race = reader.open(f"{HOME}?_figure={RACE}&adam=false&_step=40").figure(RACE)
    reader.python_is("failed")
    race.press("Save picture")
    expect(race.element.locator(".error")).to_contain_text("not saved")
    reader.context.unroute("**/*.whl")
    race.press("Try again")
    assert ADAM not in race.drawing()
    expect(race.input("adam")).not_to_be_checked()
    expect(race.input("_step")).to_have_value("40")


@pytest.mark.parametrize("file", ["pyodide.asm.mjs", "pyodide.asm.wasm"])
def test_a_stalled_download_shows_how_far_it_got_and_can_be_tried_again(visit, file):
    reader, stalled = visit(), []
    reader.context.route(f"**/{file}", lambda route: stalled.append(route), times=1)
    race = reader.open(HOME).figure(RACE)
    race.input("adam").uncheck()
    expect(race.element.locator(".trouble")).to_contain_text(re.compile(r"stalled at [1-9]\d?%"))
    race.press("Try again")
    assert ADAM not in race.drawing()
    expect(race.element.locator(".trouble")).to_be_hidden()


def test_a_picture_saved_while_python_loads_is_of_the_settings(visit):
    reader = visit()
    release = reader.hold(WASM)
    race = reader.open(f"{HOME}?_figure={RACE}&adam=false").figure(RACE)
    with reader.page.expect_download() as download:
        race.press("Save picture")
        release()
    assert PALETTE["red"][0] not in colors_in(download.value) and PALETTE["blue"][0] in colors_in(
        download.value
    )


def test_to_save_data_python_waits_until_it_is_needed(visit):
    reader = visit()
    reader.context.add_init_script(
        "Object.defineProperty(navigator, 'connection', { value: { saveData: true } })"
    )
    reader.hold(WASM)
    race = reader.open(HOME).figure(RACE)
    assert reader.page.evaluate("workers") == 0
    race.input("adam").uncheck()
    reader.python_is("loading")


def test_a_page_opened_as_a_file_draws_and_says_why_it_is_not_live(visit, site):
    reader = visit()
    reader.page.goto((site / HOME).as_uri())
    race = reader.figure(RACE)
    expect(race.element.locator(".trouble")).to_contain_text("opened as a file")
    first = race.drawing()
    race.input("_step").fill("3")
    assert race.drawing() != first
    assert "opened as a file" in reader.exercise().run()
    assert reader.problems == []


@pytest.mark.parametrize("scripts", ["off", "lost", "stalled"])
def test_without_the_script_the_still_picture_shows(visit, scripts):
    reader = visit(java_script_enabled=scripts != "off")
    reader.context.route("**/main.js", lambda route: scripts == "stalled" or route.abort())
    with reader.page.expect_response("**/_images/*.png"):
        reader.page.goto(reader.address + HOME, wait_until="commit")
    expect(reader.figure(RACE).element.locator("img")).to_be_visible()


EVERY_OPTIMIZER = """
import json
import numpy as np
from minigrad import nn, optim, sweep
from minigrad.lab import datasets, landscapes

runs = {}
for name in ["SGD", "Momentum", "Adagrad", "RMSprop", "Adam", "AdamW", "AMSGrad", "NAdam", "RAdam"]:
    paths = sweep(landscapes.BANANA.loss, [-1.5, 2.0], getattr(optim, name), steps=200, lr=5e-4)
    runs[name] = paths[::40].ravel().tolist()

data, rng = datasets.digits(), np.random.default_rng(0)
model = nn.Sequential(nn.Linear(64, 16, rng=rng), nn.Tanh(), nn.Linear(16, 10, rng=rng))
opt, runs["digits"] = optim.Adam(model.parameters(), lr=0.01), []
for _ in range(50):
    batch = rng.choice(len(data.y), 64)
    opt.zero_grad()
    loss = nn.cross_entropy(model(data.X[batch]), data.y[batch])
    loss.backward()
    opt.step()
    runs["digits"].append(loss.item())
print(json.dumps(runs))
"""


def test_the_engine_gives_native_numbers_in_the_browser(reader):
    with redirect_stdout(io.StringIO()) as printed:
        exec(EVERY_OPTIMIZER, {})
    in_browser = json.loads(reader.exercise().run(EVERY_OPTIMIZER))
    for name, values in json.loads(printed.getvalue()).items():
        assert in_browser[name] == pytest.approx(values, rel=1e-9, abs=0), name
