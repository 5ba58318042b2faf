"""Runs the README's session, and photographs its HTML report as docs/report.png."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from playwright.sync_api import sync_playwright

from dejaqa.demo.shop import PASSWORDS, Shop

PICTURE = Path(__file__).parents[1] / "docs" / "report.png"
WIDTH = 1000


def write_report(folder):
    passwords = {f"{user.upper()}_PASSWORD": password for user, password in PASSWORDS.items()}

    def dejaqa(*arguments, code=0):
        command = [sys.executable, "-m", "dejaqa", *arguments]
        if subprocess.run(command, cwd=folder, env=os.environ | passwords).returncode != code:
            sys.exit(f"`dejaqa {arguments[0]}` did not exit with {code}.")

    with Shop() as shop:
        users = [f"--user={user}:{user.upper()}_PASSWORD" for user in PASSWORDS]
        dejaqa("discover", shop.url, *users, "--output", "shop.yaml")
        dejaqa("record", "shop.yaml")
        shop.release = 3
        dejaqa("check", "shop.yaml", "--output", "report.html", code=1)
    return folder / "report.html"


def photograph(report):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 800})
        page.goto(report.as_uri())
        leak, price = page.locator(".card").all()[:2]
        for card in (leak, price):
            card.locator("summary").first.click()
        page.evaluate("scrollTo(0, 0)")
        page.mouse.move(0, 0)
        bodies = price.locator("section").first.bounding_box()
        page.set_viewport_size({"width": WIDTH, "height": int(bodies["y"] + bodies["height"]) + 12})
        page.screenshot(path=PICTURE)


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        photograph(write_report(Path(folder)))
