"""All that a strategy sees: data, knowledge, the goal, and the problem that holds them."""
