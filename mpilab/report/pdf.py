"""Prints the report's web page. Its template has the rules for paper."""

import shutil
from collections.abc import Sequence
from typing import Any

from mpilab.basics.process import Limits, run_process
from mpilab.measuring.results import Circumstances
from mpilab.report.content import Page
from mpilab.report.document import picture_of, report_html


def printed(html: str) -> bytes:
    """Nothing is fetched but data: URLs."""
    import weasyprint  # slow to import, and a refused command does not need it

    def fetch(url: str) -> Any:
        if not url.startswith("data:"):
            raise ValueError(f"{url} is not part of the page")
        return weasyprint.default_url_fetcher(url)

    modern = getattr(weasyprint, "URLFetcher", None)  # which takes the function's place from 68 on
    fetcher = modern(allowed_protocols=["data"]) if modern else fetch
    return weasyprint.HTML(string=html, url_fetcher=fetcher).write_pdf()


def without_a_font(text: str) -> list[str]:
    """The characters that would be printed as boxes, or not at all."""
    wanted = [each for each in dict.fromkeys(text) if each.isprintable() and not each.isascii()]
    if not (wanted and shutil.which("fc-list")):
        return []
    if not (fonts := run_process(["fc-list", "--format", "%{charset} "], Limits())).ok:
        return []
    spans = [[int(end, 16) for end in span.split("-")] for span in set(fonts.stdout.split())]
    return [each for each in wanted if not any(s[0] <= ord(each) <= s[-1] for s in spans)]


def pdf_bytes(title: str, run: Circumstances, pages: Sequence[Page]) -> bytes:
    pictures = {page.name: picture_of(page) for page in pages if page.draw}
    return printed(report_html(title, run, pages, pictures))
