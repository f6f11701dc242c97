"""Speed and memory, beside peers. See docs/performance.md."""
