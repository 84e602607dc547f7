// Bakes the tiling patterns that materials are made from, and shrinks them into mip levels.
// A texel holds a shade, a stain, and the slope of the relief along u and v. Needs screen.wgsl.

fn wrapped(cell: vec2f, period: vec2f) -> vec2i { return vec2i(cell - floor(cell / period) * period); }

// Gradient noise, roughly in [-1, 1], with `period` cells across the tile.
fn noise(uv: vec2f, period: vec2f, seed: u32) -> f32 {
    let cell = floor(uv * period);
    let inside = uv * period - cell;
    let ease = inside * inside * (3.0 - 2.0 * inside);
    var sum = 0.0;
    for (var i = 0u; i < 4u; i++) {
        let corner = vec2f(f32(i & 1u), f32(i >> 1u));
        let gradient = hash(wrapped(cell + corner, period), seed).xy * 2.0 - 1.0;
        let weight = mix(1.0 - ease, ease, corner);
        sum += dot(gradient, inside - corner) * weight.x * weight.y;
    }
    return sum * 1.8;
}

fn octaves(uv: vec2f, period: vec2f, count: u32, falloff: f32, seed: u32) -> f32 {
    var sum = 0.0;
    var weight = 1.0;
    for (var i = 0u; i < count; i++) {
        sum += weight * noise(uv, period * f32(1u << i), seed + i);
        weight *= falloff;
    }
    return sum;
}

// The distance to the nearest of some scattered points, in cells, and that point's own random value.
fn nearest_point(uv: vec2f, period: f32) -> vec2f {
    let cell = floor(uv * period);
    var nearest = vec2f(9.0, 0.0);
    for (var i = 0u; i < 9u; i++) {
        let other = cell + vec2f(f32(i % 3u), f32(i / 3u)) - 1.0;
        let random = hash(wrapped(other, vec2f(period)), 77u);
        let gap = distance(uv * period, other + random.xy);
        nearest = select(nearest, vec2f(gap, random.z), gap < nearest.x);
    }
    return nearest;
}

// Every pattern mixes the same ingredients: broad and fine noise, and round spots.
struct Recipe { broad: vec2f, fine: vec2f, spots: f32 }

fn recipe(pattern: i32) -> Recipe {
    switch pattern {
        case wood_pattern: { return Recipe(vec2f(1, 5), vec2f(3, 60), 4.0); }
        case steel_pattern: { return Recipe(vec2f(2, 6), vec2f(24, 24), 40.0); }
        case soil_pattern: { return Recipe(vec2f(5, 5), vec2f(48, 48), 44.0); }
        case grass_pattern: { return Recipe(vec2f(7, 7), vec2f(56, 56), 30.0); }
        case cloud_pattern: { return Recipe(vec2f(4, 4), vec2f(12, 12), 12.0); }
        default: { return Recipe(vec2f(4, 4), vec2f(40, 40), 48.0); }
    }
}

// Shade, stain and height.
fn mix_pattern(pattern: i32, uv: vec2f, broad: f32, fine: f32, spot: vec2f) -> vec3f {
    // A dome on one point in four, of varied size.
    let dome = sqrt(saturate(1.0 - pow(spot.x / max(spot.y * 1.6 - 1.1, 0.001), 2.0)));
    switch pattern {
        case stone_pattern: {
            return vec3f(0.5 + 0.2 * broad + 0.2 * fine + 0.2 * (spot.y - 0.5), smoothstep(0.1, 1.0, -broad),
                         3.0 * broad + 0.5 * fine);
        }
        case concrete_pattern: {
            let pit = smoothstep(0.5, 0.9, dome) * smoothstep(0.3, 0.15, spot.x);
            return vec3f(0.55 + 0.2 * broad + 0.12 * fine - 0.4 * pit, smoothstep(0.0, 1.1, -broad),
                         0.6 * broad + 0.3 * fine - 0.7 * pit);
        }
        case clay_pattern: {
            return vec3f(0.5 + 0.25 * broad + 0.2 * fine - 0.2 * dome, smoothstep(0.2, 1.0, broad + 0.4 * fine),
                         1.6 * broad + 0.5 * fine - 0.4 * dome);
        }
        case wood_pattern: {
            let knot = smoothstep(0.16, 0.0, spot.x) * step(0.7, spot.y);
            let ring = fract(uv.y * 34.0 + 1.7 * broad + 1.5 * knot);
            let late_wood = smoothstep(0.35, 0.9, ring) * smoothstep(1.0, 0.9, ring);
            return vec3f(0.66 + 0.22 * broad + 0.24 * fine - 0.36 * late_wood - 0.7 * knot * knot,
                         smoothstep(-0.2, 0.9, 0.5 * fine - broad), 0.6 * fine + 0.35 * late_wood);
        }
        case steel_pattern: {
            let rust = smoothstep(0.35, 0.9, broad + 0.3 * fine + 0.15 * dome);
            return vec3f(0.5 - 0.25 * broad + 0.15 * (spot.y - 0.5), rust, 0.5 * broad + 0.3 * rust * fine);
        }
        case soil_pattern: {
            return vec3f(0.45 + 0.07 * broad + 0.24 * fine + dome * (fract(spot.y * 37.0) - 0.35) * 0.9,
                         0.5 + 0.4 * broad, 0.8 * broad + 0.6 * fine + 1.8 * dome);
        }
        case grass_pattern: {
            return vec3f(0.5 + 0.15 * broad + 0.42 * fine - 0.25 * (spot.x - 0.4), 0.5 + 0.4 * broad, fine - spot.x);
        }
        default: { return vec3f(0.5 + 0.42 * broad, 0.5 + 0.3 * fine - 0.35 * (spot.x - 0.45), 6.0 * broad); }
    }
}

// The instance index chooses the pattern.
@fragment fn bake_pattern(in: ScreenPoint) -> @location(0) vec4f {
    let pattern = i32(in.instance);
    let periods = recipe(pattern);
    let broad = octaves(in.uv, periods.broad, select(5u, 3u, pattern == wood_pattern), 0.55, in.instance * 16u);
    let fine = octaves(in.uv, periods.fine, 3u, 0.7, in.instance * 16u + 8u);
    let mixed = mix_pattern(pattern, in.uv, broad, fine, nearest_point(in.uv, periods.spots));
    return saturate(vec4f(mixed.xy, 0.5 + 0.5 * vec2f(dpdxFine(mixed.z), dpdyFine(mixed.z))));
}

@group(0) @binding(0) var larger: texture_2d<f32>;
@group(0) @binding(1) var smooth_sampler: sampler;

@fragment fn shrink(in: ScreenPoint) -> @location(0) vec4f { return textureSampleLevel(larger, smooth_sampler, in.uv, 0.0); }
