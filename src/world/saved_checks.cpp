// What a world takes for granted about its state, checked for one that was read from a save.
#include "world/saved_types.h"

namespace spall {
namespace {

constexpr double furthest = 1e15;
constexpr int most_pieces = 100000;

Status require(bool holds, const char* otherwise) { return holds ? Status{} : Error{otherwise}; }

bool is_sound(const WorldState& state, const InstanceRecord& record) {
    if (!record.blueprint || !record.members) return !record.blueprint && !record.members && !record.integrity;
    const std::vector<BondId>& bonds = record.members->bonds;
    return record.members->bodies.size() == record.blueprint->bodies.size() &&
           bonds.size() == record.blueprint->bonds.size() &&
           std::ranges::all_of(bonds, [&](BondId bond) { return bond.index < state.bonds.slot_count(); }) &&
           (!record.integrity || record.integrity->wear().size() == bonds.size()) &&
           (!record.blueprint->integrity || record.blueprint->integrity->wear().size() == bonds.size());
}

/// Whether it belongs to no instance, or stands at `index` in the `list` of the one that it names.
template <class Handle>
bool is_member(const WorldState& state, InstanceId instance, std::vector<Handle> InstanceMembers::* list,
               std::uint32_t index, Handle id) {
    if (!instance) return true;
    if (!state.instances.contains(instance) || !state.instances[instance.index].members) return false;
    const std::vector<Handle>& members = (*state.instances[instance.index].members).*list;
    return index < members.size() && members[index] == id;
}

bool is_sound(const WorldState& state, const JointSetup& joint) {
    const auto is_dynamic = [&](Slot body) {
        return body != no_slot && (state.bodies[body].type->dynamic() || state.bodies[body].held);
    };
    const JointLaw& law = joint.law;
    return state.bodies.used(joint.a) && (joint.b == no_slot || state.bodies.used(joint.b)) && joint.a != joint.b &&
           (is_dynamic(joint.a) || is_dynamic(joint.b)) && law.lower <= law.upper && law.motor.max_force >= 0 &&
           law.swing >= 0 && std::isfinite(law.motor.target.value_or(0)) && law.stiffness >= 0 && law.damping >= 0;
}

template <class Pool, class IsSound> bool all_sound(const Pool& pool, const IsSound& is_sound) {
    return std::ranges::all_of(pool.ids(), [&](auto id) { return is_sound(pool[id.index], id); });
}

Status check_records(const WorldState& state) {
    if (!state.bodies.is_sound() || !state.bonds.is_sound() || !state.joints.is_sound() ||
        !state.instances.is_sound() || !state.vehicles.is_sound()) {
        return Error{"its free slots do not add up"};
    }
    const auto instance = [&](const InstanceRecord& record, InstanceId) { return is_sound(state, record); };
    const auto body = [&](const BodyRecord& record, BodyId id) {
        const bool is_kinematic = record.type && record.type->motion == Motion::kinematic;
        if (record.held ? !is_kinematic : record.held_destructible != nullptr) return false;
        return record.type && is_member(state, record.instance, &InstanceMembers::bodies, record.piece, id) &&
               ((!record.destructible && !record.holes) || record.type->collision().kind == ShapeKind::convex_parts);
    };
    const auto bond = [&](const BondRecord& record, BondId id) {
        return (record.plan || record.instance) &&
               is_member(state, record.instance, &InstanceMembers::bonds, record.index, id);
    };
    const auto joint = [&](const JointRecord& record, JointId id) {
        return record.setup.slot == id.index && is_sound(state, record.setup);
    };
    if (!all_sound(state.instances, instance)) return Error{"an instance does not fit its asset"};
    if (!all_sound(state.bodies, body)) return Error{"a body does not fit its type or its instance"};
    if (!all_sound(state.bonds, bond)) return Error{"a bond does not fit its instance"};
    const auto vehicle = [](const VehicleRecord& record, VehicleId) { return record.vehicle != nullptr; };
    if (!all_sound(state.vehicles, vehicle)) return Error{"a vehicle is missing"};
    return require(all_sound(state.joints, joint), "a joint does not fit its bodies");
}

Status check_queues(const WorldState& state) {
    std::set<InstanceId> awaited;
    for (const ArrivingInstance& arriving : state.arriving) {
        const Blueprint& begun = arriving.blueprint;
        const bool fits = state.instances.contains(arriving.id) && !state.instances[arriving.id.index].members &&
                          awaited.insert(arriving.id).second && arriving.asset &&
                          begun.bodies.size() <= arriving.asset->pieces.size() &&
                          begun.bonds.size() <= arriving.asset->bonds.size() &&
                          (!begun.integrity || begun.integrity->wear().size() == arriving.asset->bonds.size());
        if (!fits) return Error{"an arriving instance does not fit its asset"};
    }
    for (const PendingCut& cut : state.cuts) {
        if (!cut.job || (state.bodies.contains(cut.body) && !state.bodies[cut.body.index].destructible)) {
            return Error{"a pending cut does not fit its body"};
        }
    }
    for (const damage::Pulse& pulse : state.pulses) {
        SPALL_TRY(first_failure({check_vector("a blast's impulse", pulse.impulse, 1e30),
                                 check_vector("a blast's angular impulse", pulse.angular_impulse, 1e40),
                                 check_vector("a blast's centre of pressure", pulse.point, furthest),
                                 check_range("a blast's energy", pulse.energy.value_or(0), 0, 1e300),
                                 check_range("a blast's duration", pulse.duration, 0, 1e9),
                                 check_range("a blast's elapsed time", pulse.elapsed, 0, pulse.duration)}));
    }
    for (const VehicleBlast& blast : state.vehicle_blasts) SPALL_TRY(damage::check_explosion(blast.def));
    for (const Quake& quake : state.quakes)
        SPALL_TRY(quake.motion ? check_ground_motion(*quake.motion) : Error{"a quake has no record"});
    for (const auto& [body, sensor] : state.sensors) {
        if (!state.bodies.contains(body) || !std::ranges::is_sorted(sensor.inside))
            return Error{"a sensor does not fit its body"};
    }
    std::set<BodyId> queued;
    for (const DebrisRecord& debris : state.debris) {
        if (!state.bodies.contains(debris.body)) continue;
        if (!state.bodies[debris.body.index].debris || !queued.insert(debris.body).second) {
            return Error{"the debris does not add up"};
        }
    }
    return {};
}

} // namespace

void transfer(Archive& archive, std::shared_ptr<const BondGeometry>& geometry) {
    BondGeometry value = geometry ? *geometry : BondGeometry{};
    transfer(archive, value);
    if (!archive.reading()) return;
    archive.allocate(sizeof(value));
    geometry = std::make_shared<const BondGeometry>(value);
}

void transfer(Archive& archive, std::shared_ptr<BackgroundCut>& cut) {
    CutOrder order = cut ? cut->order() : CutOrder{};
    transfer(archive, order);
    if (!archive.reading()) return;
    if (!order.type || !order.mesh || order.def.pieces > most_pieces) return archive.fail("a cut's order is not whole");
    cut = std::make_shared<BackgroundCut>(std::move(order));
}

Status check_effort(double effort) { return check_range("effort", effort, 0.1, 100); }

Status check_settings(const WorldState& state) {
    const StepSettings& settings = state.settings;
    return first_failure({check_vector("gravity", settings.gravity, limits::acceleration),
                          check_range("dt", settings.dt, 1e-7, 1), check_effort(settings.effort),
                          check_range("unspent_time", state.unspent_time, 0, 2 * settings.dt),
                          check_range("max_projectiles", double(state.max_projectiles), 1, double(limits::bodies)),
                          check_debris(state.debris_def), check_budget(state.budget)});
}

Status check_motion(const BodyMotion& motion) { return check_vector("position", motion.pose.position, furthest); }

Status check_loaded(SharedShape& shape) {
    SPALL_TRY(check_vector("centre", shape.unit_mass.centre, limits::coordinate));
    SPALL_TRY_ASSIGN(auto collision, prepare_shape(shape.shape, shape.unit_mass.centre));
    shape.collision = std::move(collision);
    return {};
}

Status check_loaded(BodyType& type) {
    if (!type.shape) return Error{"a body has no shape"};
    const bool may_move = type.collision().kind == ShapeKind::convex_parts;
    return first_failure({require(may_move || type.motion == Motion::fixed, "a plane or a triangle mesh is not fixed"),
                          type.dynamic() ? check_mass(type.mass) : Status{},
                          check_range("linear_damping", type.linear_damping, 0, 1e6),
                          check_range("angular_damping", type.angular_damping, 0, 1e6)});
}

Status check_loaded(BodyPlan& plan) { return plan.type ? check_motion(plan.motion) : Error{"a piece has no type"}; }

Status check_loaded(BondPlan& plan) {
    if (!plan.geometry) return Error{"a bond has no geometry"};
    const BondLaw& law = plan.geometry->law;
    const auto is_stiffness = [](double value) { return value >= 0 && value < unlimited; };
    return first_failure(
        {require(std::ranges::all_of(law.stiffness, is_stiffness) && std::ranges::min(law.capacity) >= 0,
                 "a bond's stiffness or strength is out of range"),
         check_range("friction", law.friction, 0, 100), check_range("half_y", law.half_y, 0, furthest),
         check_range("half_z", law.half_z, 0, furthest), check_range("crack_energy", law.crack_energy, 0, unlimited),
         check_vector("frame_a", plan.geometry->frame_a.position, furthest),
         check_vector("frame_b", plan.geometry->frame_b.position, furthest)});
}

Status check_loaded(Blueprint& blueprint) {
    const auto joins_two = [&](const BondPlan& bond) {
        return bond.a != bond.b && std::max(bond.a, bond.b) < blueprint.bodies.size();
    };
    share_geometries(blueprint.bonds);
    return require(std::ranges::all_of(blueprint.bonds, joins_two), "a bond names a missing piece");
}

Status check_loaded(Flaws& flaws) { return check_flaws(flaws); }

Status check_loaded(Destructible& destructible) {
    const Specimen& specimen = destructible.specimen;
    return first_failure(
        {require(destructible.mesh != nullptr, "a destructible body has no mesh"),
         check_range("max_pieces", destructible.def.max_pieces, 2, most_pieces),
         check_range("depth", destructible.def.depth, 1, 16),
         check_range("smallest_piece", destructible.def.smallest_piece, 0, limits::coordinate),
         check_range("absorbed", destructible.absorbed, 0, unlimited), check_positive("volume", specimen.volume, 1e30),
         check_positive("size", specimen.size, furthest), check_positive("thickness", specimen.thickness, 1e30)});
}

Status check_loaded(Blow& blow) {
    return first_failure({check_vector("point", blow.point, furthest), check_range("energy", blow.energy, 0, 1e300),
                          check_range("cells", blow.cells, 0, most_pieces)});
}

Status check_loaded(WorldState& state) {
    SPALL_TRY(check_settings(state));
    SPALL_TRY(check_records(state));
    return check_queues(state);
}

} // namespace spall
