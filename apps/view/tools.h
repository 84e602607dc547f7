// What the pointer does to the world.
#pragma once

#include "view/session.h"

namespace spall::app {

enum class Tool : std::uint8_t { shoot, explode, grab, cut, remove, inspect, rifle, charge, quake };
inline constexpr std::array<const char*, 9> tool_names{"Shoot",   "Explode", "Grab",   "Cut bond", "Remove",
                                                       "Inspect", "Rifle",   "Charge", "Quake"};

/// The velocity that carries a ball through `offset` at `speed`, by the flatter arc.
/// It throws harder at a point that is out of reach.
Vec3 aimed_velocity(Vec3 offset, double speed, Vec3 gravity);

class Tools {
public:
    explicit Tools(Session& session) : session_(session) {}

    /// Call it every frame, with the ray under the pointer, or without one when that is over the controls.
    void point(std::optional<Ray> ray);
    /// Returns whether it took hold of something, so that the drag is the tool's and not the camera's.
    bool press(const Ray& ray);
    void release() { hold_.reset(); }
    void click(const Ray& ray);
    /// Pulls on what is held. Call it before each step.
    void pull();

    /// Where the bond lies that a click would cut.
    std::optional<Vec3> bond_under_pointer() const { return bond_under_pointer_; }
    /// From the held point to where it is wanted.
    std::optional<std::array<Vec3, 2>> tether() const;

    Tool tool = Tool::shoot;
    ProjectileDef ball; ///< Its radius and material.
    double ball_speed = 55;
    double blast_impulse = 0;
    /// In a scene with buildings, a blast is an event of their own damage rule: metres, and its units of energy.
    double damage_radius = 3, damage_energy = 1500;
    ShotDef round; ///< Its mass and calibre.
    double round_speed = length(round.velocity);
    double tnt = 1;
    double quake_g = 0.6;
    BodyId inspected;

private:
    struct Hold {
        BodyId body;
        Vec3 local_point, wanted;
        double distance = 0;
        double mass = 0; ///< Of all that is bonded to it, as far as that is counted.
        std::size_t broken_bonds = SIZE_MAX;
    };

    void suit_to_scene();
    std::optional<RayHit> pick(Ray ray) const;
    std::optional<BondId> nearest_bond(const RayHit& hit) const;
    void shoot(const Ray& ray, const std::optional<RayHit>& hit);
    Status damage_buildings(Vec3 point);
    void explode(const RayHit& hit);
    void announce_blast(Vec3 position, double size, double impulse);
    void fire_rifle(const Ray& ray);
    void set_off_charge(const RayHit& hit);
    void start_quake();

    Session& session_;
    std::optional<Hold> hold_;
    std::optional<Vec3> bond_under_pointer_;
    std::uint64_t blasts_ = 0;
    int scene_seen_ = 0, world_seen_ = 0;
};

} // namespace spall::app
