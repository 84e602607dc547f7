// What a character does to its body and to what it touches. The body stands by friction, wherever the walker puts it.
#include "asset/checks.h"
#include "character/walker.h"
#include "core/algebra.h"

#include <spall/vehicle.h>

namespace spall {
namespace {

/// It is on ground that is this near, unless it is leaving that at this speed.
constexpr double ground_gap = 2 * character::skin, leaving_speed = 0.3;
/// The most that legs decelerate their owner by, in m/s²: a landing peaks at some five times one's weight.
constexpr double leg_acceleration = 40;
/// Slower than this it is held, and not sliding: a step of free fall gives eight times as much.
constexpr double resting_speed = 0.02;
constexpr double fastest_walk = 1000;

Status check_character(const CharacterDef& def) {
    const Status status = first_failure(
        {check_range("radius", def.radius, 0.05, 100), check_range("height", def.height, 2.01 * def.radius, 1000),
         check_range("mass", def.mass, 1e-3, 1e9), check_range("step_height", def.step_height, 0, def.height / 2),
         check_range("max_slope", def.max_slope, 0, 1.5), check_range("strength", def.strength, 0, 1e12)});
    return status ? status : in_place("character", status.error());
}

/// Half of the force that cancels out: (Σ|F| - |ΣF|) / 2, leaving out friction.
double squeeze_of(std::span<const BodyContact> contacts) {
    const auto pressing = [](const BodyContact& contact) { return dot(contact.force, contact.normal); };
    const Vec3 net = sum_of(contacts, [&](const BodyContact& contact) { return contact.normal * pressing(contact); });
    return std::max(0.0, sum_of(contacts, pressing) - length(net)) / 2;
}

} // namespace

class Character::Move {
public:
    Move(Character& self, World& world, const BodyState& start)
        : self_(self), def_(self.def_), world_(world), walker_(world, self.body_, def_), start_(start),
          position_(start.position), velocity_(start.velocity) {}

    Result<CharacterState> run(const CharacterInput& input, std::span<const BodyContact> contacts) {
        CharacterState state{.crushing_force = squeeze_of(contacts)};
        std::optional<RayHit> ground = find_ground();
        if (!ground) ground = perch_among(contacts);
        if (ground && !self_.on_ground_) {
            state.landing_speed = std::max(0.0, velocity_of(*ground).y - velocity_.y);
            position_.y -= ground->distance;
            if (is_firm(*ground)) push_off(*ground, velocity_of(*ground));
        }
        const Vec3 before = position_, shift = Vec3{input.velocity.x, 0, input.velocity.z} * world_.dt();
        const bool jumps = ground && input.jump > 0;
        if (jumps) push_off(*ground, velocity_ + Vec3{0, input.jump, 0});
        if (shift != Vec3{}) {
            const auto progress = ground && !jumps ? walker_.walk(position_, shift) : walker_.slide(position_, shift);
            position_ = progress.position;
            if (progress.obstacle) SPALL_TRY(push(*progress.obstacle, input.velocity));
            if (ground && length(position_ - before) > 0.1 * length(shift)) {
                self_.wedged_ = false;
                ground = walker_.footing_below(position_, ground_gap);
            }
        }
        if (jumps) ground.reset();
        if (!ground) ground = glance_off();
        self_.on_ground_ = ground.has_value();

        if (position_ != start_.position) SPALL_TRY(world_.set_pose(self_.body_, {position_}));
        if (velocity_ != start_.velocity) SPALL_TRY(world_.set_velocity(self_.body_, velocity_));
        SPALL_TRY(pay_owed_impulse());
        state.position = position_ - Vec3{0, def_.height / 2, 0};
        state.velocity = velocity_ + scaled(position_ - before, {1, 0, 1}) / world_.dt();
        state.on_ground = self_.on_ground_;
        state.ground = ground.value_or(RayHit{}).body;
        state.ground_normal = ground.value_or(RayHit{}).normal;
        return state;
    }

private:
    Pose frame_of(BodyId body) const { return world_.poses({&body, 1})->front(); }

    Vec3 velocity_of(const RayHit& hit) const {
        if (!hit.body) return world_.state(hit.vehicle)->velocity;
        const BodyState state = *world_.state(hit.body);
        const Vec3 centre = Pose{state.position, state.rotation} * world_.info(hit.body)->mass.centre;
        return state.velocity + cross(state.angular_velocity, hit.point - centre);
    }

    /// Whether it can stop the character. What is loose and lighter is left to the contacts.
    bool is_firm(const RayHit& hit) const {
        if (!hit.body) return true;
        const BodyInfo info = *world_.info(hit.body);
        return info.motion != Motion::dynamic || info.mass.mass > def_.mass ||
               std::ranges::any_of(*world_.bonds(hit.body), [&](BondId bond) { return !world_.state(bond)->broken; });
    }

    /// Also what it would land on within the next step.
    std::optional<RayHit> find_ground() {
        const double reach = ground_gap + std::max(0.0, -velocity_.y) * world_.dt();
        const auto hit =
            self_.wedged_ ? walker_.cast(position_, {0, -1, 0}, reach) : walker_.footing_below(position_, reach);
        const double rising = hit ? velocity_.y - velocity_of(*hit).y : 0;
        if (hit && rising < leaving_speed && hit->distance <= ground_gap + std::max(0.0, -rising) * world_.dt())
            return hit;
        self_.wedged_ = false;
        return std::nullopt;
    }

    /// Loose rubble can hold it up where no cast finds a footing. What it then rests on most is its ground.
    std::optional<RayHit> perch_among(std::span<const BodyContact> contacts) const {
        const auto lift = [](const BodyContact& contact) { return contact.force.y; };
        if (contacts.empty() || sum_of(contacts, lift) < -0.9 * def_.mass * world_.gravity().y) return std::nullopt;
        const BodyContact& most = *std::ranges::max_element(contacts, {}, lift);
        const RayHit perch{most.other, most.point, most.normal};
        const bool is_still = length(velocity_ - velocity_of(perch)) < resting_speed;
        return is_still ? std::optional(perch) : std::nullopt;
    }

    /// Takes on a velocity, and owes the reaction to what it touches.
    void push_off(const RayHit& hit, Vec3 velocity) {
        if (hit.body != self_.owed_to_) self_.owed_impulse_ = {};
        self_.owed_impulse_ += (std::exchange(velocity_, velocity) - velocity) * def_.mass;
        self_.owed_to_ = hit.body;
        if (hit.body) self_.owed_point_ = inverse(frame_of(hit.body)) * hit.point;
        if (!is_firm(hit)) self_.owed_impulse_ = {};
    }

    Status pay_owed_impulse() {
        Vec3& owed = self_.owed_impulse_;
        if (owed == Vec3{}) return {};
        const BodyId body = self_.owed_to_;
        if (!world_.contains(body) || world_.info(body)->motion != Motion::dynamic) {
            owed = {};
            return {};
        }
        const Vec3 paid = owed * std::min(1.0, leg_acceleration * def_.mass * world_.dt() / length(owed));
        owed -= paid;
        return world_.apply_force(body, paid / world_.dt(), frame_of(body) * self_.owed_point_);
    }

    /// With no more than its strength, and only until the obstacle keeps pace.
    Status push(const RayHit& hit, Vec3 pace) {
        if (!hit.body || world_.info(hit.body)->motion != Motion::dynamic) return {};
        const Vec3 direction = -normalized(Vec3{hit.normal.x, 0, hit.normal.z});
        const double lag = dot(pace + velocity_ - velocity_of(hit), direction);
        if (lag <= 0 || def_.strength == 0) return {};
        const MassProperties mass = world_.info(hit.body)->mass;
        const Pose back = inverse(frame_of(hit.body));
        const Vec3 lever = cross(back * hit.point - mass.centre, back.rotation * direction);
        const double mobility = 1 / mass.mass + dot(lever, inverse(mass.inertia) * lever);
        return world_.apply_force(hit.body, direction * std::min(def_.strength, lag / (mobility * world_.dt())),
                                  hit.point);
    }

    /// Turns its fall along whatever is too steep to stand on, which its friction would cling to. Returns what holds
    /// it, if it is wedged.
    std::optional<RayHit> glance_off() {
        constexpr int most_surfaces = 3, rounds = 16;
        const Vec3 gain = world_.gravity() * world_.dt();
        std::vector<std::pair<RayHit, Vec3>> surfaces;
        Vec3 end = velocity_ + gain;
        for (int i = 0; i < most_surfaces && end != Vec3{}; ++i) {
            const auto hit = walker_.cast(position_, normalized(end), length(end) * world_.dt() + character::skin);
            if (!hit || !is_firm(*hit) || walker_.is_footing(position_ + normalized(end) * hit->distance, *hit)) break;
            surfaces.emplace_back(*hit, velocity_of(*hit));
            for (int round = 0; round < rounds; ++round) {
                for (const auto& [surface, velocity] : surfaces)
                    end -= surface.normal * std::min(0.0, dot(end - velocity, surface.normal));
            }
        }
        if (surfaces.empty()) return std::nullopt;
        const auto& [first, velocity] = surfaces.front();
        self_.wedged_ = surfaces.size() > 1 && length(end - velocity) < 0.1 * length(gain);
        push_off(first, self_.wedged_ ? velocity : end - gain);
        return self_.wedged_ ? std::optional(first) : std::nullopt;
    }

    Character& self_;
    const CharacterDef& def_;
    World& world_;
    character::Walker walker_;
    BodyState start_;
    Vec3 position_, velocity_;
};

Result<Character> Character::create(World& world, const CharacterDef& def) {
    SPALL_TRY(check_character(def));
    const Capsule capsule = character::capsule_of(def);
    SPALL_TRY_ASSIGN(const MassProperties unit, mass_properties(capsule, 1));
    // With the greatest friction, it stands on any edge. No strength is given, so nothing dents or pierces it.
    const Material material{
        .kind = MaterialKind::wood, .density = def.mass / unit.mass, .friction = 100, .youngs_modulus = 1e7};
    SPALL_TRY_ASSIGN(const BodyId body, world.add_body({.shape = capsule,
                                                        .position = def.position + Vec3{0, def.height / 2, 0},
                                                        .material = material,
                                                        .filter = def.filter,
                                                        .locks = {true, true, true},
                                                        .user_data = def.user_data,
                                                        .network_id = def.network_id}));
    return Character(body, def);
}

Result<Character> Character::attach(const World& world, BodyId body, const CharacterDef& def) {
    SPALL_TRY(check_character(def));
    SPALL_TRY_ASSIGN(const BodyInfo info, world.info(body));
    if (*info.shape != Shape(character::capsule_of(def)) || info.locks != RotationLocks{true, true, true})
        return Error{"the body is not that of a character with this radius and height"};
    return Character(body, def);
}

Result<CharacterState> Character::move(World& world, const CharacterInput& input) {
    SPALL_TRY(first_failure(
        {check_vector("velocity", input.velocity, fastest_walk), check_range("jump", input.jump, 0, fastest_walk)}));
    SPALL_TRY_ASSIGN(const BodyState start, world.state(body_));
    if (world.info(body_)->motion != Motion::dynamic) return Error{"a character's body must be dynamic"};
    SPALL_TRY_ASSIGN(const auto contacts, world.contacts(body_));
    return Move(*this, world, start).run(input, contacts);
}

} // namespace spall
