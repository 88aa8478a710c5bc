"""Runs the cases of the rules in their frameworks."""
