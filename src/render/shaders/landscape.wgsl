// The ground and the sky. Needs light.wgsl.

struct GroundPoint {
    @builtin(position) pixel: vec4f,
    @location(0) position: vec3f,
}

// A disc of rings about the eye, each twice as wide as the last, since huge triangles interpolate badly.
@vertex fn place_ground(@builtin(vertex_index) index: u32, @builtin(instance_index) ring: u32) -> GroundPoint {
    let step_out = ring + (index & 1u);
    let radius = select(frame.focus_distance * exp2(f32(step_out) - 2.0), 0.0, step_out == 0u);
    let angle = f32((index >> 1u) % 8u) * (pi / 4.0);
    let position = vec3f(radius * sin(angle), frame.ground_height, radius * cos(angle));
    return GroundPoint(frame.view_projection * vec4f(position, 1.0), position);
}

@fragment fn shade_ground(in: GroundPoint) -> @location(0) vec4f {
    let place = in.position.xz + frame.eye.xz;
    let turned = vec2f(dot(place, vec2f(0.8, 0.6)), dot(place, vec2f(-0.6, 0.8)));
    let soil = textureSample(patterns, repeat_sampler, place / 2.1, soil_pattern);
    let grass = textureSample(patterns, repeat_sampler, turned / 5.3, grass_pattern);
    let patches = textureSample(patterns, repeat_sampler, turned / 17.0, soil_pattern);
    let fields = textureSample(patterns, repeat_sampler, place / 130.0, cloud_pattern);

    // A yard of packed earth about the origin, which gives way to a meadow.
    let outward = smoothstep(4.0, 34.0, length(place));
    let growth = outward * 0.95 + (fields.r - 0.5) * 0.9 * outward + (patches.g - 0.5) * 0.75 + (grass.r - 0.5) * 0.4;
    let grassy = smoothstep(0.3, 0.62, growth);
    let earth = mix(vec3f(0.09, 0.072, 0.05), vec3f(0.36, 0.30, 0.215), soil.r * 0.7 + patches.r * 0.3);
    let green = mix(vec3f(0.05, 0.085, 0.02), vec3f(0.16, 0.16, 0.05), saturate(fields.g + patches.g - 0.5));
    var albedo = mix(earth * (0.75 + 0.5 * fields.g), green * (0.5 + grass.r), grassy);
    albedo = mix(albedo, vec3f(luminance(albedo) * 0.55), frame.load_view);

    let slope = mix(soil.ba, grass.ba, grassy) - 0.5;
    let finish = Finish(albedo, normalize(vec3f(-slope.x, 0.9, -slope.y)), 0.97, 0.0);
    return opaque_output(light_surface(finish, in.position, vec3f(0, 1, 0), in.pixel.xy), in.position);
}

@fragment fn shade_sky(in: ScreenPoint) -> @location(0) vec4f {
    let direction = normalize(view_ray(in.pixel.xy));
    var light = clear_sky(direction);

    let overhead = direction.xz / (abs(direction.y) + 0.14) * 0.085;
    let cloud = textureSample(patterns, repeat_sampler, overhead, cloud_pattern);
    let billow = textureSample(patterns, repeat_sampler, overhead * 3.0, cloud_pattern);
    let thickness = cloud.r + (billow.r - 0.5) * 0.3 + (billow.g - 0.5) * 0.12;
    let cloud_light = mix(vec3f(1.9, 1.8, 1.68), vec3f(0.66, 0.71, 0.82), smoothstep(0.6, 0.95, thickness));
    light = mix(light, cloud_light, smoothstep(0.52, 0.74, thickness) * smoothstep(0.01, 0.16, direction.y) * 0.9);
    light += sun_light * (12.0 * smoothstep(0.9997, 0.9999, dot(direction, frame.sun)));

    // Two ranges of hills on the horizon.
    let bearing = normalize(direction.xz + vec2f(1e-6));
    let pixel_angle = 2.0 * frame.tan_half_height / frame.viewport.y;
    let haze = clear_sky(vec3f(direction.x, 0.0, direction.z));
    for (var range = 0; range < 2; range++) {
        let nearness = f32(range);
        let ridge = textureSampleLevel(patterns, repeat_sampler, bearing * (0.45 + 0.3 * nearness), cloud_pattern, 0.0).r;
        let height = ridge * (0.07 - 0.04 * nearness);
        let hill = mix(vec3f(0.36, 0.47, 0.62), vec3f(0.24, 0.34, 0.40), nearness);
        let covered = saturate((height - direction.y) / pixel_angle + 0.5);
        light = mix(light, mix(haze, hill, smoothstep(-0.012, 0.022, direction.y) * 0.8), covered);
    }
    return vec4f(squeeze(light), 0.0);
}
