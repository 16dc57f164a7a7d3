"""Files and dataframes in, answers and tables out."""
