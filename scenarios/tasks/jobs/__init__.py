"""Warehouse work: stages that happen among the racks of a generated warehouse, or of a site that states its aisles."""
