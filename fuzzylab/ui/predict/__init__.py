"""Using a model: one case, a whole table, and the search for inputs."""
