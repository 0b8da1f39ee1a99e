// The run that mpilab/trace/replay.py describes, indexed by step and by rank.

/** The first index in a sorted list whose item is not `before`. */
function firstNot(items, before) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (before(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low;
}

function pushTo(lists, key, item) {
  if (lists.has(key)) lists.get(key).push(item);
  else lists.set(key, [item]);
}

export class Run {
  constructor(data) {
    Object.assign(this, data);
    this.lines = new Map();
    this.places = data.places.map((place) => ({ ...place, at: this.#lineOf(place) }));
    this.messages = this.#rows(data.messages);
    for (const index of data.marked) this.messages[index].marked = true;
    this.tags = [...new Set(data.messages.tag)].sort((a, b) => a - b);
    this.findings = data.findings.map((finding) => ({
      ...finding,
      message: this.messages[finding.message],
      lines: this.#linesOf(finding.places),
    }));

    this.messagesIn = new Map();
    this.collectivesIn = new Map();
    this.actions = data.ranks.map(() => []);
    this.#indexMessages();
    this.#indexCollectives();
    for (const own of this.actions) {
      own.sort((a, b) => a.step - b.step || a.order - b.order);
      let latest;
      for (const action of own) action.latest = latest = action.gets ? action : latest;
    }
  }

  /** One object for each line of source, whatever calls lie on it. */
  #lineOf({ file, line }) {
    const key = `${file}:${line}`;
    if (file >= 0 && !this.lines.has(key)) {
      this.lines.set(key, { file, number: line, name: `${this.files[file]}:${line}` });
    }
    return this.lines.get(key);
  }

  #linesOf(places) {
    return [...new Set(places.map((place) => this.places[place]?.at).filter(Boolean))];
  }

  #rows(columns) {
    const shared = new Map();
    return columns.source.map((source, index) => {
      const places = [columns.sent[index], columns.posted[index], columns.received[index]];
      const key = places.join();
      if (!shared.has(key)) shared.set(key, this.#linesOf(places));
      return {
        source,
        dest: columns.dest[index],
        tag: columns.tag[index],
        bytes: columns.bytes[index],
        step: columns.step[index],
        taken: columns.taken[index],
        order: columns.order[index],
        type: columns.type[index],
        values: columns.values[index],
        sent: this.places[places[0]],
        received: this.places[places[2]],
        awaited: this.places[columns.awaited[index]],
        lines: shared.get(key),
        marked: false,
      };
    });
  }

  #indexMessages() {
    const trails = new Map();
    this.joins = this.ranks.map(() => Infinity); // the step in which each is first reached
    for (const message of this.messages) {
      const { source, dest, step, taken } = message;
      pushTo(this.messagesIn, step, message);
      // Of what a rank does in one step, the first is shown: a faulty send, or else any send.
      const send = { kind: "send", step, order: message.marked ? -2 : -1, place: message.sent };
      this.actions[source].push(send);
      if (taken) {
        const { received: place, awaited, order, values: gets } = message;
        this.actions[dest].push({ kind: "receive", step: taken, order, place, awaited, gets });
      } else {
        pushTo(this.messagesIn, this.end, message);
      }
      this.joins[source] = Math.min(this.joins[source], step);
      this.joins[dest] = Math.min(this.joins[dest], step + 1);
      const link = Math.min(source, dest) * this.ranks.length + Math.max(source, dest);
      if (!(trails.get(link)?.step <= step)) trails.set(link, message);
    }
    this.trails = [...trails.values()].sort((a, b) => a.step - b.step);
  }

  #indexCollectives() {
    for (const collective of this.collectives) {
      const { step, ranks, places, gets } = collective;
      collective.lines = this.#linesOf(places);
      collective.name = [...new Set(places.map((place) => this.places[place].call))].join(" and ");
      pushTo(this.collectivesIn, step, collective);
      ranks.forEach((rank, nth) => {
        const place = this.places[places[nth]];
        this.actions[rank].push({ kind: "collective", step, order: 0, place, gets: gets[nth] });
      });
    }
  }

  /** What a rank is doing in a step, at which call, and the last values that it has got. */
  stateOf(rank, step) {
    const [own, ending] = [this.actions[rank], this.ranks[rank]];
    if (step === 0) return { doing: "starts", place: this.places[ending.first], holds: "" };
    const next = firstNot(own, (action) => action.step < step);
    const latest = own[next - 1]?.latest;
    const isStale = latest?.kind === "collective" && latest.step < step - 1;
    const holds = latest && !isStale ? latest.gets : "";
    if (next < own.length) {
      const { kind, place, awaited = place } = own[next];
      if (own[next].step === step) return { doing: kind, place, holds };
      return { doing: "waits", place: awaited, holds };
    }
    const before = ending.finished ? "finished" : "waits";
    const doing = step === this.end && ending.wrong ? "wrong" : before;
    return { doing, place: this.places[ending.last], holds };
  }

  /** The messages and collectives of a step. Those never received come back in the last. */
  itemsIn(step) {
    return [...(this.collectivesIn.get(step) ?? []), ...(this.messagesIn.get(step) ?? [])];
  }
}
