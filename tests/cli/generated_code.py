"""Writes the C of a generated program: its variables, datatypes, calls and communicators."""

from dataclasses import dataclass, field
from typing import NamedTuple

BLAME = "  // at fault"
WORLD = "MPI_COMM_WORLD"
DATATYPES = {
    "int": "MPI_INT",
    "float": "MPI_FLOAT",
    "long": "MPI_LONG",
    "double": "MPI_DOUBLE",
    "short": "MPI_SHORT",
    "unsigned char": "MPI_UNSIGNED_CHAR",
    "struct pair": "MPI_DOUBLE_INT",
}
# Of the same size, so that a mix-up is a fault of type alone.
LOOKALIKES = {"int": "float", "float": "int", "long": "double", "double": "long"}


class Layout(NamedTuple):
    """A count and a datatype. The other fields are in items of the C type."""

    count: int
    datatype: str
    extent: int = 1
    gap: int = 0  # at the end of the extent

    def reach(self, count):
        return max(1, count * self.extent - self.gap)


class Data(NamedTuple):
    buffer: str
    count: int
    datatype: str

    def __str__(self):
        return f"{self.buffer}, {self.count}, {self.datatype}"


@dataclass(eq=False)
class Rank:
    """Writes what one rank does in one step."""

    step: "Step"
    world: int
    index: int = 0  # in its group of the step's communicator
    peers: list = field(default_factory=list)  # the group in which it names ranks
    lines: list = field(default_factory=list)
    tidying: list = field(default_factory=list)

    def say(self, line, blame=False):
        self.lines.append(f"{line};{BLAME * bool(blame)}")

    def declare(self, c_type, rest=""):
        name = self.step.new_name()
        self.say(f"{c_type} {name}{rest}")
        return name

    def array(self, values, c_type="int"):
        return self.declare(c_type, f"[] = {{{', '.join(map(str, values))}}}")

    def make(self, kind, call, blame=False):
        """A handle, which is freed at the end of the step unless it is blamed for leaking."""
        name = self.declare(f"MPI_{kind.replace('Type', 'Datatype')}")
        self.say(f"{call}&{name})", blame)
        if not blame:
            self.tidying.append(f"MPI_{kind}_free(&{name});")
        return name

    def buffer(self, c_type, items, place=None):
        place = place or self.step.rng.choice(["stack", "heap", "global"])
        if place == "stack":
            return self.declare(c_type, f"[{items}] = {{0}}")
        if place == "global":
            name = self.step.new_name()
            self.step.globals.append(f"static {c_type} {name}[{items}];")
            return name
        name = self.declare(f"{c_type}*", f" = calloc({items}, sizeof({c_type}))")
        self.tidying.append(f"free({name});")
        return name

    def layout(self, c_type, items, shapes=None):
        """One of many ways to describe the same signature."""
        rng, base = self.step.rng, DATATYPES[c_type]
        shapes = shapes or ["plain"] * 4 + ["spaced", "contiguous", "vector", "indexed", "struct"]
        shape = rng.choice(shapes)
        if shape == "plain":
            return Layout(items, base)
        part = rng.choice([each for each in range(1, items + 1) if items % each == 0])
        count, size = items // part, f"sizeof({c_type})"
        if shape == "spaced":
            call, count, extent = f"create_resized({base}, 0, 2 * {size}", items, 2
        elif shape == "contiguous":
            call, extent = f"contiguous({part}, {base}", part
        elif shape == "vector":
            call, extent = f"vector({part}, 1, 3, {base}", 3 * part - 2
        elif shape == "indexed":
            places = self.array(reversed(range(part)))
            call, extent = f"create_indexed_block({part}, 1, {places}, {base}", part
        else:
            lengths, types = self.array([1] * part), self.array([base] * part, "MPI_Datatype")
            places = self.array([f"{2 * at} * {size}" for at in range(part)], "MPI_Aint")
            call, extent = f"create_struct({part}, {lengths}, {places}, {types}", 2 * part - 1
        name = self.make("Type", f"MPI_Type_{call}, ")
        self.say(f"MPI_Type_commit(&{name})")
        return Layout(count, name, extent, int(shape == "spaced"))

    def data(self, c_type, items, blocks=1, *, shapes=None, place=None, short=0):
        """The buffer has not a byte to spare, which tries the checks of its size."""
        layout = self.layout(c_type, items, shapes)
        buffer = self.buffer(c_type, layout.reach(blocks * layout.count) - short, place)
        return Data(buffer, layout.count, layout.datatype)

    def varied(self, c_type, counts, in_bytes=False):
        """The arguments of a v-variant or a w-variant, with the blocks shuffled and apart."""
        rng, layout = self.step.rng, self.layout(c_type, 1, ["plain", "spaced"])
        places, end = [0] * len(counts), 0
        for at in rng.sample(range(len(counts)), len(counts)):
            places[at] = end + rng.randint(0, 2)
            end = places[at] + counts[at]
        buffer, types = self.buffer(c_type, layout.reach(end)), layout.datatype
        if in_bytes:
            places = [f"{place * layout.extent} * sizeof({c_type})" for place in places]
            types = self.array([types] * len(counts), "MPI_Datatype")
        return f"{buffer}, {self.array(counts)}, {self.array(places)}, {types}"

    def begin(self, name, arguments, form, blame=False):
        """Returns the request, unless the form is blocking."""
        if form == "blocking":
            return self.say(f"MPI_{name}({arguments})", blame)
        request = self.declare("MPI_Request")
        call = f"{name}_init" if form == "persistent" else f"I{name.lower()}"
        self.say(f"MPI_{call}({arguments}, &{request})", blame)
        if form == "persistent":
            self.tidying.append(f"MPI_Request_free(&{request});")
        return request

    def start(self, request, blame=False):
        self.say(
            self.step.rng.choice(["MPI_Start(&{})", "MPI_Startall(1, &{})"]).format(request), blame
        )

    def complete(self, request, blame=False):
        ways = [
            "MPI_Wait(&{}, MPI_STATUS_IGNORE)",
            "MPI_Waitall(1, &{}, status)",
            "MPI_Waitany(1, &{}, &which, status)",
            "MPI_Waitsome(1, &{}, &flag, &which, status)",
            "do MPI_Test(&{}, &flag, status); while (!flag)",
            "do MPI_Testall(1, &{}, &flag, status); while (!flag)",
        ]
        if request:
            self.say(self.step.rng.choice(ways[:2] if blame else ways).format(request), blame)

    def collective(self, name, arguments, form, blame=False):
        self.complete(self.begin(name, ", ".join([*map(str, arguments), "comm"]), form, blame))


class Step:
    """One C function, with a communicator of its own choice."""

    def __init__(self, rng, number, size, after_fault):
        self.rng, self.tag, self.after_fault = rng, 10 * number, after_fault
        self.name = f"step_{number}"
        self.ranks = [Rank(self, world) for world in range(size)]
        self.globals, self.names, self.is_inter, self.is_world = [], 0, False, False

    def new_name(self):
        self.names += 1
        return f"v{self.tag + 1}_{self.names}"

    def connect(self, how):
        """Gives every rank its `comm`, and returns the groups that have two ranks or more."""
        rng, size = self.rng, len(self.ranks)
        order, cut = rng.sample(self.ranks, size), rng.randint(1, size - 1)
        self.is_inter, self.is_world = how == "inter", how == "world"
        if how == "split":
            cut = rng.randint(2, size)
        groups = [order[:cut], order[cut:]] if how in ("split", "inter") else [self.ranks]
        rows = rng.choice([each for each in (1, 2, size) if size % each == 0])
        periods = [rng.randint(0, 1), rng.randint(0, 1)]
        for colour, group in enumerate(groups):
            for index, rank in enumerate(group):
                rank.index, rank.peers = index, groups[1 - colour] if self.is_inter else group
                comm = WORLD
                if how == "dup":
                    comm = rank.make("Comm", f"MPI_Comm_dup({WORLD}, ")
                elif how == "cart":
                    grid = f"{rank.array([rows, size // rows])}, {rank.array(periods)}"
                    comm = rank.make("Comm", f"MPI_Cart_create({WORLD}, 2, {grid}, 0, ")
                elif how != "world":
                    comm = rank.make("Comm", f"MPI_Comm_split({WORLD}, {colour}, {index}, ")
                if self.is_inter:
                    leader = f"{WORLD}, {rank.peers[0].world}, {self.tag + 9}"
                    comm = rank.make("Comm", f"MPI_Intercomm_create({comm}, 0, {leader}, ")
                rank.say(f"MPI_Comm comm = {comm}")
        return [order] if self.is_inter else [group for group in groups if len(group) > 1]

    def shapes(self, is_varied):
        """Open MPI's v-variants between two groups take one rank's datatype for that of all."""
        return ["plain"] if is_varied and self.is_inter else None

    def c_type(self, fault, choices=tuple(DATATYPES)):
        return self.rng.choice(list(LOOKALIKES) if fault else choices)

    def form(self):
        return self.rng.choice(["blocking", "immediate"])

    def text(self):
        lines = [*self.globals, f"static void {self.name}(void) {{"]
        for rank in self.ranks:
            body = [f"    {line}" for line in [*rank.lines, *reversed(rank.tidying)]]
            lines += [f"  if (rank == {rank.world}) {{", *body, "  }"]
        return "\n".join([*lines, "}", ""])
