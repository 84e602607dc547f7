// Places the vertices of boxes and meshes. Needs frame.wgsl.

// Of the centre of mass, measured from the set's origin.
struct Pose { position: vec4f, rotation: vec4f }

struct Piece {
    size: vec3f, // A box's half widths, or a mesh's scale.
    seed: f32,
    centre: vec3f, // Of mass, in the piece's frame.
    form: f32, // 1 for a box, 2 for the mesh of a box with holes, -1 for a faceted hull, and 0 for any other mesh.
    pattern_origin: vec3f, // Where it was first seen, so that patterns run on from piece to piece.
    grain: vec3f,
    edge_width: f32,
}

struct PieceState { load: f32, opacity: f32, highlight: f32, scale: f32 }

struct Vertex { x: f32, y: f32, z: f32, normal_xy: u32, normal_z: u32, colour: u32, uv: vec2f }

// A mesh is drawn as runs of this many indices, so that one call draws every mesh of a material.
const run_length = 36u;

@group(1) @binding(0) var<uniform> set_origin: vec4f;
@group(1) @binding(1) var<storage> poses: array<Pose>;
@group(1) @binding(2) var<storage> pieces: array<Piece>;
@group(1) @binding(3) var<storage> states: array<PieceState>;
@group(1) @binding(4) var<storage> instances: array<vec2u>; // A piece, and for a mesh the first index of a run.
@group(1) @binding(5) var<storage> vertices: array<Vertex>;
@group(1) @binding(6) var<storage> indices: array<u32>;

struct PiecePoint {
    @builtin(position) @invariant pixel: vec4f,
    @location(0) position: vec3f,
    @location(1) local: vec3f,
    @location(2) normal: vec3f,
    @location(3) uv: vec2f,
    @location(4) colour: vec4f,
    @location(5) @interpolate(flat) rotation: vec4f,
    @location(6) @interpolate(flat) size: vec4f,           // w is the form.
    @location(7) @interpolate(flat) pattern_origin: vec4f, // w is the seed.
    @location(8) @interpolate(flat) grain: vec4f,          // w is the width of a rounded edge.
    @location(9) @interpolate(flat) state: vec3f,          // Load, opacity and highlight.
}

// The ends of a grained box stay square, so that the segments of a timber read as one.
fn rounded_axes(grain: vec3f) -> vec3f { return step(abs(grain), vec3f(0.9)); }

fn place(index: u32, local: vec3f) -> PiecePoint {
    let piece = pieces[index];
    let pose = poses[index];
    let state = states[index];
    let centre = pose.position.xyz + set_origin.xyz;
    var out: PiecePoint;
    out.position = centre + (centre - frame.explode_centre) * frame.explode +
                   rotate(pose.rotation, (local - piece.centre) * state.scale);
    out.pixel = frame.view_projection * vec4f(out.position, 1.0);
    out.local = local;
    out.colour = vec4f(1.0);
    out.rotation = pose.rotation;
    out.size = vec4f(piece.size, piece.form);
    out.pattern_origin = vec4f(piece.pattern_origin, piece.seed);
    out.grain = vec4f(piece.grain, piece.edge_width);
    out.state = vec3f(state.load, state.opacity, state.highlight);
    return out;
}

// The low three bits of `corner` are its signs. The next two name the face that it lies on, or 3 for a sharp corner.
fn box_point(corner: u32, instance: u32) -> PiecePoint {
    let index = instances[instance].x;
    let piece = pieces[index];
    let signs = vec3f((vec3u(corner) >> vec3u(0, 1, 2)) & vec3u(1)) * 2.0 - 1.0;
    let face = corner >> 3u;
    let inset = select(vec3f(0.0), rounded_axes(piece.grain), (vec3u(face) != vec3u(0, 1, 2)) & vec3(face != 3u));
    return place(index, signs * (piece.size - inset * piece.edge_width));
}

fn mesh_point(corner: u32, instance: u32) -> PiecePoint {
    let run = instances[instance];
    let vertex = vertices[indices[run.y + corner]];
    let scale = select(pieces[run.x].size, vec3f(1.0), pieces[run.x].form > 1.0);
    var out = place(run.x, vec3f(vertex.x, vertex.y, vertex.z) * scale);
    out.normal = vec3f(unpack2x16snorm(vertex.normal_xy), unpack2x16snorm(vertex.normal_z).x) / scale;
    out.uv = vertex.uv;
    let colour = unpack4x8unorm(vertex.colour);
    out.colour = vec4f(colour.rgb * colour.rgb, colour.a);
    return out;
}

@vertex fn place_box(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> PiecePoint {
    return box_point(corner, instance);
}
@vertex fn place_mesh(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> PiecePoint {
    return mesh_point(corner, instance);
}

@vertex fn place_box_depth(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32)
    -> @builtin(position) @invariant vec4f {
    return box_point(corner, instance).pixel;
}
@vertex fn place_mesh_depth(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32)
    -> @builtin(position) @invariant vec4f {
    return mesh_point(corner, instance).pixel;
}

// What lies nearer the light than the map reaches is pressed flat against its near side.
fn shadow_point(pixel: vec4f) -> vec4f { return vec4f(pixel.xy, max(pixel.z, 0.0), 1.0); }

@vertex fn place_box_shadow(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32)
    -> @builtin(position) vec4f {
    return shadow_point(box_point(corner, instance).pixel);
}
@vertex fn place_mesh_shadow(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32)
    -> @builtin(position) vec4f {
    return shadow_point(mesh_point(corner, instance).pixel);
}

// What can be seen through blocks one texel in four, which the shadow filter turns into a pale shadow.
@fragment fn thin_shadow(@builtin(position) pixel: vec4f) {
    if ((u32(pixel.x) | u32(pixel.y)) & 1u) != 0u { discard; }
}
