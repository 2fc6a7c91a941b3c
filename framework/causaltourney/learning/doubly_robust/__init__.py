"""The estimator of each arm's mean outcome, which ``advise`` and the strategies share."""
