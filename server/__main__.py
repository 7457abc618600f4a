"""Lets `python -m garrison.server` stand in for the `garrison` command."""

from .cli import main

main()
