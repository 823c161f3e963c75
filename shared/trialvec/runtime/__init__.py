"""Tasks, the store and the worker: how work is run and kept. It knows no science."""
