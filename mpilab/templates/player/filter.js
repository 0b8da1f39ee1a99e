// Which messages and collectives are shown.

/** The set that `0, 4-7` names, null for an empty text, or a sentence on what is wrong. */
export function ranksIn(text, count) {
  const ranks = new Set();
  const parts = text.replace(/\s*[-–]\s*/g, "-").split(/[\s,;]+/);
  for (const part of parts.filter(Boolean)) {
    const [, first, last = first] = part.match(/^(\d+)(?:-(\d+))?$/) ?? [];
    if (first === undefined || +last < +first) return "Write ranks as in 0, 2, 4-7.";
    if (+last >= count) return `The ranks are 0 to ${count - 1}.`;
    for (let rank = +first; rank <= +last; rank++) ranks.add(rank);
  }
  return ranks.size > 0 ? ranks : null;
}

export class Filter {
  ranks = null;
  tag = null;
  line = null;

  get isSet() {
    return this.ranks !== null || this.tag !== null || this.line !== null;
  }

  passes(item) {
    return (
      (this.tag === null || item.tag === this.tag) &&
      (this.line === null || item.lines.includes(this.line)) &&
      (this.ranks === null ||
        (item.ranks ?? [item.source, item.dest]).some((rank) => this.ranks.has(rank)))
    );
  }

  /** The nearest step in that direction with something to show. The two ends always count. */
  stepAfter(run, step, direction) {
    let next = step + direction;
    while (next > 0 && next < run.end && !run.itemsIn(next).some((item) => this.passes(item))) {
      next += direction;
    }
    return Math.max(0, Math.min(run.end, next));
  }
}
