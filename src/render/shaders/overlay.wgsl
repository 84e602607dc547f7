// Flat, textured triangles over the picture: legends and controls. Positions are in pixels.

@group(0) @binding(0) var<uniform> canvas: vec4f;
@group(0) @binding(1) var image: texture_2d<f32>;
@group(0) @binding(2) var image_sampler: sampler;

struct OverlayPoint {
    @builtin(position) pixel: vec4f,
    @location(0) uv: vec2f,
    @location(1) colour: vec4f,
}

@vertex fn place_overlay(@location(0) position: vec2f, @location(1) uv: vec2f, @location(2) colour: vec4f) -> OverlayPoint {
    return OverlayPoint(vec4f((position / canvas.xy * 2.0 - 1.0) * vec2f(1, -1), 0.0, 1.0), uv, colour);
}

@vertex fn cover_window(@builtin(vertex_index) index: u32) -> OverlayPoint {
    let uv = vec2f(f32(index & 1u), f32(index >> 1u)) * 2.0;
    return OverlayPoint(vec4f(uv.x * 2.0 - 1.0, 1.0 - uv.y * 2.0, 0.0, 1.0), uv, vec4f(1.0));
}

@fragment fn shade_overlay(in: OverlayPoint) -> @location(0) vec4f {
    let colour = in.colour * textureSample(image, image_sampler, in.uv);
    return vec4f(colour.rgb * colour.a, colour.a);
}
