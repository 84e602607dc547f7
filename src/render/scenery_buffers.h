// The GPU's copy of a scenery.
#pragma once

#include "render/pipelines.h"
#include "render/scenery.h"

#include <string>

namespace spall::render {

class SceneryBuffers {
public:
    struct Set {
        Buffer origin;
        GrowingBuffer poses, pieces, states, instances;
        std::uint64_t pose_revision = 0, state_revision = 0, revision = 0;
        WGPUBuffer drawn_poses = nullptr; ///< `poses`, or the solver's.
        BindGroup group;
    };

    /// Sends what has changed. With `solver_poses`, the pieces are drawn from that buffer and no pose is sent.
    void update(const Graphics& graphics, const Pipelines& pipelines, const Scenery& scenery, Vec3 eye,
                WGPUBuffer solver_poses);

    /// Like `set.group`, with another list of instances.
    BindGroup group_of(const Graphics& graphics, const Pipelines& pipelines, const Set& set,
                       WGPUBuffer instances) const;

    Set pieces, chips, ropes;
    std::vector<BindGroup> looks;
    std::vector<std::string> warnings; ///< About images that could not be drawn.

private:
    void update_meshes(const Graphics& graphics, const MeshStore& meshes);
    void update_set(const Graphics& graphics, const Pipelines& pipelines, Set& set, const PieceSet& source, Vec3 eye,
                    WGPUBuffer solver_poses) const;
    void add_look(const Graphics& graphics, const Pipelines& pipelines, const Look& look);
    const Texture& image(const Graphics& graphics, const Image& source, std::size_t role);

    GrowingBuffer vertices_, indices_;
    std::uint64_t mesh_layout_ = 0;
    std::size_t vertices_sent_ = 0, indices_sent_ = 0;
    /// By the image's bytes, and its place in `Look::images`.
    std::map<std::pair<const void*, std::size_t>, Texture> images_;
};

} // namespace spall::render
