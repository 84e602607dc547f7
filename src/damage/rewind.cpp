#include "damage/rewind.h"

#include "collision/queries.h"
#include "core/lists.h"
#include "damage/collision_response.h"
#include "geometry/mass_properties.h"

namespace spall::damage {
namespace {

/// A body that is this near to a struck one, in metres, may have backed it.
constexpr double backing_gap = 0.01;

Vec3 velocity_at(const BodyMotion& motion, Vec3 point) {
    return motion.velocity + cross(motion.angular_velocity, point - motion.pose.position);
}

Slot other_of(const Touch& touch, Slot body) { return touch.bodies[touch.bodies[0] == body ? 1 : 0]; }

/// A GPU lists them in no order, so ties are broken by what they are.
bool comes_before(const Touch& a, const Touch& b) {
    const auto key = [](const Touch& touch) {
        return std::array<double, 6>{touch.order,   double(touch.bodies[0]), double(touch.bodies[1]),
                                     touch.point.x, touch.point.y,           touch.point.z};
    };
    return key(a) < key(b);
}

bool is_there(const Target& target, Slot body) { return target.contains(target.id(body)); }

/// The bodies of the free islands that hold some of `bodies`, and whether that is all of those.
std::pair<std::vector<Slot>, bool> are_free(Target& target, std::vector<Slot> bodies) {
    sort_unique(bodies);
    std::vector<Slot> free;
    for (const PartSearch::Part& part :
         target.free_islands(filtered(bodies, [&](Slot body) { return target.type(body).dynamic(); })))
        free.insert(free.end(), part.begin(), part.end());
    sort_unique(free);
    return {free, std::ranges::includes(free, bodies)};
}

} // namespace

Clump::Clump(const Target& target, std::span<const Slot> pieces) {
    const auto masses = mapped(pieces, [&](Slot piece) {
        const BodyType& type = target.type(piece);
        return transformed(type.mass, type.frame_pose(target.motion(piece).pose));
    });
    mass = combined(masses);
    Vec3 angular_momentum;
    for (std::size_t i = 0; i < pieces.size(); ++i) {
        const BodyMotion own = target.motion(pieces[i]);
        velocity += own.velocity * (masses[i].mass / mass.mass);
        angular_momentum += masses[i].inertia * own.angular_velocity +
                            cross(masses[i].centre - mass.centre, own.velocity * masses[i].mass);
    }
    spin = inverse(mass.inertia) * angular_momentum;
}

struct Touches::Side {
    Side(const Target& target, const Slot& body, const BodyMotion& touching)
        : bodies(&body, 1), mass(target.type(body).mass), before(touching), after(target.motion(body)),
          is_free(is_loose(target, body)) {}

    double mobility(Vec3 point, Vec3 normal) const {
        return is_free ? inverse_effective_mass(mass, before.pose, point, normal) : 0;
    }
    /// As seen from what moves at `rest`.
    double energy(Vec3 rest) const {
        const Vec3 spin = inverse(before.pose.rotation) * before.angular_velocity;
        return is_free ? (mass.mass * length_squared(before.velocity - rest) + dot(spin, mass.inertia * spin)) / 2 : 0;
    }
    void push(Vec3 point, Vec3 impulse) {
        if (!is_free) return;
        before.velocity += impulse / mass.mass;
        before.angular_velocity +=
            inverse(rotated(mass.inertia, before.pose.rotation)) * cross(point - before.pose.position, impulse);
    }

    std::span<const Slot> bodies;
    MassProperties mass; ///< In the axes of `before`.
    BodyMotion before, after;
    bool is_free;
};

Touches::Touches(std::span<const Touch> touches) : touches_(touches) {
    for (std::size_t i = 0; i < touches.size(); ++i) {
        for (const Slot body : touches[i].bodies) keys_.push_back(std::uint64_t{body} << 32U | i);
    }
    sort_unique(keys_);
}

std::span<const std::uint64_t> Touches::of(Slot body) const {
    return std::ranges::equal_range(keys_, body, {}, [](std::uint64_t key) { return Slot(key >> 32U); });
}

std::optional<Touch> Touches::first(const Target& target, Slot a, std::span<const Slot> pieces) const {
    const auto first_of = [&](Slot body, std::span<const Slot> wanted) -> const Touch* {
        const Touch* earliest = nullptr;
        for (const std::uint64_t key : of(body)) {
            const Slot other = other_of(at(key), body);
            // What cannot move has no blow to go on giving.
            const bool counts =
                std::ranges::binary_search(wanted, other) || !is_there(target, other) || is_loose(target, other);
            if (counts && (earliest == nullptr || comes_before(at(key), *earliest))) earliest = &at(key);
        }
        const bool is_wanted = earliest != nullptr && std::ranges::binary_search(wanted, other_of(*earliest, body));
        return is_wanted && !is_rewound(body) ? earliest : nullptr;
    };
    const Touch* found = first_of(a, pieces);
    if (found == nullptr || first_of(other_of(*found, a), {&a, 1}) == nullptr) return std::nullopt;
    Touch touch = *found;
    if (touch.bodies[0] != a) {
        std::swap(touch.bodies[0], touch.bodies[1]);
        std::swap(touch.motions[0], touch.motions[1]);
        touch.normal = -touch.normal;
    }
    return touch;
}

/// With themselves. A resting contact makes no touch, so those that are near count too.
std::vector<Slot> Touches::bodies_met_by(const Target& target, std::span<const Slot> bodies) const {
    std::vector<Slot> met(bodies.begin(), bodies.end());
    Bounds bounds;
    for (const Slot body : bodies) {
        if (!target.type(body).dynamic()) continue;
        bounds = merged(bounds, world_bounds(target.type(body).collision(), target.motion(body).pose));
        for (const std::uint64_t key : of(body)) met.push_back(other_of(at(key), body));
    }
    if (bounds != Bounds{}) {
        for (const Slot body : target.bodies_near(grown(bounds, backing_gap))) met.push_back(body);
    }
    return filtered(met, [&](Slot body) { return is_there(target, body); });
}

bool Touches::is_backed(Target& target, Slot body) const {
    return !are_free(target, bodies_met_by(target, {&body, 1})).second;
}

Vec3 Touches::passed_on(Target& target, const std::array<Side, 2>& sides, Vec3 lost, Vec3 rest) const {
    std::vector<Slot> met = bodies_met_by(target, sides[0].bodies);
    for (const Slot body : bodies_met_by(target, sides[1].bodies)) met.push_back(body);
    const auto [free, all] = are_free(target, std::move(met));
    if (all && sides[0].is_free && sides[1].is_free) return lost;
    Vec3 momentum;
    for (const Slot body : free) {
        if (!is_rewound(body)) momentum += (target.motion(body).velocity - rest) * target.type(body).mass.mass;
    }
    return normalized(momentum) * std::clamp(dot(lost, normalized(momentum)), 0.0, length(momentum));
}

void Touches::share_out(Target& target, const Touch& touch, Remainder left, std::array<Side, 2>& sides) {
    const auto restitution = [&](std::size_t side) { return target.type(touch.bodies[side]).material.restitution; };
    // Keeping this share of all that the step did to them, with its friction and its backing, dissipates 1 - kept² of
    // the collision's energy.
    const double share = (1 - left.kept) / (1 + std::max(restitution(0), restitution(1)));
    const auto loss = [](const Side& side) {
        return side.is_free ? (side.before.velocity - side.after.velocity) * side.mass.mass : Vec3{};
    };
    const auto brings = [&](const Side& side, double sign) {
        return side.is_free ? sign * dot(side.before.velocity, touch.normal) : -unlimited;
    };
    const std::size_t first = brings(sides[0], 1) >= brings(sides[1], -1) ? 0 : 1;
    const Vec3 rest = sides[1 - first].before.velocity;
    const auto energy = [&] { return sides[0].energy(rest) + sides[1].energy(rest); };
    const double allowed = energy() - left.energy * (1 - square(left.kept));
    // That much cannot be given back.
    const Vec3 gone = passed_on(target, sides, loss(sides[0]) + loss(sides[1]), rest);
    // The striker goes without it, as far as it is what the striker lost. Any more was the doing of others.
    const Vec3 own = loss(sides[first]);
    const Vec3 forgone = normalized(own) * std::clamp(dot(gone, normalized(own)), 0.0, length(own));
    const double mass = sum_of(sides, [](const Side& side) { return side.is_free ? side.mass.mass : 0; });
    for (Side& side : sides) {
        if (!side.is_free) continue;
        side.before.velocity +=
            (side.after.velocity - side.before.velocity) * share + (gone - forgone) * ((share - 1) / mass);
        side.before.angular_velocity += (side.after.angular_velocity - side.before.angular_velocity) * share;
    }
    sides[first].push(sides[first].before.pose.position, forgone * (share - 1));

    // The step has delivered less where it ended first, or let the striker through.
    const Vec3 point = touch.point, normal = touch.normal;
    const double closing = dot(velocity_at(sides[0].before, point) - velocity_at(sides[1].before, point), normal);
    if (closing <= 0 || energy() <= allowed) return;
    const double mobility = sides[0].mobility(point, normal) + sides[1].mobility(point, normal);
    const double owed =
        (closing - std::sqrt(std::max(0.0, square(closing) - 2 * mobility * (energy() - allowed)))) / mobility;
    sides[0].push(point, normal * -owed);
    sides[1].push(point, normal * owed);
}

void Touches::rewind(Target& target, const Touch& touch, Remainder left) {
    std::array sides{Side(target, touch.bodies[0], touch.motions[0]), Side(target, touch.bodies[1], touch.motions[1])};
    for (const Side& side : sides) {
        if (side.is_free) rewound_.insert(side.bodies.front());
    }
    share_out(target, touch, left, sides);
    for (std::size_t i = 0; i < 2; ++i) {
        BodyMotion motion = sides[i].before;
        if (const Side& other = sides[1 - i]; !other.is_free)
            motion.pose = other.after.pose * (inverse(other.before.pose) * motion.pose);
        if (sides[i].is_free) target.set_motion(touch.bodies[i], motion);
    }
}

void Touches::rewind(Target& target, const Touch& touch, Remainder left, const StruckSolid& solid, bool is_fixed) {
    std::array sides{Side(target, touch.bodies[0], touch.motions[0]), Side(target, touch.bodies[1], touch.motions[1])};
    const Pose frame = touch.motions[1].pose * inverse(solid.poses[solid.index_of(touch.bodies[1])]);
    Side& whole = sides[1];
    whole.bodies = solid.pieces;
    whole.is_free = !is_fixed;
    if (whole.is_free) {
        whole.mass = transformed(mass_of(target, solid), frame);
        const Clump now(target, solid.pieces);
        const Vec3 centre = whole.mass.centre;
        whole.before = {{centre, {}}, velocity_at(whole.before, centre), whole.before.angular_velocity};
        whole.after = {{}, now.velocity, inverse(whole.mass.inertia) * (now.mass.inertia * now.spin)};
        // A piece that something else had just set ringing does not tell how the whole moved.
        const Vec3 change = whole.after.velocity - whole.before.velocity;
        const Vec3 twist = whole.after.angular_velocity - whole.before.angular_velocity;
        if (whole.mass.mass * length_squared(change) + dot(twist, whole.mass.inertia * twist) >
            sides[0].mass.mass * length_squared(touch.motions[0].velocity - touch.motions[1].velocity))
            whole.before = {whole.before.pose, whole.after.velocity, whole.after.angular_velocity};
    }
    const std::vector<PartSearch::Part> clumps = target.free_islands(solid.pieces);
    rewound_.insert(touch.bodies[0]);
    for (const PartSearch::Part& clump : clumps) rewound_.insert(clump.begin(), clump.end());
    share_out(target, touch, left, sides);

    if (sides[0].is_free) target.set_motion(touch.bodies[0], sides[0].before);
    for (const PartSearch::Part& clump : clumps) {
        const Pose pose = frame * solid.poses[solid.index_of(clump.front())];
        target.set_motion(clump.front(),
                          {pose, velocity_at(whole.before, pose.position), whole.before.angular_velocity});
    }
}

MassProperties mass_of(const Target& target, const StruckSolid& solid) {
    return combined(tabulated(solid.pieces.size(), [&](std::size_t i) {
        const BodyType& type = target.type(solid.pieces[i]);
        return transformed(type.mass, type.frame_pose(solid.poses[i]));
    }));
}

} // namespace spall::damage
