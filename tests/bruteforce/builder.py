"""Adds cells to a case, in forms that vary with the features drawn for it."""

from bruteforce.case import (
    CLOCK,
    Case,
    Flop,
    Gate,
    Latch,
    RandomWord,
    Sharing,
    X,
    is_part_of_a_cell,
    part_of,
    word_of,
)

FEATURES = {
    "rebuilt_xors": 0.25,
    "falling_edges": 0.2,
    "clock_as_data": 0.15,
    "resets": 0.25,
    "enables": 0.25,
    "labelled_flops": 0.3,
    "omitted_flops": 0.2,
    "publics": 0.25,
    "pulses": 0.3,
    "unknowns": 0.2,
    "starts_low": 0.35,
    "late_start": 0.3,
    "latches": 0.2,
    "clock_gates": 0.2,
    "labelled_resets": 0.1,
    "late_labels": 0.2,
    "classic": 0.1,
}
"""How likely a case is to have each."""


class Builder:
    """A builder grows one case. Each method that adds a cell returns the net that the cell drives."""

    def __init__(self, rng, features=None):
        self.rng, self.case = rng, Case()
        if features is None:
            features = {name for name, likelihood in FEATURES.items() if rng.random() < likelihood}
        self.features = features
        self.resets = {}  # input -> active level
        self.openings = {}  # cycle -> the input that is 1 from then on
        self.least_cycles = 1

    def sometimes(self, feature, likelihood=0.4):
        """Returns whether to use a feature at this place: never, unless the case has it."""
        return feature in self.features and self.rng.random() < likelihood

    def _add(self, stem, cell):
        net = f"{stem}{len(self.case.cells)}"
        self.case.cells[net] = cell
        return net

    def gate(self, kind, *inputs):
        return self._add(kind.lower(), Gate(kind, list(inputs)))

    def gate_with_x(self, kind, other):
        net = f"tied{len(self.case.cells)}"
        self.case.cells[part_of(net)] = Gate("TIED", [])
        self.case.cells[net] = Gate(kind, [other, part_of(net)])
        return net

    def xor(self, first, *others):
        for other in others:
            first = self._xor(first, other)
        return first

    def _xor(self, a, b):
        gate = self.gate
        if not self.sometimes("rebuilt_xors", 0.7):
            return gate("XOR", a, b)
        form = self.rng.choice(("multiplexer", "or and nand", "four nands"))
        if form == "multiplexer":
            return gate("MUX", a, gate("NOT", a), b)
        if form == "or and nand":
            return gate("AND", gate("OR", a, b), gate("NAND", a, b))
        both = gate("NAND", a, b)
        return gate("NAND", gate("NAND", a, both), gate("NAND", b, both))

    def control(self):
        """Adds a net that carries no share and no mask."""
        if self.sometimes("clock_as_data"):
            return CLOCK
        net = self._add("c", None)
        if self.sometimes("publics"):
            self.case.labels[net] = "public"
        return self.register(net) if self.rng.random() < 0.25 else net

    def register(self, data=None):
        """Adds a flop, or sometimes a latch. Without `data`, it is a flop that keeps its value."""
        if data and self.sometimes("latches"):
            return self.latch(data)
        clock, enable, reset = CLOCK, None, None
        if data and self.sometimes("clock_gates", 0.6):
            clock = self._gated_clock()
        if data and self.sometimes("enables"):
            enable = self.control()
        if self.sometimes("resets"):
            reset = self._reset(may_be_low=not enable)

        cells = self.case.cells
        net = f"q{len(cells)}"
        flop = self._draw_flop(data or net, clock, reset)
        if reset and self.resets[reset] == 0:
            flop.reset = part_of(net)
            cells[flop.reset] = Gate("NOT", [reset])
        cells[net] = flop
        if enable:
            flop.data = part_of(net)
            cells[flop.data] = Gate("MUX", [net, data, enable])
        return net

    def _draw_flop(self, data, clock, reset):
        rng = self.rng
        flop = Flop(
            data,
            falling=self.sometimes("falling_edges") and clock == CLOCK,
            reset=reset,
            reset_value=rng.getrandbits(1),
            start=rng.getrandbits(1),
            clock=clock,
        )
        has_labelled_reset = not reset and self.case.labelled and self.sometimes("labelled_resets")
        if has_labelled_reset:
            flop.reset = rng.choice(sorted(self.case.labelled))
            flop.start = flop.reset_value
        flop.recorded = not self.sometimes("omitted_flops")
        if not has_labelled_reset and self.sometimes("unknowns", 0.15):
            flop.start = X
        return flop

    def latch(self, data, enable=None):
        """Adds a latch that the clock opens, perhaps inverted or gated, or that a control net does."""
        forms = (lambda: CLOCK, lambda: self.gate("NOT", CLOCK), self._gated_clock, self.control)
        enable = enable or self.rng.choice(forms)()
        return self._add("l", Latch(data, enable, self.rng.getrandbits(1), recorded=False))

    def _gated_clock(self):
        return self.gate("AND", CLOCK, self.latch(self.control(), self.gate("NOT", CLOCK)))

    def _reset(self, may_be_low):
        """Returns an input that serves as a reset: often one that other flops use already."""
        shared = [net for net, level in self.resets.items() if level == 1]
        if shared and self.rng.random() < 0.6:
            return shared[0]
        net = self._add("rst", None)
        self.resets[net] = self.rng.getrandbits(1) if may_be_low else 1
        return net

    def _holder(self, stem):
        """Adds an input or a flop for a label to lie on."""
        if self.sometimes("labelled_flops", 0.6):
            data = self.control() if self.rng.random() < 0.3 else None
            return self.register(data)
        return self._add(stem, None)

    def mask(self):
        net = self._holder("r")
        self.case.labels[net] = "volatile_random" if self.rng.random() < 0.25 else "static_random"
        return net

    def secret(self, count):
        shares = [self._holder("s") for _ in range(count)]
        name = f"secret {len(self.case.sharings)}"
        self.case.sharings.append(Sharing(name, [[net] for net in shares], [1] * count))
        return shares

    def arithmetic_secret(self, modulus, signs, is_signed=False):
        name = f"w{len(self.case.sharings)}"
        bits = range(self._width(modulus) if is_signed else (modulus - 1).bit_length())
        shares = [[f"{name}_{share}[{bit}]" for bit in bits] for share in range(len(signs))]
        self.case.cells |= dict.fromkeys(net for share in shares for net in share)
        self.case.sharings.append(Sharing(name, shares, list(signs), modulus, is_signed))
        return shares

    def random_word(self, modulus, is_signed, cycle):
        """Adds flops that hold 0 until they take a mask below a modulus, and returns them."""
        nets = [self.register() for _ in range(self._width(modulus))]
        for net in nets:
            self.case.cells[net].start = 0
        self.case.random_words.append(RandomWord(nets, modulus, is_signed, cycle))
        return nets

    def _width(self, modulus):
        """Draws the width of a word, which may have a bit to spare."""
        return (modulus - 1).bit_length() + self.rng.randint(0, 1)

    def from_cycle(self, cycle, net):
        """Adds a gate that is 0 before a cycle, and passes a net from then on."""
        return self.gate("AND", net, self.opening(cycle))

    def opening(self, cycle):
        """Returns an input that is 0 before a cycle, and 1 from then on."""
        if cycle not in self.openings:
            self.openings[cycle] = self._add("open", None)
        return self.openings[cycle]

    def finish(self, cycles):
        """Draws the stimulus for `cycles` checked cycles, and returns the case."""
        case = self.case
        if "classic" in self.features:
            case.probing = "classic"
        self._draw_timeline(cycles)
        self._draw_label_windows(cycles)
        labelled = case.labelled
        for net in case.inputs:
            if net in self.resets:
                case.waves[net] = self._reset_wave(active=self.resets[net])
            elif net in labelled and case.labels.get(net) != "volatile_random":
                case.waves[net] = [(self.rng.getrandbits(1),)] * case.steps
            else:
                case.waves[net] = self._wave(is_control=net not in labelled)
        # A flop that starts in reset has captured nothing yet.
        for flop in case.of_type(Flop).values():
            if self._starts_in_reset(flop):
                flop.start = flop.reset_value
        for opening, net in self.openings.items():
            case.waves[net] = [(int(cycle >= opening),) for cycle, _ in case.timeline()]
        if case.has_program_labels:
            self._draw_waves_of_a_program()
        return case

    def _draw_waves_of_a_program(self):
        """Gives the trace valid shares, so that a declassified value has its traced one."""
        case = self.case
        for sharing in case.sharings:
            for share in sharing.shares:
                word = word_of(self.rng.randrange(sharing.modulus), sharing.modulus, sharing.is_signed)
                for position, net in enumerate(share):
                    case.waves[net] = [((word >> position) & 1,)] * case.steps

    def _draw_timeline(self, cycles):
        case = self.case
        case.from_cycle = self.rng.randint(1, 2) if "late_start" in self.features else 0
        case.steps = (case.from_cycle + cycles) * len(case.phases)
        case.starts_low = "starts_low" in self.features
        if case.starts_low:
            case.steps += 1
        ends_within_a_cycle = case.has_phases and self.rng.random() < 0.2
        if ends_within_a_cycle:
            case.steps -= 1

    def _draw_label_windows(self, cycles):
        """Limits some labels of single bits to a few cycles on an input, or to one cycle on a flop."""
        case = self.case
        single_bits = [net for net in sorted(case.labelled) if "[" not in net]
        late_nets = [net for net in single_bits if self.sometimes("late_labels")]
        for net in late_nets:
            first = self.rng.randrange(cycles)
            last = self.rng.randint(first, cycles) if net in case.inputs else first
            case.windows[net] = range(first, last + 1)

    def _starts_in_reset(self, flop):
        reset = flop.reset
        if reset and is_part_of_a_cell(reset):
            (reset,) = self.case.cells[reset].inputs
        return reset in self.resets and self.case.waves[reset][0] == (self.resets[reset],)

    def _reset_wave(self, active):
        inactive = 1 - active
        return [(inactive,) if self.rng.random() > 0.25 else (active,) for _ in range(self.case.steps)]

    def _wave(self, is_control):
        """Draws an input's values in each step. Only a control input may be x, or pulse within a step."""
        rng = self.rng
        level = rng.getrandbits(1)
        restlessness = rng.choice((0, 0.2, 0.5))
        wave = []
        for _ in range(self.case.steps):
            before = level
            if rng.random() < restlessness:
                level = 1 - level
            if is_control and self.sometimes("unknowns", 0.15):
                wave.append((X,))
            elif is_control and self.sometimes("pulses", 0.3):
                pulses = [(level, 1 - level, level), (1 - level, level), (before, before, level)]
                wave.append(rng.choice(pulses))
            else:
                wave.append((level,))
        return wave
