// Passes collisions and impacts on to the rules that judge them: destructible bodies and integrity graphs.
// The step has resolved a collision as though nothing broke. If something does, most of the impulse is given back,
// and the next step meets the loose pieces: what breaks does not also stop the ball.
#include "collision/queries.h"
#include "world/destructibles.h"
#include "world/ties.h"
#include "world/world_impl.h"

namespace spall {
namespace {

/// The share of a collision's spare energy that flings the pieces apart, in place of being given back: for a body
/// that stood in the striker's way, and for one that was itself stopped.
constexpr double scatter_if_struck = 0.1, scatter_if_stopped = 0.4;
/// A striker is carried past a body that awaits its pieces by no more than its travel in this many steps.
constexpr double longest_leap = 2;

/// How much a unit impulse along `direction` changes the speed of `point`.
double mobility(const MassProperties& mass, const Pose& pose, Vec3 point, Vec3 direction) {
    const Vec3 lever = inverse(pose.rotation) * cross(point - pose.position, direction);
    return 1 / mass.mass + dot(lever, inverse(mass.inertia) * lever);
}

/// How two bodies that have collided stand along the normal, as the step left them.
struct Approach {
    Approach(const WorldState& state, const Backend& backend, const HitEvent& hit) {
        for (std::size_t side = 0; side < 2; ++side) {
            const Slot body = (side == 0 ? hit.a : hit.b).index;
            const BodyType& type = *state.bodies[body].type;
            const BodyMotion motion = backend.motion(body);
            const Vec3 velocity = motion.velocity + cross(motion.angular_velocity, hit.point - motion.pose.position);
            closing += dot(velocity, side == 0 ? hit.normal : -hit.normal);
            if (type.dynamic()) gives[side] = mobility(type.mass, motion.pose, hit.point, hit.normal);
        }
    }
    double give() const { return gives[0] + gives[1]; }

    std::array<double, 2> gives{};
    double closing = 0;
};

/// A compound reports a hit for each of its parts that landed. This makes one of all that follow from the same pair.
HitEvent whole_collision(std::span<const HitEvent> hits) {
    HitEvent whole = hits.front();
    for (const HitEvent& hit : hits.subspan(1)) {
        if (hit.a != whole.a || hit.b != whole.b) break;
        if (hit.impulse <= 0) continue;
        whole.impulse += hit.impulse;
        const double share = hit.impulse / whole.impulse;
        whole.point += (hit.point - whole.point) * share;
        whole.speed = std::max(whole.speed, hit.speed);
        if (share > 0.5) whole.normal = hit.normal;
    }
    return whole;
}

Blow blow_at(const Pose& pose, Vec3 point, Vec3 impulse, double energy, bool from_collision) {
    return {inverse(pose) * point, inverse(pose.rotation) * impulse, energy, from_collision};
}

} // namespace

IntegrityGraph* World::Impl::integrity_of(InstanceId instance) {
    if (!instance || !state.instances[instance.index].integrity) return nullptr;
    std::shared_ptr<IntegrityGraph>& graph = state.instances[instance.index].integrity;
    if (graph.use_count() > 1) graph = std::make_shared<IntegrityGraph>(*graph);
    return graph.get();
}

double World::Impl::wear_bonds(BodyId body, double strength) {
    const BodyRecord& record = state.bodies[body.index];
    IntegrityGraph* graph = state.follower ? nullptr : integrity_of(record.instance);
    if (graph == nullptr) return 0;
    const Result<IntegrityDamage> damage = graph->hit(record.piece, std::min(strength, limits::load));
    if (!damage) return 0;
    const InstanceMembers& members = *state.instances[record.instance.index].members;
    std::vector<Slot> slots;
    for (const std::uint32_t bond : damage->broken_bonds) slots.push_back(members.bonds[bond].index);
    // Only an impulse that went into the ground can be given back without being taken from the other pieces.
    const bool grounded = damage->spare > 0 && record.type->dynamic() &&
                          search.unanchored_parts(state.bond_graph, {&body.index, 1}).empty();
    break_bonds(slots);
    return grounded ? damage->spare : 0;
}

void World::Impl::push(BodyId body, Vec3 point, Vec3 impulse) {
    if (!type(body.index).dynamic()) return;
    const BodyPush push{body.index, impulse, cross(point - backend->motion(body.index).pose.position, impulse)};
    backend->apply_impulses({&push, 1});
}

void World::Impl::give_back(const HitEvent& hit, double speed) {
    const Approach approach(state, *backend, hit);
    // A hit's impulse includes what a contact that closed late in the step has yet to deliver.
    const double delivered = hit.impulse - std::max(0.0, approach.closing) / approach.give();
    const double returned = std::min(std::max(0.0, delivered), (speed - approach.closing) / approach.give());
    push(hit.a, hit.point, hit.normal * returned);
    push(hit.b, hit.point, hit.normal * -returned);
}

bool World::Impl::let_pass(const HitEvent& hit, BodyId body, Blow& blow) {
    const Slot striker = (body == hit.a ? hit.b : hit.a).index;
    const BodyType &struck = type(body.index), &striking = type(striker);
    if (!striking.dynamic()) return true;

    // The striker has to take along the part of the body that lies in its path.
    const Vec3 along = body == hit.b ? hit.normal : -hit.normal;
    const Pose pose = backend->motion(body.index).pose;
    const Vec3 sides = extent(struck.collision().bounds), facing = absolute(inverse(pose.rotation) * along);
    const double outline = dot(facing, {sides.y * sides.z, sides.z * sides.x, sides.x * sides.y});
    const double plug = struck.mass.mass * std::min(1.0, pi / 4 * square(striking.size()) / outline);
    const double impulse = hit.speed / (1 / striking.mass.mass + 1 / plug);
    if (impulse > hit.impulse / 2) return true;
    if (is_tied(state, striker)) return false;

    const Approach approach(state, *backend, hit);
    const double exit_speed = hit.speed - impulse * approach.give();
    BodyMotion motion = backend->motion(striker);
    const Vec3 velocity =
        motion.velocity + along * ((exit_speed - approach.closing) / (approach.give() * striking.mass.mass));
    const double depth = dot(pose * centre(struck.collision().bounds) - motion.pose.position, along) +
                         dot(facing, sides) / 2 + striking.collision().reach;
    if (depth <= 0 || depth > longest_leap * state.settings.dt * dot(velocity, along)) return false;
    const Vec3 leap = velocity * (depth / dot(velocity, along));
    const Bounds start = world_bounds(striking.collision(), motion.pose);
    bool is_clear = true;
    for_bodies_near(merged(start, Bounds{start.low + leap, start.high + leap}), [&](Slot other) {
        is_clear = is_clear &&
                   (other == striker || other == body.index ||
                    !spall::sphere_sweep(type(other).collision(), backend->motion(other).pose, motion.pose.position,
                                         normalized(leap), length(leap), striking.collision().thickness / 2));
    });
    if (!is_clear) return false;

    give_back(hit, exit_speed);
    motion = backend->motion(striker);
    motion.pose.position += leap;
    backend->set_motion(striker, motion);
    note_moved();
    blow = {blow.point, normalized(blow.impulse) * impulse, std::min(blow.energy, impulse * hit.speed / 2), false};
    return true;
}

Status World::Impl::judge_collision(const HitEvent& hit) {
    const std::array bodies{hit.a, hit.b};
    const std::array directions{-hit.normal, hit.normal};
    const Approach approach(state, *backend, hit);
    if (approach.give() == 0) return {};
    const Material &first = type(hit.a.index).material, &second = type(hit.b.index).material;
    const double compliance = 1 / first.youngs_modulus + 1 / second.youngs_modulus;
    const double restitution = std::max(first.restitution, second.restitution);
    // What would stop the two if they were free. A body that is held from behind takes more, as the impulse shows.
    const double stopping = hit.speed / approach.give();
    const double energy = std::max(stopping, hit.impulse / (1 + restitution)) * hit.speed / 2;

    std::array<Blow, 2> blows;
    std::array<BodyCut, 2> cuts;
    double spare = energy, stopped_share = 0;
    for (std::size_t side = 0; side < 2; ++side) {
        const Material& material = type(bodies[side].index).material;
        blows[side] = blow_at(backend->motion(bodies[side].index).pose, hit.point, directions[side] * stopping,
                              energy / (material.youngs_modulus * compliance), true);
        Result<BodyCut> cut = strike(bodies[side], blows[side], &hit);
        if (!cut) return shatter_in_place(bodies[side], std::move(cut), blows[side]);
        cuts[side] = std::move(*cut);
        spare = std::max(0.0, spare - cuts[side].crack_area * material.fracture_energy);
        if (!cuts[side].pieces.empty()) stopped_share += approach.gives[side] / approach.give();
    }
    if (cuts[0].pieces.empty() && cuts[1].pieces.empty()) return {};

    const double scatter = scatter_if_struck + (scatter_if_stopped - scatter_if_struck) * stopped_share;
    give_back(hit, hit.speed * std::sqrt((1 - scatter) * spare / energy));
    const double flung = scatter * spare / (cuts[0].pieces.empty() || cuts[1].pieces.empty() ? 1 : 2);
    return first_failure(
        {shatter(hit.a, std::move(cuts[0]), blows[0], flung), shatter(hit.b, std::move(cuts[1]), blows[1], flung)});
}

Status World::Impl::judge_hits(std::size_t first) {
    Status outcome;
    const std::vector<HitEvent>& hits = state.gathering.events.hits;
    for (std::size_t i = first; i < hits.size(); ++i) {
        const HitEvent hit = hits[i];
        if (!state.bodies.contains(hit.a) || !state.bodies.contains(hit.b)) continue;
        const double spare_a = wear_bonds(hit.a, hit.impulse);
        const double spare_b = wear_bonds(hit.b, hit.impulse);
        if (spare_a > 0) push(hit.b, hit.point, hit.normal * -spare_a);
        if (spare_b > 0) push(hit.a, hit.point, hit.normal * spare_b);
        if (!state.bodies[hit.a.index].destructible && !state.bodies[hit.b.index].destructible) continue;
        if (i > first && hits[i - 1].a == hit.a && hits[i - 1].b == hit.b) continue;
        if (Status status = judge_collision(whole_collision(std::span(hits).subspan(i))); !status) outcome = status;
    }
    return outcome;
}

Status World::apply_impact(BodyId body, Vec3 impulse, Vec3 point) {
    Status status = first_failure({impl_->check(body), check_vector("point", point, limits::coordinate),
                                   check_vector("impulse", impulse, limits::load)});
    if (!status || impulse == Vec3{}) return status;
    impl_->wear_bonds(body, length(impulse));
    Blow blow;
    Result<BodyCut> cut = BodyCut{};
    if (impl_->state.bodies[body.index].destructible) {
        const Pose pose = impl_->backend->motion(body.index).pose;
        const double give = mobility(impl_->type(body.index).mass, pose, point, normalized(impulse));
        blow = blow_at(pose, point, impulse, length_squared(impulse) * give / 2, false);
        cut = impl_->strike(body, blow);
    }
    if (cut) impl_->push(body, point, impulse);
    return impl_->shatter_in_place(body, std::move(cut), blow);
}

} // namespace spall
