"""Advice in plain words."""
