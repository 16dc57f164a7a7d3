"""What the readers of all formats share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field

from deciban.schemas.answers import Caveat
from deciban.tables.errors import too_large
from deciban.tables.numbers import Decimal
from deciban.tables.query import Options

MEBIBYTE = 2**20
MAX_COLUMNS = 4096
MAX_CELLS = 20_000_000
MAX_UNPACKED_BYTES = 128 * MEBIBYTE
CELLS_IN_A_PART = 500_000


@dataclass
class Reading:
    """One reading of one table."""

    options: Options
    wanted: Collection[str]
    """The folded names that its header may have."""
    is_limited: bool
    """Whether the limits on a body apply. The caller's own files have none."""
    show_progress: Callable[[float], None] = lambda _share: None
    caveats: list[Caveat] = field(default_factory=list)
    usual_decimal: Decimal | None = None
    """The decimal mark that goes with the file's format, once that is known."""

    def check_cells(self, cells: int) -> None:
        if self.is_limited and cells > MAX_CELLS:
            raise too_large(f"The table has over {MAX_CELLS:,} cells. {_ADVICE}")

    def check_bytes(self, size: float, most: int = MAX_UNPACKED_BYTES) -> None:
        if self.is_limited and size > most:
            raise too_large(f"The file unpacks to over {most // MEBIBYTE} MiB. {_ADVICE}")


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise too_large(f"The table has over {MAX_COLUMNS:,} columns. Leave out those that are not needed.")


_ADVICE = "Send fewer rows or columns, or run `deciban ask` on the file."
