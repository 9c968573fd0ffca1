"""Browsers report old names of time zones, which newer systems leave out of their own list."""

import re
import zoneinfo
from datetime import datetime, timedelta

from tests.sites import ROOT


def test_a_browsers_zone_is_known_without_the_systems_list():
    # The tests' own packages bring tzdata along, which a user's installation would not.
    assert re.search(r"^tzdata\b[^;\n]*$", (ROOT / "requirements.txt").read_text(), re.MULTILINE)
    zoneinfo.reset_tzpath([])
    try:
        for name, hours in [("Asia/Calcutta", 5.5), ("Europe/Kiev", 2)]:
            zone = zoneinfo.ZoneInfo.no_cache(name)
            assert zone.utcoffset(datetime(2024, 1, 1)) == timedelta(hours=hours)
    finally:
        zoneinfo.reset_tzpath()
