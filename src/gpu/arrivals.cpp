#include "gpu/arrivals.h"

#include <utility>

namespace spall::gpu {

void Arrivals::add(const BodySetup& setup, const Catalogue::Placement& placement) {
    bodies_.put(setup.slot, body_record(setup));
    poses_.put(setup.slot, pose_record(setup.motion.pose));
    velocities_.put(setup.slot, velocity_record(setup.kind == Motion::fixed ? BodyMotion{} : setup.motion));
    add_shape(setup, placement);
}

void Arrivals::add_shape(const BodySetup& setup, const Catalogue::Placement& placement) {
    Word index = placement.first_part;
    for (Part part : placement.parts) {
        part.body = setup.slot;
        part.geometry += placement.first_geometry;
        part.group = setup.filter.group;
        part.mask = setup.filter.mask;
        parts_.put(index++, part);
    }
    geometry_.put(placement.first_geometry, placement.geometry);
    ++size_;
}

void Arrivals::send(Machine& machine, Slot world_slot) {
    if (std::exchange(size_, 0) == 0) return;
    bodies_.put(world_slot, Body{.island = world_slot, .clan = world_slot});
    poses_.put(world_slot, GpuPose{{}, 0, {0, 0, 0, 1}});
    velocities_.put(world_slot, Velocity{});
    bodies_.send(machine, Store::bodies);
    poses_.send(machine, Store::poses);
    velocities_.send(machine, Store::velocities);
    parts_.send(machine, Store::parts);
    geometry_.send(machine, Store::geometry);
}

} // namespace spall::gpu
