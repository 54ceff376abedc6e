import hashlib
from dataclasses import dataclass, field

import pytest

from laptop import Laptop
from webserver import web_server


@pytest.fixture(scope="session")
def office(tmp_path_factory):
    """A home with keys and no model, whose service may fetch from 127.0.0.1 alone."""
    settings = {"model": "none", "toolsets": "all", "allowed_targets": "127.0.0.1", "source_delay_seconds": 0}
    return Laptop(tmp_path_factory.mktemp("office") / "home", admin_key="the-admin-key-of-these-tests", **settings)


@pytest.fixture(scope="session")
def owner(office):
    with office.serve() as service:
        office.settings |= {"url": service.url, "api_key": service.key}
        yield service


@pytest.fixture
def shell(office, owner):
    """Commands that reach the service of `owner`."""
    return office


@dataclass
class Site:
    """A page is its content, or (status, content, headers). One that has not changed answers 304."""

    url: str = ""
    pages: dict = field(default_factory=dict)
    requests: list = field(default_factory=list)

    def answer(self, request, _):
        page = self.pages.get(request.path, (404, "", {}))
        page = page(request) if callable(page) else page
        status, content, headers = page if isinstance(page, tuple) else (200, page, {})
        data = content if isinstance(content, bytes) else content.encode()
        tag = f'"{hashlib.sha256(data).hexdigest()}"'
        if status == 200 and request.headers["If-None-Match"] == tag:
            status, data = 304, b""
        self.requests.append((request.path, status))
        return status, data, {"Content-Type": "text/html", "ETag": tag} | headers

    def write(self, path, title, text):
        head = f'<title>{title}</title><meta name="description" content="About {title}">'
        self.pages[path] = f"<html><head>{head}</head><body><nav>Menu</nav><main><p>{text}</p></main></body></html>"
        return self.url + path


@pytest.fixture
def site():
    served = Site()
    with web_server(served.answer) as served.url:
        yield served
