"""Exports web pages and uses them in headless Chromium. Usage: page_test.py PROGRAM"""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By

PROGRAM = sys.argv.pop(1)
SOURCE = Path(__file__).resolve().parents[2]
EXAMPLES = SOURCE / "resources/examples"
HOSTILE = "</script><img src=x onerror=\"document.title='taken'\"><!-- {data}"


def run(*arguments):
    return subprocess.run([PROGRAM, *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def start_browser(profile):
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
    for flag in [*flags.split(), "disable-sync", "window-size=1500,950", f"user-data-dir={profile}"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    return webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options)


class PageTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory(ignore_cleanup_errors=True)))
        cls.browser = start_browser(cls.folder / "profile")
        cls.addClassCleanup(cls.browser.quit)

    def open(self, model, *flags):
        self.page = self.folder / f"{self._testMethodName}.html"
        run("export", model, "-o", self.page, *flags)
        self.browser.get("about:blank")
        self.browser.get_log("performance")
        self.browser.get(self.page.as_uri())

    def tearDown(self):
        """A script's error, and a request that the page's policy has blocked, would both be in the console."""
        self.assertEqual(self.browser.get_log("browser"), [])
        events = [json.loads(entry["message"])["message"] for entry in self.browser.get_log("performance")]
        requests = {
            each["params"]["request"]["url"] for each in events if each["method"] == "Network.requestWillBeSent"
        }
        self.assertEqual(requests - {"data:,"}, {self.page.as_uri()})

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def text(self, selector):
        return self.find(selector).get_attribute("textContent")

    def search(self, query):
        self.find("#search").send_keys(Keys.CONTROL + "a" + Keys.NULL + query + Keys.ENTER)

    def set_size(self, symbol, value):
        self.find(f'input[aria-label="{symbol}"]').send_keys(Keys.CONTROL + "a" + Keys.NULL + str(value) + Keys.ENTER)

    def drawn_texts(self):
        self.find("#fit").click()
        return self.browser.execute_script("return [...document.querySelectorAll('text')].map(t => t.textContent)")

    def camera(self):
        return [
            float(number) for number in re.findall(r"-?[\d.]+", self.find("#camera").get_dom_attribute("transform"))
        ]

    def test_sliders_give_what_the_program_gives_at_those_sizes(self):
        for model, sizes in [
            ("decoder.onnx", {"batch": 3, "seq": 5, "past": 11}),
            ("unet.onnx", {"height": 97, "width": 64}),
        ]:
            self.open(EXAMPLES / model, *(f"--set={name}={value}" for name, value in sizes.items()))
            expected = self.drawn_texts()
            self.open(EXAMPLES / model)
            self.assertNotEqual(self.drawn_texts(), expected)
            for name, value in sizes.items():
                self.set_size(name, value)
            self.assertEqual(self.drawn_texts(), expected)

    def test_a_slider_moves_the_cost_and_the_details(self):
        self.open(EXAMPLES / "decoder.onnx", "--set=batch=1", "--set=seq=3", "--set=past=4")
        self.search("present.0.key output")
        self.assertIn("f32 [1, 2, 7, 14][batch, 2, past + seq, 14]", self.text("#details"))
        cost = self.text("#cost")
        self.find('input[aria-label="batch, as a slider"]').send_keys(Keys.RIGHT)
        self.assertIn("f32 [2, 2, 7, 14]", self.text("#details"))
        self.assertAlmostEqual(float(self.text("#cost").split()[0]) / float(cost.split()[0]), 2, delta=0.02)

    def test_sizes_that_the_model_refuses_give_no_numbers(self):
        self.open(EXAMPLES / "decoder.onnx")
        self.set_size("seq", 500)
        self.assertFalse(self.find("#problem").is_displayed())
        self.set_size("total", 2)
        self.assertIn("At these sizes the model stops at", self.find("#problem").text)
        self.assertIn("?", self.text("#details"))
        self.assertEqual(self.text("#cost"), "")

    def test_it_pans_zooms_and_selects(self):
        self.open(EXAMPLES / "decoder.onnx")
        self.search("softmax")
        zoom, x, y = self.camera()
        picture = self.find("#picture")
        ActionChains(self.browser).drag_and_drop_by_offset(picture, 45, 90).perform()
        for moved, wanted in zip(self.camera(), [zoom, x + 45 / zoom, y + 90 / zoom], strict=True):
            self.assertAlmostEqual(moved, wanted, delta=1)
        picture.send_keys(Keys.ESCAPE)
        self.assertIn("Click a box", self.text("#details"))
        ActionChains(self.browser).move_to_element(picture).move_by_offset(45, 90).click().perform()
        self.assertEqual(self.text("#details h2"), "Softmax")
        self.find("#zoom-in").click()
        self.assertGreater(self.camera()[0], zoom)

    def test_search_reaches_into_closed_blocks(self):
        self.open(EXAMPLES / "decoder.onnx", "--expand=0")
        self.search("softmax")
        self.assertIn("inside the marked block", self.text("#details"))

    def test_a_finding_leads_to_its_node(self):
        self.open(EXAMPLES / "frozen_batch")
        self.assertIn("frozen-dim", self.text("#findings"))
        self.find("#findings button").click()
        self.assertIn("model.py:", self.text("#details"))

    def test_the_text_of_a_model_and_of_a_note_stays_text(self):
        graph = json.loads(run("export", SOURCE / "tests/data/cnn_qdq.onnx", "-o", "-"))
        next(node for node in graph["graphs"][0]["nodes"] if node["op"] == "Conv")["name"] = HOSTILE
        model = self.folder / "<b>.json"
        model.write_text(json.dumps(graph))
        view = self.folder / "hostile.shapeview"
        notes = [{"node": HOSTILE, "text": "Look\n" + HOSTILE, "bookmark": True}]
        view.write_text(json.dumps({"format": "shapescope-view", "version": 1, "notes": notes}))
        self.open(model, "--view", view)
        self.find("#notes button").click()
        self.assertIn(f"Conv{HOSTILE}", self.text("#details"))
        self.assertEqual(self.text("#details .remark"), "Look\n" + HOSTILE)
        self.assertEqual(self.browser.title, "<b>.json – Shapescope")
        self.assertEqual(self.browser.find_elements(By.TAG_NAME, "img"), [])

    def test_a_file_of_weights_lists_them_without_their_values(self):
        self.open(SOURCE / "tests/data/small.safetensors")
        self.search("weight")
        self.assertEqual(self.text("#details h2"), "weight")
        self.assertIn("small.safetensors", self.text("header"))

    def test_two_thousand_boxes_take_under_three_megabytes(self):
        model = self.folder / "deep.onnx"
        subprocess.run([sys.executable, SOURCE / "tests/bench/deep_model.py", "2000", model], check=True)
        self.open(model, "--expand=all")
        self.assertLess(self.page.stat().st_size, 3_000_000)
        self.assertGreaterEqual(self.drawn_texts().count("MatMul"), 500)


if __name__ == "__main__":
    unittest.main()
