// Things to draw, in the arrays that pieces.wgsl reads.
#pragma once

#include "render/mesh_store.h"

#include <spall/gpu.h>

#include <compare>

namespace spall::render {

inline constexpr std::uint32_t sharp_box_indices = 36, bevelled_box_indices = 132;
/// A box with sharp edges, then one with its edges and corners cut off, as the codes that pieces.wgsl turns into
/// places.
std::vector<std::uint16_t> box_indices();

/// `Piece` in pieces.wgsl.
struct DrawnPiece {
    Vec3f size{1, 1, 1};
    float seed = 0;
    Vec3f centre;
    float form = 0; ///< 1 for a box, -1 for a faceted hull, and 0 for any other mesh.
    Vec3f pattern_origin;
    float padding = 0;
    Vec3f grain;
    float edge_width = 0;
};

/// `PieceState` in pieces.wgsl.
struct PieceState {
    float load = 0, opacity = 1, highlight = 0, scale = 1;
};

/// What one draw call has in common. Sorting by it puts what is blended last.
struct BatchKey {
    Coverage coverage = Coverage::opaque;
    bool is_box = false;
    std::uint32_t look = 0;
    friend auto operator<=>(const BatchKey&, const BatchKey&) = default;
};

struct Batch {
    BatchKey key;
    std::uint32_t first = 0, count = 0; ///< Of the set's instances.
};

/// A piece, and for a mesh the first index of a run.
using Instance = std::array<std::uint32_t, 2>;
using InstancesByBatch = std::map<BatchKey, std::vector<Instance>>;

struct PieceSet {
    Vec3 origin; ///< What `poses` are measured from.
    std::vector<GpuPose> poses;
    std::vector<DrawnPiece> pieces;
    std::vector<PieceState> states;
    std::vector<Instance> instances;
    std::vector<Batch> batches;
    /// These rise with each change, so that only what has changed is sent. `revision` covers the last three arrays.
    std::uint64_t pose_revision = 1, state_revision = 1, revision = 1;

    void resize(std::size_t count) {
        poses.resize(count);
        pieces.resize(count);
        states.resize(count);
    }
    void set_pose(std::size_t index, Vec3 centre_of_mass, Quat rotation) {
        const Vec3f at = (centre_of_mass - origin).as<float>();
        const Quatf turn = rotation.as<float>();
        poses[index] = {{at.x, at.y, at.z}, 1, {turn.x, turn.y, turn.z, turn.w}};
    }
    void set_batches(const InstancesByBatch& sorted) {
        instances.clear();
        batches.clear();
        for (const auto& [key, members] : sorted) {
            batches.push_back({key, std::uint32_t(instances.size()), std::uint32_t(members.size())});
            instances.insert(instances.end(), members.begin(), members.end());
        }
        ++revision;
    }
};

} // namespace spall::render
