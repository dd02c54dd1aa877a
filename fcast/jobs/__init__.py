"""Planning backtests as jobs, and running each in a process of its own."""
