// Helpers with no bindings: a triangle that covers the screen, hashing, and the layers of the pattern texture.

const stone_pattern = 0;
const concrete_pattern = 1;
const clay_pattern = 2;
const wood_pattern = 3;
const steel_pattern = 4;
const soil_pattern = 5;
const grass_pattern = 6;
const cloud_pattern = 7;

struct ScreenPoint {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) @interpolate(flat) instance: u32,
}

@vertex fn cover_screen(@builtin(vertex_index) index: u32, @builtin(instance_index) instance: u32) -> ScreenPoint {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return ScreenPoint(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv, instance);
}

// Three values in [0, 1) for a lattice point.
fn hash(cell: vec2i, seed: u32) -> vec3f {
    var bits = u32(cell.x) * 0x9e3779b1u + u32(cell.y) * 0x85ebca77u + seed * 0xc2b2ae3du;
    bits = (bits ^ (bits >> 15u)) * 0x2c1b3c6du;
    bits = (bits ^ (bits >> 13u)) * 0x297a2d39u;
    bits ^= bits >> 16u;
    return vec3f(vec3u(bits, bits >> 10u, bits >> 20u) & vec3u(1023u)) / 1024.0;
}
