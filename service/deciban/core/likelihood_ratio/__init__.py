"""The ratio of the chances of some test results under two claims, when a validation study measured those chances."""
