// The buildings of a scene that is being played.
#pragma once

#include <spall/building_bodies.h>
#include <spall/scene.h>

namespace spall {

/// Gives bodies to as many buildings as a world holds with ease, and to each further one once something comes near.
class SceneTown {
public:
    Status add(ScenePlayer& player, const std::string& name, Town::Site site, BuildingRule rule);
    Status damage(const World& world, DamageEvent event);
    Status before_step(World& world);
    bool empty() const { return lot_count_ == 0; }

private:
    Status show_near_moving_bodies(World& world);
    Status remove(World& world, Town::Lot lot);
    std::string report(Town::Lot lot) const;

    Town town_;
    TownBodies bodies_;
    std::vector<BodyId> known_fixed_; ///< By index. Nearly all bodies are fixed, and asking about each is slow.
    Town::Lot lot_count_ = 0;
    std::size_t parts_shown_ = 0, lots_waiting_ = 0;
};

/// An action that adds a building.
std::function<Status(ScenePlayer&)> placing(std::string name, Town::Site site, BuildingRule rule = BuildingRule::exact);

Scene house_scene();
Scene town_scene();

} // namespace spall
