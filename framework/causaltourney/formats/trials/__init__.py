"""The table of a randomised trial as a scenario."""
