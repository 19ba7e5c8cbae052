import shutil
from pathlib import Path

import pytest

from crossnav.errors import CrossNavError
from crossnav.settings import load_settings
from crossnav.storage.keeping import Custody
from crossnav.storage.stages import check_keepable

SMALL_MAP = Path(__file__).with_name("format_1.map")
TRUTH = load_settings(overrides={"perception": {"source": "truth"}})


@pytest.fixture
def kept(tmp_path):
    return Path(shutil.copy(SMALL_MAP, tmp_path / "home.map"))


def test_a_file_is_replaced_only_by_a_map_that_grew_from_it(kept, tmp_path):
    custody, other = Custody(kept, TRUTH), Path(shutil.copy(kept, tmp_path / "other.map"))
    custody.check(kept, [kept, kept])
    custody.check(other, [kept, kept])
    for path, origins in [(kept, [other, other]), (kept, [kept, other]), (other, [other, Path()])]:
        with pytest.raises(CrossNavError, match="has not grown from that file"):
            custody.check(path, origins)


def test_a_file_that_something_else_has_written_is_left_alone(kept, tmp_path):
    new = tmp_path / "new.map"
    for path, custody in [(kept, Custody(kept, TRUTH)), (new, Custody(new, TRUTH))]:
        Path(shutil.copy(SMALL_MAP, tmp_path / "copy")).replace(path)
        with pytest.raises(CrossNavError, match="Something else has changed"):
            custody.check(path, [path, path])
        custody.note(path)
        custody.check(path, [path, path])


def test_a_map_that_could_not_be_loaded_again_is_never_begun(tmp_path):
    settings = load_settings(overrides={"robot": {"map_frame": "odom"}})
    with pytest.raises(CrossNavError, match="'odom', which starts anew"):
        check_keepable(tmp_path / "home.map", settings)
