// What enters and leaves sensors. The back end knows them only as bodies that collide with nothing.
#include "world/world_impl.h"

namespace spall {

void World::Impl::update_sensors() {
    for (auto& [body, sensor] : state.sensors) {
        std::vector<BodyId> inside;
        for (const Slot slot : overlapping(type(body.index).collision(), motion(body.index).pose, sensor.filter.mask)) {
            if (type(slot).motion != Motion::fixed && type(slot).filter.collides_with(sensor.filter))
                inside.push_back(id(slot));
        }
        for (const BodyId other : sensor.inside) {
            if (!std::ranges::binary_search(inside, other))
                state.gathering.events.sensors.push_back({body, other, false});
        }
        for (const BodyId other : inside) {
            if (!std::ranges::binary_search(sensor.inside, other))
                state.gathering.events.sensors.push_back({body, other, true});
        }
        sensor.inside = std::move(inside);
    }
}

Result<std::vector<BodyId>> World::bodies_in(BodyId sensor) const {
    SPALL_TRY(impl_->check(sensor));
    const auto found = impl_->state.sensors.find(sensor);
    if (found == impl_->state.sensors.end()) return Error{"the body is not a sensor"};
    return filtered(found->second.inside, [&](BodyId body) { return contains(body); });
}

} // namespace spall
