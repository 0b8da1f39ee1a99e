// Curves, arrows and labels on a canvas.

// After Okabe and Ito, so that colour-blind viewers can tell them apart. No meaning rests on a
// colour alone: each also has its own dashes, shape or words.
export const COLOURS = {
  ink: "#1d2733",
  grey: "#56616e",
  faint: "#c3cad2",
  used: "#9dbfd6",
  reached: "#cfe6f5",
  collective: "#00694d",
  wrong: "#b34700",
  chosen: "#f0e442",
  tags: ["#0072b2", "#9c4a7a", "#8a6000", "#1d2733"],
};

function towards(from, to, distance) {
  const share = distance / (Math.hypot(to.x - from.x, to.y - from.y) || 1);
  return { x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share };
}

/** From rim to rim. It bows to its left, so that the way back is another curve. */
export function curveBetween(from, to, gap, bend) {
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  if (length === 0) {
    const [start, end] = [-0.7, 0.7].map((side) => ({
      x: from.x + side * gap,
      y: from.y - 0.7 * gap,
    }));
    return { start, via: { x: from.x, y: from.y - 4 * gap }, end };
  }
  const via = {
    x: (from.x + to.x) / 2 + ((to.y - from.y) * bend) / length,
    y: (from.y + to.y) / 2 + ((from.x - to.x) * bend) / length,
  };
  return {
    start: towards(from, via, gap),
    via,
    end: towards(to, via, gap),
    isStraight: bend === 0,
  };
}

export function pointOn({ start, via, end }, t) {
  const [a, b, c] = [(1 - t) ** 2, 2 * t * (1 - t), t ** 2];
  return { x: a * start.x + b * via.x + c * end.x, y: a * start.y + b * via.y + c * end.y };
}

export class Pen {
  constructor(canvas, width, height, sharpness) {
    canvas.width = Math.round(width * sharpness);
    canvas.height = Math.round(height * sharpness);
    Object.assign(this, { canvas, width, height });
    this.context = canvas.getContext("2d");
    this.context.scale(sharpness, sharpness);
    this.context.textAlign = "center";
    this.context.textBaseline = "middle";
  }

  clear() {
    this.context.fillStyle = "white";
    this.context.fillRect(0, 0, this.width, this.height);
  }

  copy(other) {
    this.context.drawImage(other.canvas, 0, 0, this.width, this.height);
  }

  #stroke({ colour, width = 1, dashes = [] }) {
    Object.assign(this.context, { strokeStyle: colour, lineWidth: width });
    this.context.setLineDash(dashes.map((length) => length * width));
    this.context.stroke();
  }

  #fill(colour) {
    this.context.fillStyle = colour;
    this.context.fill();
  }

  /** With a head if the style has a length for one. */
  curve({ start, via, end, isStraight }, style) {
    const { context } = this;
    const neck = towards(end, via, style.head ?? 0);
    context.beginPath();
    context.moveTo(start.x, start.y);
    if (isStraight) context.lineTo(neck.x, neck.y);
    else context.quadraticCurveTo(via.x, via.y, neck.x, neck.y);
    this.#stroke(style);
    if (!style.head) return;
    const [dx, dy] = [(end.y - neck.y) * 0.45, (neck.x - end.x) * 0.45];
    context.beginPath();
    context.moveTo(end.x, end.y);
    context.lineTo(neck.x + dx, neck.y + dy);
    context.lineTo(neck.x - dx, neck.y - dy);
    this.#fill(style.colour);
  }

  /** A circle, or a square. */
  mark({ x, y }, radius, fill, outline, isSquare = false) {
    this.context.beginPath();
    if (isSquare) this.context.rect(x - radius, y - radius, 2 * radius, 2 * radius);
    else this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.#fill(fill);
    if (outline) this.#stroke(outline);
  }

  dot({ x, y }, radius, colour) {
    this.context.fillStyle = colour;
    this.context.fillRect(x - radius, y - radius, 2 * radius, 2 * radius);
  }

  widthOf(words, size) {
    this.context.font = `600 ${size}px system-ui, sans-serif`;
    return this.context.measureText(words).width;
  }

  /** Moves something of that width off the edge, unless its middle is out of view. */
  inView({ x, y }, width) {
    const half = width / 2 + 2;
    return { x: x > 0 && x < this.width ? Math.max(half, Math.min(this.width - half, x)) : x, y };
  }

  text(at, words, size, colour) {
    const { x, y } = this.inView(at, this.widthOf(words, size));
    this.context.fillStyle = colour;
    this.context.fillText(words, x, y);
  }

  box({ x, y }, width, height, fill, outline) {
    this.context.beginPath();
    this.context.roundRect(x - width / 2, y - height / 2, width, height, 6);
    this.#fill(fill);
    if (outline) this.#stroke(outline);
  }
}
