"""Worlds: where rows come from, and what each action is truly worth."""
