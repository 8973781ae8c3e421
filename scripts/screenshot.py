"""Photographs a vbench page, wide and narrow, light and dark.

python scripts/screenshot.py RUN/report.html OUT_FOLDER [--first-screen]
"""

import argparse
import shutil
from pathlib import Path

from playwright.sync_api import sync_playwright

SCREENS = {"wide": (1200, 800), "narrow": (390, 844)}


def main() -> None:
    parser = argparse.ArgumentParser(description="Photograph a vbench page.")
    parser.add_argument("page", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--first-screen", action="store_true", help="only what shows without scrolling")
    args = parser.parse_args()
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.goto(args.page.resolve().as_uri())
        for screen, (width, height) in SCREENS.items():
            page.set_viewport_size({"width": width, "height": height})
            for scheme in ("light", "dark"):
                page.emulate_media(color_scheme=scheme)
                path = args.out / f"{screen}-{scheme}.png"
                page.screenshot(path=path, full_page=not args.first_screen)
                print(path)


if __name__ == "__main__":
    main()
