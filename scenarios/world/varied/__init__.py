"""Warehouses of many floor plans and looks, with named aisles and labels that can be read."""
