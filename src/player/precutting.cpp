#include "player/precutting.h"

#include "asset/convex_region.h"
#include "damage/blow_rule.h"
#include "player/player_state.h"
#include "world/world_impl.h"

namespace spall {
namespace {

/// It has all the energy that its cracks need, and moves nothing. A pane's web runs straight through it.
Blow gentle_blow(const BodyType& type, const Destructible& record, Vec3 point) {
    const Bounds bounds = bounds_around(record.mesh->positions);
    const double count = record.specimen.piece_count(unlimited, std::max(record.def.smallest_piece, 1e-6));
    Blow blow{.point = highest(bounds.low, lowest(bounds.high, point)) - type.mass.centre,
              .energy = unlimited,
              .from_collision = true,
              .cells = static_cast<int>(std::clamp(count, 2.0, double(record.def.max_pieces)))};
    blow.impulse[largest_axis(-extent(bounds))] = 1e-6 * type.mass.mass;
    return blow;
}

std::vector<BodyId> base_of(const World& world, const std::vector<BodyId>& pieces, double size) {
    const auto bottom = [&](BodyId piece) {
        const BodyState state = *world.state(piece);
        return state.position.y + lowest_y(*world.info(piece)->shape, state.rotation);
    };
    const double base = range_of(pieces, bottom).first + 0.02 * size;
    return filtered(pieces, [&](BodyId piece) { return bottom(piece) <= base; });
}

} // namespace

std::uint64_t seed_of(const World& world, BodyId destructible) {
    return WorldAccess::of(world).destructible(destructible.index)->seed;
}

std::vector<BodyId> shards_of(const World& world, std::uint64_t seed) {
    return filtered(world.bodies(), [&](BodyId body) {
        const BodyRecord& record = WorldAccess::of(world).state.bodies[body.index];
        return record.shard && record.blows && record.blows->front().seed == seed;
    });
}

void precut(PlayerState& state, BodyId destructible, Vec3 point) {
    World& world = state.world;
    WorldAccess::Impl& impl = WorldAccess::of(world);
    const BodyInfo info = *world.info(destructible);
    require(world.release({&destructible, 1}));
    const std::shared_ptr<const Destructible> record = impl.destructible(destructible.index);
    const BodyType type = impl.type(destructible.index);
    Blow blow = gentle_blow(type, *record, inverse(type.frame_pose(impl.motion(destructible.index).pose)) * point);
    BodyCut cut = value_of(damage::strike_at_once(impl, destructible, blow));
    std::vector<BodyId> pieces{destructible};
    if (!cut.pieces.empty()) {
        blow.energy = cut.crack_area * type.material.fracture_energy;
        require(impl.emit(damage::launched(impl, destructible, std::move(cut), blow, 0)));
        pieces = shards_of(world, record->seed);
        value_of(world.auto_bond(pieces));
        if (info.motion == Motion::fixed) require(world.hold(base_of(world, pieces, type.size())));
    }
    const bool is_animated = std::ranges::any_of(state.followers, [&](const Follower& follower) {
        return !follower.is_instance && state.bodies[follower.index] == destructible;
    });
    if (info.held && !is_animated) require(world.hold(pieces));
}

} // namespace spall
