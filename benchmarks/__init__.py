"""Speed, memory and accuracy, measured. See docs/benchmarks.md."""
