// Sun, sky, shadows and haze. Needs frame.wgsl and screen.wgsl.

@group(2) @binding(0) var shadow_atlas: texture_depth_2d;
@group(2) @binding(1) var shadow_sampler: sampler_comparison;
@group(2) @binding(2) var patterns: texture_2d_array<f32>;
@group(2) @binding(3) var repeat_sampler: sampler;

const sun_light = vec3f(2.75, 2.35, 1.85);
const zenith_light = vec3f(0.09, 0.25, 0.72);
const horizon_light = vec3f(0.70, 0.83, 1.0);
const ground_light = vec3f(0.46, 0.39, 0.28);
const sun_radius = 0.014; // In radians; a little wider than the real one, as through thin haze.
const shadow_depth = 8.0; // A map's depth, in half widths.

fn clear_sky(direction: vec3f) -> vec3f {
    let low = 1.0 - saturate(direction.y);
    let low_squared = low * low;
    let sunward = saturate(dot(direction, frame.sun) * 0.5 + 0.5);
    let glow = sunward * sunward * sunward * sunward;
    return mix(zenith_light, horizon_light, low_squared * low_squared * low_squared) + vec3f(0.30, 0.24, 0.14) * glow;
}

// What a matt surface receives from all but the sun.
fn ambient_light(normal: vec3f) -> vec3f {
    let sunward = 1.0 + 0.2 * dot(normal, frame.sun);
    return mix(ground_light, vec3f(0.52, 0.62, 0.82), normal.y * 0.5 + 0.5) * sunward;
}

fn reflected_light(direction: vec3f, roughness: f32) -> vec3f {
    let blur = 0.02 + roughness * 0.6;
    let sharp = mix(ground_light, clear_sky(direction), smoothstep(-blur, blur, direction.y));
    return mix(sharp, ambient_light(direction), roughness);
}

// Where a map lies in the atlas, which is 3 units wide and 2 high. `across` runs from -1 to 1.
fn atlas_uv(map: u32, across: vec2f) -> vec2f {
    let inside = vec2f(0.5, -0.5) * clamp(across, vec2f(-0.997), vec2f(0.997)) + 0.5;
    return select(vec2f(2.0, f32(map) - 1.0) + inside, inside * 2.0, map == 0u) / vec2f(3.0, 2.0);
}

fn to_sun_axes(v: vec3f) -> vec3f { return vec3f(dot(v, frame.sun_right), dot(v, frame.sun_up), dot(v, frame.sun)); }

// The share of the sun that a point sees. The shadow's edge widens with the distance from what casts it.
fn sun_share(position: vec3f, normal: vec3f, noise: f32) -> f32 {
    let point = to_sun_axes(position);
    let near_map = frame.shadow_maps[0];
    let from_near = abs(point - near_map.xyz) / near_map.w;
    let in_near = max(max(from_near.x, from_near.y), from_near.z * 2.0 / shadow_depth) < 0.92 + 0.05 * noise;
    let map = select(1u, 0u, in_near);
    let extent = select(frame.shadow_maps[1], near_map, in_near);
    let atlas_size = vec2f(textureDimensions(shadow_atlas));
    let texel = select(4.0, 2.0, in_near) / atlas_size.y;
    let facing = to_sun_axes(normal);
    let local = (point - extent.xyz) / extent.w + facing * (1.7 * texel);
    let inside = smoothstep(1.0, 0.9, max(abs(local.x), abs(local.y)));
    if inside <= 0.0 || facing.z <= 0.0 { return 1.0; }

    let depth = min(0.5 - local.z / shadow_depth, 0.9999);
    // Taps follow the receiver's plane, so that a wide filter does not shadow it with itself.
    let slope = facing.xy / (max(facing.z, 0.15) * shadow_depth);
    var direction = vec2f(cos(noise * 2.0 * pi), sin(noise * 2.0 * pi));
    let widest = 9.0 * texel;
    var blockers = vec2f(0.0);
    for (var i = 0; i < 7; i++) {
        let offset = direction * (widest * f32(i) / 6.0);
        let stored = textureLoad(shadow_atlas, vec2i(atlas_uv(map, local.xy + offset) * atlas_size), 0);
        let gap = depth + dot(slope, offset) - stored;
        blockers += select(vec2f(0.0), vec2f(gap, 1.0), gap > 0.0);
        direction = next_on_spiral(direction);
    }
    if blockers.y == 0.0 { return 1.0; }

    let radius = clamp(blockers.x / blockers.y * shadow_depth * sun_radius, texel, widest);
    var lit = 0.0;
    for (var i = 0; i < 12; i++) {
        let offset = direction * (radius * sqrt((f32(i) + 0.5) / 12.0));
        lit += textureSampleCompareLevel(shadow_atlas, shadow_sampler, atlas_uv(map, local.xy + offset),
                                         depth + dot(slope, offset));
        direction = next_on_spiral(direction);
    }
    return mix(1.0, lit / 12.0, inside);
}

// The share of the sky that is not roofed over, from the overhead map. It reaches further than screen-space occlusion.
fn sky_share(position: vec3f, normal: vec3f, noise: f32) -> f32 {
    const reach = 0.05;
    let extent = frame.shadow_maps[2];
    let moved = position + normal * (reach * extent.w * (1.0 - 0.7 * abs(normal.y)));
    let local = (vec3f(moved.x, -moved.z, moved.y) - extent.xyz) / extent.w;
    let inside = smoothstep(1.0, 0.85, max(abs(local.x), abs(local.y)));
    if inside <= 0.0 { return 1.0; }
    var direction = vec2f(cos(noise * 2.0 * pi), sin(noise * 2.0 * pi));
    var open = 0.0;
    for (var i = 0; i < 10; i++) {
        let radius = reach * sqrt((f32(i) + noise) / 10.0);
        open += textureSampleCompareLevel(shadow_atlas, shadow_sampler, atlas_uv(2u, local.xy + direction * radius),
                                          0.5 - (local.z + 0.5 * radius) / shadow_depth);
        direction = next_on_spiral(direction);
    }
    return mix(1.0, 0.45 + 0.055 * open, inside);
}

struct Finish {
    albedo: vec3f,
    normal: vec3f,
    roughness: f32,
    metallic: f32,
}

struct Lighting {
    diffuse: vec3f,
    specular: vec3f,
    ambient: f32, // The luminance that occlusion may take away.
    fresnel: f32,
}

fn light_surface(finish: Finish, position: vec3f, flat_normal: vec3f, pixel: vec2f) -> Lighting {
    let noise = fract(52.9829189 * fract(dot(pixel, vec2f(0.06711056, 0.00583715))));
    let view = -normalize(position);
    let normal = finish.normal;
    let sun_cosine = saturate(dot(normal, frame.sun)) * saturate(dot(flat_normal, frame.sun) * 12.0);
    let sun = sun_light * (sun_cosine * sun_share(position, flat_normal, noise));
    let sky = sky_share(position, flat_normal, noise);

    // The GGX lobe, with Kelemen's visibility term and Schlick's Fresnel term.
    let halfway = normalize(view + frame.sun);
    let alpha = finish.roughness * finish.roughness;
    let peak = saturate(dot(normal, halfway));
    let lobe = alpha / (peak * peak * (alpha * alpha - 1.0) + 1.0);
    let half_cosine = max(dot(halfway, view), 0.3);
    let reflectance = mix(vec3f(0.04), finish.albedo, finish.metallic);
    let highlight = min(lobe * lobe / (4.0 * half_cosine * half_cosine), 200.0) * reflectance;
    let gloss = 1.0 - finish.roughness;
    let fresnel = reflectance + (1.0 - reflectance) * (pow(1.0 - saturate(dot(normal, view)), 5.0) * gloss * gloss);
    let mirrored = fresnel * reflected_light(reflect(-view, normal), finish.roughness) * sky;

    let matt = finish.albedo * (1.0 - finish.metallic);
    let ambient = matt * ambient_light(normal) * sky;
    return Lighting(matt * sun + ambient, highlight * sun + mirrored, luminance(ambient + mirrored), fresnel.g);
}

// What an opaque surface writes: its light seen through the haze, and the share of that which is ambient.
fn opaque_output(lighting: Lighting, position: vec3f) -> vec4f {
    let range = length(position);
    let clear = exp(-range / frame.haze_distance);
    let haze = clear_sky(vec3f(position.x, 0.0, position.z) / range);
    let light = mix(haze, lighting.diffuse + lighting.specular, clear);
    return vec4f(squeeze(light), lighting.ambient * clear / max(luminance(light), 0.0001));
}
