"""The reports of a study with people."""
