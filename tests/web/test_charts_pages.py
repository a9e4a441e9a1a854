"""The Explore and Model pages in a real browser."""

import csv
import io
from itertools import combinations

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from benchmarks.serving import Server
from predictor import tables
from predictor.build import Options, build
from predictor.evaluate import evaluate, save_report
from predictor.web import limits

PHONE = {"viewport": {"width": 360, "height": 740}, "color_scheme": "dark", "has_touch": True}
MARKUP_NAME = "=<img src=x onerror=alert(1)>"
BOXES = "(nodes) => nodes.map((node) => node.getBoundingClientRect().toJSON())"


def card(page, request):
    return page.locator(f'[data-request="{request}"]')


def settle(page):
    page.wait_for_selector("section:not([hidden]) [aria-busy=false]", state="attached")
    expect(page.locator("[aria-busy=true]")).to_have_count(0, timeout=15_000)


def visit(page, server, tab):
    page.goto(f"{server.url}#{tab}")
    settle(page)
    return page


def downloaded(page, scope):
    with page.expect_download() as download:
        scope.locator(".csv").click()
    return list(csv.reader(io.StringIO(download.value.path().read_text(encoding="utf-8-sig"))))


def score(page, text):
    page.fill("#passage", text)
    page.click("#score-passage")


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    """A server on a model of four lines, one of whose files has markup for a name."""
    texts, model = tmp_path_factory.mktemp("texts"), tmp_path_factory.mktemp("built") / "mine"
    (texts / f"{MARKUP_NAME}.txt").write_text("the cat sat on the mat\nthe cat ate\n")
    (texts / "dogs.txt").write_text("a dog ran in the park\nnan null\n")
    build([texts], model, Options(), progress=False)
    with Server(model) as server:
        yield server, model, texts


def test_the_typing_page_loads_no_chart_code(page, server):
    urls = []
    page.on("request", lambda request: urls.append(request.url))
    page.goto(server.url)
    page.wait_for_selector("#suggestions button")
    assert not [url for url in urls if "plotly" in url or "charts" in url]

    with page.expect_response("**/plotly.min.js") as response:
        page.get_by_role("link", name="Explore").click()
    assert response.value.headers["content-encoding"] == "gzip"


def test_the_controls_choose_the_list_and_the_csv_holds_it(page, server):
    visit(page, server, "explore")
    top, controls = card(page, "explore.top"), page.locator("#page-explore .heading")
    controls.get_by_label("Unit").select_option("3")
    controls.get_by_label("Text").select_option(index=2)
    controls.get_by_label("With stop words").check()
    top.get_by_role("slider").fill("50")
    settle(page)

    stored = tables.read_statistics(tables.locate("en"))["sources"][1]["top"]["all"]["3"]
    expected = [(phrase.lower(), count) for phrase, count in stored]
    expect(top.locator(".ytick")).to_have_text([phrase for phrase, _ in expected[:50]])
    expect(card(page, "explore.cloud").locator(".textpoint").first).to_have_text(expected[0][0])
    assert downloaded(page, top)[1:] == [[phrase, str(count)] for phrase, count in expected[:50]]
    expect(page.locator(".modebar-btn")).to_have_count(0)


@pytest.mark.parametrize(("device", "press"), [({}, "click"), (PHONE, "tap")])
def test_the_phrase_tree_can_be_clicked_through(new_page, server, device, press):
    tree = card(visit(new_page(**device), server, "explore"), "explore.tree")
    tree.get_by_label("Phrase", exact=True).press_sequentially("looking")
    expect(tree.locator(".reading")).to_contain_text("After “looking”")
    getattr(tree.locator(".annotation-text-g", has_text="forward").first, press)()
    expect(tree.locator(".reading")).to_contain_text(
        "“looking forward”, the most frequent word is “to”"
    )
    tree.get_by_role("button", name="Back").click()
    expect(tree.get_by_role("textbox")).to_have_value("looking")


@pytest.mark.parametrize("order", ["1", "4"])
def test_a_full_cloud_fits_a_phone_without_overlap(new_page, server, order):
    page = visit(new_page(**PHONE), server, "explore")
    page.get_by_label("Unit").select_option(order)
    cloud = card(page, "explore.cloud")
    cloud.get_by_role("slider").fill("100")
    settle(page)

    boxes = cloud.locator(".textpoint text").evaluate_all(BOXES)
    (frame,) = cloud.locator(".drawing").evaluate_all(BOXES)
    assert len(boxes) == 100
    for box in boxes:
        assert frame["left"] <= box["left"] < box["right"] <= frame["right"]
        assert frame["top"] - 2 <= box["top"] < box["bottom"] <= frame["bottom"] + 2
    for a, b in combinations(boxes, 2):
        across = min(a["right"], b["right"]) - max(a["left"], b["left"])
        down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
        # A text box is taller than its letters.
        assert across <= 0 or down < 0.12 * max(a["height"], b["height"]) + 1


@pytest.mark.parametrize("tab", ["explore", "model"])
def test_a_dark_phone_gets_every_chart_legibly(new_page, server, tab):
    page = visit(new_page(**PHONE), server, tab)
    for shown in page.locator(f"#page-{tab} [data-request]:visible").all():
        expect(shown.locator(".drawing :is(svg, table)").first).to_be_visible()
        expect(shown.locator(".csv")).to_be_enabled()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]
    overflows = "(tables) => tables.some((table) => table.scrollWidth > table.clientWidth)"
    assert not page.locator(".scroller").evaluate_all(overflows)
    ink = page.evaluate("getComputedStyle(document.body).color")
    expect(page.locator(".ytick text").first).to_have_css("fill", ink)
    violations = Axe().run(page).response["violations"]
    assert not [found["id"] for found in violations if found["impact"] in {"serious", "critical"}]


def test_the_picker_drives_the_charts_and_names_stay_text(page, own):
    server, _, _ = own
    table = card(visit(page, server, "explore"), "explore.corpus")
    expect(table).to_contain_text("17 words in 4 lines")
    expect(table.locator("tbody th").first).to_contain_text(MARKUP_NAME)
    expect(card(page, "explore.ranks").locator(".legendtext").first).to_contain_text("=<img")
    expect(page.locator("main img")).to_have_count(0)
    assert downloaded(page, table)[1][0].startswith(f"'{MARKUP_NAME}")

    page.select_option("#model-picker", "en")
    words = tables.read_statistics(tables.locate("en"))["total"]["words"]
    expect(table).to_contain_text(f"{words:,} words")


def test_an_unscored_model_says_what_to_run_and_then_shows_the_results(page, own):
    server, model, texts = own
    page.goto(f"{server.url}#model")
    expect(page.get_by_text("nextword evaluate TEXT")).to_be_visible()
    expect(card(page, "model.methods")).to_be_hidden()

    (model / tables.EVALUATION).write_text("{")
    page.reload()
    expect(page.get_by_text("evaluation.json cannot be read")).to_be_visible()
    score(page, "the cat")
    expect(page.locator("#trial .reading")).to_contain_text("Of 2 words, 100%")

    report = evaluate([texts], model)
    save_report(report, model)
    page.reload()
    top3 = report["scores"][2]["measures"]["top3"]["value"]
    expect(card(page, "model.measures")).to_contain_text(f"{top3:.1f}%")
    expect(page.get_by_text("nextword evaluate TEXT")).to_be_hidden()
    expect(card(page, "model.accuracy")).to_be_hidden()


def test_my_text_is_coloured_and_totalled_as_evaluate_does(page, server, tmp_path):
    text = "Thanks for the follow, <b>Zorblatt</b>!\nI am looking forward to it."
    (tmp_path / "mine.txt").write_text(text)
    (scores,) = evaluate([tmp_path / "mine.txt"], methods=["kneser-ney"])["scores"]
    score(visit(page, server, "model"), text)

    expect(page.locator(".passage")).to_have_text(text)
    expect(page.locator(".passage .grade-4", has_text="Zorblatt")).to_be_visible()
    expect(page.locator(".passage .grade-0").get_by_text("to", exact=True)).to_be_visible()
    saved = scores["measures"]["keys_saved"]["value"]
    expect(page.locator("#trial .reading")).to_contain_text(f"saves {saved:.0f}%")
    assert len(downloaded(page, page.locator("#trial"))) == 1 + scores["words"]
    assert "Zorblatt" not in server.console()


def test_a_bad_passage_is_refused_and_kept(page, server):
    visit(page, server, "model")
    for text, message in [("?!", "no words"), ("a " * limits.PASSAGE_CHARS, "limit is 20,000")]:
        score(page, text)
        expect(page.locator("#trial .reading")).to_contain_text(message)
        expect(page.locator("#passage")).to_have_value(text)


def test_my_text_with_the_neural_method(page, start_server):
    server = start_server(neural=True)
    server.wait_for_neural()
    visit(page, server, "model")
    expect(page.locator("#trial select")).to_have_value("neural")
    score(page, "The capital of France is Paris.")
    expect(page.locator("#trial .reading")).to_contain_text("Of 6 words")
