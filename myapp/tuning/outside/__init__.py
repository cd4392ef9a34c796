"""Studies whose trials another program runs, and reports in `::trial::` lines."""
