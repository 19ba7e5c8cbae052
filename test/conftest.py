import os
from pathlib import Path

import pytest


@pytest.fixture(scope="session")
def test_data():
    folder = os.environ.get("CROSSNAV_TEST_DATA")
    if not folder:
        pytest.skip("CROSSNAV_TEST_DATA does not name the folder of outside test data")
    return Path(folder)
