#include "render/rope_links.h"

#include "core/elementary.h"
#include "looks/ropes.h"

namespace spall::render {
namespace {

/// From -1 to 1 along y, and open at its ends, so that it fills one run of indices.
Mesh unit_tube() {
    constexpr std::uint32_t sides = run_length / 6;
    Mesh mesh{.appearance = rope_appearance()};
    for (std::uint32_t side = 0; side < sides; ++side) {
        const Vec3 outwards{portable::sin(2 * pi * side / sides), 0, portable::cos(2 * pi * side / sides)};
        for (const double y : {-1.0, 1.0}) {
            mesh.positions.push_back(outwards + Vec3{0, y, 0});
            mesh.normals.push_back(outwards.as<float>());
        }
        const std::uint32_t own = 2 * side, next = 2 * ((side + 1) % sides);
        mesh.triangles.insert(mesh.triangles.end(), {{{own, next, next + 1}}, {{own, next + 1, own + 1}}});
    }
    return mesh;
}

} // namespace

void RopeLinks::follow(const World& world, const std::function<Pose(BodyId)>& pose_of) {
    links_.clear();
    for (const JointId joint : world.joints()) {
        const JointState state = *world.state(joint);
        const std::optional<RopeShape> rope = rope_of(state.law);
        if (!rope || state.broken) continue;
        const Vec3 a = pose_of(state.a) * state.anchor_a,
                   b = state.b ? pose_of(state.b) * state.anchor_b : state.anchor_b;
        const auto points =
            rope->points(a, b, world.gravity(), bool(world.ground()), rope->is_taut(a, b) ? 1 : slack_links);
        for (std::size_t i = 1; i < points.size(); ++i) {
            if (points[i - 1] != points[i]) links_.push_back({points[i - 1], points[i], rope->radius()});
        }
    }
}

void RopeLinks::arrange(MeshStore& meshes, Looks& looks) {
    if (links_.empty() && set_.batches.empty()) return;
    if (!tube_) tube_ = meshes.add(unit_tube(), materials::steel, looks);
    set_.resize(links_.size());
    if (!links_.empty()) set_.origin = links_.front().from;
    InstancesByBatch sorted;
    for (std::uint32_t i = 0; i < links_.size(); ++i) {
        const auto& [from, to, radius] = links_[i];
        set_.set_pose(i, (from + to) * 0.5, rotation_between({0, 1, 0}, normalized(to - from)));
        // Links overlap, which closes their bends.
        set_.pieces[i] = {.size = Vec3{radius, (length(to - from) + radius) / 2, radius}.as<float>()};
        sorted[{.look = tube_->parts[0].look}].push_back({i, tube_->first_index});
    }
    set_.set_batches(sorted);
    ++set_.pose_revision;
    ++set_.state_revision;
}

} // namespace spall::render
