// The records of new bodies, which wait on the host so that many go up together.
#pragma once

#include "gpu/catalogue.h"
#include "gpu/runs.h"

namespace spall::gpu {

class Arrivals {
public:
    void add(const BodySetup& setup, const Catalogue::Placement& placement);
    /// Alone, it gives a body that is there already another shape.
    void add_shape(const BodySetup& setup, const Catalogue::Placement& placement);
    std::size_t size() const { return size_; }
    bool holds(Slot slot) const { return bodies_.holds(slot); }
    /// `world_slot` is the one after the last body, which stands for the world.
    void send(Machine& machine, Slot world_slot);

private:
    std::size_t size_ = 0;
    Runs<Body> bodies_;
    Runs<GpuPose> poses_;
    Runs<Velocity> velocities_;
    Runs<Part> parts_;
    Runs<GeometryEntry> geometry_;
};

} // namespace spall::gpu
