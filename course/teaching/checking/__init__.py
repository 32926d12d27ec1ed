"""The parts of `check`: making a call, reducing its result to plain data, and judging that."""
