"""Files and dataframes in, answers and tables out.

A table goes through these in turn: `files` reads its cells, `roles` finds the columns that the query names,
`numbers` reads them, `totals` leaves out rows that repeat others, `groups` counts trials, a `layouts` class makes
the question's request, and `writing` puts the answer beside the cells. `steps` joins them.
"""
