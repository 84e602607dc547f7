// From the drawn scene to the picture: ambient occlusion, tone mapping and dust. Needs light.wgsl.

@group(1) @binding(0) var scene_depth: texture_depth_multisampled_2d;
@group(1) @binding(1) var scene_light: texture_2d<f32>;
@group(1) @binding(2) var occlusion: texture_2d<f32>; // The unoccluded share, and the distance in focus distances.

fn on_screen(pixel: vec2f) -> vec2i { return vec2i(clamp(pixel, vec2f(0.0), frame.viewport.xy - 1.0)); }
fn distance_at(pixel: vec2f) -> f32 { return frame.near / max(textureLoad(scene_depth, on_screen(pixel), 0), 1e-9); }
fn position_at(pixel: vec2f) -> vec3f { return view_ray(pixel) * distance_at(pixel); }

// The step to whichever neighbour along `axis` lies on the same surface.
fn surface_step(pixel: vec2f, position: vec3f, axis: vec2f) -> vec3f {
    let ahead = position_at(pixel + axis) - position;
    let behind = position - position_at(pixel - axis);
    return select(behind, ahead, dot(ahead, ahead) < dot(behind, behind));
}

@fragment fn find_occlusion(in: ScreenPoint) -> @location(0) vec2f {
    const taps = 14;
    let pixel = in.pixel.xy;
    let range = distance_at(pixel);
    if range > 12.0 * frame.focus_distance { return vec2f(1.0, 12.0); }
    let position = view_ray(pixel) * range;
    let normal = normalize(cross(surface_step(pixel, position, vec2f(0, 1)), surface_step(pixel, position, vec2f(1, 0))));
    let reach = 0.04 * min(frame.focus_distance, 2.0 * range);
    let reach_in_pixels = reach / range * frame.viewport.y / (2.0 * frame.tan_half_height);
    let noise = dither(pixel);
    var direction = vec2f(cos(noise * 2.0 * pi), sin(noise * 2.0 * pi));
    var blocked = 0.0;
    for (var i = 0; i < taps; i++) {
        // Taps crowd towards the middle, to find narrow joints as well as wide corners.
        let outward = (f32(i) + fract(noise * 4.0)) / f32(taps);
        let offset = position_at(pixel + round(direction * (1.5 + reach_in_pixels * outward * outward))) - position;
        let gap = length(offset);
        blocked += saturate(dot(offset, normal) / max(gap, 1e-9) - 0.08) * smoothstep(2.5 * reach, 0.5 * reach, gap);
        direction = next_on_spiral(direction);
    }
    return vec2f(saturate(1.0 - 2.6 * blocked / f32(taps)), range / frame.focus_distance);
}

// A filmic curve, then sRGB's.
fn tone_map(light: vec3f) -> vec3f {
    let x = light * 0.68;
    let mapped = saturate(x * (2.51 * x + 0.06) / (x * (2.43 * x + 0.62) + 0.16));
    return select(1.055 * pow(mapped, vec3f(1.0 / 2.4)) - 0.055, mapped * 12.92, mapped < vec3f(0.0031308));
}

@fragment fn compose(in: ScreenPoint) -> @location(0) vec4f {
    let pixel = in.pixel.xy;
    let stored = textureLoad(scene_light, vec2i(pixel), 0);
    var open = vec2f(0.001);
    if stored.a > 0.0 {
        // One whole block of the dither, without crossing an edge.
        let range = textureLoad(occlusion, vec2i(pixel), 0).y;
        for (var i = 0u; i < 16u; i++) {
            let tap = textureLoad(occlusion, on_screen(pixel + vec2f(f32(i & 3u), f32(i >> 2u)) - 2.0), 0);
            open += vec2f(tap.x, 1.0) * saturate(1.0 - abs(tap.y - range) / (0.03 * range));
        }
    }
    // Sunlight is dimmed a little too, for the small shadows that the map is too coarse to hold.
    let light = unsqueeze(stored.rgb) * mix(1.0, open.x / open.y, saturate(stored.a * 1.5) * 0.6 + stored.a * 0.3);
    let corner = in.uv - 0.5;
    return vec4f(tone_map(light * (1.0 - 0.45 * dot(corner, corner))) + (dither(pixel) - 0.5) / 255.0, 1.0);
}

struct Puff { position: vec3f, radius: f32, colour: vec3f, opacity: f32, seed: f32, age: f32 }
@group(3) @binding(0) var<storage> puffs: array<Puff>; // Furthest first.

struct PuffPoint {
    @builtin(position) pixel: vec4f,
    @location(0) across: vec2f,
    @location(1) uv: vec2f,
    @location(2) @interpolate(flat) colour: vec4f,
    @location(3) @interpolate(flat) shape: vec3f, // Distance, radius and the share of the sun that reaches it.
}

@vertex fn place_puff(@builtin(vertex_index) corner: u32, @builtin(instance_index) instance: u32) -> PuffPoint {
    let puff = puffs[instance];
    let across = vec2f(f32(corner & 1u), f32(corner >> 1u)) * 2.0 - 1.0;
    let position = puff.position + (frame.right * across.x + frame.up * across.y) * puff.radius;
    let angle = puff.seed * 2.0 * pi + puff.age * (puff.seed - 0.5);
    let uv = mat2x2f(cos(angle), sin(angle), -sin(angle), cos(angle)) * across * 0.2 + puff.seed * vec2f(7.0, 13.0);
    let range = dot(puff.position, frame.forward);
    // A puff thins out before it can fill the view.
    let opacity = puff.opacity * smoothstep(puff.radius, 4.0 * puff.radius, range);
    let sun = sun_share(puff.position + frame.sun * (0.5 * puff.radius), frame.sun, 0.0);
    return PuffPoint(frame.view_projection * vec4f(position, 1.0), across, uv, vec4f(puff.colour, opacity),
                     vec3f(range, puff.radius, sun));
}

@fragment fn shade_puff(in: PuffPoint) -> @location(0) vec4f {
    let cloud = textureSampleLevel(patterns, repeat_sampler, in.uv, cloud_pattern, 1.0);
    let middle = saturate(1.0 - dot(in.across, in.across));
    let density = middle * smoothstep(0.15, 1.3, middle * 0.7 + (cloud.r - 0.5) * 1.3 + cloud.g * 0.5);
    let in_front = saturate((distance_at(in.pixel.xy) - in.shape.x) / in.shape.y + 0.5 * middle);
    let normal = frame.right * in.across.x + frame.up * in.across.y - frame.forward * sqrt(middle);
    let sunlit = (0.42 + 0.26 * dot(normal, frame.sun) + 0.3 * (cloud.g - 0.5)) * (0.2 + 0.8 * in.shape.z);
    let light = in.colour.rgb * (ambient_light(normal) + sun_light * sunlit);
    return vec4f(tone_map(light), 1.0) * (density * in_front * in.colour.a);
}
