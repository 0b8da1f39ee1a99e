"""The steps of a generated program. Each is correct, unless it is given a fault to plant."""

from generated_code import DATATYPES, LOOKALIKES, WORLD, Data

IGNORED = "NULL, 0, MPI_INT"
IN_PLACE = "MPI_IN_PLACE, 0, MPI_DATATYPE_NULL"
OPERATORS = ["MPI_SUM", "MPI_PROD", "MPI_MAX", "MPI_MIN"]
NUMBERS = list(DATATYPES)[:-1]


def _misuse(rank, data, request, fault):
    """What a rank does wrong while its request is active. Returns what is left to wait for."""
    if fault == "changed":
        rank.say(f"{data.buffer}[first] = 1", True)
    elif fault == "incremented":
        rank.say(f"{data.buffer}[first] += 1", True)
    elif fault == "read":
        rank.say(f"sink = {data.buffer}[first]", True)
    elif fault == "global read":
        rank.say(f"sink = {data.buffer}[0]", True)
    elif fault == "freed":
        rank.tidying.remove(f"free({data.buffer});")
        rank.say(f"free({data.buffer})", True)
    elif fault == "restarted":
        rank.start(request, True)
    elif fault == "request freed":
        return rank.say(f"MPI_Request_free(&{request})", True)
    return None if fault == "unwaited" else request


def message(step, group, fault):
    """One message, in any mode and form."""
    rng, tag = step.rng, step.tag
    sender = rng.choice(group)
    receiver = rng.choice([each for each in sender.peers if each is not sender])
    c_type, items = step.c_type(fault), rng.randint(2, 12)
    forms = ["blocking", "immediate", "persistent"]
    mode = rng.choice(["Send", "Ssend", "Bsend"] + ["Rsend"] * (not fault))
    # MPICH may never answer an MPI_Ssend whose receive was freed, and the test would time out.
    mode = {"no receive": "Ssend", "lost": "Bsend", "request freed": "Bsend"}.get(fault, mode)
    send_form = rng.choice(forms)
    receive_form = rng.choice(forms[1:] if mode == "Rsend" else [*forms, "probe", "matched"])
    of_sender = fault if fault in ("changed", "incremented", "freed", "unwaited") else None
    of_receiver = fault if fault in ("read", "global read", "request freed", "restarted") else None
    if of_sender:
        send_form = "immediate"
    if fault in ("read", "global read", "request freed", "shared"):
        receive_form = "immediate"
    if fault == "restarted":
        receive_form = "persistent"
    if fault in ("type", "truncation"):
        send_form, receive_form = step.form(), rng.choice([*forms[:2], "probe"])
    if fault == "matched truncation":
        send_form, receive_form = step.form(), "matched"
    if fault in ("unstarted", "persistent type"):
        send_form = "persistent"
    if fault in ("tag", "communicator", "no send", "no receive", "lost"):
        send_form = receive_form = "blocking"
    fault = {"persistent type": "type", "matched truncation": "truncation"}.get(fault, fault)
    both = fault in ("type", "truncation", "tag", "communicator")

    place = "heap" if fault == "freed" else None
    if fault in ("unwaited", "request freed", "global read"):
        place = "global"  # MPI may use the first two after the step has returned
    sent = sender.data(c_type, items, place=place, short=int(fault == "overflow"))
    if fault == "C type":
        sent = Data(sender.buffer(LOOKALIKES[c_type], items), items, DATATYPES[c_type])
    room = items - 1 if fault == "truncation" else items + rng.choice([0, 0, 1, 5])
    taken = receiver.data(LOOKALIKES[c_type] if fault == "type" else c_type, room, place=place)

    source, wanted, comm = sender.index, tag + (fault == "tag"), "comm"
    # MPI_ANY_TAG could take a message that a fault has left behind.
    if not (fault or step.after_fault) and rng.random() < 0.3:
        wanted = "MPI_ANY_TAG"
    if fault == "communicator":
        source, comm = sender.world, WORLD
    # On MPI_COMM_WORLD, two wildcards could take a message of a later step.
    elif not (step.is_world and wanted == "MPI_ANY_TAG") and rng.random() < 0.3:
        source = "MPI_ANY_SOURCE"
    envelope = f"{source}, {wanted}, {comm}"
    rounds = rng.randint(1, 3) if send_form == receive_form == "persistent" and not fault else 1

    blame = both or fault == "no send" or of_receiver not in (None, "restarted")
    if fault in ("no receive", "lost"):
        pass
    elif receive_form == "matched":
        handle = receiver.declare("MPI_Message")
        receiver.say(f"MPI_Mprobe({envelope}, &{handle}, status)")
        receiver.say(f"MPI_Mrecv({taken}, &{handle}, status)", blame)
    elif receive_form in ("blocking", "probe"):
        if receive_form == "probe":
            receiver.say(f"MPI_Probe({envelope}, status)")
        receiver.say(f"MPI_Recv({taken}, {envelope}, status)", blame)
    else:
        blame = blame or fault == "shared"
        request = receiver.begin("Recv", f"{taken}, {envelope}", receive_form, blame)
        for _ in range(rounds):
            if receive_form == "persistent":
                receiver.start(request)
            if mode == "Rsend":
                receiver.say(f"MPI_Send({IGNORED}, {sender.index}, {tag + 2}, comm)")
            if fault == "shared":
                receiver.say(f"MPI_Recv({taken}, {source}, {tag + 3}, comm, status)", True)
            receiver.complete(_misuse(receiver, taken, request, of_receiver))

    if fault == "no send":
        return
    blame = both or of_sender or fault in ("overflow", "C type", "unstarted", "no receive", "lost")
    ready = f"MPI_Recv({IGNORED}, {receiver.index}, {tag + 2}, comm, status)"
    arguments = f"{sent}, {receiver.index}, {tag}, comm"
    request = sender.begin(mode, arguments, send_form, blame) if send_form == "persistent" else None
    for _ in range(rounds):
        if mode == "Rsend":
            sender.say(ready)
        if send_form != "persistent":
            request = sender.begin(mode, arguments, send_form, blame)
        elif fault != "unstarted":
            sender.start(request)
        sender.complete(_misuse(sender, sent, request, of_sender), fault == "unstarted")
    if fault == "shared":
        sender.say(f"MPI_Send({sent}, {receiver.index}, {tag + 3}, comm)")


def ring(step, group, fault):
    rng, c_type, items = step.rng, step.c_type(fault), step.rng.randint(1, 9)
    way = "Sendrecv" if fault else rng.choice(["Sendrecv", "replace", "requests"])
    odd, is_open = rng.choice(group), not fault and rng.random() < 0.3
    for rank in group:
        right, left = (rank.index + 1) % len(group), (rank.index - 1) % len(group)
        to = f"{'MPI_PROC_NULL' if is_open and right == 0 else right}, {step.tag}"
        source = f"{'MPI_PROC_NULL' if is_open and rank.index == 0 else left}, {step.tag}"
        sent, blame = rank.data(c_type, items), fault and rank is odd
        if way == "replace":
            rank.say(f"MPI_Sendrecv_replace({sent}, {to}, {source}, comm, status)")
            continue
        taken = sent if blame else rank.data(c_type, items + rng.randint(0, 2))
        if way == "Sendrecv":
            rank.say(f"MPI_Sendrecv({sent}, {to}, {taken}, {source}, comm, status)", blame)
        else:
            requests = rank.declare("MPI_Request", "[2]")
            rank.say(f"MPI_Irecv({taken}, {source}, comm, &{requests}[0])")
            rank.say(f"MPI_Isend({sent}, {to}, comm, &{requests}[1])")
            rank.say(f"MPI_Waitall(2, {requests}, status)")


def race(step, group, _):
    master, c_type = step.rng.choice(group), step.c_type(None)
    taken = master.data(c_type, 8)
    for worker in (each for each in master.peers if each is not master):
        sent = worker.data(c_type, step.rng.randint(1, 8))
        worker.say(f"MPI_Send({sent}, {master.index}, {step.tag}, comm)")
        master.say(f"MPI_Recv({taken}, MPI_ANY_SOURCE, {step.tag}, comm, status)")


def packed(step, group, _):
    """MPI_PACKED matches any datatype, so one side may do without it."""
    rng, sender = step.rng, step.rng.choice(group)
    receiver = rng.choice([each for each in sender.peers if each is not sender])
    packers = rng.choice([[sender], [receiver], [sender, receiver]])
    parts = [(rng.choice(NUMBERS), rng.randint(1, 6)) for _ in packers]
    for rank, peer in ((sender, receiver), (receiver, sender)):
        data, envelope = [rank.data(*part) for part in parts], f"{peer.index}, {step.tag}, comm"
        if rank not in packers:
            call = "MPI_Send({}, {})" if rank is sender else "MPI_Recv({}, {}, status)"
            rank.say(call.format(data[0], envelope))
            continue
        pack, position = rank.buffer("char", 200), rank.declare("int", " = 0")
        if rank is sender:
            for each in data:
                rank.say(f"MPI_Pack({each}, {pack}, 200, &{position}, comm)")
            rank.say(f"MPI_Send({pack}, {position}, MPI_PACKED, {envelope})")
        else:
            rank.say(f"MPI_Recv({pack}, 200, MPI_PACKED, {envelope}, status)")
            for each in data:
                rank.say(f"MPI_Unpack({pack}, 200, &{position}, {each}, comm)")


def _root_for(rank, root):
    if root in rank.peers:
        return root.index
    return "MPI_ROOT" if rank is root else "MPI_PROC_NULL"


def _as_given(c_type, items, fault):
    """What the rank at fault takes the data for."""
    return LOOKALIKES[c_type] if fault == "type" else c_type, items + (fault == "size")


def broadcast(step, group, fault):
    rng, form = step.rng, step.form()
    c_type, items, root = step.c_type(fault), rng.randint(1, 12), rng.choice(group)
    odd = rng.choice([each for each in group if each is not root])
    for rank in group:
        own = fault if rank is odd else None
        named = _root_for(rank, odd if own == "root" else root)
        rank.collective("Bcast", [rank.data(*_as_given(c_type, items, own)), named], form, own)


def rooted(step, group, fault):
    """A gather or a scatter."""
    rng, form, name = step.rng, step.form(), step.rng.choice(["Gather", "Scatter"])
    c_type, root, is_varied = step.c_type(fault), rng.choice(group), rng.random() < 0.5
    items = rng.randint(1, 6)
    counts = [rng.randint(1, 6) if is_varied else items for _ in root.peers]
    odd = rng.choice([each for each in root.peers if each is not root])
    for rank in group:
        own, whole, part = fault if rank is odd else None, IGNORED, IGNORED
        if rank is root:
            whole = (
                rank.varied(c_type, counts) if is_varied else rank.data(c_type, items, len(counts))
            )
        elif is_varied:
            whole = "NULL, NULL, NULL, MPI_INT"
        if rank is root and not step.is_inter and rng.random() < 0.4:
            part = IN_PLACE
        elif rank in root.peers:
            part = rank.data(
                *_as_given(c_type, counts[rank.index], own), shapes=step.shapes(is_varied)
            )
        buffers = [part, whole] if name == "Gather" else [whole, part]
        rank.collective(name + "v" * is_varied, [*buffers, _root_for(rank, root)], form, own)


def among_all(step, group, fault):
    rng, form, c_type = step.rng, step.form(), step.c_type(fault)
    name = rng.choice(["Allgather", "Allgatherv", "Alltoall", "Alltoallv", "Alltoallw"])
    in_place = not (step.is_inter or fault) and rng.random() < 0.4
    items, odd = rng.randint(1, 5), rng.choice(group)
    given = {rank: rng.randint(1, 5) if name == "Allgatherv" else items for rank in group}
    passed = {(a, b): rng.randint(1 if fault else 0, 4) for a in group for b in group}
    if in_place:
        passed = {(a, b): min(count, passed[b, a]) for (a, b), count in passed.items()}
    for rank in group:
        own, peers = fault if rank is odd else None, rank.peers
        sent_type, count = _as_given(c_type, given[rank], own)
        if name in ("Alltoallv", "Alltoallw"):
            counts = [passed[rank, peer] + (own == "size") for peer in peers]
            sent = "MPI_IN_PLACE, NULL, NULL, " + ("NULL" if "w" in name else "MPI_DATATYPE_NULL")
            sent = sent if in_place else rank.varied(sent_type, counts, "w" in name)
            taken = rank.varied(c_type, [passed[peer, rank] for peer in peers], "w" in name)
        else:
            blocks = len(peers) if name == "Alltoall" else 1
            shapes = step.shapes(name == "Allgatherv")
            sent = IN_PLACE if in_place else rank.data(sent_type, count, blocks, shapes=shapes)
            if name == "Allgatherv":
                taken = rank.varied(c_type, [given[peer] for peer in peers])
            else:
                taken = rank.data(c_type, items, len(peers))
        rank.collective(name, [sent, taken], form, own)


def reduction(step, group, fault):
    rng, form, c_type = step.rng, step.form(), step.c_type(fault)
    names = ["Reduce", "Allreduce", "Scan", "Exscan", "Reduce_scatter", "Reduce_scatter_block"]
    name = rng.choice(names[:2] if step.is_inter else names)
    name = {"in place": "Reduce", "aliased": "Allreduce"}.get(fault, name)
    operators = ["MPI_MAXLOC", "MPI_MINLOC"] if c_type == "struct pair" else OPERATORS
    usual, unusual = rng.sample(operators, 2)
    is_own_operator = not fault and rng.random() < 0.2
    in_place = not (step.is_inter or fault) and rng.random() < 0.4
    items, root = rng.randint(1, 8), rng.choice(group)
    counts = [rng.randint(1, 4) if name == "Reduce_scatter" else items for _ in group]
    odd = rng.choice([each for each in group if each is not root])
    for rank in group:
        own = fault if rank is odd else None
        own_type = _as_given(c_type, items, own)[0]
        whole, part = (sum(counts), counts[rank.index]) if "scatter" in name else (items, items)
        gets = name != "Reduce" or rank is root
        if (in_place and gets) or own == "in place":
            sent, taken = "MPI_IN_PLACE", rank.buffer(own_type, whole)
        else:
            sent = rank.buffer(own_type, whole)
            taken = sent if own == "aliased" else rank.buffer(own_type, part) if gets else "NULL"
        operator = unusual if own == "operator" else usual
        if is_own_operator:
            operator = rank.make("Op", "MPI_Op_create(keep, 1, ")
        count = rank.array(counts) if name == "Reduce_scatter" else items
        arguments = [sent, taken, count, DATATYPES[own_type], operator]
        rank.collective(name, arguments + [_root_for(rank, root)] * (name == "Reduce"), form, own)


def barrier(step, group, fault):
    form = "blocking" if fault else step.form()
    odd, witness = step.rng.sample(group, 2)
    for rank in group:
        if rank is odd and fault == "other call":
            rank.collective("Bcast", [rank.data("int", 1), rank.index], form, True)
        elif not (rank is odd and fault == "absent"):
            rank.collective("Barrier", [], form, fault == "absent" and rank is witness)


def neighbours(step, group, _):
    """A grid of two dimensions has four neighbours, even where they are MPI_PROC_NULL."""
    rng, form, c_type, items = step.rng, step.form(), step.c_type(None), step.rng.randint(1, 5)
    name = rng.choice(["allgather", "allgatherv", "alltoall", "alltoallv"])
    for rank in group:
        four = [items] * 4
        taken = rank.varied(c_type, four) if name.endswith("v") else rank.data(c_type, items, 4)
        if name == "alltoallv":
            sent = rank.varied(c_type, four)
        else:
            sent = rank.data(c_type, items, 4 if name == "alltoall" else 1)
        rank.collective(f"Neighbor_{name}", [sent, taken], form)


def window(step, group, fault):
    """Each rank accesses a part of its neighbour's window that no other rank does."""
    rng, size = step.rng, len(group)
    c_type, items, shift = step.c_type(fault, NUMBERS), rng.randint(1, 6), rng.randint(1, size - 1)
    epoch = "fence" if fault == "conflict" else rng.choice(["fence", "lock", "lock_all", "post"])
    epoch = "lock" if fault == "no epoch" else epoch
    odd, is_allocated = rng.choice(group), rng.random() < 0.5
    for rank in group:
        own, target = fault if rank is odd else None, (rank.index + shift) % size
        unit = f"sizeof({c_type})"
        shape = f"{size * items} * {unit}, {unit}, MPI_INFO_NULL, comm"
        if is_allocated:
            win = rank.make("Win", f"MPI_Win_allocate({shape}, &{rank.declare(c_type + '*')}, ")
        else:
            win = rank.make("Win", f"MPI_Win_create({rank.buffer(c_type, size * items)}, {shape}, ")
        lock = rng.choice(["MPI_LOCK_SHARED", "MPI_LOCK_EXCLUSIVE"])
        opening, closing = {
            "fence": (["fence(0, "], ["fence(0, "]),
            "lock": ([f"lock({lock}, {target}, 0, "], [f"unlock({target}, "]),
            "lock_all": (["lock_all(0, "], [f"flush({target}, ", "unlock_all("]),
            "post": ([], ["complete(", "wait("]),
        }[epoch]
        if epoch == "post":
            everyone = rank.make("Group", "MPI_Comm_group(comm, ")
            for call, peer in (("post", (rank.index - shift) % size), ("start", target)):
                one = rank.make("Group", f"MPI_Group_incl({everyone}, 1, {rank.array([peer])}, ")
                opening.append(f"{call}({one}, 0, ")
        if own == "no epoch":
            opening = closing = []
        place = (size - 1) * items + 1 if own == "range" else rank.index * items
        names = ["Put"] * 2 if own == "conflict" else [rng.choice(["Put", "Get", "Accumulate"])]
        origins = [rank.data(c_type, items) for _ in names]
        for call in opening:
            rank.say(f"MPI_Win_{call}{win})")
        for name, origin in zip(names, origins, strict=True):
            there = f"{target}, {place}, {items}, {DATATYPES[c_type]}"
            rank.say(f"MPI_{name}({origin}, {there}{', MPI_SUM' * (name[0] == 'A')}, {win})", own)
        for call in closing:
            rank.say(f"MPI_Win_{call}{win})")


def file(step, group, _):
    rng, c_type, items = step.rng, step.c_type(None, NUMBERS), step.rng.randint(1, 8)
    calls = [
        rng.choice([f"{deed}_at", f"{deed}_at_all", f"i{deed}_at"]) for deed in ("write", "read")
    ]
    mode, base = "MPI_MODE_CREATE | MPI_MODE_RDWR", DATATYPES[c_type]
    for rank in group:
        handle = rank.declare("MPI_File")
        rank.say(f'MPI_File_open(comm, "{step.name}.dat", {mode}, MPI_INFO_NULL, &{handle})')
        rank.say(f'MPI_File_set_view({handle}, 0, {base}, {base}, "native", MPI_INFO_NULL)')
        for call in calls:
            request = rank.declare("MPI_Request") if call.startswith("i") else None
            arguments = f"{handle}, {rank.index * items}, {rank.data(c_type, items)}"
            rank.say(f"MPI_File_{call}({arguments}, {f'&{request}' if request else 'status'})")
            rank.complete(request)
        rank.say(f"MPI_File_close(&{handle})")


def handles(step, group, fault):
    kind, call = step.rng.choice(
        [
            ("Comm", "MPI_Comm_dup(comm, "),
            ("Type", "MPI_Type_contiguous(3, MPI_INT, "),
            ("Group", "MPI_Comm_group(comm, "),
            ("Op", "MPI_Op_create(keep, 1, "),
        ]
    )
    odd = step.rng.choice(group)
    for rank in group:
        # Freeing a communicator is collective, so all ranks leak it or none.
        rank.make(kind, call, fault and (rank is odd or kind == "Comm"))
