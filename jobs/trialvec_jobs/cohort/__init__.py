"""The record tables to the examples of one outcome."""
