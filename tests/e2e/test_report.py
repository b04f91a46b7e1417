"""The report, in a real browser."""

import json
import os
import re
import subprocess

import pytest
from selenium.webdriver import Keys
from selenium.webdriver.support.select import Select

from harness import TOP, binary, history
from harness.browser import emulate, start_browser
from harness.history import Team
from harness.objects import IS_PARENT, container, elastic_quota, manifest, member, pod, resource_quota

EXAMPLE = TOP / "examples/cluster.tar.gz"


@pytest.fixture(scope="module")
def browser():
    with start_browser() as started:
        yield started


@pytest.fixture
def show(browser, tmp_path):
    """Opens the report of `items`, or of the example. Nothing may be logged, and a request would be."""

    def open_report(*flags, items=None):
        (tmp_path / "objects.json").write_text(json.dumps({"kind": "List", "items": items}))
        result = binary.run("report", *flags, *(["--objects", tmp_path / "objects.json"] if items else ["--from", EXAMPLE]))
        assert result.returncode == 0, result.stderr
        (tmp_path / "page.html").write_text(result.stdout)
        browser.get((tmp_path / "page.html").as_uri())
        return result.stdout

    yield open_report
    emulate(browser)
    assert browser.get_log("browser") == []


def find(browser, selector):
    return browser.find_element("css selector", selector)


def texts(browser, selector):
    return [each.text for each in browser.find_elements("css selector", selector)]


def press(browser, section, text):
    browser.find_element("xpath", f"//*[@id='{section}']//button[text()='{text}']").click()


def test_a_table_sorts_and_filters_and_a_node_opens(browser, show):
    show()
    if os.environ.get("UPDATE_GOLDEN"):
        browser.save_screenshot(str(TOP / "docs/report.png"))

    def nodes():
        return texts(browser, "#stranded table[aria-label=nodes] td:first-child")

    worst_first = nodes()
    press(browser, "stranded", "Node")
    assert nodes() == sorted(worst_first) != worst_first and find(browser, "#stranded th").get_attribute("aria-sort") == "ascending"
    press(browser, "stranded", "Free cpu")
    free = texts(browser, "#stranded table[aria-label=nodes] td:nth-child(2)")
    assert free == [*sorted(free[:-1], key=int, reverse=True), "-"]
    find(browser, "#stranded input").send_keys("GPU-")
    assert nodes() == ["gpu-b", "gpu-a"] and "2 of 2 nodes" in find(browser, "#stranded [role=status]").text
    press(browser, "stranded", "gpu-a")
    assert all(words in find(browser, "dialog[open]").text for words in ("Node gpu-a", "ml/etl 2-7", "1 cpu 8-15 4 8"))


def test_the_map_and_a_quotas_history_work_by_keyboard(browser, show):
    show()
    choice = find(browser, "#zones select")
    Select(choice).select_by_value("example.com/gpu")
    choice.send_keys(Keys.TAB)
    assert browser.switch_to.active_element.accessible_name == "down-a: cannot tell"
    for key in (Keys.END, Keys.LEFT, Keys.LEFT):
        browser.switch_to.active_element.send_keys(key)
    assert browser.switch_to.active_element.accessible_name.startswith("gpu-a: 2 of 2, 0 of 2 available")
    browser.switch_to.active_element.send_keys(Keys.ENTER)
    assert find(browser, "dialog[open] h2").text == "Node gpu-a"
    browser.switch_to.active_element.send_keys(Keys.ESCAPE)
    assert browser.switch_to.active_element.accessible_name.startswith("gpu-a")
    find(browser, "#quotas td button").send_keys(Keys.ENTER)
    assert texts(browser, "dialog .charts h3") == ["CPU by day", "Memory by day", "CPU by month", "Memory by month"]


@pytest.mark.parametrize("media, scheme, is_dark", [("screen", "light", False), ("screen", "dark", True), ("print", "dark", False)])
def test_all_text_stands_out_from_the_page(browser, show, media, scheme, is_dark):
    def luminance(colour):
        channels = [int(each) / 255 for each in re.findall(r"\d+", colour)[:3]]
        return sum(weight * (each / 12.92 if each < 0.04 else ((each + 0.055) / 1.055) ** 2.4) for weight, each in zip((0.2126, 0.7152, 0.0722), channels)) + 0.05

    show()
    emulate(browser, media, scheme)
    paper = luminance(find(browser, "body").value_of_css_property("background-color"))
    inks = browser.execute_script("return [...new Set([...document.querySelectorAll('main *')].map((each) => getComputedStyle(each).color))]")
    assert (paper < 0.5) == is_dark and len(inks) > 1
    assert min(max(paper / luminance(ink), luminance(ink) / paper) for ink in inks) > 4.5
    assert find(browser, "#quotas input").is_displayed() == (media == "screen")


def test_a_tree_keeps_its_order_and_print_has_the_rows_that_the_screen_holds_back(browser, show):
    show(items=[elastic_quota("z", {"cpu": "9"}, labels=IS_PARENT), *(elastic_quota(f"child-{i}", {"cpu": "1"}, parent="z") for i in range(30))])
    shown = texts(browser, "#quotas td:first-child")
    assert (len(shown), shown[:2]) == (25, ["ElasticQuota/default/z", "\u2514 ElasticQuota/default/child-0"])
    browser.execute_script("dispatchEvent(new Event('beforeprint'))")
    assert len(texts(browser, "#quotas td:first-child")) == 31


def test_names_stay_text(browser, show):
    evil = "<img src=x onerror=alert(1)><!--<script>\"'&amp;"
    team = Team(cpu=1, devices={"</script><script>alert(1)</script>": 1})
    past = history.objects(history.today(), {(f"Namespace/{name}", ""): team for name in (evil, "constructor", "__proto__")})
    show(items=[manifest("v1", "Node", evil), resource_quota("a", evil, {"cpu": "</script>"}), *past])
    assert not browser.find_elements("css selector", "img") and len(browser.find_elements("css selector", "script")) == 2
    assert evil in texts(browser, "#statement td:first-child") and evil in find(browser, "#findings").text
    find(browser, ".map button").click()
    assert find(browser, "dialog h2").text == f"Node {evil}"


def test_a_teams_page_holds_nothing_of_another_namespace(browser, show):
    assert "trading" in show() and "trading" not in show("-n", "ml")
    assert "Pod/ml/notebook" in find(browser, "#advice").text and not browser.find_elements("css selector", "#zones, #stranded")

    def running(name, space, quota):
        return pod(name, container(requests={"cpu": "8"}), namespace=space, labels=member(quota), nodeName="n") | {"status": {"phase": "Running"}}

    team = Team(cpu=0.1, peak=0.2, requested=16)
    teams = {("ElasticQuota/own/mine", "11111111"): team, ("Namespace/own", "11111111"): team, ("Namespace/secret", ""): team,
             ("Namespace/own", "00000000"): Team(cpu=1, devices={"secret.example/gpu": 1})}
    own = manifest("v1", "Namespace", "own")
    items = [own | {"metadata": {"name": "own", "uid": "11111111-1"}}, manifest("v1", "Node", "n"), elastic_quota("secret-top", {"cpu": "20"}, namespace="secret", labels=IS_PARENT),
             elastic_quota("mine", {"cpu": "99"}, namespace="own", parent="secret-top"), running("web", "own", "mine"), running("secret-pod", "secret", "mine"),
             *history.full(lambda day: teams), *history.objects(history.today(), teams)]
    assert all(word in show(items=items) for word in ("secret-top", "secret-pod", "secret.example"))
    assert "secret" not in show("-n", "own", items=items)
    assert "exceeds-ancestor" in find(browser, "#findings").text and "Pod/own/web" in find(browser, "#advice").text


def test_it_goes_to_a_private_file_and_never_to_a_terminal(tmp_path):
    assert binary.run("report", tmp_path / "page.html", "--from", EXAMPLE).stdout.startswith("wrote ")
    assert (tmp_path / "page.html").stat().st_mode & 0o777 == 0o600 and (tmp_path / "page.html").read_text() == binary.run("report", "--from", EXAMPLE).stdout
    assert "cannot write" in binary.run("report", tmp_path / "missing/page.html", "--from", EXAMPLE).stderr
    master, terminal = os.openpty()
    refused = subprocess.run([binary.BINARY, "report", "--from", EXAMPLE], stdout=terminal, stderr=subprocess.PIPE, text=True, env=binary.ENVIRONMENT)
    os.close(master), os.close(terminal)
    assert refused.returncode == 2 and "name a file" in refused.stderr


def test_a_node_without_history_still_gets_a_page():
    page = binary.run("report", "--from", TOP / "examples/two-zones.tar.gz").stdout
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert [node["name"] for node in data["cluster"]["nodes"]] == ["node-1"] and len(data["quotas"]) == 4 and data["statement"] is None
    assert "Too little history" in data["adviceNotes"][0]
