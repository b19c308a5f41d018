"""Makes the pictures in docs/images/ from the invented memory in examples/rotted/: python -m scripts.pictures

Needs Chromium on the PATH, and memgit's `test` and `benchmark` extras. The pull request is opened on the
tests' stand-in for GitHub, and the browser is given only local files.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cmarkgfm
from cmarkgfm.cmark import Options
from PIL import Image, ImageChops

from tests.github.site import Site
from tests.scratch import Scratch, set_day

PROJECT = Path(__file__).parent.parent
IMAGES = PROJECT / "docs/images"
TODAY = "2026-03-19"
CITED = {"Supplier price lists": 5, "prices shown with VAT": 3, "Region eu-west": 1}
"""How often the agent has used the entry that each query finds."""

SCALE = 1.25
MARGIN = 30
BROWSER_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
    "--hide-scrollbars",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    f"--force-device-scale-factor={SCALE}",
)
MARKDOWN_STYLE = """<!doctype html><meta charset="utf-8"><style>
body { margin: 20px; font: 14px/1.5 sans-serif; color: #1f2328 }
a { color: #0969da; text-decoration: none }
code { padding: .2em .4em; border-radius: 6px; background: #eff1f3; font: 85% "Liberation Mono", monospace }
table { border-collapse: collapse }
th, td { padding: 6px 13px; border: 1px solid #d1d9e0 }
ul { padding-left: 24px; list-style: none }
li + li { margin-top: .5em }
input { margin: 0 4px 0 -21px; vertical-align: middle }
</style>"""


def push_memory(site: Site) -> None:
    for day in sorted((PROJECT / "examples/rotted").iterdir()):
        shutil.copytree(day, site.laptop.root, dirs_exist_ok=True)
        site.push(day.name)


def pull_request_page(site: Site) -> str:
    """Open a dream's pull request, and render its body with GitHub's markdown parser."""
    site.dream(TODAY)
    # Raw HTML, such as <br>, is kept as GitHub keeps it.
    body = cmarkgfm.github_flavored_markdown_to_html(site.pull["body"], Options.CMARK_OPT_UNSAFE)
    return MARKDOWN_STYLE + body.replace(' disabled=""', "")


def health_page(repo: Scratch) -> str:
    set_day(TODAY)
    for query, times in CITED.items():
        for _ in range(times):
            repo.run("cite", repo.top(query)["id"])
    return repo.run("status", "--html").stdout


def photograph(browser: str, html: str, size: tuple[int, int], picture: Path) -> None:
    """Save the top of the page, as far as a window of `size` shows it, in 256 colours."""
    with tempfile.TemporaryDirectory() as folder:
        page, shot = Path(folder, "page.html"), Path(folder, "shot.png")
        page.write_text(html, encoding="utf-8")
        flags = [f"--user-data-dir={folder}", "--window-size={},{}".format(*size), f"--screenshot={shot}"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # As root, Chromium does not start otherwise.
        subprocess.run([browser, *BROWSER_FLAGS, *flags, page.as_uri()], check=True, capture_output=True)
        image = Image.open(shot).convert("RGB")
    background = Image.new("RGB", image.size, image.getpixel((0, 0)))
    *_, bottom = ImageChops.difference(image, background).getbbox()
    image = image.crop((0, 0, image.width, min(bottom + MARGIN, image.height)))
    image.quantize(method=Image.Quantize.MAXCOVERAGE).save(picture, optimize=True)


def main() -> None:
    browser = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not browser:
        sys.exit("Found no chromium on the PATH. Install it, and run this again.")
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        seal(Path(folder))
        with Site.serving(Path(folder)) as site:
            os.environ.update(site.github.environment)
            push_memory(site)
            photograph(browser, pull_request_page(site), (920, 1200), IMAGES / "pull-request.png")
            shop = site.origin.clone(Path(folder, "shop"))
            photograph(browser, health_page(shop), (1160, 1084), IMAGES / "health.png")


def seal(home: Path) -> None:
    """Keep the user's git settings, tokens and model out of the pictures."""
    for name in [name for name in os.environ if name.startswith(("MEMGIT_", "GIT", "XDG_"))]:
        del os.environ[name]
    os.environ.update(HOME=str(home), GIT_CONFIG_NOSYSTEM="1")
    (home / ".gitconfig").write_text("[user]\nname = Demo\nemail = demo@example.com\n", encoding="utf-8")


if __name__ == "__main__":
    main()
