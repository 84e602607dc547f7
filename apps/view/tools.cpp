#include "view/tools.h"

#include "core/algebra.h"

#include <spall/building_damage.h>

#include <set>
#include <utility>

namespace spall::app {
namespace {

/// Counts no further than a hand could pull.
double bonded_mass(const World& world, BodyId start) {
    constexpr std::size_t most_pieces = 200;
    std::vector<BodyId> found{start};
    std::set<BodyId> seen{start};
    double mass = 0;
    for (std::size_t i = 0; i < std::min(found.size(), most_pieces); ++i) {
        const BodyInfo info = *world.info(found[i]);
        if (info.motion != Motion::dynamic) continue;
        mass += info.mass.mass;
        for (const BondId id : *world.bonds(found[i])) {
            const BondState bond = *world.state(id);
            const BodyId other = bond.a == found[i] ? bond.b : bond.a;
            if (!bond.broken && seen.insert(other).second) found.push_back(other);
        }
    }
    return mass;
}

double scene_size(const render::Scenery& scenery) {
    const double size = length(extent(scenery.home()));
    return std::isfinite(size) ? std::min(size, 15.0) : 15;
}

} // namespace

Vec3 aimed_velocity(Vec3 offset, double speed, Vec3 gravity) {
    // |offset - gravity t² / 2| = speed t is a quadratic in t². Out of reach it has no root, and this takes the
    // time of the gentlest throw.
    const double reach = length(offset) * length(gravity);
    const double middle = std::max(dot(offset, gravity) + speed * speed, reach);
    const double time = std::sqrt(2 * length_squared(offset) / (middle + std::sqrt(square(middle) - square(reach))));
    return time > 0 ? offset / time - gravity * (time / 2) : Vec3{};
}

void Tools::suit_to_scene() {
    const Scene& scene = session_.player().scene();
    ball = {};
    ball_speed = length(ball.velocity);
    blast_impulse = ExplosionDef{}.impulse;
    tool = session_.player().has_buildings() ? Tool::explode : Tool::shoot;
    if (scene.instances.size() != 1 || scene.instances[0].name != "model") return;
    if (const auto shot = aim_at_model(scene, 3 * scene.world.dt)) {
        ball = *shot;
        ball_speed = 1.5 * length(shot->velocity);
        blast_impulse = 6 * ball_speed * ball.material.density * 4 / 3 * pi * ball.radius * square(ball.radius);
    }
}

std::optional<RayHit> Tools::pick(Ray ray) const {
    // An exploded view is the true one, scaled about the middle of its base, with each piece left at its own size.
    ray.from = render::unexploded(ray.from, session_.scenery().home(), session_.view.explode);
    return session_.world().raycast(ray);
}

std::optional<BondId> Tools::nearest_bond(const RayHit& hit) const {
    const World& world = session_.world();
    std::optional<BondId> nearest;
    double least = unlimited;
    for (const BondId id : *world.bonds(hit.body)) {
        const BondState bond = *world.state(id);
        if (bond.broken || length(bond.load.point - hit.point) >= least) continue;
        least = length(bond.load.point - hit.point);
        nearest = id;
    }
    return nearest;
}

void Tools::point(std::optional<Ray> ray) {
    if (std::exchange(scene_seen_, session_.scenes_opened()) != scene_seen_) suit_to_scene();
    if (std::exchange(world_seen_, session_.worlds_built()) != world_seen_) {
        hold_.reset();
        inspected = {};
    }
    const World& world = session_.world();
    if (hold_ && ray) hold_->wanted = ray->from + ray->direction * hold_->distance;

    BodyId marked = hold_ ? hold_->body : (tool == Tool::inspect ? inspected : BodyId{});
    bond_under_pointer_.reset();
    const bool acts_on_one_piece = tool >= Tool::grab && tool <= Tool::inspect;
    if (const auto hit = ray && acts_on_one_piece && !marked ? pick(*ray) : std::nullopt) {
        marked = hit->body;
        const auto bond = tool == Tool::cut ? nearest_bond(*hit) : std::nullopt;
        if (bond) bond_under_pointer_ = world.state(*bond)->load.point;
    }
    session_.scenery().highlight(world.contains(marked) ? marked : BodyId{});
}

bool Tools::press(const Ray& ray) {
    const World& world = session_.world();
    const auto hit = tool == Tool::grab ? pick(ray) : std::nullopt;
    if (!hit || world.info(hit->body)->motion != Motion::dynamic) return false;
    const BodyState state = *world.state(hit->body);
    hold_ = {.body = hit->body,
             .local_point = inverse(Pose{state.position, state.rotation}) * hit->point,
             .wanted = hit->point,
             .distance = length(hit->point - ray.from)};
    return true;
}

std::optional<std::array<Vec3, 2>> Tools::tether() const {
    if (!hold_ || !session_.world().contains(hold_->body)) return std::nullopt;
    const BodyState state = *session_.world().state(hold_->body);
    return std::array{Pose{state.position, state.rotation} * hold_->local_point, hold_->wanted};
}

void Tools::pull() {
    const auto ends = world_seen_ == session_.worlds_built() ? tether() : std::nullopt;
    if (!ends) return;
    World& world = session_.world();
    if (std::exchange(hold_->broken_bonds, world.stats().broken_bonds) != hold_->broken_bonds) {
        hold_->mass = bonded_mass(world, hold_->body);
    }
    const auto [held, wanted] = *ends;
    const BodyState state = *world.state(hold_->body);
    const Vec3 middle = Pose{state.position, state.rotation} * world.info(hold_->body)->mass.centre;
    const Vec3 velocity = state.velocity + cross(state.angular_velocity, held - middle);
    // A damped spring, soft enough to stay stable as a plain force on a corner.
    const double rate = std::min(9.0, 0.15 / world.dt());
    const Vec3 acceleration = (wanted - held) * square(rate) - velocity * (1.2 * rate) - world.gravity();
    constexpr double strongest = 120;
    const double share = std::min(1.0, strongest / length(acceleration));
    session_.report(world.apply_force(hold_->body, acceleration * (hold_->mass * share), held));
}

void Tools::shoot(const Ray& ray, const std::optional<RayHit>& hit) {
    const World& world = session_.world();
    const double range = hit ? length(hit->point - ray.from) : session_.view.camera.distance;
    const Vec3 target = hit ? hit->point : ray.from + ray.direction * range;
    ProjectileDef shot = ball;
    // Clear of the lens, so that it does not fill the view.
    shot.from = ray.from + normalized(target - ray.from) * std::min(8 * ball.radius, 0.5 * range);
    shot.velocity = aimed_velocity(target - shot.from, ball_speed, world.gravity());
    if (const auto fired = session_.player().fire(shot); !fired) session_.report(fired.error());
}

Status Tools::damage_buildings(Vec3 point) {
    const auto position = to_centimetres(point);
    if (!position) return position.error();
    return session_.player().apply_damage({.position = *position,
                                           .radius = std::int32_t(damage_radius * 100),
                                           .energy = std::int64_t(damage_energy),
                                           .seed = ++blasts_});
}

void Tools::explode(const RayHit& hit) {
    const double size = scene_size(session_.scenery());
    const Vec3 position = hit.point + hit.normal * (0.025 * size);
    const Status blown = session_.player().has_buildings()
                             ? damage_buildings(hit.point)
                             : session_.world().explode({position, blast_impulse, 0.6 * size});
    if (session_.report(blown)) announce_blast(position, size, blast_impulse);
}

void Tools::announce_blast(Vec3 position, double size, double impulse) {
    const HitEvent blast{.point = position, .size = 0.3 * size, .speed = 40, .impulse = impulse};
    session_.announce(
        {.splits = {{.point = position, .size = 0.2 * size, .mass = impulse}}, .hits = {blast, blast, blast}});
}

void Tools::fire_rifle(const Ray& ray) {
    ShotDef shot = round;
    shot.from = render::unexploded(ray.from, session_.scenery().home(), session_.view.explode);
    shot.velocity = ray.direction * round_speed;
    if (const auto fired = session_.player().shoot(shot); !fired) session_.report(fired.error());
}

void Tools::set_off_charge(const RayHit& hit) {
    // Its fireball is about 3 m across for a kilogram, and its gases carry a few thousand N·s.
    if (session_.report(session_.player().explode({.position = hit.point, .tnt = tnt})))
        announce_blast(hit.point, 6 * std::cbrt(tnt), 3000 * tnt);
}

void Tools::start_quake() {
    const auto motion = make_quake({.peak = standard_gravity * quake_g, .seed = ++blasts_});
    if (!session_.report(motion ? session_.world().shake(*motion) : motion.error())) return;
    if (session_.player().has_buildings() && session_.world().stats().bonds == 0)
        session_.message = "Buildings under the exact rule ignore quakes. Give them \"true_loads\".";
}

void Tools::click(const Ray& ray) {
    World& world = session_.world();
    const auto hit = pick(ray);
    const bool is_on_piece = hit && hit->body != world.ground();
    if (tool == Tool::shoot) {
        shoot(ray, hit);
    } else if (tool == Tool::explode && hit) {
        explode(*hit);
    } else if (tool == Tool::rifle) {
        fire_rifle(ray);
    } else if (tool == Tool::charge && hit) {
        set_off_charge(*hit);
    } else if (tool == Tool::quake) {
        start_quake();
    } else if (tool == Tool::cut && is_on_piece) {
        if (const auto bond = nearest_bond(*hit)) session_.report(world.break_bond(*bond));
    } else if (tool == Tool::remove && is_on_piece) {
        session_.report(world.remove(hit->body));
    } else if (tool == Tool::inspect) {
        inspected = is_on_piece ? hit->body : BodyId{};
    }
}

} // namespace spall::app
