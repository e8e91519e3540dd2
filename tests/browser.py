"""Drives the HTML report in headless Chromium. Run by .ci/run, with `warpwave`, `chromium` and `clang-22` on PATH."""

import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import expect, sync_playwright

ROOT = Path(__file__).resolve().parents[1]
AMD = ROOT / "examples/sgemm.gfx1100.s"
MARKUP = "</script></svg><img src=x onerror=alert(1)>"
HOSTILE = (
    f"# Kernel: {MARKUP}\n# Arch: sm_50\n--:-:-:-:1 FFMA R0, R1, R2, R3;\n--:-:-:-:1 FROB <b>;\n--:-:-:-:5 EXIT;\n"
)
HIP = "clang-22 -x hip --offload-device-only --no-gpu-bundle-output -nogpulib -nogpuinc --offload-arch=gfx942 -O3 -S"
PHONE = {"width": 360, "height": 740}


def looped(name, fmas, register=3, wait="s_waitcnt vmcnt(0)"):
    body = f"v_fmac_f32 v0, v1, v{register}\n" * fmas
    return (
        f'.amdgcn_target "amdgcn-amd-amdhsa--gfx906"\n.type {name},@function\n{name}:\n.L{name}{register}:\n'
        f"global_load_dword v{register}, v[4:5], off\n{wait}\n{body}s_cbranch_scc1 .L{name}{register}\ns_endpgm\n"
    )


def library():
    """In this order: 13 that get ever worse, one with no FMAs, one that lacks its wait, and twins."""
    sound = [looped(f"k{number}", 26 - 2 * number, register=100) for number in range(13)]
    twins = [looped("twin", 30, register) for register in (20, 40)]
    return "".join([*sound, looped("copy", 0), looped("hasty", 64, wait=""), *twins])


class Report(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        folder = cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        (folder / "k.sass").write_text(HOSTILE)
        (folder / "library.s").write_text(library())
        shutil.copytree(ROOT / "tests/corpus/src", folder / "src")
        subprocess.run([*HIP.split(), "-gline-tables-only", "src/sgemm.cu", "-o", "lines.s"], check=True, cwd=folder)
        launch = ["--kernel", "sgemm_tiled", "--grid", "64x64", "--block-size", "256", "--args", "ptr,ptr,ptr,1024"]
        pages = {
            "loops": [AMD, "k.sass", "--block-size", "256"],
            "library": ["library.s", "--waves", "1"],
            "ladder": ["--launches", ROOT / "examples/ladder.yaml"],
            "source": ["lines.s", *launch],
        }
        for name, words in pages.items():
            subprocess.run(
                ["warpwave", "report", *words, "-o", f"{name}.html"], check=True, capture_output=True, cwd=folder
            )
        flags = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]
        chromium = cls.enterClassContext(sync_playwright()).chromium
        cls.browser = cls.enterClassContext(chromium.launch(executable_path=shutil.which("chromium"), args=flags))

    def open(self, name="loops", **options):
        """Every page is also checked for console errors, dialogs and requests."""
        page, events = self.enterContext(self.browser.new_context(**options)).new_page(), []
        url = (self.folder / f"{name}.html").as_uri()
        for kind in ("console", "pageerror", "dialog"):
            page.on(kind, lambda event: events.append(str(event)))
        page.on("request", lambda request: request.url.startswith((url, "data:")) or events.append(request.url))
        page.goto(url)
        self.addCleanup(lambda: self.assertEqual(events, []))
        return page

    def column(self, page, heading):
        return page.locator(f'#comparison td[data-label="{heading}"]').all_inner_texts()

    def names(self, page):
        return page.locator("#comparison tbody th a").all_inner_texts()

    def test_the_table_sorts_by_number_both_ways(self):
        page = self.open()
        for descends in (True, False):
            page.get_by_role("button", name="Registers", exact=True).click()
            registers = [int(text) for text in self.column(page, "Registers")]
            self.assertEqual((len(registers), registers), (4, sorted(registers, reverse=descends)))

    def test_choosing_a_wait_highlights_all_its_loads(self):
        page = self.open()
        for wait, loads in {"k0-49": [44, 45], "k1-215": [203, 204, 205, 206, 207], "k2-500": [451]}.items():
            page.locator(f"#{wait} .text").click()
            self.assertEqual(page.locator("tr.blocked-on td:first-child").all_inner_texts(), list(map(str, loads)))

    def test_a_jump_to_a_distant_load_has_a_way_back(self):
        page = self.open()
        load = page.locator("#k2 tr.wait", has_text="vmcnt(0)").last.locator("a.load").first
        wait = page.locator("#" + load.evaluate("link => link.closest('tr').id"))
        for go_back in (page.get_by_role("link", name="Back to line").click, page.go_back):
            load.click()
            expect(page.locator("tr.chosen td").first).to_have_text(load.inner_text())
            go_back()
            expect(wait).to_contain_class("chosen")
            expect(wait).to_be_in_viewport()

    def test_wrong_code_stands_out_and_is_not_ranked(self):
        page = self.open("library")
        expect(page.locator(".alarm")).to_contain_text("hasty")
        expect(page.locator("#comparison tr.wrong")).to_contain_text("wrong code")
        expect(page.locator("#k14 .findings li").first).to_contain_class("fault")
        for first in ("twin", "k12"):
            page.get_by_role("button", name="FMA utilization", exact=True).click()
            names = self.names(page)
            self.assertEqual([names[0].split()[0], *names[-2:]], [first, "copy", "hasty"])

    def test_the_worst_of_many_are_charted_and_twins_are_named_by_what_differs(self):
        page = self.open("library")
        charted = [text.strip() for text in page.locator("figure .wide").first.locator("text").all_text_contents()]
        self.assertEqual(
            [name in charted for name in ("k12", "hasty (wrong code)", "k0", "copy")], [True, True, False, False]
        )
        self.assertEqual(page.locator("section:has(figure)").count(), 17)
        self.assertEqual(self.names(page)[-3:-1], ["twin (21 registers)", "twin (41 registers)"])

    def test_a_chart_is_saved_as_svg_and_png(self):
        page, saved = self.open(color_scheme="dark"), {}
        for kind in ("SVG", "PNG"):
            with page.expect_download() as download:
                page.get_by_role("button", name=f"Save as {kind}").first.click()
            saved[download.value.suggested_filename] = download.value.path().read_bytes()
        self.assertIn("sgemm_tiled", "".join(ElementTree.fromstring(saved["cycles.svg"]).itertext()))
        self.assertEqual((saved["cycles.png"][:4], int.from_bytes(saved["cycles.png"][16:20])), (b"\x89PNG", 1920))

    def test_lines_and_a_link_to_them_are_copied(self):
        page = self.open(permissions=["clipboard-read", "clipboard-write"])
        page.locator("#k0-44 .text").click()
        page.locator("#k0-46 .text").click(modifiers=["Shift"])
        copied = []
        for name in ("Copy lines", "Copy link"):
            page.get_by_role("button", name=name).click()
            expect(page.get_by_role("button", name="Copied")).to_have_count(len(copied) + 1)
            copied.append(page.evaluate("navigator.clipboard.readText()"))
        self.assertEqual(copied[0].splitlines(), [line.strip() for line in AMD.read_text().splitlines()[43:46]])
        other = page.context.new_page()
        other.goto(copied[1])
        self.assertEqual(other.locator("tr.chosen td:first-child").all_inner_texts(), ["44", "45", "46"])
        expect(other.locator("#k0-44")).to_be_in_viewport()

    def test_line_numbers_are_links_with_and_without_scripts(self):
        for scripts, place in [(True, "#k2 .findings"), (False, "#k2 .findings"), (False, "#k0 dl")]:
            page = self.open(java_script_enabled=scripts)
            link = page.locator(f"{place} a").first
            link.click()
            expect(page.locator("tr:target")).to_be_in_viewport()
            expect(page.locator("tr:target td").first).to_have_text(link.inner_text())
        self.assertEqual(page.evaluate("[...document.links].filter(it => !document.querySelector(it.hash)).length"), 0)

    def test_the_verdict_is_explained(self):
        page = self.open()
        best = page.locator("#k2 dt:has-text('Advice') + dd + dd").first.inner_text()
        expect(page.locator("#k2 .findings li").first).to_contain_text(best)
        self.assertEqual(self.column(page, "Device")[0], "AMD RX 7900 XTX, gfx1100")
        page.get_by_role("button", name="Explain: Occupancy").first.click()
        expect(page.locator(":popover-open")).to_contain_text("waves (warps)")
        expect(page.get_by_role("img", name="Where the hot loop's cycles go")).to_have_count(1)

    def test_nothing_is_cut_off_on_a_phone_or_on_paper(self):
        """Text must also stay large enough to read."""
        wider = "[...document.querySelectorAll('html, .code')].filter(it => it.scrollWidth > it.clientWidth).length"
        for name in ("loops", "ladder", "source"):
            page = self.open(name, viewport=PHONE)
            self.assertEqual(page.evaluate(wider), 0)
            self.assertGreater(page.get_by_role("img").first.bounding_box()["width"], 350)
            self.assertEqual(page.get_by_role("img").first.get_attribute("width"), "360")
            page.set_viewport_size({"width": 700, "height": 1000})
            page.emulate_media(media="print")
            self.assertEqual(page.evaluate(wider), 0)
            expect(page.locator("figure").first).to_have_css("break-inside", "avoid")
            self.assertTrue(page.locator(".code").first.evaluate("it => it.scrollHeight <= it.clientHeight"))

    def test_launches_lead_with_time_and_list_the_whole_kernel(self):
        page = self.open("ladder")
        self.assertEqual(self.names(page), ["Naive", "Shared tiles", "8x8 per thread"] * 2)
        self.assertRegex(self.column(page, "Time")[0], r"~\d+ ms")
        expect(page.locator("figure").first).to_have_attribute("data-name", "speedup")
        expect(page.locator("#k3 dt").first).to_contain_text("Time")
        expect(page.locator("#k3 tr.line").last).to_contain_text("s_endpgm")
        shares = [float(text[:-1]) for text in page.locator("#k3 tr.line .heat").all_inner_texts() if text]
        self.assertAlmostEqual(sum(shares), 100, delta=3)

    def test_source_and_listing_stand_side_by_side_and_point_at_each_other(self):
        page = self.open("source")
        listing, source = (page.get_by_role("region", name=name) for name in ("Listing", "Source"))
        self.assertEqual(listing.bounding_box()["y"], source.bounding_box()["y"])
        listing.locator("tr.line", has_text="v_fmac").first.locator(".text").click()
        expect(source.locator("tr.related")).to_contain_text("FMA(as[ty][k], bs[k][tx], sum)")
        source.locator("tr", has_text="c[row * n + col] = sum").click()
        expect(listing.locator("tr.related").last).to_contain_text("global_store")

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
        expect(page.locator("#k3 h2")).to_contain_text(MARKUP)
        self.assertEqual(page.locator("img, b").count(), 0)


if __name__ == "__main__":
    unittest.main()
