// What every pass knows. Positions are measured from the eye, so that they stay exact far from the origin.

const pi = 3.14159265;
const golden_angle = 2.39996323;

struct Frame {
    view_projection: mat4x4f, // Depth is near / distance: 1 at the near plane and 0 for the sky.
    right: vec3f, tan_half_width: f32,
    up: vec3f, tan_half_height: f32,
    forward: vec3f, near: f32,
    eye: vec3f, focus_distance: f32,
    sun: vec3f, ground_height: f32,
    sun_right: vec3f, load_view: f32,
    sun_up: vec3f, explode: f32,
    explode_centre: vec3f, haze_distance: f32,
    viewport: vec4f,
    // The near, far and overhead shadow maps: the middle of each along its own axes, and its half width.
    shadow_maps: array<vec4f, 3>,
}
@group(0) @binding(0) var<uniform> frame: Frame;

fn rotate(q: vec4f, v: vec3f) -> vec3f {
    let twice = 2.0 * cross(q.xyz, v);
    return v + q.w * twice + cross(q.xyz, twice);
}

fn largest(v: vec3f) -> f32 { return max(v.x, max(v.y, v.z)); }
fn luminance(colour: vec3f) -> f32 { return dot(colour, vec3f(0.2126, 0.7152, 0.0722)); }

// The ray through a pixel, scaled to reach a depth of 1.
fn view_ray(pixel: vec2f) -> vec3f {
    let across = pixel / frame.viewport.xy * 2.0 - 1.0;
    return frame.forward + frame.right * (across.x * frame.tan_half_width) - frame.up * (across.y * frame.tan_half_height);
}

// Light is stored squeezed into [0, 1), so that one bright sample cannot swamp the others at an edge.
fn squeeze(light: vec3f) -> vec3f { return light / (1.0 + largest(light)); }
fn unsqueeze(stored: vec3f) -> vec3f { return stored / max(1.0 - largest(stored), 0.01); }

// Sixteen evenly spaced values in [0, 1), spread over every 4 x 4 block of pixels.
fn dither(pixel: vec2f) -> f32 {
    let p = vec2u(pixel);
    let mixed = p.x ^ p.y;
    return (f32(((mixed & 1u) << 3u) | ((p.y & 1u) << 2u) | (mixed & 2u) | ((p.y & 2u) >> 1u)) + 0.5) / 16.0;
}

// Steps a direction along a sunflower spiral.
fn next_on_spiral(direction: vec2f) -> vec2f {
    const turn = vec2f(cos(golden_angle), sin(golden_angle));
    return vec2f(direction.x * turn.x - direction.y * turn.y, direction.x * turn.y + direction.y * turn.x);
}
