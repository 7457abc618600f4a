"""Benchmarks, the load test, pictures of runs, and the writer of the reference."""
