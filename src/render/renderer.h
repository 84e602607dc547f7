// Draws a scenery into any WebGPU texture. It knows nothing of windows.
#pragma once

#include "render/crowd.h"
#include "render/frame_uniforms.h"
#include "render/picture.h"

#include <utility>

namespace spall::render {

struct Target {
    WGPUTextureView view = nullptr;
    std::uint32_t width = 0, height = 0;
};

class Renderer {
public:
    /// `format` is that of the targets. It must not be an sRGB format: the shaders encode their own output.
    static Result<Renderer> create(const Graphics& graphics, WGPUTextureFormat format);

    /// Draws with every pipeline once, so that no later frame waits for a driver's compiler.
    Status warm_up();
    /// A renderer keeps a copy of what it last drew. Call this before drawing another scenery.
    void forget_scenery() { buffers_ = {}; }
    /// `scenery` must have been arranged. `solver_poses` is a GPU world's pose buffer, on the same device.
    Status draw(const Scenery& scenery, const View& view, const Target& target, WGPUBuffer solver_poses = nullptr);
    std::vector<std::string> take_warnings() { return std::exchange(buffers_.warnings, {}); }

    /// A texture that can be drawn into and read back.
    Result<Texture> make_canvas(std::uint32_t width, std::uint32_t height) const;
    Result<Picture> read(const Texture& canvas) const;

    /// Past this many pieces, boxes are drawn as a `Crowd`, with edges that shading alone rounds.
    std::size_t crowd_size = 20000;

private:
    Renderer(const Graphics& graphics, WGPUTextureFormat format, Texture patterns);
    void resize(std::uint32_t width, std::uint32_t height);
    bool is_crowded(const Scenery& scenery) const { return scenery.pieces().pieces.size() > crowd_size; }
    void draw_batch(const Pass& pass, const SceneryBuffers::Set& set, const Batch& batch, bool bevelled) const;
    void draw_shadows(const Encoder& encoder, const Scenery& scenery, std::size_t map);
    void draw_depth(const Encoder& encoder, const Scenery& scenery);
    void draw_pieces(const Pass& pass, const Scenery& scenery, bool blended);
    void draw_scene(const Encoder& encoder, const Scenery& scenery, bool shows_ground);
    void finish(const Encoder& encoder, const Scenery& scenery, const Camera& camera, const Target& target);

    Graphics graphics_;
    WGPUTextureFormat format_;
    Pipelines pipelines_;
    SceneryBuffers buffers_;
    Crowd crowd_;
    Texture patterns_, shadow_atlas_;
    Texture samples_, depth_, light_, occlusion_;
    Buffer box_indices_;
    GrowingBuffer puffs_;
    std::array<Buffer, 4> frames_;
    std::array<BindGroup, 4> frame_groups_;
    BindGroup light_group_, depth_group_, compose_group_;
};

inline Target target_of(const Texture& canvas) { return {canvas.view.get(), canvas.def.width, canvas.def.height}; }

} // namespace spall::render
