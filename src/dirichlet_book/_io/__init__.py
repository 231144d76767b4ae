"""Convert files and raw observations to a DataFrame of counts."""
