"""Browsers keep our static files for good, so each address must change with its file."""

import re

from tests.sites import ROOT


def test_no_static_file_is_named_without_its_checksum():
    files = [*ROOT.glob("static/css/*"), *ROOT.glob("static/js/*"), *ROOT.glob("templates/**/*.*")]
    reference = re.compile(r"/static/|@import|\bimport\(|\bfrom \"\.|: *url\((?!.?(data:|#))")
    found = [path.name for path in files if reference.search(path.read_text(encoding="utf-8"))]
    assert len(files) > 30 and found == []
