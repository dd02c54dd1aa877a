"""Arguments in, one pipeline call, terminal output, exit status."""
