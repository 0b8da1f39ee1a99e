// All that there is to show of one step, and the same in words.
import { counted, nameRanks, numberRuns, sentence, shortened } from "./words.js";

const MOST_ARROWS = 2000;

function contents(message) {
  return message.values || counted(message.bytes, "byte");
}

export function describeItem(item) {
  if (item.ranks) {
    const root = item.root >= 0 ? `, with rank ${item.root} as the root` : "";
    return `${nameRanks(item.ranks)} call${item.ranks.length === 1 ? "s" : ""} ${item.name}${root}`;
  }
  return `rank ${item.source} sends ${shortened(contents(item), 30)} to rank ${item.dest}`;
}

function describeEnd(run, lost) {
  const said = [];
  const wrong = run.ranks.flatMap((rank, number) => (rank.wrong ? [number] : []));
  if (run.circle.length > 0) {
    const circle =
      run.circle.length > 9 ? run.circle.toSpliced(4, run.circle.length - 5, "…") : run.circle;
    said.push(`this is a deadlock: the waits form a circle, ${circle.join(" → ")}`);
  } else if (wrong.length > 0) {
    const first = `rank ${wrong[0]} ${run.ranks[wrong[0]].words}`;
    said.push(run.deadlock ? `this is a deadlock: ${first}` : first);
  } else {
    said.push(
      run.ranks.every((rank) => rank.finished) ? "every rank has finished" : "the trace ends",
    );
  }
  if (lost > 0)
    said.push(`${counted(lost, "message")} ${lost > 1 ? "were" : "was"} never received`);
  return said;
}

function describeMessages(messages, ranks) {
  const [from, to] = ["source", "dest"].map((end) => nameRanks(messages.map((m) => m[end])));
  const allGo = (far) => messages.every((m) => (m.source + far + ranks) % ranks === m.dest);
  const many = counted(messages.length, "message");
  if (ranks > 2 && allGo(1)) return `${many} go from ${from}, each to the next rank`;
  if (ranks > 2 && allGo(-1)) return `${many} go from ${from}, each to the rank before`;
  return from === to ? `${from} exchange ${many}` : `${many} go from ${from} to ${to}`;
}

function describeStep(run, step, items) {
  if (step === 0) return [`the run starts, with ${counted(run.ranks.length, "rank")}`];
  if (step === run.end) return describeEnd(run, items.length);
  const messages = items.filter((item) => !item.ranks);
  const collectives = items.filter((item) => item.ranks);
  const said = collectives.slice(0, 2).map(describeItem);
  if (collectives.length > 2) said.push(`there are ${collectives.length} collectives in all`);
  if (messages.length === 1) said.push(describeItem(messages[0]));
  if (messages.length > 1) said.push(describeMessages(messages, run.ranks.length));
  const marked = messages.find((message) => message.marked);
  if (marked) said.push(`rank ${marked.source}'s message to rank ${marked.dest} breaks the rule`);
  if (step - 1 === run.gap)
    said.unshift("the middle of this long run is left out before this step");
  return said.length > 0 ? said : ["nothing in this step passes the filter"];
}

/** A collective's arrows show whose data goes where. MPI chooses the real routes itself. */
function arrowsOf(item) {
  if (!item.ranks) {
    const label = item.values || (item.bytes > 0 ? counted(item.bytes, "byte") : "");
    return [{ item, from: item.source, to: item.dest, label }];
  }
  return item.ranks.flatMap((rank, nth) => {
    if (!item.flow) return [{ item, from: rank, to: null, label: item.gives[nth] }];
    if (rank === item.root) return [];
    const isOut = item.flow === "out";
    const [from, to] = isOut ? [item.root, rank] : [rank, item.root];
    return [{ item, from, to, label: (isOut ? item.gets : item.gives)[nth] }];
  });
}

export function sceneOf(run, step, filter) {
  const items = run.itemsIn(step).filter((item) => filter.passes(item));
  const said = describeStep(run, step, items);
  const every = Math.ceil(items.length / MOST_ARROWS);
  if (every > 1) said.push(`one in ${every} is drawn; a filter shows the others`);
  const states = run.ranks.map((_, rank) => run.stateOf(rank, step));
  const ranksAt = new Map();
  states.forEach(({ place, doing }, rank) => {
    if (!place?.at || filter.ranks?.has(rank) === false) return;
    if (!ranksAt.has(place.at)) ranksAt.set(place.at, { ranks: [], acts: false });
    ranksAt.get(place.at).ranks.push(rank);
    ranksAt.get(place.at).acts ||= doing !== "waits" && doing !== "finished";
  });
  for (const here of ranksAt.values()) here.label = numberRuns(here.ranks, 2);
  const arrows = items.filter((item, nth) => nth % every === 0 || item.marked).flatMap(arrowsOf);
  return { step, items, arrows, states, ranksAt, filter, caption: said.map(sentence).join(" ") };
}
