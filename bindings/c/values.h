// The structs of spall_c.h, to and from their C++ counterparts.
#pragma once

#include "call.h"

namespace spall::c {

inline spall_vec3 to_c(Vec3 v) { return {v.x, v.y, v.z}; }
inline Vec3 from_c(spall_vec3 v) { return {v.x, v.y, v.z}; }
inline std::optional<Vec3> from_c(const spall_vec3* v) { return v ? std::optional(from_c(*v)) : std::nullopt; }

inline spall_pose to_c(const Pose& pose) {
    return {to_c(pose.position), {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w}};
}
inline Pose from_c(const spall_pose& pose) {
    return {from_c(pose.position), {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w}};
}

inline spall_load to_c(const Load& load, bool broken) {
    return {to_c(load.force), to_c(load.torque), to_c(load.point), load.utilisation, load.bend, broken};
}

static_assert(SPALL_ICE == int(MaterialKind::ice) && SPALL_KINEMATIC == int(Motion::kinematic));
inline std::uint32_t to_c(MaterialKind kind) { return static_cast<std::uint32_t>(kind); }

template <class AnyId> inline constexpr std::uint32_t id_kind = SPALL_NOTHING;
template <> inline constexpr std::uint32_t id_kind<BodyId> = SPALL_BODY;
template <> inline constexpr std::uint32_t id_kind<BondId> = SPALL_BOND;
template <> inline constexpr std::uint32_t id_kind<JointId> = SPALL_JOINT;
template <> inline constexpr std::uint32_t id_kind<InstanceId> = SPALL_INSTANCE;
template <> inline constexpr std::uint32_t id_kind<VehicleId> = SPALL_VEHICLE;

inline std::string_view id_kind_name(std::uint32_t kind) {
    constexpr auto names =
        std::to_array<std::string_view>({"nothing", "a body", "a bond", "a joint", "an instance", "a vehicle"});
    return names[kind < names.size() ? kind : 0];
}

template <class Tag> spall_id to_c(Id<Tag> id) {
    return id ? spall_id{id_kind<Id<Tag>>, id.index, id.generation, id.stamp} : spall_id{};
}
template <class Tag> std::vector<spall_id> to_c(const std::vector<Id<Tag>>& ids) {
    return mapped(ids, [](Id<Tag> id) { return to_c(id); });
}

template <class AnyId> AnyId id_of(spall_id id) {
    if (id.kind != id_kind<AnyId> && (id.kind != SPALL_NOTHING || id.generation != 0))
        refuse("the id is of ", id_kind_name(id.kind), ", not of ", id_kind_name(id_kind<AnyId>));
    return {id.index, id.generation, id.stamp};
}

/// Calls `use` with the id in its own type. One of no kind is a null body's.
template <class Use> auto visit_id(spall_id id, const Use& use) {
    switch (id.kind) {
    case SPALL_BOND: return use(id_of<BondId>(id));
    case SPALL_JOINT: return use(id_of<JointId>(id));
    case SPALL_INSTANCE: return use(id_of<InstanceId>(id));
    case SPALL_VEHICLE: return use(id_of<VehicleId>(id));
    default: return use(id_of<BodyId>(id));
    }
}

using HeldWorld = Held<ScenePlayer>;

/// A call that acts on a world, and returns nothing. `act` returns a Status.
template <class Act> spall_status act_on(spall_world world, const Act& act) noexcept {
    return call([&] { require(act(HeldWorld(world)->world())); });
}

spall_mesh keep_mesh(std::shared_ptr<const Mesh> mesh);
/// The mesh if there is one, and otherwise the shape's.
spall_mesh keep_mesh(const std::shared_ptr<const Mesh>& mesh, const Shape& shape);
std::shared_ptr<const Mesh> mesh_of(spall_mesh mesh);

/// `read` gives the scene, and may cut its models with the tasks that it is handed.
spall_world keep_world(const char* options, const std::function<Scene(TaskSystem*)>& read);

} // namespace spall::c
