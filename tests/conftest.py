import os
from contextlib import contextmanager
from itertools import count

import pytest
from support import servers
from support.sites import Site


@contextmanager
def _needing_programs():
    try:
        yield
    except servers.Missing as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


@pytest.fixture(autouse=True)
def _own_settings(monkeypatch):
    """A developer's own MOODVANE_DATABASE must never be written to."""
    for name in [name for name in os.environ if name.startswith("MOODVANE_")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def postgres():
    with _needing_programs(), servers.postgres() as server:
        yield server


@pytest.fixture(scope="session")
def mariadb():
    with _needing_programs(), servers.mariadb() as server:
        yield server


@pytest.fixture(scope="session")
def chromium():
    with _needing_programs():
        return servers.program("chromium")


@pytest.fixture
def new_site(tmp_path):
    numbers = count()
    return lambda: Site(tmp_path / f"site{next(numbers)}")


@pytest.fixture
def site(new_site):
    return new_site()


@pytest.fixture(params=["sqlite", "postgres", "mariadb"])
def any_site(request, site):
    """A home on each of the three databases."""
    if request.param != "sqlite":
        site.configure(f'database = "{request.getfixturevalue(request.param).new_database()}"')
    return site
