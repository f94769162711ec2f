import html
import json
import os
import re
import shutil
import subprocess

import pytest

pytestmark = pytest.mark.slow
CLAIMS = """
holds = claim(at_most(0, x**2), over={x: real}, says="<script>document.title = 'ran'</script>")
fails = claim(less(t, t**2), over={t: positive}, says="Unbroken" * 30)
wide = claim(less(0, sqrt(sum(exp(m * x) / m for m in range(1, 30))) / (3**200 + x**2)), over={x: real})
"""
FLAGS = """--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --dump-dom"""
# A frame can be narrower than the browser's smallest window.
HARNESS = """<!doctype html><meta charset="utf-8"><iframe style="border: 0" srcdoc="%s"></iframe><pre></pre>
<script>
onload = () => {
  const frame = document.querySelector("iframe"), page = frame.contentDocument;
  const all = selector => [...page.querySelectorAll(selector)];
  const getVisibleNames = () => all("article h3").filter(h => h.checkVisibility()).map(h => h.textContent);
  const getOverflow = node => node.scrollWidth - node.clientWidth;
  const measurements = {title: page.title};
  measurements.resources = frame.contentWindow.performance.getEntriesByType("resource").length;
  frame.width = 320;
  measurements.phoneOverflow = getOverflow(page.documentElement);
  measurements.hiddenHeight = Math.max(...all(".formula").map(node => node.scrollHeight - node.clientHeight));
  frame.width = 760;
  measurements.paperOverflow = Math.max(...all(".formula").map(getOverflow));
  const [top, bottom] = [...all("mfrac")[0].children].map(node => node.getBoundingClientRect());
  measurements.fractionIsStacked = top.bottom <= bottom.top;
  measurements.initial = getVisibleNames();
  for (const choice of ["refuted", "all"]) {
    page.getElementById("only-" + choice).click();
    measurements[choice] = getVisibleNames();
  }
  measurements.background = getComputedStyle(page.body).backgroundColor.match(/\\d+/g).map(Number);
  document.querySelector("pre").textContent = JSON.stringify(measurements);
  frame.remove();
};
</script>"""


@pytest.fixture(scope="module")
def measure_page(build_report, tmp_path_factory):
    browser = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
    if browser is None:
        if os.environ.get("POOLPROOF_REQUIRE_BROWSER"):
            pytest.fail("Chromium is not on PATH.")
        pytest.skip("Chromium is not on PATH.")
    report = build_report({"browsed.py": CLAIMS})
    harness = report.path.with_name("harness.html")
    harness.write_text(HARNESS % html.escape(report.path.read_text(encoding="utf-8")), encoding="utf-8")

    def measure_page(*flags):
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        sandbox_flags = ["--no-sandbox"] if is_root else []
        profile = f"--user-data-dir={tmp_path_factory.mktemp('profile')}"
        command = [browser, *FLAGS.split(), *sandbox_flags, profile, *flags, harness.as_uri()]
        dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
        return json.loads(html.unescape(re.search("<pre>(.*?)</pre>", dom)[1]))

    return measure_page


@pytest.fixture(scope="module")
def measurements(measure_page):
    return measure_page("--blink-settings=preferredColorScheme=1")


def test_filter_selects_by_verdict(measurements):
    assert measurements["initial"] == measurements["all"] == ["holds", "fails", "wide"]
    assert measurements["refuted"] == ["fails"]


def test_page_fits_phone_width(measurements):
    assert measurements["phoneOverflow"] == 0


def test_formulas_are_typeset_and_fit_paper_width(measurements):
    assert measurements["fractionIsStacked"]
    assert measurements["paperOverflow"] == 0
    assert measurements["hiddenHeight"] <= 1


def test_page_loads_no_resources_and_runs_no_scripts(measurements):
    assert measurements["resources"] == 0
    assert measurements["title"] == "poolproof audit: failed"


def test_page_follows_color_scheme(measure_page, measurements):
    assert max(measure_page("--blink-settings=preferredColorScheme=0")["background"]) < 60
    assert min(measurements["background"]) > 200
