"""Every view in Firefox. Playwright drives only its own build of Firefox, so these tests use Selenium."""

import shutil

import pytest

from projmem.web.page import render_page

webdriver = pytest.importorskip("selenium.webdriver", reason="The Firefox tests need selenium.")

from selenium.webdriver.support.ui import Select, WebDriverWait  # noqa: E402

RACE = "The session cache races the token refresh."


@pytest.fixture(scope="module")
def firefox():
    program, driver = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")
    if not (program and driver):
        pytest.skip("The Firefox tests need firefox and geckodriver on PATH.")
    options = webdriver.FirefoxOptions()
    options.binary_location = program
    options.enable_bidi = True
    options.add_argument("--headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as started:
        started.set_window_size(1280, 700)
        yield started


@pytest.fixture
def load(firefox, memory, tmp_path, complaints):
    handler = firefox.script.add_javascript_error_handler(lambda error: complaints.append(error.text))

    def open_page(address=""):
        path = tmp_path / "page.html"
        path.write_bytes(render_page(memory.snapshot()).encode())
        firefox.get(path.as_uri() + address)

    yield open_page
    firefox.script.remove_javascript_error_handler(handler)


def find(firefox, selector):
    return firefox.find_element("css selector", selector)


def wait_for(firefox, expression):
    WebDriverWait(firefox, 30).until(lambda _: firefox.execute_script(f"return {expression}"), expression)


def expect_texts(firefox, selector, wanted):
    script = "return [...document.querySelectorAll(arguments[0])].map(node => node.textContent)"
    WebDriverWait(firefox, 30).until(lambda _: firefox.execute_script(script, selector) == wanted, selector)


def test_search_and_filters_narrow_the_list_and_back_undoes_them(team, firefox, load):
    load()
    find(firefox, "#query").send_keys("refreshing tokens")
    expect_texts(firefox, "#found", ["1 memory"])
    expect_texts(firefox, ".row .title mark", ["token", "refresh"])
    Select(find(firefox, "#filter-type")).select_by_value("fix")
    assert firefox.current_url.endswith("#/?q=refreshing+tokens&type=fix")
    firefox.back()
    assert firefox.current_url.endswith("#/?q=refreshing+tokens")
    firefox.back()
    expect_texts(firefox, "#found", ["6 memories"])


def test_a_shared_link_draws_its_graph_and_the_keyboard_scrolls_it(team, firefox, load):
    load("#/memory/session-race")
    expect_texts(firefox, "#memory h1", [RACE])
    wait_for(firefox, "document.querySelector('.graph canvas')")
    webdriver.ActionChains(firefox).send_keys(webdriver.Keys.PAGE_DOWN).perform()
    wait_for(firefox, "document.getElementById('memory').scrollTop > 100")


def test_the_keys_reach_the_timeline_and_health(team, firefox, load):
    load()
    webdriver.ActionChains(firefox).send_keys("2").perform()
    expect_texts(firefox, "a.fact b", ["MySQL", "Postgres"])
    assert find(firefox, ".day").is_displayed()
    webdriver.ActionChains(firefox).send_keys("3").perform()
    expect_texts(firefox, ".growth figcaption", ["7 memories saved since Jan 1, 2025"])
    assert "twenty connections" in find(firefox, ".chore").text
