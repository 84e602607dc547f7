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

@fragment fn shade_overlay(in: OverlayPoint) -> @location(0) vec4f {
    let colour = in.colour * textureSample(image, image_sampler, in.uv);
    return vec4f(colour.rgb * colour.a, colour.a);
}
