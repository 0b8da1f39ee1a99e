// Where the ranks lie on the screen: a shape fitted to the stage, then zoomed and moved.

const MOST_ZOOM = 200;
const MOST_STRETCH = { ring: 1.7, network: 1.7, grid: 2, tree: Infinity };

function spanOf(values) {
  const least = values.reduce((a, b) => Math.min(a, b));
  return [least, values.reduce((a, b) => Math.max(a, b)) - least];
}

/** The least distance between two points, judged from a few hundred of them. */
function spacingOf(points) {
  let least = Infinity;
  const every = Math.ceil(points.length / 200);
  for (let nth = 0; nth < points.length; nth += every) {
    for (const other of points) {
      const distance = Math.hypot(other.x - points[nth].x, other.y - points[nth].y);
      if (distance > 0) least = Math.min(least, distance);
    }
  }
  return least;
}

export class Camera {
  zoom = 1;
  #shift = { x: 0, y: 0 };

  constructor(run, shape, width, height) {
    Object.assign(this, { shape, width, height });
    this.unit = Math.max(0.8, Math.min(width / 760, height / 480)); // text grows with the stage
    const given = run.shapes[shape];
    const [[left, across], [top, down]] = [0, 1].map((axis) => spanOf(given.map((p) => p[axis])));
    const margin = (given.length > 64 ? 30 : 62) * this.unit;
    const room = [(width - 2 * margin) / (across || 1), (height - 2 * margin) / (down || 1)];
    const isFlat = across === 0 || down === 0;
    const [sx, sy] = room.map((own, axis) => {
      return isFlat ? own : Math.min(own, room[1 - axis] * MOST_STRETCH[shape]);
    });
    this.fitted = given.map(([x, y]) => ({
      x: width / 2 + (x - left - across / 2) * sx,
      y: height / 2 + (y - top - down / 2) * sy,
    }));
    this.spacing = spacingOf(this.fitted);
    this.#place();
  }

  #place() {
    const { zoom } = this;
    this.#shift.x = Math.min(0, Math.max(this.width * (1 - zoom), this.#shift.x));
    this.#shift.y = Math.min(0, Math.max(this.height * (1 - zoom), this.#shift.y));
    this.points = this.fitted.map(({ x, y }) => ({
      x: x * zoom + this.#shift.x,
      y: y * zoom + this.#shift.y,
    }));
    this.radius = Math.max(1.5, Math.min(24 * this.unit, 0.32 * this.spacing * zoom));
  }

  /** The point `at` stays where it is. */
  zoomBy(factor, at = { x: this.width / 2, y: this.height / 2 }) {
    const change = Math.max(1, Math.min(MOST_ZOOM, this.zoom * factor)) / this.zoom;
    this.zoom *= change;
    for (const axis of "xy") this.#shift[axis] = at[axis] - (at[axis] - this.#shift[axis]) * change;
    this.#place();
  }

  moveBy(x, y) {
    this.#shift.x += x;
    this.#shift.y += y;
    this.#place();
  }

  sees({ x, y }) {
    return x > -30 && y > -30 && x < this.width + 30 && y < this.height + 30;
  }
}
