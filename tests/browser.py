"""Drives the HTML report in headless Chromium. Run by .ci/run, with `warpwave` and `chromium` on PATH."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from playwright.sync_api import expect, sync_playwright

EXAMPLES = Path(__file__).resolve().parents[1] / "examples"
MARKUP = "</script></svg><img src=x onerror=alert(1)>"
HOSTILE = (
    f"# Kernel: {MARKUP}\n# Arch: sm_50\n--:-:-:-:1 FFMA R0, R1, R2, R3;\n--:-:-:-:1 FROB <b>;\n--:-:-:-:5 EXIT;\n"
)


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (folder / "k.sass").write_text(HOSTILE)
        command = ["warpwave", "report", EXAMPLES, folder / "k.sass", "--block-size", "256", "-o", folder / "r.html"]
        subprocess.run(command, check=True, capture_output=True)
        cls.url = (folder / "r.html").as_uri()
        flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
        chromium = cls.enterClassContext(sync_playwright()).chromium
        cls.browser = cls.enterClassContext(chromium.launch(executable_path=shutil.which("chromium"), args=flags))

    def open(self, **options):
        """Every page is also checked for console errors, dialogs and requests."""
        page = self.enterContext(self.browser.new_context(**options)).new_page()
        events = []
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(str(event)))
        page.on("request", lambda request: request.url.startswith(self.url) or events.append(request.url))
        page.goto(self.url)
        self.addCleanup(lambda: self.assertEqual(events, []))
        return page

    def test_the_table_sorts_by_number_both_ways(self):
        page = self.open()
        for descends in (True, False):
            page.get_by_role("button", name="Registers").click()
            registers = [int(text) for text in page.locator("#comparison td:nth-child(9)").all_inner_texts()]
            self.assertEqual((len(registers), registers), (7, sorted(registers, reverse=descends)))

    def test_choosing_a_wait_highlights_its_loads(self):
        page = self.open()
        waits = page.locator("#k0 tr.wait")
        for wait in (waits.first, waits.last):
            wait.locator("td").nth(2).click()
            lines = page.locator("tr.blocked-on td:first-child").all_inner_texts()
            self.assertEqual(sorted(lines), sorted(wait.locator("a.load").all_inner_texts()))
            self.assertIn("load", page.locator("tr.blocked-on").first.inner_text())

    def test_a_finding_jumps_to_its_line_with_and_without_scripts(self):
        for scripts in (True, False):
            page = self.open(java_script_enabled=scripts)
            finding = page.locator("#k2 .findings a").first
            finding.click()
            expect(page.locator("tr:target")).to_be_in_viewport()
            expect(page.locator("tr:target td").first).to_have_text(finding.inner_text().split()[1])
            self.assertEqual(page.locator("figure svg").count(), 5 + 7)

    def test_a_phone_does_not_scroll_sideways(self):
        page = self.open(viewport={"width": 360, "height": 740})
        self.assertEqual(page.evaluate("document.documentElement.scrollWidth"), 360)

    def test_charts_share_the_pages_colours_in_light_and_dark(self):
        papers = set()
        for scheme in ("light", "dark"):
            page = self.open(color_scheme=scheme)
            paper, ink = page.evaluate(
                "(({backgroundColor, color}) => [backgroundColor, color])(getComputedStyle(document.body))"
            )
            expect(page.locator("svg rect").first).to_have_css("fill", paper)
            expect(page.locator("svg text").first).to_have_css("fill", ink)
            papers.add(paper)
        self.assertEqual(len(papers), 2)

    def test_a_name_stays_text(self):
        page = self.open()
        expect(page.locator("#k6 h2")).to_contain_text(MARKUP)
        self.assertEqual(page.locator("img, b").count(), 0)


if __name__ == "__main__":
    unittest.main()
