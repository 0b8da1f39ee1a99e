// Phrases, and the one way in which text enters the page.

export function counted(number, noun) {
  return `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
}

/** `0, 1, 4–9`. Of a long list, the start. */
export function numberRuns(numbers, most = 4) {
  const runs = [];
  for (const number of [...new Set(numbers)].sort((a, b) => a - b)) {
    if (runs.at(-1)?.[1] === number - 1) runs.at(-1)[1] = number;
    else runs.push([number, number]);
  }
  const parts = runs.slice(0, most).map(([first, last]) => {
    return first === last ? `${first}` : `${first}${last === first + 1 ? ", " : "–"}${last}`;
  });
  return parts.join(", ") + (runs.length > most ? ", …" : "");
}

export function nameRanks(ranks) {
  const numbers = numberRuns(ranks).replace(/, ([\d–]+)$/, " and $1");
  return `${new Set(ranks).size === 1 ? "rank" : "ranks"} ${numbers}`;
}

export function sentence(text) {
  return `${text[0].toUpperCase()}${text.slice(1)}${text.endsWith("…") ? "" : "."}`;
}

export function shortened(text, most) {
  const letters = [...text];
  if (letters.length <= most) return text;
  const start = letters.slice(0, most - 1).join("");
  // Half a number would be another number.
  return start.includes(", ") ? `${start.slice(0, start.lastIndexOf(", "))}, …` : `${start}…`;
}

/** Strings among `children` become text, never markup. */
export function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}
