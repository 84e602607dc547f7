#include "damage/shot.h"

#include "asset/checks.h"
#include "collision/queries.h"
#include "damage/breach.h"
#include "damage/excavation.h"
#include "damage/line_of_fire.h"
#include "damage/penetration.h"

namespace spall::damage {
namespace {

/// A crater is a cone this many times as wide, from its axis, as it is deep.
constexpr double crater_slope = 2;
/// Through a brittle plate, which is one that the two craters meet in, cracks run for this many calibres.
constexpr double plate_cracks = 14;
/// A loose body of under this many times the round's mass is knocked away before the round can stop in it.
constexpr double heaviest_carried = 20;
constexpr double least_bullet_speed = 150, widest_bullet = 0.04, longest_bullet = 0.3;
/// A body that would get less deep than this many calibres bounces, or flattens.
constexpr double least_bite = 0.25;

/// A round's way through one wall.
struct Bore {
    std::vector<Passage> passages;
    std::vector<Cavity> cavities; ///< In world coordinates.
    double depth = 0;
    double cracked_radius = 0;

    double exit_speed() const { return passages.back().exit_speed; }
    bool cracks_across(const Bounds& solid) const {
        const Vec3 sides = extent(solid);
        return sides.x + sides.y + sides.z - largest(sides) - smallest(sides) < 2 * cracked_radius;
    }
};

/// Its floor is `depth` along the path from `mouth`, and it opens towards the face, however the round came in.
void add_crater(Bore& bore, const Round& round, const Material& material, Vec3 mouth, Vec3 inwards, Vec3 normal,
                double depth) {
    const double below = -depth * dot(inwards, normal), radius = round.calibre / 2;
    if (!is_brittle(material) || below <= 1e-3 * radius) return;
    // It goes a little deeper, so that its floor never lies in that of the tunnel or of the crater opposite.
    const double beyond = 0.01 * radius, length = beyond + below + radius;
    bore.cavities.push_back(cavity_along(mouth + inwards * depth - normal * beyond, normal, length, radius,
                                         radius + crater_slope * length));
    // Around an expanding cavity, cracks reach √(fc / 2 ft) times as far as the crushing (Forrestal and Tzou).
    const double ratio = std::sqrt(material.compressive_strength / (2 * material.tensile_strength));
    bore.cracked_radius = std::max(bore.cracked_radius, (radius + crater_slope * below) * std::max(1.0, ratio));
}

void add_cavities(Bore& bore, const Target& target, const Round& round, const Wall& wall, Vec3 direction) {
    if (bore.depth <= 0) return;
    const Material& first = target.type(wall.front().body.index).material;
    const double thickness = wall.back().to - wall.front().from, calibre = round.calibre;
    const bool is_through = bore.exit_speed() > 0;
    const Vec3 entry = bore.passages.front().entry;
    const double crater = std::min({round.crater_depth(), bore.depth, thickness / 2});
    add_crater(bore, round, first, entry, direction, wall.front().entry_normal, crater);
    if (is_through) {
        add_crater(bore, round, target.type(wall.back().body.index).material, bore.passages.back().exit, -direction,
                   wall.back().exit_normal, crater);
    }
    // It starts outside, so that a slanting one is open all round.
    const double lead = 2 * calibre;
    Cavity tunnel = cavity_along(entry - direction * lead, direction, bore.depth + (is_through ? 2 : 1) * lead,
                                 calibre / 2, calibre / 2);
    bore.cavities.push_back(tunnel);

    const Vec3 normal = wall.front().entry_normal;
    const double plate = -thickness * dot(direction, normal);
    if (!is_through || !is_brittle(first) || plate <= 0 || plate > 2 * round.crater_depth()) return;
    // Chewing leaves thin skins too, but those are no plates.
    if (const auto holes = target.holes(wall.front().body.index);
        holes && (holes->holds(entry - direction * (0.01 * calibre)) ||
                  holes->holds(bore.passages.back().exit + direction * (0.01 * calibre))))
        return;
    Cavity cracks = cavity_along(entry + normal * (0.1 * plate), -normal, 1.2 * plate, calibre / 4, calibre / 4);
    cracks.crack_length = plate_cracks * calibre;
    bore.cavities.insert(bore.cavities.begin(), cracks);
    bore.cracked_radius = std::max(bore.cracked_radius, cracks.crack_length);
}

Bore bore_through(const Target& target, const Round& round, const LineOfFire& line, const Wall& wall, double speed) {
    Bore bore;
    const double face = wall.front().from;
    for (const Stretch& stretch : wall) {
        const BodyType& type = target.type(stretch.body.index);
        const Layer layer{&type.material, stretch.from - face, stretch.to - face, wall.back().to - face};
        Progress progress = penetrate(round, layer, speed);
        bore.depth = progress.depth;
        if (bore.passages.empty() || bore.passages.back().body != stretch.body)
            bore.passages.push_back({.body = stretch.body, .entry = line.at(stretch.from), .entry_speed = speed});
        Passage& passage = bore.passages.back();
        if (is_loose(target, stretch.body.index) && type.mass.mass < heaviest_carried * round.mass)
            progress.speed = std::max(progress.speed, passage.entry_speed * round.mass / (round.mass + type.mass.mass));
        passage.exit = line.at(face + progress.depth);
        speed = passage.exit_speed = progress.speed;
        if (speed == 0) break;
    }
    add_cavities(bore, target, round, wall, line.direction());
    return bore;
}

/// A small, loose thing that was cut beforehand flies apart, as it would if it were one destructible body.
void add_cracked_bonds(Target& target, const Bore& bore, std::vector<Slot>& bonds) {
    const Slot struck = bore.passages.front().body.index;
    if (bore.cracked_radius == 0 || !target.may_turn_to_dust(struck) || !target.type(struck).dynamic()) return;
    for (const PartSearch::Part& island : target.free_islands({&struck, 1})) {
        const Pose frame = inverse(target.motion(struck).pose);
        Bounds bounds;
        for (const Slot body : island)
            bounds = merged(bounds, world_bounds(target.type(body).collision(), frame * target.motion(body).pose));
        for (std::size_t i = 0; bore.cracks_across(bounds) && i < island.size(); ++i) {
            target.bond_graph().for_each_link(island[i], [&](Slot link, Slot /*other*/) {
                if (!target.bond(link).geometry->law.ductile) bonds.push_back(link);
            });
        }
    }
}

/// What takes the push of a piece that is about to go to dust: the heaviest neighbour that is not.
Slot heir_of(const Target& target, Slot body, std::span<const Slot> dust) {
    Slot heir = body;
    std::vector<Slot> lost{body};
    for (std::size_t i = 0; i < lost.size() && heir == body; ++i) {
        target.bond_graph().for_each_link(lost[i], [&](Slot link, Slot other) {
            if (!target.bond_graph().intact(link) || std::ranges::count(lost, other) > 0) return;
            if (std::ranges::binary_search(dust, other)) return lost.push_back(other);
            if (heir == body || target.type(other).mass.mass > target.type(heir).mass.mass) heir = other;
        });
    }
    return heir;
}

/// One for each body, since the first could shatter it before a second.
std::vector<Impact> impacts_of(const Target& target, const Round& round, std::span<const Bore> bores, Vec3 direction,
                               std::span<const Slot> dust) {
    std::vector<Impact> impacts;
    for (const Bore& bore : bores) {
        for (const auto& [struck, entry, exit, entry_speed, exit_speed, vehicle] : bore.passages) {
            const Slot body =
                std::ranges::binary_search(dust, struck.index) ? heir_of(target, struck.index, dust) : struck.index;
            auto impact = std::ranges::find(impacts, target.id(body), &Impact::body);
            if (impact == impacts.end()) impact = impacts.insert(impact, {target.id(body), entry});
            impact->impulse += direction * (round.mass * (entry_speed - exit_speed));
            // Nearly all of the round's work goes into its hole. Only a body that its cracks run across feels it all.
            if ((is_loose(target, body) && bore.cracks_across(target.type(body).collision().bounds)) ||
                is_eaten_away(target, body))
                impact->energy =
                    impact->energy.value_or(0) + round.mass * (square(entry_speed) - square(exit_speed)) / 2;
        }
    }
    return impacts;
}

Status carry_out(Target& target, const Round& round, std::span<const Bore> bores, const Ray& path, BodyId striker) {
    std::vector<Slot> holed;
    const auto may_cut = [&](Slot body) {
        return target.id(body) != striker && (target.type(body).filter.group & path.mask) != 0;
    };
    for (const Bore& bore : bores) {
        SPALL_TRY(cut_cavities(target, bore.cavities, bore.passages.front().body.index, may_cut, holed));
        if (bore.exit_speed() > 0 && !target.settings().follower)
            SPALL_TRY(open_breach(target, bore.passages, path.direction, round.calibre));
    }
    auto [dust, bonds] = losses_of(target, holed);
    for (const Bore& bore : bores) add_cracked_bonds(target, bore, bonds);
    const std::vector<Impact> impacts = impacts_of(target, round, bores, path.direction, dust);
    sort_unique(bonds);
    Status outcome = target.emit(BreakBonds{bonds});
    for (const Impact& impact : impacts) outcome = first_failure({outcome, apply_impact(target, impact)});
    return first_failure({outcome, target.emit(TurnToDust{dust})});
}

bool overlaps_anything(const Target& target, Slot bullet, const Pose& pose) {
    const BodyType& type = target.type(bullet);
    return std::ranges::any_of(target.bodies_near(world_bounds(type.collision(), pose)), [&](Slot other) {
        const BodyType& near = target.type(other);
        return other != bullet && type.filter.collides_with(near.filter) &&
               overlap(target.shape(other), target.motion(other).pose, type.collision(), pose);
    });
}

/// Takes a bullet into the first thing in its way, and out again if it gets through. Returns whether it did.
Result<bool> pass_first_obstacle(Target& target, BodyId bullet) {
    const BodyType type = target.type(bullet.index);
    const CollisionShape& shape = type.collision();
    BodyMotion motion = target.motion(bullet.index);
    const Ray ray{motion.pose.position, normalized(motion.velocity),
                  length(motion.velocity) * target.settings().dt + shape.reach, type.filter.mask};
    const auto touch = target.cast(ray, 0);
    if (!touch || touch->body == bullet || !type.filter.collides_with(target.type(touch->body.index).filter))
        return false;
    const Round round{type.mass.mass, shape.thickness, 0.5};
    // A round far softer than its target spatters on it.
    if (2 * cavity_strength(type.material, 1) < cavity_strength(target.type(touch->body.index).material, 1))
        return false;

    const Vec3 carried = target.motion(touch->body.index).velocity;
    const double drift = dot(carried, ray.direction);
    double speed = length(motion.velocity) - drift, place = touch->distance;
    if (speed < least_bullet_speed) return false;
    LineOfFire line(target, {ray.from, ray.direction, unlimited, ray.mask}, round.calibre, bullet);
    const auto is_free = [&] {
        return !overlaps_anything(target, bullet.index, {line.at(place), motion.pose.rotation});
    };
    // A narrow hole is not in the collision shape, so the bullet is carried on until it is clear of that too.
    std::vector<Bore> bores;
    do {
        place += shape.reach;
        for (Wall wall; speed > 0 && !(wall = line.next_wall(place + shape.reach)).empty();) {
            speed = bores.emplace_back(bore_through(target, round, line, wall, speed)).exit_speed();
            place = std::max(place, wall.back().to + 1.01 * shape.reach);
        }
    } while (speed > 0 && !is_free());
    if (speed == 0) {
        if (bores.size() == 1 && bores[0].depth < least_bite * round.calibre) return false;
        for (place = touch->distance - 1.01 * shape.reach; place > 0 && !is_free();) place -= shape.reach;
        place = std::max(place, 0.0);
    }
    motion.pose.position = line.at(place);
    motion.velocity = ray.direction * (speed + drift);
    target.set_motion(bullet.index, motion);
    SPALL_TRY(carry_out(target, round, bores, ray, bullet));
    return speed > 0;
}

} // namespace

Status check_shot(const ShotDef& def) {
    return first_failure({check_vector("from", def.from, limits::coordinate),
                          check_vector("velocity", def.velocity, limits::speed),
                          length_squared(def.velocity) > 0 ? Status{} : Error{"velocity must not be zero"},
                          check_range("mass", def.mass, 1e-9, 1e6), check_range("calibre", def.calibre, 1e-4, 2),
                          check_range("nose", def.nose, 0.5, 20), check_range("range", def.range, 0, unlimited)});
}

Result<ShotResult> shoot(Target& target, const ShotDef& def, std::span<const Sheet> sheets) {
    const Round round{def.mass, def.calibre, def.nose};
    const Ray path{def.from, normalized(def.velocity), def.range, def.mask};
    LineOfFire line(target, path, def.calibre);
    // The whole flight comes first, or the round would meet the pieces of what it has just broken.
    std::vector<Bore> bores;
    ShotResult shot;
    double speed = length(def.velocity);
    while (speed > 0) {
        if (const Wall wall = line.next_wall(sheets.empty() ? unlimited : sheets.front().distance); !wall.empty()) {
            const Bore& bore = bores.emplace_back(bore_through(target, round, line, wall, speed));
            shot.passages.insert(shot.passages.end(), bore.passages.begin(), bore.passages.end());
        } else if (!sheets.empty()) {
            const auto& [vehicle, part, material, distance, thickness] = sheets.front();
            const Progress progress = penetrate(round, {material, 0, thickness, thickness}, speed);
            shot.passages.push_back(
                {{}, line.at(distance), line.at(distance + progress.depth), speed, progress.speed, vehicle});
            sheets = sheets.subspan(1);
        } else {
            break;
        }
        speed = shot.passages.back().exit_speed;
    }
    shot.velocity = line.direction() * speed;
    SPALL_TRY(carry_out(target, round, bores, path, {}));
    return shot;
}

bool is_bullet(const BodyType& type, Vec3 velocity) {
    const CollisionShape& shape = type.collision();
    return length_squared(velocity) >= square(least_bullet_speed) && type.dynamic() && shape.parts.size() == 1 &&
           shape.thickness <= widest_bullet && 2 * shape.reach <= longest_bullet &&
           2 * shape.reach <= 10 * shape.thickness;
}

Status fly(Target& target, BodyId bullet) {
    constexpr int most_obstacles = 64;
    for (int i = 0; i < most_obstacles && is_loose(target, bullet.index); ++i) {
        SPALL_TRY_ASSIGN(const bool has_passed, pass_first_obstacle(target, bullet));
        if (!has_passed) break;
    }
    return {};
}

} // namespace spall::damage
