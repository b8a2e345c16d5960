from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def shared():
    """Real scans and labelled cases. Their licences keep them out of this repository."""
    if not (SHARED / "data").is_dir():
        pytest.skip("needs the real scans in ../shared, which are not distributed")
    return SHARED
