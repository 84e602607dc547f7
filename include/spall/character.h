// A character controller: an upright capsule that walks by casts, and otherwise is an ordinary body of its own mass.
// So it weighs on what it stands on, rides what moves, and never presses on anything harder than a person could.
#pragma once

#include <spall/world.h>

namespace spall {

/// Up is +y.
struct CharacterDef {
    Vec3 position; ///< Of its feet.
    double radius = 0.3, height = 1.8;
    double mass = 80;
    double step_height = 0.35; ///< It steps up and down this far, and pushes what is higher.
    double max_slope = 0.8;    ///< In radians. It slides down what is steeper.
    double strength = 400;     ///< The most that it pushes with, N.
    CollisionFilter filter;
    std::uint64_t user_data = 0;
    std::uint32_t network_id = 0;
};

struct CharacterInput {
    Vec3 velocity;   ///< At which it tries to walk, relative to its ground. The y is ignored.
    double jump = 0; ///< The speed at which it leaves the ground, if it is on it.
};

struct CharacterState {
    Vec3 position; ///< Of its feet.
    Vec3 velocity;
    bool on_ground = false;
    BodyId ground; ///< Null in the air, and on a vehicle.
    Vec3 ground_normal;
    double landing_speed = 0;  ///< Above 0 in the move in which it lands.
    double crushing_force = 0; ///< What squeezes it from opposite sides, N: the weight of a slab that lies on it.
};

/// A small value, which holds no pointer. Copy it beside a snapshot of its world.
class Character {
public:
    /// Adds its body. To remove the character, remove that.
    static Result<Character> create(World& world, const CharacterDef& def);
    /// Takes up the body that `create` made with this `def`, as after `World::resume`.
    static Result<Character> attach(const World& world, BodyId body, const CharacterDef& def);

    /// Call it once before each step. It walks at once, and falls in the step.
    Result<CharacterState> move(World& world, const CharacterInput& input);

    /// Its position is the middle of the capsule.
    BodyId body() const { return body_; }
    const CharacterDef& def() const { return def_; }

private:
    class Move;
    Character(BodyId body, const CharacterDef& def) : def_(def), body_(body) {}

    CharacterDef def_;
    BodyId body_;
    bool on_ground_ = false, wedged_ = false;
    /// Its legs spread a landing or a leap over several steps. This is the impulse that is still to be given.
    Vec3 owed_impulse_, owed_point_;
    BodyId owed_to_;
};

} // namespace spall
