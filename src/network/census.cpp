#include "network/census.h"

#include "core/disjoint_sets.h"

namespace spall::net {
namespace {

/// A body of which nothing more is heard stops after this many seconds.
constexpr double longest_reckoning = 0.4;

} // namespace

Name name_of(const WorldImpl& world, Slot body) {
    const BodyRecord& record = world.state.bodies[body];
    if (record.instance) return {Name::Kind::piece, record.instance.index, record.piece};
    if (record.network_id != 0) return {Name::Kind::numbered, 0, record.network_id};
    const BodyId id = world.id(body);
    return {Name::Kind::plain, body, (std::uint64_t{id.generation} << 16U) | (id.stamp >> 16U)};
}

BodyId body_named(const WorldImpl& world, const Name& name) {
    const WorldState& state = world.state;
    if (name.kind == Name::Kind::numbered) {
        const auto found = state.networked.find(name.number);
        return found == state.networked.end() ? BodyId{} : world.id(found->second);
    }
    if (name.kind == Name::Kind::plain)
        return state.bodies.used(name.slot) && name_of(world, name.slot) == name ? world.id(name.slot) : BodyId{};
    if (!state.instances.used(name.slot)) return {};
    const auto& members = state.instances[name.slot].members;
    if (!members || name.number >= members->bodies.size()) return {};
    const BodyId body = members->bodies[static_cast<std::size_t>(name.number)];
    return world.contains(body) ? body : BodyId{};
}

Census::Census(const WorldImpl& world, double least_mass)
    : world_(world), roots_(world.state.bodies.slot_count()), islands_(roots_.size()) {
    const WorldState& state = world.state;
    const BondGraph& graph = state.bond_graph;
    DisjointSets sets(roots_.size());
    std::vector<Slot> held;
    state.bonds.for_each([&](Slot bond) {
        const auto [a, b] = graph.ends(bond);
        if (!graph.intact(bond) || (graph.anchor(a) && graph.anchor(b))) return;
        if (graph.anchor(a) || graph.anchor(b)) return held.push_back(graph.anchor(a) ? b : a);
        sets.join(a, b);
    });
    state.bodies.for_each([&](Slot body) {
        const BodyRecord& record = state.bodies[body];
        Island& island = islands_[roots_[body] = sets.root(body)];
        const double mass = record.type->mass.mass,
                     most = island.leader == no_slot ? -1 : world.type(island.leader).mass.mass;
        if (mass > most || (mass == most && name_of(world, body) < name_of(world, island.leader))) island.leader = body;
        island.mass += mass;
        island.streamed = island.streamed || (record.type->dynamic() && island.mass >= least_mass) ||
                          (is_numbered_by_user(record) && record.type->motion != Motion::fixed);
    });
    for (const Slot body : held) islands_[roots_[body]].anchored = islands_[roots_[body]].streamed = true;
}

std::optional<Pose> Census::unbent_pose(Slot body, const Pose& leader_pose) const {
    const BodyRecord &own = world_.state.bodies[body], &lead = world_.state.bodies[leader(body)];
    if (!own.instance) return std::nullopt;
    const std::vector<BodyPlan>& built = world_.state.instances[own.instance.index].blueprint->bodies;
    if (is_anchored(body)) return built[own.piece].motion.pose;
    if (body == leader(body) || lead.instance != own.instance) return std::nullopt;
    return leader_pose * (inverse(built[lead.piece].motion.pose) * built[own.piece].motion.pose);
}

Pose reckoned(const Sample& sample, double seconds, Vec3 gravity) {
    const auto& [pose, velocity, spin] = sample.motion;
    const double time = std::clamp(seconds, 0.0, longest_reckoning);
    return {pose.position + (velocity + gravity * (sample.falling ? time / 2 : 0)) * time,
            spin == Vec3{} ? pose.rotation : from_rotation_vector(spin * time) * pose.rotation};
}

std::pair<Vec3, double> scatter_of(const std::vector<Vec3>& velocities) {
    const Vec3 mean = mean_of(velocities);
    const double squares = sum_of(velocities, [&](Vec3 velocity) { return length_squared(velocity - mean); });
    return {mean, std::sqrt(squares / double(velocities.size()))};
}

double mismatch(const Pose& a, const Pose& b, double reach) {
    const Quat turn = a.rotation * inverse(b.rotation);
    return length(a.position - b.position) + 2 * length(Vec3{turn.x, turn.y, turn.z}) * reach;
}

} // namespace spall::net
