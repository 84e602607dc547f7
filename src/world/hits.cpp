// Passes collisions and impacts on to the rules that judge them: destructible bodies and integrity graphs.
// The step has resolved a collision as though nothing broke. If something does, most of the impulse is given back,
// and the next step meets the loose pieces: what breaks does not also stop the ball.
#include "world/destructibles.h"
#include "world/world_impl.h"

namespace spall {
namespace {

/// The share of a collision's spare energy that flings the pieces apart, in place of being given back.
constexpr double scatter_share = 0.1;

/// How much a unit impulse along `direction` changes the speed of `point`.
double mobility(const MassProperties& mass, const Pose& pose, Vec3 point, Vec3 direction) {
    const Vec3 lever = inverse(pose.rotation) * cross(point - pose.position, direction);
    return 1 / mass.mass + dot(lever, inverse(mass.inertia) * lever);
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
    IntegrityGraph* graph = integrity_of(record.instance);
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

Status World::Impl::judge_collision(const HitEvent& hit) {
    const std::array bodies{hit.a, hit.b};
    const std::array directions{-hit.normal, hit.normal};
    double give = 0;
    double compliance = 0;
    double restitution = 0;
    for (const BodyId body : bodies) {
        const BodyType& kind = type(body.index);
        if (kind.dynamic()) give += mobility(kind.mass, backend->motion(body.index).pose, hit.point, hit.normal);
        compliance += 1 / kind.material.youngs_modulus;
        restitution = std::max(restitution, kind.material.restitution);
    }
    if (give == 0) return {};
    // What would stop the two if they were free. A body that is held from behind takes more, as the impulse shows.
    const double stopping = hit.speed / give;
    const double energy = std::max(stopping, hit.impulse / (1 + restitution)) * hit.speed / 2;

    std::array<Blow, 2> blows;
    std::array<BodyCut, 2> cuts;
    double spare = energy;
    for (std::size_t side = 0; side < 2; ++side) {
        const Material& material = type(bodies[side].index).material;
        blows[side] = blow_at(backend->motion(bodies[side].index).pose, hit.point, directions[side] * stopping,
                              energy / (material.youngs_modulus * compliance), true);
        Result<BodyCut> cut = strike(bodies[side], blows[side]);
        if (!cut) return shatter_in_place(bodies[side], std::move(cut), blows[side]);
        cuts[side] = std::move(*cut);
        spare -= cuts[side].crack_area * material.fracture_energy;
    }
    if (cuts[0].pieces.empty() && cuts[1].pieces.empty()) return {};

    const double kept = std::sqrt((1 - scatter_share) * std::max(0.0, spare) / energy);
    const double returned =
        std::max(0.0, std::min(hit.impulse - (1 - kept) * stopping, (kept + restitution) * stopping));
    for (std::size_t side = 0; side < 2; ++side) push(bodies[side], hit.point, directions[side] * -returned);
    const double flung =
        scatter_share * std::max(0.0, spare) / (cuts[0].pieces.empty() || cuts[1].pieces.empty() ? 1 : 2);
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
        if (Status status = judge_collision(hit); !status) outcome = status;
    }
    return outcome;
}

Status World::apply_impact(BodyId body, Vec3 point, Vec3 impulse) {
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
