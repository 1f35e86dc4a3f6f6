from pathlib import Path

from browser import chromium
from lab_driver import figures, jupyterlab, nudge, save_and_reopen

CHAPTER = Path(__file__).parents[2] / "book" / "01-gradient-descent.ipynb"


def test_a_slider_redraws_its_figure_in_place_and_a_reopened_chapter_shows_pictures():
    with chromium() as browser, jupyterlab(browser, CHAPTER) as page:
        figure = figures(page)[1]
        assert "by 0.8:" in figure.inner_text()
        before, pictures = figure.locator("img").screenshot(), page.locator("img").count()
        nudge(figure)
        figure.get_by_text("by 0.76:").wait_for()
        assert figure.locator("img").screenshot() != before
        assert page.locator("img").count() == pictures
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0

        page.get_by_text("largest_safe_rate: not attempted yet").wait_for()
        outputs = page.locator(".jp-OutputArea")
        assert "✓" not in "".join(outputs.all_inner_texts())
        assert outputs.locator("img:visible").count() == 3
        save_and_reopen(page)
        dead = page.get_by_text("model not found")
        dead.first.wait_for(state="attached")
        assert not any(message.is_visible() for message in dead.all())
        assert outputs.locator("img:visible").count() == 3
