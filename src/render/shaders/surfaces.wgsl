// Shades pieces, from generated patterns or imported images. Needs light.wgsl and pieces.wgsl.

const brick_style = 1u;
const timber_style = 2u;
const plate_style = 3u;
const tile_style = 4u;
const glass_style = 5u;
const imported_style = 6u;

const widest_facet = 8.0;

struct Surface {
    dark: vec3f, roughness: f32,
    light: vec3f, metallic: f32,
    stain: vec3f, stain_amount: f32,
    emission: vec3f, opacity: f32,
    pattern: i32, tile_width: f32, relief: f32, variation: f32,
    style: u32, cutoff: f32, has_normal_image: u32, is_blended: u32,
    maps_by_uvs: u32,
}
@group(3) @binding(0) var<uniform> surface: Surface;
@group(3) @binding(1) var colour_image: texture_2d<f32>;
@group(3) @binding(2) var normal_image: texture_2d<f32>;
@group(3) @binding(3) var metallic_roughness_image: texture_2d<f32>;

// A point on a piece, in the piece's frame, with axes along its UVs or else the nearest of the frame's three planes.
struct Face {
    normal: vec3f,  // With rounded edges.
    flat: vec3f,    // Without them.
    along: vec3f,   // With the grain, or else level.
    across: vec3f,
    uv: vec2f,      // In metres. It runs on from piece to piece.
    own_uv: vec2f,  // From the piece's middle.
    extent: vec2f,  // A box's half widths along the two axes.
    uv_dx: vec2f,
    uv_dy: vec2f,
    footprint: f32, // The width of a pixel.
    is_end: bool,   // Across the grain.
}

fn greatest_axis(v: vec3f) -> vec3f {
    return select(select(vec3f(0, 0, 1), vec3f(0, 1, 0), v.y >= v.z), vec3f(1, 0, 0), v.x >= max(v.y, v.z));
}

// How a point's place on its piece, and its UV, change from one pixel to the next.
struct Slopes { dx: vec3f, dy: vec3f, uv_dx: vec2f, uv_dy: vec2f }

fn face_at(in: PiecePoint, is_front: bool, slopes: Slopes) -> Face {
    let dx = slopes.dx;
    let dy = slopes.dy;
    let uv_dx = slopes.uv_dx;
    let uv_dy = slopes.uv_dy;
    var face: Face;
    face.footprint = max(length(dx), length(dy));
    // An edge narrower than a pixel would sparkle.
    let sharpness = 0.999 * saturate(1.5 * in.grain.w / face.footprint);
    var axis: vec3f;
    let outside = abs(in.local) - in.size.xyz;
    let is_in_hole = in.size.w > 1.0 && largest(outside) < -1e-4;
    if in.size.w > 0.0 && !is_in_hole {
        axis = greatest_axis(outside);
        face.flat = axis * sign(in.local);
        let rounded = rounded_axes(in.grain.xyz);
        let turn = saturate(outside / in.grain.w + 1.0) * rounded + axis * (1.0 - rounded);
        face.normal = normalize(mix(face.flat, turn * sign(in.local), sharpness));
    } else {
        face.normal = normalize(in.normal) * select(-1.0, 1.0, is_front);
        face.flat = face.normal;
        axis = greatest_axis(abs(face.normal));
    }
    face.is_end = abs(dot(face.flat, in.grain.xyz)) > 0.85;
    if surface.style == imported_style || surface.maps_by_uvs != 0u || in.size.w < 0.0 {
        let handed = sign(uv_dx.x * uv_dy.y - uv_dx.y * uv_dy.x);
        let along = (dx * uv_dy.y - dy * uv_dx.y) * handed;
        let across = (dy * uv_dx.x - dx * uv_dy.x) * handed;
        face.along = along / max(length(along), 1e-18);
        face.across = across / max(length(across), 1e-18);
        face.uv = in.uv;
        face.uv_dx = uv_dx;
        face.uv_dy = uv_dy;
        if in.size.w < 0.0 {
            face.own_uv = in.uv;
            face.extent = in.colour.rg * widest_facet;
            let turn = saturate((abs(in.uv) - face.extent) / in.grain.w + 1.0) * sign(in.uv) * sharpness;
            face.normal = normalize(face.flat + face.along * turn.x + face.across * turn.y);
        }
        return face;
    }
    let grain = in.grain.xyz - axis * dot(axis, in.grain.xyz);
    let has_grain = dot(grain, grain) > 0.1;
    face.along = normalize(select(select(vec3f(1, 0, 0), vec3f(0, 0, -1), axis.x > 0.0), grain, has_grain));
    face.across = cross(axis, face.along);
    let axes = mat2x3f(face.along, face.across);
    face.own_uv = in.local * axes;
    face.uv = (in.local + in.pattern_origin.xyz) * axes;
    face.extent = abs(in.size.xyz * axes);
    face.uv_dx = dx * axes;
    face.uv_dy = dy * axes;
    return face;
}

fn find_face(in: PiecePoint, is_front: bool) -> Face {
    return face_at(in, is_front, Slopes(dpdx(in.local), dpdy(in.local), dpdx(in.uv), dpdy(in.uv)));
}

// How much of a pixel lies within `half_width` of a line that is `gap` away.
fn line_cover(gap: f32, half_width: f32, footprint: f32) -> f32 {
    let blur = max(footprint * 0.5, half_width * 0.25);
    return (clamp(gap + blur, -half_width, half_width) - clamp(gap - blur, -half_width, half_width)) / (2.0 * blur);
}

// One brick or tile of a face: how far the point is from its middle, its half widths, and its own random values.
struct Unit { offset: vec2f, extent: vec2f, random: vec3f }

fn own_unit(in: PiecePoint, face: Face) -> Unit {
    return Unit(face.own_uv, face.extent, hash(vec2i(i32(in.pattern_origin.w), 0), 1u));
}

// Courses of units, each shifted by half a unit from the last.
fn coursed_unit(uv: vec2f, size: vec2f, seed: u32) -> Unit {
    let course = floor(uv.y / size.y);
    let place = uv / size + vec2f(fract(course * 0.5), 0.0);
    return Unit((fract(place) - 0.5) * size, size * 0.5, hash(vec2i(floor(place)), seed));
}

fn generated_finish(in: PiecePoint, face: Face) -> Finish {
    let has_edges = in.size.w != 0.0;
    let span = select(in.size.xyz, face.extent.xyx, in.size.w < 0.0);
    let seed = select(0u, u32(in.pattern_origin.w), has_edges);
    var unit = own_unit(in, face);
    if surface.style == brick_style && !(has_edges && span.y < 0.14 && largest(span) < 0.36) {
        unit = coursed_unit(face.uv, vec2f(0.225, select(0.075, 0.1125, abs(face.flat.y) > 0.7)), 0u);
    } else if surface.style == tile_style && has_edges && max(face.extent.x, face.extent.y) > 0.27 {
        unit = coursed_unit(face.own_uv + face.extent, 2.0 * face.extent / ceil(face.extent / vec2f(0.12, 0.15)), seed);
    } else if surface.maps_by_uvs != 0u && (surface.style == tile_style || surface.style == timber_style) {
        unit = coursed_unit(face.uv, select(vec2f(2.6, 0.15), vec2f(0.24, 0.3), surface.style == tile_style), 0u);
    } else if !has_edges {
        unit.random = vec3f(0.5); // The pieces of one solid must not show until they part.
    }

    let scale = 1.0 / surface.tile_width;
    let pattern = select(surface.pattern, clay_pattern, face.is_end && surface.style == timber_style);
    let texel = textureSampleGrad(patterns, repeat_sampler, face.uv * scale + unit.random.xy, pattern,
                                  face.uv_dx * scale, face.uv_dy * scale);
    let tone = (unit.random - 0.5) * surface.variation;
    var albedo = mix(surface.dark, surface.light, texel.r) * (1.0 + tone.z) * (1.0 + tone.x * vec3f(-0.1, 0.25, 0.3));
    let stain = saturate(texel.g * surface.stain_amount * (1.0 + 2.0 * tone.y));
    albedo = mix(albedo, surface.stain, stain);
    var slope = (texel.ba - 0.5) * surface.relief;
    let margin = unit.extent - abs(unit.offset);

    if surface.style == brick_style {
        let ragged = 0.0055 + 0.003 * (texel.r - 0.5) + 0.02 * unit.extent.y;
        let joint = vec2f(line_cover(margin.x, ragged, face.footprint), line_cover(margin.y, ragged, face.footprint));
        albedo = mix(albedo, vec3f(0.47, 0.43, 0.36) * (0.7 + 0.6 * texel.r), max(joint.x, joint.y));
    } else if surface.style == timber_style && face.is_end {
        albedo = mix(albedo, surface.light * 1.5, 0.6);
    } else if surface.style == timber_style && (surface.maps_by_uvs != 0u || in.size.w < 0.0) {
        albedo *= 1.0 - 0.7 * line_cover(select(margin.y, min(margin.x, margin.y), !has_edges), 0.006, face.footprint);
    } else if surface.style == tile_style && (surface.maps_by_uvs != 0u || (has_edges && min(unit.extent.x, unit.extent.y) > 0.05)) {
        slope -= unit.offset / unit.extent * vec2f(0.3, 0.08);
        // Each tile lies in the shadow of the one above it.
        let lap = smoothstep(0.3, 1.0, unit.offset.y / unit.extent.y) * saturate(0.1 / face.footprint);
        albedo *= (1.0 - 0.45 * lap) * (1.0 - 0.7 * line_cover(min(margin.x, margin.y), 0.008, face.footprint));
    } else if surface.style == plate_style && has_edges && min(face.extent.x, face.extent.y) > 0.12 {
        // A row of rivets runs inside each edge of a plate.
        let along_edge = select(unit.offset.x, unit.offset.y, margin.x < margin.y);
        let from_rivet = vec2f((fract(along_edge / 0.1) - 0.5) * 0.1, 0.05 - min(margin.x, margin.y));
        let rivet = line_cover(length(from_rivet), 0.017, face.footprint);
        let outward = sign(unit.offset) * from_rivet.y;
        slope -= select(vec2f(from_rivet.x, outward.y), vec2f(outward.x, from_rivet.x), margin.x < margin.y) * (rivet * 70.0);
        albedo = mix(albedo, surface.stain, max(0.5 * rivet, smoothstep(0.1, 0.0, min(margin.x, margin.y)) * texel.r * 0.6));
    }
    let normal = normalize(face.normal - face.along * slope.x - face.across * slope.y);
    return Finish(albedo, normal, mix(surface.roughness, 0.9, stain), surface.metallic * (1.0 - stain));
}

struct Shading { finish: Finish, flat_normal: vec3f, opacity: f32 }

// Blue at rest, through green and yellow, to red at failure. The scale is the cube root, since most loads are slight.
fn load_colour(load: f32) -> vec3f {
    var stops = array(vec3f(0.03, 0.10, 0.50), vec3f(0.02, 0.42, 0.55), vec3f(0.12, 0.55, 0.10),
                      vec3f(0.85, 0.62, 0.03), vec3f(0.80, 0.03, 0.02));
    let place = pow(clamp(load, 1e-9, 1.0), 1.0 / 3.0) * 3.999;
    return mix(stops[u32(place)], stops[u32(place) + 1u], fract(place));
}

fn shade(in: PiecePoint, face: Face) -> Shading {
    var finish: Finish;
    var opacity = surface.opacity;
    if surface.style == imported_style {
        let colour = textureSampleGrad(colour_image, repeat_sampler, face.uv, face.uv_dx, face.uv_dy) * in.colour;
        let packed = textureSampleGrad(metallic_roughness_image, repeat_sampler, face.uv, face.uv_dx, face.uv_dy);
        finish = Finish(colour.rgb * surface.light, face.normal, max(packed.g * surface.roughness, 0.08),
                        packed.b * surface.metallic);
        opacity *= colour.a;
        if surface.has_normal_image != 0u {
            // In glTF, green points towards falling v.
            let bump = textureSampleGrad(normal_image, repeat_sampler, face.uv, face.uv_dx, face.uv_dy).xyz * 2.0 - 1.0;
            finish.normal = normalize(face.along * bump.x - face.across * bump.y + face.normal * max(bump.z, 0.1));
        }
    } else {
        finish = generated_finish(in, face);
    }
    if frame.load_view > 0.0 { finish = Finish(load_colour(in.state.x) * 0.75, face.normal, 0.7, 0.0); }
    finish.albedo = mix(finish.albedo, vec3f(1.0, 0.55, 0.05), 0.55 * in.state.z);
    finish.normal = rotate(in.rotation, finish.normal);
    return Shading(finish, rotate(in.rotation, face.flat), opacity);
}

fn light_piece(in: PiecePoint, shading: Shading) -> Lighting {
    var lighting = light_surface(shading.finish, in.position, shading.flat_normal, in.pixel.xy);
    // The load's colour glows a little, so that it can be read in shadow.
    lighting.diffuse += surface.emission + shading.finish.albedo * (0.3 * frame.load_view);
    return lighting;
}

@fragment fn shade_opaque(in: PiecePoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    return opaque_output(light_piece(in, shade(in, find_face(in, is_front))), in.position);
}

@fragment fn shade_cutout(in: PiecePoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let shading = shade(in, find_face(in, is_front));
    if shading.opacity < surface.cutoff { discard; }
    return opaque_output(light_piece(in, shading), in.position);
}

// Glass, and whatever is fading away. The result is premultiplied.
@fragment fn shade_blended(in: PiecePoint, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let shading = shade(in, find_face(in, is_front));
    let lighting = light_piece(in, shading);
    let solid = select(step(surface.cutoff, shading.opacity), shading.opacity, surface.is_blended != 0u);
    let body = max(solid, 0.6 * max(frame.load_view, in.state.z));
    // A pane reflects from both of its sides, and keeps its reflections however clear it is.
    let shine = select(body, 2.5, surface.style == glass_style);
    let cover = saturate(body + (1.0 - body) * lighting.fresnel * shine) + 0.0001;
    let light = squeeze((lighting.diffuse * body + lighting.specular * shine) / cover);
    return vec4f(light, 1.0) * (cover * in.state.y);
}
