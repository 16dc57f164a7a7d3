"""The true rate behind the positives of a test whose sensitivity and specificity are uncertain.

Given how many of the items truly have the trait, the positives are the sum of two predictive counts, whatever the rate.
So the integral over sensitivity and specificity is one sum (`carriers`), the likelihood of a rate is another
(`likelihood`), and the posterior is a curve in one dimension (`panels`), which `summary` and `region` read.
"""
