"""The files of a study with people: its stimuli and its answers."""
