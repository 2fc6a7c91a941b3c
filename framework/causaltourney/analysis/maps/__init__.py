"""Where each strategy wins: a run's results by parameters and by properties of the worlds."""
