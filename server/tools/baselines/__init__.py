"""Measures Garrison beside other libraries, for `make bench` and `make cost`."""
