"""Each root folder installs as `flyproof.<folder>`. pyproject.toml can map them, but not find their sub-packages."""

from setuptools import find_namespace_packages, setup

FOLDERS = ("cli", "training", "runners", "agents", "envs", "scenarios", "core", "assets")
found = find_namespace_packages(include=[*FOLDERS, *(f"{folder}.*" for folder in FOLDERS)], exclude=["*__pycache__"])
setup(packages=[f"flyproof.{package}" for package in found])
