// Draws a great many boxes. A compute pass drops those that cannot be seen and reduces the rest to their three facing
// sides. Needs surfaces.wgsl.

// A box that is at most this many pixels across is lit once for each side. Its triangles are so small that shading
// them pixel by pixel would cost several times what the whole screen does.
const widest_distant_box = 12.0;
const outline_indices = 18u;

// In clip space: the corner that the three sides share, and the edges that leave it.
struct Outline {
    corner: vec4f,
    edges: array<vec4f, 3>,
    light: array<vec2u, 3>, // What the side across each edge writes, as four halves.
}

// The arguments of two indexed draws: of the outlines, and of the boxes that are too near for one.
struct Draws { outline_indices: atomic<u32>, between: array<u32, 5>, near_boxes: atomic<u32> }

@group(1) @binding(5) var<storage, read_write> new_outlines: array<Outline>;
@group(1) @binding(6) var<storage, read_write> near_instances: array<vec2u>;
@group(1) @binding(7) var<storage, read_write> draws: Draws;
@group(1) @binding(8) var<uniform> batch: vec4u; // Its first instance, and how many it has.

// `away` is the direction in which the box is seen. Returns the signs of the nearest corner.
fn nearest_corner(index: u32, away: vec3f) -> vec3f {
    let local = rotate(poses[index].rotation * vec4f(-1.0, -1.0, -1.0, 1.0), away);
    return select(vec3f(1.0), vec3f(-1.0), local > vec3f(0.0));
}

fn outline_of(index: u32, signs: vec3f) -> Outline {
    let corner = signs * pieces[index].size;
    let across = -2.0 * states[index].scale * corner;
    let turn = poses[index].rotation;
    var outline: Outline;
    outline.corner = place(index, corner).pixel;
    outline.edges[0] = frame.view_projection * vec4f(rotate(turn, vec3f(across.x, 0.0, 0.0)), 0.0);
    outline.edges[1] = frame.view_projection * vec4f(rotate(turn, vec3f(0.0, across.y, 0.0)), 0.0);
    outline.edges[2] = frame.view_projection * vec4f(rotate(turn, vec3f(0.0, 0.0, across.z)), 0.0);
    return outline;
}

fn add_outline(outline: Outline) {
    new_outlines[atomicAdd(&draws.outline_indices, outline_indices) / outline_indices] = outline;
}

@compute @workgroup_size(64) fn sort_for_shadows(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= batch.y { return; }
    let index = instances[batch.x + thread.x].x;
    let outline = outline_of(index, nearest_corner(index, transpose(frame.view_projection)[2].xyz));
    let middle = outline.corner.xy + 0.5 * (outline.edges[0].xy + outline.edges[1].xy + outline.edges[2].xy);
    let reach = 0.5 * (abs(outline.edges[0].xy) + abs(outline.edges[1].xy) + abs(outline.edges[2].xy));
    let texels = 0.5 * frame.viewport.xy;
    let misses_every_texel = any(round((middle - reach) * texels) == round((middle + reach) * texels));
    if !misses_every_texel && all(abs(middle) - reach < vec2f(1.0)) { add_outline(outline); }
}

// Shades a point halfway to a corner, with a footprint that takes in the side's whole width.
fn light_side(index: u32, signs: vec3f, axis: u32) -> vec2u {
    let normal = vec3f(vec3u(axis) == vec3u(0, 1, 2));
    let size = pieces[index].size;
    var point = place(index, signs * size * (0.5 + 0.5 * normal));
    point.pixel = vec4f(64.0 * hash(vec2i(i32(index), 0), axis), 1.0);
    point.grain.w = 1e-9;
    let width = 2.0 * min(dot(size, normal.yzx), dot(size, normal.zxy));
    let face = face_at(point, true, Slopes(normal.yzx * width, normal.zxy * width, vec2f(0.0), vec2f(0.0)));
    let light = opaque_output(light_piece(point, shade(point, face)), point.position);
    return vec2u(pack2x16float(light.xy), pack2x16float(light.zw));
}

@compute @workgroup_size(64) fn sort_for_camera(@builtin(global_invocation_id) thread: vec3u) {
    if thread.x >= batch.y { return; }
    let index = instances[batch.x + thread.x].x;
    let middle = place(index, vec3f(0.0)).position;
    let radius = length(pieces[index].size) * states[index].scale;
    let range = dot(middle, frame.forward);
    let aside = abs(vec2f(dot(middle, frame.right), dot(middle, frame.up)));
    let spread = vec2f(frame.tan_half_width, frame.tan_half_height);
    if any(aside > range * spread + radius * sqrt(1.0 + spread * spread)) { return; }
    // Each box changes over at a distance of its own, so that no line shows.
    let widest = widest_distant_box * (0.7 + 0.6 * hash(vec2i(i32(index), 1), 0u).x);
    if radius * frame.viewport.y > widest * frame.tan_half_height * range {
        near_instances[atomicAdd(&draws.near_boxes, 1u)] = vec2u(index, 0u);
        return;
    }
    let signs = nearest_corner(index, middle);
    var outline = outline_of(index, signs);
    for (var axis = 0u; axis < 3u; axis++) { outline.light[axis] = light_side(index, signs, axis); }
    add_outline(outline);
}

@group(1) @binding(0) var<storage> outlines: array<Outline>;

struct OutlinePoint {
    @builtin(position) pixel: vec4f,
    @location(0) @interpolate(flat) light: vec4f,
}

// The low three bits of `vertex` say which edges lead to it.
fn outline_corner(vertex: u32) -> vec4f {
    let outline = &outlines[vertex >> 3u];
    let along = vec3f((vec3u(vertex) >> vec3u(0, 1, 2)) & vec3u(1));
    return (*outline).corner + mat3x4f((*outline).edges[0], (*outline).edges[1], (*outline).edges[2]) * along;
}

// Both triangles of a side start at its far corner, which is reached along every edge but the one across that side.
@vertex fn place_outline(@builtin(vertex_index) vertex: u32) -> OutlinePoint {
    let light = outlines[vertex >> 3u].light[min(firstTrailingBit(~vertex), 2u)];
    return OutlinePoint(outline_corner(vertex), vec4f(unpack2x16float(light.x), unpack2x16float(light.y)));
}

@vertex fn place_outline_shadow(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4f {
    return shadow_point(outline_corner(vertex));
}

@fragment fn shade_outline(in: OutlinePoint) -> @location(0) vec4f { return in.light; }
