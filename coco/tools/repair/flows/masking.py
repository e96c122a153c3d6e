"""From plain C to masked assembly that is proved secure on a core."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.cpu import load_processor
from coco.cpu.model import DEFAULT_RAM
from coco.program.model import BuildOptions
from coco.program.source_files import write_text
from coco.simulation.runner import MAX_CYCLES
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.compiler import OPTIMISATIONS
from coco.tools.compiler.passes import Masked, mask
from coco.tools.repair.flows.fixing import Job, Repair
from coco.tools.repair.listing.origins import with_origins_from_comments
from coco.verification.flows.program import Setup
from coco.verification.settings import DEFAULT_MODEL, Settings

_BUILD = BuildOptions()
_MASKED_CODE = "the masked code"


@dataclass(frozen=True)
class MaskedRepair:
    masked: Masked  # what the compiler has made, before the repair
    repair: Repair


def mask_and_fix(
    program: Sequence[str | Path] | str | Path,
    core: str | Path,
    *,
    options: BuildOptions = _BUILD,
    tables: str = "polynomial",
    optimisations: Collection[str] = OPTIMISATIONS,
    params: Mapping[str, str | int] = {},
    ram: str = DEFAULT_RAM,
    model: str = DEFAULT_MODEL,
    simulator: str | None = None,
    stack: int | None = None,
    max_cycles: int = MAX_CYCLES,
    jobs: int | None = None,
    timeout: float | None = None,
    monitor: Monitor = SILENT,
) -> MaskedRepair:
    """Mask plain C at first order, repair it for a core, and prove it there.

    The arguments are those of `mask` and of `fix`. The repair's costs name the lines of the C.
    """
    processor = load_processor(core, params, ram)
    settings = Settings(model=model, jobs=jobs, timeout=timeout)
    job = Job(processor, settings, Setup(simulator, stack, max_cycles), monitor)
    masked = mask(
        program, options=options, tables=tables, optimisations=optimisations, isa=processor.architecture
    )
    with TemporaryDirectory(prefix="coco-") as folder:
        path = Path(folder, "masked.S")
        write_text(path, masked.text)
        try:
            repair = job.repair([str(path)], _BUILD, with_origins_from_comments)
        except CocoError as error:  # The user never sees that file.
            error.args = (str(error).replace(str(path), _MASKED_CODE),)
            raise
    return MaskedRepair(masked, repair)
