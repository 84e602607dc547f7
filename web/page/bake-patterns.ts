// A worker that bakes the tiling patterns, by the recipes of the native viewer's patterns.wgsl.
// A texel holds a shade, a stain, and the slope of the relief along u and v.

const saturate = (x: number): number => Math.min(Math.max(x, 0), 1);

function smoothstep(from: number, to: number, x: number): number {
  const share = saturate((x - from) / (to - from));
  return share * share * (3 - 2 * share);
}

/** Three values in [0, 1) for each point of a lattice. */
function lattice(columns: number, rows: number, seed: number): Float32Array {
  return new Float32Array(3 * columns * rows).map((_, i) => {
    const point = Math.floor(i / 3);
    let bits = Math.imul(point % columns, 0x9e3779b1) + Math.imul(Math.floor(point / columns), 0x85ebca77) + Math.imul(seed, 0xc2b2ae3d);
    bits = Math.imul(bits ^ (bits >>> 15), 0x2c1b3c6d);
    bits = Math.imul(bits ^ (bits >>> 13), 0x297a2d39);
    return (((bits ^ (bits >>> 16)) >>> (10 * (i % 3))) & 1023) / 1024;
  });
}

/** Octaves of gradient noise, with `columns` by `rows` cells across the tile in the first. */
function noise(size: number, [columns, rows]: readonly [number, number], count: number, falloff: number, seed: number): Float32Array {
  const sum = new Float32Array(size * size);
  for (let octave = 0; octave < count; octave++) {
    const [wide, high, weight] = [columns << octave, rows << octave, 1.8 * falloff ** octave];
    const slopes = lattice(wide, high, seed + octave).map((value) => 2 * value - 1);
    const corner = (point: number, x: number, y: number): number => slopes[3 * point] * x + slopes[3 * point + 1] * y;
    for (let texel = 0; texel < sum.length; texel++) {
      const u = (((texel % size) + 0.5) / size) * wide;
      const v = ((Math.floor(texel / size) + 0.5) / size) * high;
      const left = Math.floor(u), right = (left + 1) % wide, top = Math.floor(v) * wide, bottom = ((Math.floor(v) + 1) % high) * wide;
      const x = u - left, y = v - Math.floor(v), alongX = smoothstep(0, 1, x), alongY = smoothstep(0, 1, y);
      const upper = corner(top + left, x, y) * (1 - alongX) + corner(top + right, x - 1, y) * alongX;
      const lower = corner(bottom + left, x, y - 1) * (1 - alongX) + corner(bottom + right, x - 1, y - 1) * alongX;
      sum[texel] += weight * (upper + (lower - upper) * alongY);
    }
  }
  return sum;
}

interface Ingredients {
  v: number;
  broad: number;
  fine: number;
  /** The distance to the nearest of some scattered points, in cells, and that point's own random value. */
  gap: number;
  spot: number;
  dome: number;
}

interface Recipe {
  broad: readonly [number, number];
  fine: readonly [number, number];
  spots: number;
  /** Shade, stain and height. */
  mix: (at: Ingredients) => [number, number, number];
}

const mineral = { broad: [4, 4], fine: [40, 40], spots: 48 } as const;

const recipes = {
  stone: {
    ...mineral,
    mix: ({ broad, fine, spot }) => [0.4 + 0.2 * (broad + fine + spot), smoothstep(0.1, 1, -broad), 3 * broad + 0.5 * fine],
  },
  concrete: {
    ...mineral,
    mix({ broad, fine, gap, dome }) {
      const pit = smoothstep(0.5, 0.9, dome) * smoothstep(0.3, 0.15, gap);
      return [0.55 + 0.2 * broad + 0.12 * fine - 0.4 * pit, smoothstep(0, 1.1, -broad), 0.6 * broad + 0.3 * fine - 0.7 * pit];
    },
  },
  clay: {
    ...mineral,
    mix: ({ broad, fine, dome }) => [0.5 + 0.25 * broad + 0.2 * (fine - dome), smoothstep(0.2, 1, broad + 0.4 * fine), 1.6 * broad + 0.5 * fine - 0.4 * dome],
  },
  wood: {
    broad: [1, 5], fine: [3, 60], spots: 4,
    mix({ v, broad, fine, gap, spot }) {
      const knot = spot < 0.7 ? 0 : smoothstep(0.16, 0, gap);
      const ring = (v * 34 + 1.7 * broad + 1.5 * knot + 8) % 1;
      const lateWood = smoothstep(0.35, 0.9, ring) * smoothstep(1, 0.9, ring);
      return [0.66 + 0.22 * broad + 0.24 * fine - 0.36 * lateWood - 0.7 * knot * knot, smoothstep(-0.2, 0.9, 0.5 * fine - broad), 0.6 * fine + 0.35 * lateWood];
    },
  },
  steel: {
    broad: [2, 6], fine: [24, 24], spots: 40,
    mix({ broad, fine, spot, dome }) {
      const rust = smoothstep(0.35, 0.9, broad + 0.3 * fine + 0.15 * dome);
      return [0.425 - 0.25 * broad + 0.15 * spot, rust, 0.5 * broad + 0.3 * rust * fine];
    },
  },
  soil: {
    broad: [5, 5], fine: [48, 48], spots: 44,
    mix: ({ broad, fine, spot, dome }) => [0.45 + 0.07 * broad + 0.24 * fine + dome * (((spot * 37) % 1) - 0.35) * 0.9, 0.5 + 0.4 * broad, 0.8 * broad + 0.6 * fine + 1.8 * dome],
  },
  grass: {
    broad: [7, 7], fine: [56, 56], spots: 30,
    mix: ({ broad, fine, gap }) => [0.6 + 0.15 * broad + 0.42 * fine - 0.25 * gap, 0.5 + 0.4 * broad, fine - gap],
  },
  cloud: {
    broad: [4, 4], fine: [12, 12], spots: 12,
    mix: ({ broad, fine, gap }) => [0.5 + 0.42 * broad, 0.66 + 0.3 * fine - 0.35 * gap, 6 * broad],
  },
} satisfies Record<string, Recipe>;

export type PatternName = keyof typeof recipes;

function findNearestSpot(at: Ingredients, u: number, points: Float32Array, period: number): void {
  const x = u * period, y = at.v * period;
  let least = Infinity;
  for (let row = Math.floor(y) - 1; row <= y + 1; row++) {
    for (let column = Math.floor(x) - 1; column <= x + 1; column++) {
      const point = 3 * (((row + period) % period) * period + ((column + period) % period));
      const squared = (column + points[point] - x) ** 2 + (row + points[point + 1] - y) ** 2;
      if (squared >= least) continue;
      least = squared;
      at.spot = points[point + 2];
    }
  }
  at.gap = Math.sqrt(least);
  at.dome = Math.sqrt(saturate(1 - least / Math.max(at.spot * 1.6 - 1.1, 0.001) ** 2));
}

function bake(recipe: Recipe, size: number, seed: number): Uint8ClampedArray {
  const broad = noise(size, recipe.broad, recipe === recipes.wood ? 3 : 5, 0.55, seed);
  const fine = noise(size, recipe.fine, size < 512 ? 2 : 3, 0.7, seed + 8);
  const points = lattice(recipe.spots, recipe.spots, 77);
  const texels = new Uint8ClampedArray(4 * size * size);
  const at = { v: 0, broad: 0, fine: 0, gap: 0, spot: 0, dome: 0 };
  const heights = broad.map((value, i) => {
    at.v = (Math.floor(i / size) + 0.5) / size;
    at.broad = value;
    at.fine = fine[i];
    findNearestSpot(at, ((i % size) + 0.5) / size, points, recipe.spots);
    const mixed = recipe.mix(at);
    texels[4 * i] = 255 * mixed[0];
    texels[4 * i + 1] = 255 * mixed[1];
    return (mixed[2] * size) / 512;
  });
  heights.forEach((height, i) => {
    texels[4 * i + 2] = 127.5 * (1 + heights[i - (i % size) + ((i + 1) % size)] - height);
    texels[4 * i + 3] = 127.5 * (1 + heights[(i + size) % heights.length] - height);
  });
  return texels;
}

onmessage = ({ data: size }: MessageEvent<number>) => {
  postMessage(Object.entries(recipes).map(([name, recipe], i) => [name, bake(recipe, size, 16 * i)]));
};
