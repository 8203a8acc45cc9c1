import shutil
from dataclasses import replace

import numpy as np
import pytest
import soundfile
from selenium import webdriver
from selenium.webdriver.support.wait import WebDriverWait

from paraling.io.audio import Source
from paraling.report.publish import publish
from report.outcomes import changed, make_outcome

LABELS = ("<img src=x onerror=a()>", r"_$\frac{a$ & 咳")


@pytest.fixture(scope="module")
def browser():
    if not (shutil.which("chromium") and shutil.which("chromedriver")):
        pytest.skip("chromium and chromedriver are not installed")
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,900"):
        options.add_argument(f"--{flag}")
    options.add_argument("--autoplay-policy=no-user-gesture-required")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as driver:
        yield driver


@pytest.fixture(scope="module")
def exp(tmp_path_factory):
    exp = tmp_path_factory.mktemp("exp")
    audio = exp / """it's "#1" 50% é?.flac"""
    soundfile.write(audio, np.zeros(16_000 * 5), 16_000)
    outcome = changed(
        make_outcome(LABELS, {"guess": 0.0, "baseline_svm": 1.0, "long_name_" * 5: 1.5}),
        lambda u: {"source": Source(str(audio), start=2, end=2.3), "seconds": 0.3, "name": u.label},
    )
    publish(replace(outcome, name=LABELS[0], title=LABELS[0], notes=LABELS), exp)
    return exp


def texts(browser, selector):
    script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
    return browser.execute_script(script, selector)


def test_the_report(browser, exp):
    browser.get((exp / "report.html").as_uri())
    assert texts(browser, "h1") == [LABELS[0]]
    assert texts(browser, "#systems tbody th") == ["long_name_" * 5, "baseline_svm †", "guess"]
    assert texts(browser, "#classes .heat thead span") == list(LABELS)
    assert set(LABELS) <= set(texts(browser, "#systems li"))
    assert f"True class: {LABELS[1]}" in texts(browser, "svg text")
    assert f"True class: {LABELS[0]}" in texts(browser, "svg text")
    assert not texts(
        browser, "img, script, audio, [src], link:not([href^=data]), a:not([href^='#'])"
    )
    assert not browser.get_log("browser")

    def box(selector):
        return browser.find_element("css selector", selector).rect

    assert box("#systems table")["width"] <= box("main")["width"] + 1
    chance, span = box("#systems .top .chance"), box("#systems .top .range")
    point = box("#systems .top .point")
    assert chance["x"] < span["x"] < point["x"] + point["width"] / 2 < span["x"] + span["width"]


def test_errors_play_their_segment_each_time(browser, exp):
    browser.get((exp / "errors.html").as_uri())
    assert set(texts(browser, "td a")) == set(LABELS)
    audio = browser.find_element("tag name", "audio")
    wait = WebDriverWait(browser, 60, poll_frequency=0.05)
    wait.until(lambda _: audio.get_property("duration") == 5)
    for _ in range(2):
        browser.execute_script("return arguments[0].play()", audio)
        wait.until(lambda _: audio.get_property("paused"))
        assert browser.execute_script("return arguments[0].played.start(0)", audio) == 2
        assert 2.29 < audio.get_property("currentTime") < 5
    assert not browser.get_log("browser")
