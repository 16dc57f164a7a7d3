"""One folder a question. `question.py` says what a folder holds."""
