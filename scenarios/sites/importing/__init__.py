"""A model, a map or a point cloud as a scene: its triangles, and boxes that outline them."""

from flyproof.scenarios.sites.importing.conversion import Imported, ImportOptions, import_site

__all__ = ["ImportOptions", "Imported", "import_site"]
