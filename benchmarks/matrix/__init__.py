"""The parts of the `matrix` suite. Each has its jobs, and a module of peers run as processes."""
