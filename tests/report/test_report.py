import pytest
from playwright.sync_api import sync_playwright
from support.sites import comments

from moodvane.report.page import highlighted

NASTY = 'awful </script><script>alert(1)</script> <!-- "q" {{ 7*7 }} =cmd() <img src=x onerror=alert(1)>'


@pytest.fixture
def open_report(site, chromium):
    """Opens the home's report; the test fails on any console message, dialog or request."""
    noise = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page()
        for event in ("console", "pageerror", "dialog"):
            page.on(event, lambda what: noise.append(what))
        page.on("request", lambda request: request.is_navigation_request() or noise.append(request.url))

        def opened(*options):
            site("report", "--output", site.folder / "report.html", *options)
            page.goto((site.folder / "report.html").as_uri())
            return page

        yield opened
    assert not noise


def test_choosing_a_day_shows_its_comments_as_text(site, open_report):
    table = [(*row, "tea") for row in comments(200, days=4)] + [("9000000001", "2024-05-07 10:00", NASTY, NASTY)]
    site("run", site.write("a.csv", table, ("comment_id", "time", "text", "keyword")))
    page = open_report()
    assert page.locator("blockquote").all_text_contents() == [NASTY]
    assert page.locator("#topics h3").all_text_contents() == ["tea", NASTY]
    page.locator("#sentiment .u-over").click(position={"x": 5, "y": 50})
    assert page.input_value("#day") == "2024-05-01"
    of_day = site.column("SELECT text FROM comments WHERE day = '2024-05-01'")
    shown = page.locator("blockquote").all_text_contents()
    assert len(shown) >= 6
    assert set(shown) <= set(of_day)
    assert page.locator("blockquote mark").count() >= 3
    page.fill("#day", "2024-05-06")
    assert "No scored comments" in page.text_content("#day-note")
    page.select_option("#period", "week")
    page.select_option("#scope", label="tea")
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_timeout(200)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_an_empty_home_in_chinese(site, open_report):
    site("run")
    assert open_report("--language", "zh").text_content("#summary") == "还没有已评分的评论。"


def test_words_are_marked_in_the_text_as_it_was_written():
    assert highlighted("這個很爛 BAD badly", ["烂", "bad"]) == ["這個很", "爛", " ", "BAD", " badly"]
