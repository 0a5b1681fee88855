/** The town's pictures and portraits, drawn when they are posted. */
import type { WholeFile } from '../../core/features/media/api.ts'
import { Canvas, type Colour } from './canvas.ts'

export interface Looks {
  backdrop: Colour
  skin: Colour
  hair: Colour
  shirt: Colour
  style: 'short' | 'long' | 'bun' | 'curls' | 'scarf' | 'beard'
}

export function portrait({ backdrop, skin, hair, shirt, style }: Looks): WholeFile {
  const canvas = new Canvas(160, 160, backdrop)
  if (style === 'long') canvas.stroke(hair, 50, 42, 50, 60, 52)
  if (style === 'bun') canvas.oval(hair, 50, 16, 10)
  if (style === 'curls') {
    for (let step = 0; step < 8; step++) {
      const angle = 2.85 + step * 0.53
      canvas.oval(hair, 50 + 21 * Math.cos(angle), 42 + 21 * Math.sin(angle), 10)
    }
  }
  canvas.oval(shirt, 50, 104, 36, 30)
  if (style === 'scarf') canvas.stroke(hair, 50, 44, 50, 60, 52).oval(skin, 50, 49, 18, 20)
  else {
    canvas.stroke(skin, 50, 60, 50, 74, 14).oval(hair, 50, 41, 23, 22).oval(skin, 50, 49, 19, 20)
    canvas.oval(hair, 45, 30, 16, 8)
  }
  if (style === 'beard') canvas.oval(hair, 50, 62, 15, 10).oval(skin, 50, 57, 8, 4.5)
  canvas.oval(0x2b2320, 42.5, 48, 2).oval(0x2b2320, 57.5, 48, 2)
  canvas.stroke(0x8a3b32, 45.5, 57, 50, 58.6, 1.8).stroke(0x8a3b32, 50, 58.6, 54.5, 57, 1.8)
  return { name: 'portrait.png', data: canvas.png(), alt: '' }
}

const picture = (name: string, alt: string, canvas: Canvas): WholeFile => ({ name, alt, data: canvas.png() })
const landscape = (top: Colour, bottom: Colour): Canvas => new Canvas(900, 560, top, bottom)

export function harbour(): WholeFile {
  const canvas = landscape(0x8fa9d6, 0xffb870).oval(0xffe9b8, 34, 35, 9).ridge(0x8a7fa8, 37, 2, 11, 2)
  canvas.ridge(0x4f79a3, 41, 0.15, 2).oval(0x3a4a63, 84, 45, 19, 7)
  canvas.tower(0xfbf4e8, 82, 18, 40, 4, 7).tower(0xc8503f, 82, 26, 30, 5.1, 5.6)
  canvas.tower(0xffe08a, 82, 15, 18, 3).tower(0xc8503f, 82, 12, 15, 0, 5.5)
  canvas.ridge(0x3f6893, 47, 0.5, 3, 1).tower(0xfff7ea, 55, 35, 48, 0, 9).tower(0x7a3b2e, 55, 49, 52, 14, 9)
  canvas.ridge(0x2f557f, 52, 0.7, 4, 3).ridge(0x24456b, 57, 0.9, 5)
  for (let row = 0; row < 4; row++)
    canvas.stroke(0xffd9a0, 28 + row, 43 + 2 * row, 40 - row, 43 + 2 * row, 0.5)
  return picture('harbour.png', 'A sailing boat passes a red and white lighthouse at sunrise.', canvas)
}

export function hills(): WholeFile {
  const canvas = landscape(0xbfe0ea, 0xfdf1d6).oval(0xfffaf0, 74, 13, 6)
  canvas.stroke(0xffffff, 14, 13, 30, 13, 4).stroke(0xffffff, 20, 10, 25, 10, 5)
  canvas.ridge(0xa9c4c9, 27, 4, 9, 1).ridge(0x7fa9a0, 35, 4, 13, 4).ridge(0x5a8d72, 44, 3, 16, 2)
  for (const [x, y] of [
    [12, 38],
    [19, 41],
    [80, 39],
    [87, 36],
    [93, 40],
  ] as const) {
    canvas.tower(0x27513f, x, y - 3, y + 9, 0, 6).tower(0x27513f, x, y + 2, y + 16, 0, 8)
  }
  canvas.ridge(0x3c6d52, 54, 2, 14, 5)
  return picture('ridge.png', 'Green ridges fade into a pale sky, with fir trees in front.', canvas)
}

export function loaves(): WholeFile {
  const canvas = landscape(0xf4e4cd, 0xecd3b0)
    .tower(0x9a6b45, 50, 43, 63, 100)
    .stroke(0xd9b382, 14, 47, 86, 47, 6)
  for (const [x, size] of [
    [32, 16],
    [67, 14],
  ] as const) {
    const y = 45 - size * 0.6
    canvas.oval(0x9c5424, x, y, size, size * 0.62).oval(0xc47a36, x, y - 1.2, size - 1.2, size * 0.52)
    for (const cut of [-0.4, 0, 0.4]) {
      canvas.stroke(0xf7e3bd, x + cut * size - 2, y + 1, x + cut * size + 2, y - 5, 1.5)
    }
    for (const puff of [-4, 3]) canvas.stroke(0xfffaf0, x + puff, y - 14, x + puff + 1, y - 20, 0.9)
  }
  return picture('loaves.png', 'Two round loaves steam on a wooden board.', canvas)
}

export function tomatoes(): WholeFile {
  const canvas = landscape(0xdcebc8, 0xf6f0cf)
  for (const x of [22, 50, 78]) {
    canvas.stroke(0xb08a5a, x + 1.5, 7, x + 1.5, 60, 0.9).stroke(0x4b7d3f, x, 11, x, 60, 1.1)
    for (let level = 0; level < 4; level++) {
      const [side, y] = [(level + x / 2) % 2 ? 1 : -1, 16 + level * 9]
      canvas.oval(0x5f9a4c, x - 5 * side, y - 2, 5, 1.9).stroke(0x4b7d3f, x, y - 3, x + 5 * side, y - 1, 0.6)
      canvas
        .oval(level ? 0xd9452f : 0xf0a23c, x + 5.5 * side, y + 2, 3.3)
        .oval(0xf7b9a0, x + 5.5 * side - 1, y + 1, 0.7)
    }
  }
  canvas.ridge(0x6b4a33, 56, 0.8, 4)
  return picture('tomatoes.png', 'Three tomato plants on canes, heavy with red fruit.', canvas)
}

export function nightSky(): WholeFile {
  const canvas = landscape(0x101a3a, 0x3b4a86)
  for (let star = 1; star < 90; star++) {
    canvas.oval(0xfdf6d8, (star * 61.8) % 100, (star * star * 7.31) % 46, 0.12 + (star % 4) * 0.07)
  }
  canvas.stroke(0xfdf6d8, 22, 9, 36, 17, 0.3).oval(0xfdf6d8, 36, 17, 0.6).oval(0xf6efcf, 78, 14, 4.5)
  canvas.ridge(0x1b2547, 47, 3, 12, 1).ridge(0x0d142c, 54, 2, 17, 3).tower(0xf3a950, 60, 47, 55, 0, 12)
  canvas.tower(0x8a4a22, 60, 50, 55, 0, 3.5)
  return picture('meteor.png', 'A meteor crosses a starry sky above a glowing tent.', canvas)
}
