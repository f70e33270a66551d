"""Every page, opened from its file in the installed Chromium."""

import shutil
from dataclasses import replace
from pathlib import Path

import polars as pl
import pytest
from playwright.sync_api import sync_playwright

import flair_clinical as fc
from flair_clinical.display import plot_nesting, save_agreement, save_evaluation, save_page, view
from flair_clinical.evaluation import corpus_statistics, measure_agreement
from tests.analysis_samples import one_of_each_error
from tests.samples import marked

pytestmark = pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")

SAMPLE = Path(__file__).parents[1] / "recipes/samples/waiting-list.csv"
MARKUP = "</script><script>document.title='ran'</script><img src=x> {{ 7 * 7 }} 😀 con asma bronquial"
PAGES = ("report", "shared", "evaluation", "agreement", "statistics", "entities")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, model = tmp_path_factory.mktemp("pages"), fc.NestedTagger.load("es-referrals")
    sample = pl.read_csv(SAMPLE, separator=";", infer_schema=False).drop("NOMBRES")
    more = [(MARKUP, MARKUP, "25-03-24", MARKUP), ("110", "", "", "Sospecha de cáncer de mama")]
    rows = pl.concat([sample, pl.DataFrame(more, sample.columns, orient="row")])
    previous = pl.concat([sample.head(3), sample.tail(1).with_columns(SIGTE_ID=pl.lit("99"))])
    report = fc.report(rows, model, previous=previous)
    report.save(folder / "report.html", "en")
    (folder / "notebook.html").write_text(f"<meta charset=utf-8>{report._repr_html_()}", "utf-8")
    fc.report(pl.concat([rows] * 7), model, examples=False).save(folder / "shared.html")
    fc.report(pl.concat([sample] * 30), model).save(folder / "long.html", "en")
    (first,), (guess,) = one_of_each_error()
    missed = [marked(f"[Medication droga {number}]", str(number)) for number in range(30)]
    gold, predicted = [first, *missed], [guess, *(replace(document, entities=[]) for document in missed)]
    scores, errors = fc.score_entities(gold, predicted), fc.analyze_errors(gold, predicted)
    save_evaluation([scores], errors, gold, predicted, folder / "evaluation.html")
    agreement = measure_agreement({"a": gold, "b": predicted})
    save_agreement(agreement, {("a", "b"): view(gold, predicted)}, folder / "agreement.html")
    statistics = corpus_statistics(gold)
    save_page([statistics, plot_nesting(statistics)], folder / "statistics.html")
    view(marked("una frase con " + "[Disease cáncer de [Body_Part colon sigmoides]] y " * 9)).save(
        folder / "entities.html"
    )
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def opened(browser, folder):
    """Fails a test whose page asks for anything, or has an error. The browser logs what the page's policy stops."""
    page, faults = browser.new_page(viewport={"width": 390, "height": 800}, offline=True), []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", faults.append)
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def open_page(name):
        page.goto((folder / f"{name}.html").as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []


def texts(page, selector):
    return page.locator(selector).all_text_contents()


@pytest.mark.parametrize("name", PAGES)
def test_a_page_fits_a_phone_and_no_figure_overflows_its_place(opened, name):
    page = opened(name)
    page.evaluate("document.querySelectorAll('details').forEach(part => part.open = true)")
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    overflowing = "all => all.filter(part => part.scrollWidth > part.clientWidth + 1).map(part => part.textContent)"
    assert page.eval_on_selector_all(".line > *, .tile", overflowing) == []
    assert "default-src 'none'" in page.get_attribute("[http-equiv=Content-Security-Policy]", "content")


def test_print_has_the_closed_groups(opened):
    page = opened("report")
    hidden = "all => all.filter(line => !line.checkVisibility()).length"
    assert page.eval_on_selector_all("details .line", hidden) > 5
    page.emulate_media(media="print")
    assert page.eval_on_selector_all("details .line", hidden) == 0


def test_every_count_leads_to_that_many_referrals(opened):
    pairs = opened("report").eval_on_selector_all(
        "button.count",
        """all => all.map(count => {
            count.click();
            return [count.dataset.query, +count.textContent, document.querySelectorAll("dialog tbody tr").length];
        })""",
    )
    assert len(pairs) > 70 and [query for query, count, listed in pairs if count != listed] == []


def test_the_counted_mention_is_marked_and_markup_stays_text(opened):
    page = opened("report")
    page.click("#negated_diseases button")
    assert texts(page, "dialog mark") == ["HTA"]
    page.click("#close")
    page.click("#diseases .line:has-text('J45') button")
    assert texts(page, "dialog mark") == ["asma bronquial"] and texts(page, "dialog td")[-1] == MARKUP
    assert page.title() == "Waiting-list report" and page.locator("img").count() == 0


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        ({"search": "CANCER colon"}, [3]),
        ({"search": "0000105"}, [5]),
        ({"group": "OFTALMOLOGIA", "codes": "h00 - h59"}, [4, 5]),
        ({"codes": "C50, Z70-Z71"}, [8, 10]),
        ({"codes": "I10", "scope": "named"}, [1, 2, 7]),
        ({"status": "suspected"}, [10]),
        ({"procedure": "*"}, [1, 3]),
        ({"procedure": "Ecocardiograma"}, [1]),
    ],
)
def test_filters_leave_their_rows_with_the_longest_wait_first(opened, filters, rows):
    page = opened("report")
    page.click("text=Search the referrals")
    for name, value in filters.items():
        (page.fill if name in ("search", "codes") else page.select_option)(f"dialog [name={name}]", value)
    assert [int(text.split()[1]) for text in texts(page, "dialog td:nth-child(2) small:first-of-type")] == rows


def test_a_count_leads_to_its_referrals_in_a_notebook_too(opened):
    frame = opened("notebook").frame_locator("iframe")
    frame.locator(".tile button").first.click()
    assert frame.locator("#found").inner_text() == "Se muestran 10 de 10."


def test_a_long_list_comes_a_part_at_a_time(opened):
    page = opened("long")
    page.click(".tile button")
    assert page.inner_text("#found") == "Showing 100 of 240."
    page.click("#more")
    assert page.locator("dialog tbody tr").count() == 240 and page.is_hidden("#more")


def test_a_count_of_errors_leads_to_its_texts(opened):
    page = opened("evaluation")
    assert page.locator("section:visible").count() == 10
    page.click("[data-error='false positive']")
    assert texts(page, "section:visible > b") == ["a"]
    page.click("[data-error='gold Medication, predicted (none)']")
    page.click(".more")
    assert set(texts(page, "section:visible > b")) >= set(map(str, range(30)))


def test_an_entity_is_one_box_wherever_the_line_ends(opened):
    boxes = opened("entities").eval_on_selector_all(
        "section span", "all => all.map(box => box.getClientRects().length)"
    )
    assert boxes == [1] * 18
