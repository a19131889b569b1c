"""Drives the page of `mzinspect report` in headless Chromium."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from browser import Browser

MAPS = Path(__file__).resolve().parent / "maps"
MZINSPECT = Path(os.environ["BUILD"]).resolve() / "bin/mzinspect"
NAMES = "#symbols td:first-child"
HOSTILE = '</script><img src=x onerror="window.ran=1"><!--<script>&amp;\'\\'


class PageTest(unittest.TestCase):
    browser: Browser

    @classmethod
    def setUpClass(cls) -> None:
        cls.browser = Browser()
        cls.addClassCleanup(cls.browser.close)

    def show(self, text: bytes | None = None, scheme: str = "light") -> None:
        folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.page = folder / "a.html"
        (folder / "a.map").write_bytes(text or (MAPS / "full.map").read_bytes())
        subprocess.run([MZINSPECT, "report", "a.map", "-o", self.page], cwd=folder, check=True)
        self.browser.open(self.page, scheme)

    def tearDown(self) -> None:
        self.browser.value("0")
        self.assertEqual(self.browser.events_of("Runtime.exceptionThrown"), [])
        self.assertEqual(self.browser.events_of("Log.entryAdded"), [])
        requests = self.browser.events_of("Network.requestWillBeSent")
        self.assertEqual([each["request"]["url"] for each in requests], [self.page.as_uri()])

    def tab_to(self, selector: str) -> None:
        for _ in range(30):
            self.browser.press("Tab")
            if self.browser.each(f"{selector}:focus"):
                return
        self.fail(f"Tab does not reach {selector}")

    def look_up(self, query: str) -> str:
        self.browser.type_into("#address", query)
        return str(self.browser.each("#found")[0])

    def test_draws_to_scale(self) -> None:
        self.show()
        lane = self.browser.each(".lane", "clientWidth")[0]
        widths = self.browser.each(".block", "offsetWidth")
        for width, size in zip(widths, (0x60, 0x30, 0x20, 0x100, 0x200), strict=True):
            self.assertAlmostEqual(width, lane * size / 0x3B0, delta=1)
        self.assertEqual(self.browser.each(".gauge p")[:2], ["Whole program654,416 free", "DGROUP64,736 free"])
        areas = self.browser.each(".tile", "offsetWidth * e.offsetHeight")
        for area, size in zip(areas, (592, 304, 32, 16), strict=True):
            self.assertAlmostEqual(area / sum(areas), size / 0x3B0, delta=0.005)

    def test_searches_by_keyboard(self) -> None:
        self.show()
        for key in "/PUT":
            self.browser.press(key)
        self.assertEqual(self.browser.each(NAMES), ["_puts", "_putc"])
        self.assertEqual(self.browser.each("#count"), ["2 of 8"])

    def test_sorts_by_keyboard(self) -> None:
        self.show()
        self.assertEqual(self.browser.each(NAMES)[:3], ["_buffer", "_main", "_helper"])
        self.tab_to("th[data-key=name] button")
        self.browser.press("Enter")
        self.assertEqual(self.browser.each(NAMES)[:2], ["LIMIT", "_buffer"])
        self.browser.press("Enter")
        self.assertEqual(self.browser.each(NAMES)[:2], ["_puts", "_putc"])
        self.assertEqual(self.browser.each("th[aria-sort=descending]"), ["Name"])

    def test_a_tile_lists_its_publics(self) -> None:
        self.show()
        self.tab_to(".tile")
        self.browser.press("ArrowRight")
        self.browser.press("Enter")
        self.assertEqual(self.browser.each(NAMES), ["_buffer", "_helper", "_count"])
        self.browser.press("Enter")
        self.assertEqual(len(self.browser.each(NAMES)), 8)

    def test_looks_up(self) -> None:
        self.show()
        self.assertEqual(self.look_up("0000:0012"), "_main+0x12 _TEXT · A.OBJ(a.c) · a.c:5")
        self.assertEqual(len(self.browser.each("#needle")), 1)
        self.browser.type_into("#load", "1000")
        self.assertEqual(self.look_up("10085h"), "_putc+0x5 LIB_TEXT · X.LIB(putc.asm)")
        self.assertEqual(self.look_up("count"), "_count 1009:0010 · _DATA · B.OBJ(b.c)")
        self.assertEqual(self.look_up("0:12"), "Outside the program")
        self.assertEqual(self.look_up("nothing"), "No such symbol or address")

    def test_hostile_names_stay_text(self) -> None:
        text = (MAPS / "full.map").read_bytes()
        for name in (b"_buffer", b"_BSS", b"DGROUP", b"B.OBJ"):
            text = text.replace(name, HOSTILE.encode() + b"\x1b\xff")
        self.show(text)
        self.assertEqual(self.browser.each(NAMES)[0], HOSTILE + "\\x1B\\xFF")
        self.assertIn(HOSTILE, self.look_up("C0"))
        self.assertIsNone(self.browser.value("window.ran"))
        self.assertEqual(self.browser.each("img, script", "tagName"), ["SCRIPT", "SCRIPT"])

    def test_has_light_and_dark_colours(self) -> None:
        background = "getComputedStyle(document.body).backgroundColor"
        self.show(scheme="dark")
        self.assertEqual(self.browser.value(background), "rgb(13, 16, 23)")
        self.tab_to("#theme")
        self.browser.press("Enter")
        self.assertEqual(self.browser.value(background), "rgb(243, 244, 247)")

    def test_a_bare_map_shows_segments_and_names_the_options(self) -> None:
        self.show((MAPS / "full.map").read_bytes().split(b" Origin")[0])
        self.assertEqual(self.browser.each("#treemap-heading"), ["By segment"])
        self.assertEqual(len(self.browser.each(".tile")), 5)
        self.assertIn("/MAP:FULL", self.browser.each("#notes")[0])


if __name__ == "__main__":
    unittest.main()
