"""Copies of projects that have run, behind their review pages."""

import shutil
from html.parser import HTMLParser
from urllib.parse import urljoin

import pytest
from fastapi.testclient import TestClient
from markupsafe import Markup

from tests.projects import Sandbox
from tripmill.review.app import review_app

PASSWORD = "tripmill:secret"


class CountingRunner:
    asked = 0

    def start_run(self):
        self.asked += 1

    def unfinished_run(self):
        return None


class Links(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.found = []
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        if tag == "a":
            self.found.append(dict(attributes)["href"])


class Pages(TestClient):
    def __init__(self, project):
        self.project, self.runner = project, CountingRunner()
        super().__init__(review_app(project.project, PASSWORD, self.runner), "http://127.0.0.1/tripmill/")
        self.auth = tuple(PASSWORD.split(":"))

    def links(self, response):
        return [urljoin(str(response.url), link) for link in Links(response.text).found]


def text_of(response):
    main = response.text.partition("<main>")[2].partition("</main>")[0]
    return Markup(main.replace("</td>", " ")).striptags()


@pytest.fixture
def pages_of(tmp_path):
    def serve(original):
        project = Sandbox(tmp_path / "copy")
        shutil.copytree(original.folder, project.folder, dirs_exist_ok=True)
        return Pages(project)

    return serve
