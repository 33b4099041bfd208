import signal
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell's background job starts with SIGINT ignored, and its children inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--deep", action="store_true", help="run the long simulations too")


def pytest_configure(config):
    config.addinivalue_line("markers", "deep: a long simulation, which runs only with --deep")


def pytest_collection_modifyitems(config, items):
    if not config.getoption("deep"):
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("deep")])
        items[:] = [item for item in items if not item.get_closest_marker("deep")]


@pytest.fixture(scope="session")
def deep(pytestconfig):
    """Whether --deep was given, for a simulation that runs more streams then."""
    return pytestconfig.getoption("deep")


@pytest.fixture(scope="session")
def shared_data():
    """The published data sets, which their licences keep out of the repository."""
    root = Path(__file__).resolve().parents[1]
    for folder in root.parent / "shared" / "data", root / "shared" / "data":
        if folder.is_dir():
            return folder
    pytest.skip("the published data sets are not in ../shared/data")
