"""Strategies as models of people: designing stimuli, and fitting answers."""
