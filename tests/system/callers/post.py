"""Posts a file, and prints the response's body and status."""

import sys
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

try:
    response = urlopen(sys.argv[1], Path(sys.argv[2]).read_bytes())
except HTTPError as error:
    response = error
print(response.read().decode(), response.status, sep="\n")
