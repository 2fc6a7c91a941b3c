"""The strategy author's toolkit: scores, search, estimation and experiments."""
