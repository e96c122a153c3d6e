"""The Rust kernel. Nets, nodes and views are integers."""

from collections.abc import Sequence
from os import PathLike
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import NDArray

from coco.isa.semantics.effect import Effect

class KernelError(Exception):
    """Its arguments are a cause, a net and a step."""

def fst_to_vcd(source: str | PathLike[str], target: str | PathLike[str]) -> None:
    """Raises ValueError for most damage. Some may end the process."""

def evaluate_gate(kind: int, inputs: list[tuple[int, bool]]) -> tuple[tuple[int, bool], list[int]]:
    """Applies the glitch rule to one gate. Returns its output, and the pins that a glitch can pass through.

    The output and each of the three inputs are a value (0, 1 or UNKNOWN) and whether that is steady. An
    unknown input is never steady. A kind that is no gate raises ValueError.
    """

MOST_INDEX_BITS: int
"""An address of an SRAM macro may depend on this many labelled bits."""

class _RamPort(TypedDict):
    probe: int
    request: list[int]  # 30 bits of the word's address, whether each byte is written, and whether it is read
    write_data: list[int]
    read_data: list[int]
    replaced: list[int]

class Netlist:
    def __init__(
        self,
        kind: NDArray[np.uint8],
        fanin: NDArray[np.uint32],
        initial: NDArray[np.uint8],
        gated: list[tuple[int, int]],
        steps_per_cycle: int,
    ) -> None: ...
    def with_cells(self, terms: NDArray[np.uint32], has_ideal_clock_gates: bool) -> Netlist:
        """A copy in which the gates `terms` take a probe only under glitches.

        With ideal clock gates, a pulse or a late edge on a clock or a latch's enable is ignored, not refused.
        """

    def with_ram(self, port: _RamPort, regions: list[tuple[int, int]]) -> Netlist:
        """A copy with an array behind an SRAM macro's port. It has the words from each start up to its end.

        The array's bits take the numbers after the last net, and may stand for flops in labels and traces.
        """

class Machine:
    """Concrete simulation. Every flop and input starts at zero. Bit i of a byte string is net i of a list."""

    def __init__(self, netlist: Netlist, inputs: list[int], outputs: list[int]) -> None: ...
    def cycle(self, inputs: bytes) -> bytes:
        """Take a rising edge, apply the inputs, and return the outputs at the end of the cycle."""
    def load(self, flops: NDArray[np.uint32], values: NDArray[np.uint8]) -> None:
        """Make these flops take these values at the next rising edge. The first load starts the recording."""
    def peek(self, nets: NDArray[np.uint32]) -> NDArray[np.uint8]: ...
    def take_steps(self) -> tuple[NDArray[np.uint32], NDArray[np.uint64]]:
        """The events and offsets of the steps that were recorded since the last call."""

def slot_roles() -> list[tuple[str, int]]:
    """For each word that a processor's step can have, its role and its position among those of that role."""

class _Start(TypedDict):
    regions: list[tuple[int, int]]  # of memory, in words
    executable: list[tuple[int, int]]  # in bytes
    devices: list[tuple[int, int | None]]  # an address, and what a load gives; None for fresh random words
    storages: list[tuple[tuple[int, ...], bool]]  # the slots that each takes, and whether it holds
    contents: list[tuple[int, bytes]]
    registers: list[tuple[int, int]]
    stack_pointer: int
    watched: list[int]  # see `Processor.watched_uses`
    entry: int
    seed: int
    one_draw: bool  # whether the random devices repeat one word

class Processor:
    """The concrete run of a program on an instruction-level model.

    `coco.simulation.cells` numbers its bits.
    """

    probes: list[tuple[str, int]]  # by net, after the two constants: a kind, and a slot, storage or register
    location: tuple[int, int]  # the address of the next step's instruction, and its state
    steps: int  # how many are done

    def __init__(self, start: _Start) -> None: ...
    def set_labelled(self, cells: list[int], levels: list[bool]) -> None:
        """Give the first values of cells that will have labels."""
    def supply(self, effect: Effect, storages: int, draw: tuple[object, ...] | None = None) -> None:
        """Give the effect at `location`, and a bit for each storage that it writes. Raises ValueError."""
    def run(self, steps: int) -> tuple[str, int] | None:
        """Go on until so many steps are done, or return why the next one cannot be taken.

        That is "unknown" for a location without an effect, "outside" or "misaligned" with the address of an
        access, or "ragged" with the length of a buffer that holds no whole number of random words.
        """
    def history(self) -> tuple[NDArray[np.uint32], NDArray[np.bool_]]:
        """By step, the address of its instruction, and whether it is that instruction's first step."""
    def touches(self) -> list[tuple[int, int, int, bool, bool, bool]]:
        """The accesses that repeat no earlier one.

        Each has its step, address and size, and whether it stores, has a labelled address, and alters code.
        """
    def draws(self) -> list[tuple[int, int, int]]:
        """The step of each call of a source of randomness, with the address and the length of its buffer."""
    def stack_pointers(self) -> list[int]: ...
    def watched_uses(self) -> list[tuple[int, int]]:
        """The address of each instruction that had one of the `watched` numbers as an operand, with that."""
    def levels(self, cells: list[int], steps: int) -> NDArray[np.uint8]:
        """What the cells hold after so many steps."""
    def address_in(self, step: int) -> int | None:
        """The address that a step loads from or stores to."""
    def addresses(self, steps: int) -> NDArray[np.int64]:
        """The same for each of the first steps. It is -1 without an access, and -2 if a condition fails."""
    def netlist(self) -> Netlist:
        """The probes as a netlist without gates, on which an `Engine` plays this run without a trace."""

class _Trace(TypedDict):
    events: NDArray[np.uint32]
    offsets: NDArray[np.uint64]
    starts_low: bool
    location: tuple[int, int] | None  # a descriptor and a byte, from which the events are read in windows
    read_outputs: Sequence[int]  # see `Engine.readings`

def digest_of_readings(words: NDArray[np.uint32]) -> int:
    """The digest of the outputs that a bench has read, which are given as [cycle, word]."""

class Replay:
    """Evaluates a trace's inputs, and compares all else that it records but the flops `overwritten`."""

    def __init__(self, netlist: Netlist, trace: _Trace, overwritten: list[_Flops]) -> None: ...
    def advance(self, steps: int) -> bool:
        """Whether steps remain. Raises KernelError."""

FIRST_UNKNOWN: int
"""Public bits with a name from this one on stand for an x in the trace: see `Engine.unknown`."""

NO_SECRET: int
"""The name of each sharing that only supplies a mask below a modulus."""

_Place = tuple[int, int, int]  # a net, the first cycle of its label, and the first one after it
_Flops = tuple[int, list[int]]  # a cycle, and flops at its start
_Secret = tuple[int, int, bool, list[bool], list[_Place]]  # family, modulus, signed, minus signs, all bits
_Word = tuple[int, bool, list[bool], list[list[int]]]  # modulus, signed, minus signs, each share's flops
_Tail = tuple[NDArray[np.uint32], NDArray[np.uint64]]  # events and offsets

class _Labels(TypedDict):
    secrets: list[_Secret]
    random: list[_Place]
    random_words: list[tuple[int, bool, list[_Place]]]  # modulus, signed, bits
    volatile: list[_Place]
    public: list[_Place]
    concrete: list[_Flops]  # those take their values in the trace
    marked: list[_Flops]  # those do too, but a labelled one takes a public bit, as for an x
    declassified: list[tuple[int, int, _Tail, list[_Word]]]  # the fields of `coco.labels.model.Declassified`

class _Settings(TypedDict):
    glitch: bool
    transition: bool
    classic: bool
    first_cycle: int
    control: list[int]
    timed_control: list[tuple[int, int]]  # a cycle, and a flop that steers the run in it
    architectural: list[int]  # the flops that `publics_in_use` watches
    quick: bool  # whether to use support and sweep
    forget: bool  # whether history may be freed, which only single probes of one cycle allow
    forced: bool  # whether to re-base and to forget at every chance, for tests
    collect: bool  # whether to keep views for `components`
    jobs: int
    bytes: int  # views that take more raise MemoryError

class DomainProver:
    """Proves a model's run by value at order 1, without gates for its words modulo q. It confirms nothing."""

    steps: int  # how many are proved
    tally: tuple[int, int]  # the words that domains proved, and the views that support and sweeps did

    def advance(self, one_step: bool) -> bool:
        """Work for a moment. Returns False at the end of the run, or at a step that it cannot prove."""
    def save(self) -> tuple[int, bytes] | None:
        """How many steps are proved, and the state behind them. None once a step has failed."""
    def resume(self, state: bytes) -> None:
        """Go on from the state of a prover of the very same run. Raises ValueError if it cannot be read."""
    def unread_secrets(self) -> list[int]:
        """Those on which no operation has computed."""

class Engine:
    """One verification. Secrets and public bits are named by their index in the labels."""

    cycle: int  # the last one played
    finished: bool
    tainted: int | None  # the control output that a label reached in the last cycle, which ends the run
    visits: int  # how many declassified values `scout` has passed
    wiped: list[int]  # the flops and latches that a load overwrote in the step that labelled them
    tally: tuple[int, ...]  # views made, and those that support, the sweep, cuts and re-basing proved
    may_run_ahead: bool  # whether the quick steps have lately proved everything
    batch_scale: int  # how many times the usual length the next batch should have
    has_forgotten: bool  # if so, a view can be proved secure, but any doubt or fault needs `recall`
    readings: int | None  # the digest of the trace's `read_outputs` so far; None once one has held a label

    def __init__(
        self,
        netlist: Netlist,
        trace: _Trace,
        labels: _Labels,
        settings: _Settings,
    ) -> None: ...
    def unread_secrets(self) -> list[int]:
        """Those of which no gate has yet combined a share with another labelled value."""
    def domain_prover(self) -> DomainProver | None:
        """None unless the run is a model's, is probed by value from its entry on, and has not begun."""
    def unknown(self, index: int) -> tuple[int, int]:
        """The net and the step of an x."""
    def play_batch(self, last: int) -> None:
        """Propagate up to cycle `last`, or less far. Raises KernelError."""
    def forget_if_due(self) -> None:
        """Free the history, if there is much of it. Call this between batches, when all views are secure."""
    def run_ahead(self, last: int) -> bool:
        """Propagate a batch while the one before is proved. Call this again for as long as it returns True.

        All cycles up to `cycle` are then proved, which may be no more than before. No view may be doubtful.
        """
    def misses_history(self) -> bool:
        """Whether the batch just played cannot be judged without the history that was freed."""
    def recall(self) -> None:
        """Go back to the first step, and never forget again."""
    def mark_proved(self) -> None:
        """Note that all cycles so far are secure. `forget_if_due` may move the mark on; `recall` ends it."""
    def save(self) -> tuple[int, bytes] | None:
        """How many cycles lie before the mark, and the state behind them. None without a mark."""
    def resume(self, state: bytes) -> None:
        """As `DomainProver.resume`, before the first cycle. The engine then `has_forgotten`."""
    def renounce_history(self) -> None:
        """Allow doubts without the freed history. From then on, neither a proof nor a witness counts."""
    def catch_up(self, last: int) -> None:
        """Propagate up to cycle `last` with no probe, or less far. Those cycles must have been proved."""
    def scout(self, last: int) -> None:
        """Propagate up to cycle `last` with no probe, and find the declassified values. `restart` follows."""
    def publics_in_use(self) -> list[int]:
        """Those that reached an architectural flop, control or a declassified value, while scouting."""
    def branch_condition(self, is_cut: bool) -> Problem | None:
        """Two roots: what has tainted the run, and what holds beside it. Public bits are declassified ones.

        With `is_cut`, the shares of the declassified values are taken as masks.
        """
    def pin_branch(self) -> bool:
        """Fix what has tainted the run at its traced value, and go back. Returns whether that is new."""
    def promises(self, visit: int) -> Problem:
        """The bits that a visit declassifies, and last whether all its shares are in their range."""
    def declassified(self, visits: int) -> Problem:
        """The bits that the first visits declassify, and last whether their branches go the traced way."""
    def reduce_real(self, nodes: list[int]) -> list[Problem]:
        """As `reduce`, with each declassified bit as the function of the secrets that it is."""
    def begin_triage(self) -> None: ...
    def take_offer(self) -> list[tuple[int, list[int]]]:
        """The views that `triage` has paused to offer to the steps for arithmetic. They need no verdict."""
    def triage(self) -> list[tuple[int, list[int]]] | None:
        """Views of the batch, with their nodes, that need a verdict before the next call. None when done."""
    def set_secure(self, view: int) -> None: ...
    def set_doubtful(self, view: int, explanation: int, confirmed: bool) -> None: ...
    def first_cycle(self, view: int) -> int: ...
    def skip_from(self, cycle: int) -> None:
        """Leave unjudged the views that start in this cycle or later. The run must end there."""
    def has_doubtful_views(self) -> bool: ...
    def reduce(self, views: list[list[int]]) -> list[list[Problem]]:
        """For each set of nodes, the independent parts that support and sweep leave."""
    def small_parts(self, views: list[list[int]], most: int) -> list[list[Problem] | None]:
        """As `reduce`, but with no sweep. A set of nodes with a cone of `most` or more has None."""
    def with_terms(self, view: list[int]) -> list[int] | None:
        """These nodes, with the terms of each AND in its place. None without ANDs, or arithmetic labels."""
    def cone_size(self, nodes: list[int], most: int) -> int:
        """How many nodes these depend on, counted up to `most`."""
    def sample(self, nodes: list[int], trial: int, words: int) -> NDArray[np.uint64]:
        """For each node, words of 64 samples, under random values of the secrets that `trial` decides."""
    def residues(self, views: list[list[int]]) -> Residues | None:
        """The logic under these sets of nodes. None if it reads no arithmetic share or modular mask."""
    def components(self, end: int) -> list[Component]:
        """The secure views of the cycles before `end`, split into parts that share no mask and no secret."""
    @property
    def history_size(self) -> tuple[int, int]:
        """How many nodes the graph has, and how many views are kept for the sets of probes."""
    def whole(self, end: int) -> Component:
        """The same views as in `components`, in one piece. Its problem has an empty key."""
    def pair_search(self, component: Component) -> PairSearch: ...
    def rewind(self) -> None:
        """Go back to the start of the batch."""
    def restart(self) -> None: ...
    def film_cycle(self) -> None:
        """Play one cycle so that `sights` and `find_roots` can be asked about it."""
    def find_roots(self, all_judged: bool) -> list[tuple[int, int]]:
        """The nets at which a leak starts, each with the explanation of its view."""
    def blame(self, causes: list[int]) -> int:
        """Give each root its cause. Returns how many spans there are."""
    def spans(self) -> NDArray[np.uint32]:
        """Cause, net, first and last cycle, for every run of cycles in which a net leaks."""
    def keep_journal(self, shares: list[list[int]], holders: list[list[int]], first_signal: int) -> None:
        """Record what these groups of flops or inputs hold. `shares` has the tags of each secret's shares.

        The holders before `first_signal` are words, of which each labelled write is recorded.
        """
    def renew_journal(self, windows: list[tuple[int, int]]) -> None:
        """Empty the journal. When the run is played again, record only from each start up to its end."""
    def journal(self) -> tuple[int, NDArray[np.uint64]]:
        """How many cycles were recorded; and a cycle, a holder and its tags for each change."""
    def distinct_probes(self) -> list[int]:
        """For each view of the cycle just played, the first net on which a probe sees it."""
    def view(self, net: int) -> list[int]:
        """The nodes that a probe sees in that cycle."""
    def nodes_of(self, flops: list[int]) -> list[int]:
        """The node that each holds at the end of that cycle, which is 0 where it has no label."""
    def labelled_words(self) -> list[int]:
        """Each word of an SRAM macro, or holder of a processor, that has a label at the end of that cycle."""
    def place_labels(self) -> None:
        """Give a processor the labels of its next step now."""
    def watch_usage(self) -> None:
        """Have a processor note what it reads from cycle 0 on, for `unread_holders`."""
    def unread_holders(self) -> list[int]:
        """Those that had a label in cycle 0, and that no step since has read before it was overwritten."""
    def functions_of(self, nets: list[int]) -> Problem:
        """What these flops or cells hold at the end of the cycle just played, as its roots."""
    def support(self, nodes: list[int]) -> list[int]:
        """The secrets from whose shares these nodes are computed."""
    def pad(self, net: int) -> tuple[int, int, int, bool]:
        """The node of a net's value, a new secret bit, the node of their XOR, and if both are negated."""
    def routes(self, net: int) -> list[tuple[int, int]]:
        """The nets by which labels reach a probe, nearest first, each with the net that reads it."""
    def tags(self, net: int) -> tuple[int, int]:
        """Of a net's value before the filmed cycle, and at its end."""
    def sights(
        self, net: int, glitch: bool, transition: bool
    ) -> list[tuple[int, bool, int, int, bool, int, bool]]:
        """What a probe sees, latest first, as the fields of `coco.verification.subject.Sight`."""

class Problem:
    """Some functions, the roots, in a graph of their own. Its length is the number of nodes."""

    roots: list[int]  # each as `node << 1 | negated`
    sharings: list[tuple[int, int, int, int]]  # the secret, its modulus, its shares, the first of its nodes
    publics: list[int]

    def __len__(self) -> int: ...
    def key(self) -> bytes:
        """Equal only for problems that differ in nothing but the names in `sharings` and `publics`."""
    def nodes(self) -> list[tuple[Literal["false", "mask", "public", "share", "xor", "and"], int, int]]:
        """Each node's kind, and a gate's operands in the form of `roots`."""
    def unshared(self) -> Problem:
        """The same roots over bare secrets and uniform masks, and last whether those are in their range."""
    def origin(self, roots: list[int]) -> list[int]:
        """The engine's nodes whose XOR is distributed as that of these roots."""
    def parity(self, roots: list[int]) -> list[Problem]:
        """What the sweep leaves of the XOR of these roots: one problem with one root, or none."""
    def table(self, budget: int) -> Table | None:
        """The exact distributions, if they take at most `budget` word operations."""
    def prove_by_cuts(self, tables: int) -> bool: ...
    def sample(self, secrets: list[int], publics: list[bool], words: int, seed: int) -> NDArray[np.uint64]:
        """Per root, `words` words of 64 samples, for one value per sharing and per public bit."""
    def tally(self, sums: list[list[int]]) -> Tally:
        """Prepares long sampling of some XORs, each of which lists its roots."""

TALLY_BLOCK: int  # words of 64 samples

class Tally:
    def cost(self, trials: int) -> int:
        """About how many word operations a word of samples takes, for this many trials."""
    def count(self, trials: list[tuple[list[int], list[bool]]], blocks: int, seed: int) -> list[list[int]]:
        """The ones of each XOR, per value of the sharings and public bits. All trials get the same masks."""

class WordProofs:
    """What is proved about each shape of modular arithmetic."""

class Residues:
    """The logic under some views, with the words modulo q that have been found in it."""

    def advance(self, proofs: WordProofs) -> bool:
        """Looks for words in one more region of gates. False if none is left."""
    def proved(self, in_haste: bool) -> list[bool]:
        """Per view, whether its words prove it secure. In haste, only views of plain words are tried."""

class Table:
    knobs: list[tuple[int, int | None]]  # a secret and its bit; after those, a public bit and None

    def leaks(self) -> bool: ...
    def classes(self) -> NDArray[np.uint32]:
        """Per assignment, in which bit i is knob i, the number of its distribution."""
    def histogram(self, number: int, /) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
        """The roots' values in each outcome, flattened, and each outcome's count."""

class Component:
    problem: Problem
    views: list[list[int]]  # indices into the problem's roots
    probes: list[tuple[int, int]]  # per view, the net and the first cycle

    def __len__(self) -> int: ...
    def probe(self, view: int) -> tuple[int, int]: ...
    def widest(self, views: list[int]) -> list[int]: ...
    def nodes(self, views: list[int]) -> list[int]: ...
    def grow(self, chosen: list[int], others: list[int]) -> list[int] | None:
        """`chosen` and as many `others` as the sweep proves with them; None if it fails on `chosen`."""

class PairSearch:
    def advance(self) -> tuple[list[list[int]], int] | None:
        """Some pairs of views that trails and sweeps leave open, and how many pairs have needed a sweep.

        The pairs come in the order of their later view. None means that every other pair is proved.
        """
    def stop(self) -> None:
        """Ends a call of `advance` in another thread. That call and all later ones raise RuntimeError."""

LANES: int
"""How many runs `Power` simulates at once."""

class _PowerOptions(TypedDict):
    first_cycle: int
    unit_of: bytes  # per net
    delays: list[list[int]]  # per net, to rise and to fall; or none
    weight: bool

class Power:
    def __init__(
        self,
        netlist: Netlist,
        trace: _Trace,
        labels: list[tuple[int, int, int, int | None]],  # a `_Place`, and its row unless it is volatile
        options: _PowerOptions,
    ) -> None: ...
    def start(self, rows: NDArray[np.uint64], seed: int) -> Runs:
        """Each row has a bit for each lane."""

class Runs:
    def play(self, cycles: int) -> NDArray[np.int32]:
        """The power in the next cycles, by cycle, unit and lane. Raises KernelError."""
    def wave(self, net: int) -> list[tuple[int, list[int]]]:
        """With delays, a net's first value in the last step and each change, by time, as words of lanes."""

class ProcessorPower:
    """As `Power`, on an instruction-level model. Its units are the registers, memory, and each storage."""

    def __init__(
        self,
        processor: Processor,
        labels: list[tuple[int, int, int, int | None]],
        first_cycle: int,
        by_weight: bool,
    ) -> None: ...
    def start(self, rows: NDArray[np.uint64], seed: int) -> ProcessorRuns: ...

class ProcessorRuns:
    def play(self, cycles: int) -> NDArray[np.int32]: ...

class Form:
    """A word whose bits are XORs of masks, secrets and terms. It guides a repair, and proves nothing."""

    bits: int  # those that are not zero

    def xor(self, other: Form) -> Form: ...
    def moved(self, distance: int, kept: int) -> Form:
        """The bits `kept` of the word, once it is shifted left, or right by a negative distance."""
    def spread(self, bit: int, targets: int) -> Form:
        """A word with one bit of this one in each of the bits `targets`."""

class Variables:
    """Each method returns a word with a new variable in each of the `bits`."""

    def mask(self, bits: int) -> Form: ...
    def secret(self, bits: int) -> Form: ...
    def term(self, bits: int, operands: Sequence[Form], is_bitwise: bool) -> Form:
        """A function of the operands. If it is bitwise, each bit reads only the same bit of those."""

class Observer:
    """An attacker with one probe to ask about, and `further_probes` to place on any of the `places`."""

    def __init__(self, places: Sequence[Sequence[Form]], further_probes: int) -> None: ...
    def harmless_groups(self, groups: Sequence[Sequence[Form]]) -> int:
        """How many groups of words, from the first on, the one probe can see without learning a secret."""
