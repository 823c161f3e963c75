"""The outcomes of diseases, and their prevalence."""
