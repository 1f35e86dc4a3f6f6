"""A reader's work is kept, counted and carried, and the page claims no more than is so."""

import json
from pathlib import Path

import pytest
from browser import SUB_PATH, serve
from playwright.sync_api import expect
from reader import CHAPTER, HOME

RIGHT = "from minigrad import check\ncheck.gradient_descent(lambda w, g, t, lr: w - lr * g);"
# Every key under which version 0.1.0 of the site stored a draft, by page.
RELEASED = json.loads((Path(__file__).parent / "drafts-0.1.0.json").read_text("utf-8"))


@pytest.fixture
def reader(visit):
    """Without Python, on which keeping work must not depend."""
    reader = visit()
    reader.hold("**/pyodide.asm.wasm")
    return reader.open(CHAPTER)


def test_two_tabs_lose_nothing(reader):
    second = reader.second_tab().open(CHAPTER)
    second.exercise().write("answer = 42")
    expect(reader.exercise().editor).to_have_text("answer = 42")
    reader.exercise().editor.press("End")
    reader.page.keyboard.type(" ")
    reader.exercise(1).write("other = 1")
    second.page.reload()
    assert [second.exercise(i).text() for i in (0, 1)] == ["answer = 42 ", "other = 1"]


def test_start_again_can_be_taken_back_and_undo_stays_in_its_exercise(reader):
    first, second = reader.exercise(), reader.exercise(1)
    first.write("mine = 1")
    second.write("other = 2")
    first.press("Start again")
    assert "NotImplementedError" in first.editor.inner_text()
    reader.page.keyboard.press("ControlOrMeta+z")
    expect(first.editor).to_have_text("mine = 1")
    second.write("other = 3")
    reader.page.locator("h1").click()
    reader.page.keyboard.press("ControlOrMeta+z")
    first.press("Start again")
    reader.page.keyboard.type("#")
    first.press("Start again")
    reader.page.reload()
    first.press("Bring mine back")
    assert "#" in first.text()
    first.press("Bring mine back")
    assert [first.text(), second.text()] == ["mine = 1", "other = 3"]


def test_a_draft_does_not_run_by_itself_nor_keep_the_stubs_verdict(reader):
    exercise = reader.exercise()
    expect(exercise.output).to_contain_text("not attempted yet")
    exercise.write("print('my draft')")
    reader.page.reload()
    expect(exercise.editor).to_have_text("print('my draft')")
    expect(exercise.output).to_be_hidden()


def test_every_draft_of_the_released_site_opens_in_its_exercise(reader):
    for page, drafts in RELEASED.items():
        for key in drafts:
            stored = f"minigrad:draft:{SUB_PATH}{key}"
            reader.page.evaluate("([key, x]) => localStorage.setItem(key, x)", [stored, f"# {key}"])
        reader.page.goto(reader.address + page)
        shown = reader.page.locator(".tag_exercise .cm-content").all_inner_texts()
        assert [text for text in shown if text.startswith("# book/")] == [f"# {k}" for k in drafts]


def test_where_storage_is_full_the_reader_is_told_and_can_still_save(reader):
    reader.page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    reader.exercise().write("precious = 1")
    expect(reader.page.locator(".notice")).to_contain_text("not keeping your work")
    assert "precious = 1" in reader.download("Save my work").path().read_text("utf-8")


def test_a_tick_follows_the_code_and_the_count_stays(visit):
    reader = visit().open(CHAPTER)
    exercise, count = reader.exercise(1), reader.page.locator("#contents .count").first
    ticks = exercise.element.locator(".passed:visible")
    expect(count).to_have_text("0/3")
    assert "✓" in exercise.run(RIGHT)
    expect(count).to_have_text("1/3")
    exercise.change("w - lr", "w + lr")
    expect(ticks).to_have_count(0)
    expect(exercise.old).to_be_visible()
    exercise.editor.press("ControlOrMeta+z")
    exercise.write(RIGHT)
    expect(ticks).to_have_count(2)
    reader.page.reload()
    expect(exercise.verdict).to_have_text("✓ Passed")
    exercise.press("Start again")
    expect(ticks).to_have_count(0)
    expect(exercise.verdict).to_have_text("Passed earlier")
    reader.open("book/notation.html")
    expect(count).to_have_text("1/3")
    assert reader.problems == []


def test_trying_again_runs_the_cell_that_was_waiting(visit):
    reader = visit()
    reader.context.route("**/*.wasm", lambda route: route.abort())
    exercise = reader.open(CHAPTER).exercise()
    assert "Check your connection" in exercise.run("print(6 * 7)")
    reader.context.unroute("**/*.wasm")
    exercise.press("Try again")
    expect(exercise.output).to_have_text("42")
    assert exercise.element.locator(".failure").count() == 0


def test_the_landing_page_offers_to_carry_on(reader):
    other = reader.second_tab().open(HOME)
    offer = other.page.get_by_role("link", name="Carry on where you stopped")
    expect(offer).to_be_hidden()
    reader.page.bring_to_front()
    reader.page.locator("#what-to-remember").evaluate("section => section.scrollIntoView()")
    expect(offer).to_contain_text("Gradient descent › What to remember")
    offer.click()
    expect(other.page.get_by_role("heading", name="What to remember")).to_be_in_viewport()


def test_one_file_carries_all_the_work_to_another_computer_and_site(visit, site):
    reader = visit().open(CHAPTER)
    reader.exercise(1).run(RIGHT)
    reader.exercise().add_below().write("helper = 'é'")
    reader.open("book/assignments/a3-adam.html").cell_with("a3-adam/jump").write("My *words*")
    file = reader.download("Save my work").path()
    with serve(site.parent) as root:
        other = visit()
        other.address = f"{root}{site.name}/"
        other.open(CHAPTER).exercise(1).write("what_was_here = 1")
        assert "3 cells" in other.upload("Restore my work", file)
        assert other.exercise(1).text() == RIGHT
        expect(other.page.locator("#contents .count").first).to_have_text("1/3")
        expect(other.page.locator("[id^=in-added] .cm-content")).to_have_text("helper = 'é'")
        other.exercise(1).press("Bring mine back")
        assert other.exercise(1).text() == "what_was_here = 1"
        other.open("book/assignments/a3-adam.html")
        expect(other.page.locator(".preview em")).to_have_text("words")


def test_a_wrong_file_is_refused_and_changes_nothing(reader, tmp_path):
    reader.exercise().write("mine = 1")
    good = reader.download("Save my work").path().read_text("utf-8").replace("mine = 1", "theirs")
    for text, cause in [
        ("", "empty"),
        (good[:-9], "cut off"),
        ("[1]", "not a file from"),
        ('{"cells": []}', "Open my notebook"),
        (good.replace('"version": 1', '"version": 2'), "newer version"),
        (good.replace('"theirs"', "7"), "damaged"),
    ]:
        (tmp_path / "work.json").write_text(text, "utf-8")
        assert cause in reader.upload("Restore my work", tmp_path / "work.json")
        assert reader.exercise().text() == "mine = 1"
    (tmp_path / "work.json").write_text(good, "utf-8-sig", newline="\r\n")
    reader.upload("Restore my work", tmp_path / "work.json")
    assert reader.exercise().text() == "theirs"
    reader.press("Undo")
    assert reader.exercise().text() == "mine = 1"
