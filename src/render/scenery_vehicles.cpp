// Vehicles' skins are drawn as pieces, in slots after those of the bodies.
#include "render/scenery.h"

#include <spall/vehicle.h>

namespace spall::render {

void Scenery::drop_skins_from(std::size_t count) {
    if (count >= skins_.size()) return;
    slots_.resize(body_slots() + count);
    set_.resize(slots_.size());
    skins_.resize(count);
    batches_are_stale_ = true;
}

void Scenery::follow_vehicles(const World& world) {
    static const Shape no_shape = Hull{};
    const std::size_t first = body_slots();
    std::vector<DrawnSkin> skins;
    for (const VehicleId vehicle : world.vehicles()) {
        const auto found = world.skins(vehicle);
        for (const VehicleSkin& skin : *found) {
            const auto index = static_cast<std::uint32_t>(first + skins.size());
            if (slots_.empty()) set_.origin = skin.pose.position;
            if (index >= slots_.size() || slots_[index].source != skin.mesh)
                put(index, {.shape = &no_shape, .material = &materials::steel, .mesh = skin.mesh}, skin.pose);
            const auto known = std::ranges::find_if(
                skins_, [&](const DrawnSkin& old) { return old.vehicle == vehicle && old.part == skin.part; });
            skins.push_back({vehicle, skin.part, skin.pose, known != skins_.end() ? known->remembered : std::nullopt});
        }
    }
    skins_.resize(slots_.size() - first);
    drop_skins_from(skins.size());
    skins_ = std::move(skins);
}

void Scenery::pose_skins(double share) {
    for (std::size_t i = 0; i < skins_.size(); ++i) {
        const DrawnSkin& skin = skins_[i];
        const Pose pose = share < 1 && skin.remembered ? interpolate(*skin.remembered, skin.pose, share) : skin.pose;
        set_.set_pose(body_slots() + i, pose.position, pose.rotation);
    }
}

} // namespace spall::render
