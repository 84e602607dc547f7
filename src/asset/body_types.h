// What equal bodies have in common, prepared once and shared.
#pragma once

#include "asset/body_motion.h"
#include "collision/collision_shape.h"

#include <spall/world.h>

#include <unordered_map>

namespace spall {

struct SharedShape {
    Shape shape;
    std::optional<Vec3> given_centre;
    MassProperties unit_mass; ///< At a density of 1. With a given centre, only that is set.
    std::shared_ptr<const CollisionShape> collision;

    friend SPALL_FIELDS_EXCEPT(SharedShape, (collision), shape, given_centre, unit_mass);
};

/// All of a body but its motion. Immutable.
struct BodyType {
    std::shared_ptr<const SharedShape> shape;
    std::shared_ptr<const Mesh> mesh;
    Material material;
    MassProperties mass;
    Vec3 grain; ///< Unit or zero.
    Motion motion = Motion::dynamic;
    double linear_damping = 0, angular_damping = 0;
    CollisionFilter filter; ///< Empty for a sensor.
    RotationLocks locks;

    bool dynamic() const { return motion == Motion::dynamic; }
    const CollisionShape& collision() const { return *shape->collision; }
    /// The longest side of its bounds.
    double size() const;
    /// Users place the shape's frame; back ends move the centre of mass.
    Pose centre_pose(const Pose& frame) const { return {frame * mass.centre, frame.rotation}; }
    Pose frame_pose(const Pose& centre) const { return {centre * -mass.centre, centre.rotation}; }

    friend bool operator==(const BodyType&, const BodyType&) = default;
    friend SPALL_FIELDS(BodyType, shape, mesh, material, mass, grain, motion, linear_damping, angular_damping, filter,
                        locks);
};

/// A body that has been checked and is ready to add.
struct BodyPlan {
    std::shared_ptr<const BodyType> type;
    BodyMotion motion;

    friend SPALL_FIELDS(BodyPlan, type, motion);
};

/// Finds values again by hash, without keeping them alive.
template <class Value> class WeakTable {
public:
    template <class Matches> std::shared_ptr<const Value> find(std::uint64_t hash, const Matches& matches) const {
        const auto entry = entries_.find(hash);
        auto value = entry == entries_.end() ? nullptr : entry->second.lock();
        return value && matches(*value) ? value : nullptr;
    }

    std::shared_ptr<const Value> keep(std::uint64_t hash, Value value) {
        if (entries_.size() >= purge_at_) {
            std::erase_if(entries_, [](const auto& entry) { return entry.second.expired(); });
            purge_at_ = 2 * entries_.size() + 64;
        }
        auto kept = std::make_shared<const Value>(std::move(value));
        entries_[hash] = kept;
        return kept;
    }

private:
    std::unordered_map<std::uint64_t, std::weak_ptr<const Value>> entries_;
    std::size_t purge_at_ = 64;
};

/// A cache, and so no part of a world's state.
class BodyPlanner {
public:
    /// Checks all of `def`.
    Result<BodyPlan> plan(const BodyDef& def);
    /// Checks it, unless an equal one is in use.
    Result<std::shared_ptr<const BodyType>> share(BodyType type);

private:
    Result<std::shared_ptr<const SharedShape>> shape_of(const BodyDef& def);
    Result<std::shared_ptr<const BodyType>> type_of(const BodyDef& def);

    WeakTable<SharedShape> shapes_;
    WeakTable<BodyType> types_;
};

Status check_velocities(Vec3 velocity, Vec3 angular_velocity);

} // namespace spall
