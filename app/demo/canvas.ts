/** A few flat shapes with smooth edges, saved as PNG. The town's pictures are all drawn with these. */
import { crc32, deflateSync } from 'node:zlib'

/** 0xRRGGBB */
export type Colour = number

const channels = (colour: Colour): number[] => [colour >> 16, (colour >> 8) & 255, colour & 255]

function chunk(type: string, data: Uint8Array): Buffer {
  const bytes = Buffer.concat([Buffer.alloc(4), Buffer.from(type), data, Buffer.alloc(4)])
  bytes.writeUInt32BE(data.length)
  bytes.writeUInt32BE(crc32(bytes.subarray(4, -4)), bytes.length - 4)
  return bytes
}

/** Both coordinates are in hundredths of the width, from the top left. */
export class Canvas {
  readonly #width: number
  readonly #height: number
  readonly #unit: number
  /** Rows as PNG has them: a filter byte, then three bytes for each pixel. */
  readonly #rows: Uint8ClampedArray

  constructor(width: number, height: number, top: Colour, bottom = top) {
    this.#width = width
    this.#height = height
    this.#unit = width / 100
    this.#rows = new Uint8ClampedArray((1 + 3 * width) * height)
    const [from, to] = [channels(top), channels(bottom)]
    for (let y = 0; y < height; y++) {
      const colour = from.map((value, index) => value + (((to[index] ?? 0) - value) * y) / height)
      const start = y * (1 + 3 * width) + 1
      Buffer.from(this.#rows.buffer, start, 3 * width).fill(Buffer.from(colour))
    }
  }

  oval(colour: Colour, x: number, y: number, across: number, down = across): this {
    const inside = (px: number, py: number): number =>
      (1 - Math.sqrt(((px - x) / across) ** 2 + ((py - y) / down) ** 2)) * Math.min(across, down)
    return this.#fill(colour, [x - across, y - down, x + across, y + down], inside)
  }

  /** A line with round ends. */
  stroke(colour: Colour, x0: number, y0: number, x1: number, y1: number, width: number): this {
    const [dx, dy, r] = [x1 - x0, y1 - y0, width / 2]
    const inside = (px: number, py: number): number => {
      const along = Math.max(0, Math.min(1, ((px - x0) * dx + (py - y0) * dy) / (dx * dx + dy * dy)))
      return r - Math.sqrt((px - x0 - along * dx) ** 2 + (py - y0 - along * dy) ** 2)
    }
    const box = [Math.min(x0, x1) - r, Math.min(y0, y1) - r, Math.max(x0, x1) + r, Math.max(y0, y1) + r]
    return this.#fill(colour, box, inside)
  }

  /** Stands upright, with its top `top` wide and its foot `foot` wide. */
  tower(colour: Colour, x: number, y0: number, y1: number, top: number, foot = top): this {
    const half = (py: number): number => (top + ((foot - top) * (py - y0)) / (y1 - y0)) / 2
    const inside = (px: number, py: number): number => Math.min(half(py) - Math.abs(px - x), py - y0, y1 - py)
    const reach = Math.max(top, foot) / 2
    return this.#fill(colour, [x - reach, y0, x + reach, y1], inside)
  }

  /** Everything below a rolling line: a hill, or a wave. */
  ridge(colour: Colour, level: number, height: number, length: number, phase = 0): this {
    const line = Array.from({ length: this.#width }, (_, column) => {
      const turn = column / this.#unit / length + phase
      return level + height * (Math.sin(turn) + 0.35 * Math.sin(2.3 * turn + 1))
    })
    const inside = (px: number, py: number): number => py - (line[Math.floor(px * this.#unit)] ?? level)
    return this.#fill(colour, [0, level - 2 * height, 100, Infinity], inside)
  }

  png(): Uint8Array {
    const header = Buffer.from([0, 0, 0, 0, 0, 0, 0, 0, 8, 2, 0, 0, 0])
    header.writeUInt32BE(this.#width)
    header.writeUInt32BE(this.#height, 4)
    return Buffer.concat([
      Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
      chunk('IHDR', header),
      chunk('IDAT', deflateSync(this.#rows, { level: 1 })),
      chunk('IEND', new Uint8Array()),
    ])
  }

  /** `inside` says how far inside the shape a point is, and is negative outside. */
  #fill(colour: Colour, box: number[], inside: (x: number, y: number) => number): this {
    const [unit, rows, paint] = [this.#unit, this.#rows, channels(colour)]
    const [left = 0, top = 0, right = 0, bottom = 0] = box.map((edge) => Math.round(edge * unit))
    for (let y = Math.max(0, top - 1); y < Math.min(this.#height, bottom + 1); y++) {
      for (let x = Math.max(0, left - 1); x < Math.min(this.#width, right + 1); x++) {
        const cover = Math.min(1, inside((x + 0.5) / unit, (y + 0.5) / unit) * unit + 0.5)
        const at = y * (1 + 3 * this.#width) + 1 + 3 * x
        for (let c = 0; cover > 0 && c < 3; c++) {
          rows[at + c] = (rows[at + c] ?? 0) * (1 - cover) + (paint[c] ?? 0) * cover
        }
      }
    }
    return this
  }
}
