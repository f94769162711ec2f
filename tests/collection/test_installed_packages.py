import site
import sys

import pytest

from poolproof.collection.importer import import_path


@pytest.mark.parametrize("is_installed", [True, False])
def test_neighbour_stays_imported_only_in_site_directory(tmp_path, monkeypatch, is_installed):
    (tmp_path / "neighbour_library.py").write_text("")
    (tmp_path / "neighbour_claims.py").write_text("import neighbour_library\n")
    monkeypatch.setattr(site, "getsitepackages", lambda: [str(tmp_path)] if is_installed else [])
    import_path(tmp_path / "neighbour_claims.py")
    sys.modules.pop("neighbour_claims", None)
    assert (sys.modules.pop("neighbour_library", None) is not None) is is_installed
