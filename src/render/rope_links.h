// A world's ropes and rods, as copies of one tube.
#pragma once

#include "render/piece_set.h"

#include <spall/world.h>

#include <functional>

namespace spall::render {

class RopeLinks {
public:
    /// `pose_of` says where a body is drawn.
    void follow(const World& world, const std::function<Pose(BodyId)>& pose_of);
    void clear() { links_.clear(); }
    void arrange(MeshStore& meshes, Looks& looks);

    const PieceSet& set() const { return set_; }

private:
    struct Link {
        Vec3 from, to;
        double radius = 0;
    };

    std::vector<Link> links_;
    std::shared_ptr<const StoredMesh> tube_; ///< Null until there is a rope.
    PieceSet set_;
};

} // namespace spall::render
