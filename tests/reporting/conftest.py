from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path
from xml.etree.ElementTree import Element, TreeBuilder

import pytest
from click.testing import CliRunner
from source_files import write_source

from poolproof.cli.options import main


class TreeParser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.builder = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.builder.start(tag, dict(attrs))
        if tag in ("meta", "input", "br"):
            self.builder.end(tag)

    def handle_endtag(self, tag):
        self.builder.end(tag)

    def handle_data(self, data):
        self.builder.data(data)


@dataclass
class Report:
    path: Path
    exit_status: int
    root: Element

    @property
    def articles(self):
        return {self.get_text(article.find(".//h3")): article for article in self.root.iter("article")}

    @staticmethod
    def get_text(element):
        return " ".join("".join(element.itertext()).split())


@pytest.fixture(scope="session")
def build_report(tmp_path_factory):
    """Return a function that audits `files` in a temporary directory and parses the HTML report."""

    def build_report(files, *options):
        directory = tmp_path_factory.mktemp("report")
        for name, text in files.items():
            write_source(directory / name, text)
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(directory)
            arguments = ["audit", ".", "--examples", "12", "--jobs", "1", "--html", "report.html", *options]
            result = CliRunner().invoke(main, arguments, catch_exceptions=False)
        assert result.exit_code in (0, 1), result.output
        parser = TreeParser()
        parser.feed((directory / "report.html").read_text(encoding="utf-8"))
        return Report(directory / "report.html", result.exit_code, parser.builder.close())

    return build_report
