"""Two arms through their odds ratio alone: the monitor, its plan, and events over exposure."""
