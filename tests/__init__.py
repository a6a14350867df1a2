"""The tests, and the stand-in web that the benchmarks share with them."""
