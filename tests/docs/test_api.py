import runpy
from pathlib import Path


def test_the_api_reference_is_what_the_source_gives():
    api = runpy.run_path(Path(__file__).parents[2] / "docs/api.py")
    assert api["PAGE"].read_text(encoding="utf-8") == api["page"](), "run `python docs/api.py`"
