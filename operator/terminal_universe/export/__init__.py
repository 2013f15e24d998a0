"""Records to data sets."""
