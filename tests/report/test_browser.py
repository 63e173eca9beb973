"""The page in headless Chromium, with no network."""

import shutil

import pytest

playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver, driver.chromium.launch(executable_path=CHROMIUM) as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A tab in which any message on the console, any error and any request but for a file fails the test."""
    with browser.new_context(offline=True) as context:
        page, faults = context.new_page(), []
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda request: request.url.startswith("file:") or faults.append(request.url))
        yield page
        assert not faults


def test_the_page_works_offline_and_markup_stays_text(page, report, markup, tmp_path):
    report.save(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("document.images.length > 12 && [...document.images].every(x => x.naturalWidth)")
    assert page.evaluate("[window.ran, document.scripts.length]") == [None, 1]
    assert set(markup) <= set(page.locator(".words li > :first-child").all_text_contents())
    assert set(markup) <= set(page.locator(".document > :first-child").all_text_contents())

    page.click(".list a[href='#topic-2']")
    assert page.locator("article:visible").get_attribute("id") == "topic-2"
    page.fill("input", "T3_4")
    assert page.locator(".list a:visible").count() < 4
    assert "t3_4" in page.locator("article:visible").inner_text()

    for width in (1280, 360):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.evaluate("document.documentElement.scrollWidth") <= width


def test_the_page_works_in_a_notebook(page, report):
    page.set_content(report._repr_html_())
    frame = page.frame_locator("iframe")
    frame.locator(".list a[href='#topic-1']").click()
    assert frame.locator("article:visible").get_attribute("id") == "topic-1"
    assert frame.locator("#verdict strong").inner_text() == "mixed"
