"""The outcomes of hospital and ICU stays."""
