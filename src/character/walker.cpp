#include "character/walker.h"

#include "core/algebra.h"
#include "core/elementary.h"

namespace spall::character {
namespace {

constexpr Vec3 up{0, 1, 0};
constexpr int most_deflections = 4;
/// On an edge whose normal points up less than this, the capsule would hang by its very side.
constexpr double least_perch = 0.25;

Vec3 level(Vec3 v) { return {v.x, 0, v.z}; }

} // namespace

Walker::Walker(const World& world, BodyId body, const CharacterDef& def)
    : world_(world), body_(body), def_(def), least_upward_(portable::cos(def.max_slope)) {}

std::optional<RayHit> Walker::cast(Vec3 from, Vec3 direction, double distance) const {
    const auto hit = world_.cast({capsule_of(def_), {}, {from, direction, distance, ~0U, true}, body_});
    return hit ? *hit : std::nullopt;
}

std::optional<RayHit> Walker::ray(Vec3 from, Vec3 direction, double distance) const {
    // As a cast, so that it heeds the same filters.
    const auto hit = world_.cast({Sphere{skin / 10}, {}, {from, direction, distance, ~0U, true}, body_});
    return hit ? *hit : std::nullopt;
}

bool Walker::is_footing(Vec3 position, const RayHit& hit) const {
    if (is_walkable(hit.normal)) return true;
    if (hit.normal.y <= 0) return false;
    // On an edge, the normal is the capsule's own. The top of a step lies just beyond it.
    const Vec3 inwards = -normalized(level(hit.normal));
    const auto top = ray(hit.point + inwards * (2 * skin) + up * (4 * skin), -up, 8 * skin);
    if (top && top->distance > 0 && is_walkable(top->normal)) return true;
    // Rubble may be of any slope, if it is lower than a step.
    const auto floor = ray(position, -up, def_.height / 2 + def_.step_height);
    if (!floor || hit.point.y - floor->point.y > def_.step_height) return false;
    const auto ahead = ray(floor->point + up * def_.step_height, inwards, def_.radius + def_.step_height);
    return !ahead || is_walkable(ahead->normal);
}

std::optional<RayHit> Walker::footing_below(Vec3 from, double distance) const {
    const auto hit = cast(from, -up, distance);
    if (!hit || is_footing(from - up * hit->distance, *hit)) return hit;
    // Something steep that it leans on may hide the floor.
    const auto floor = cast(from - up * hit->distance + normalized(level(hit->normal)) * skin, -up, skin);
    if (!floor || !is_walkable(floor->normal)) return std::nullopt;
    return RayHit{floor->body, floor->point, floor->normal, hit->distance, floor->vehicle};
}

double Walker::headroom(Vec3 from, double wanted) const {
    const auto hit = cast(from, up, wanted + skin);
    return hit ? std::max(0.0, hit->distance - skin) : wanted;
}

Walker::Progress Walker::slide(Vec3 from, Vec3 shift) const {
    Progress progress{from};
    const Vec3 wanted = shift;
    for (int i = 0; i < most_deflections && length(shift) > 1e-6 && dot(shift, wanted) > 0; ++i) {
        const Vec3 direction = normalized(shift);
        const auto hit = cast(progress.position, direction, length(shift) + skin);
        const double clear = hit ? hit->distance - skin / std::max(-dot(direction, hit->normal), 0.2) : unlimited;
        const double advance = std::clamp(clear, 0.0, length(shift));
        progress.position += direction * advance;
        if (advance == length(shift)) break;
        shift = level(shift - direction * advance);
        if (is_walkable(hit->normal)) {
            shift.y = -dot(shift, hit->normal) / hit->normal.y;
            continue;
        }
        if (!progress.obstacle) progress.obstacle = hit;
        // What is steep counts as upright, or it would be a ramp.
        const Vec3 outwards = normalized(level(hit->normal));
        shift -= outwards * std::min(0.0, dot(shift, outwards));
    }
    return progress;
}

std::optional<Vec3> Walker::step_up(Vec3 from, Vec3 shift) const {
    const double rise = headroom(from, def_.step_height + skin);
    // A slow walker lunges just far enough to get a hold.
    const double lunge = skin + def_.radius * square(least_perch);
    for (const double stride : {length(shift), std::max(length(shift), lunge)}) {
        const auto [above, obstacle] = slide(from + up * rise, normalized(shift) * stride);
        const auto hit = footing_below(above, above.y - from.y + def_.step_height);
        if (!hit || hit->normal.y < least_perch) continue;
        const Vec3 end = above - up * hit->distance;
        const bool is_too_high = hit->point.y - (from.y - def_.height / 2) > def_.step_height + skin;
        if (is_too_high || (obstacle && end.y < from.y + skin / 10)) break;
        if (stride > length(shift) || end.y > from.y + skin / 10 || stride > skin) return end;
    }
    return std::nullopt;
}

Walker::Progress Walker::walk(Vec3 from, Vec3 shift) const {
    // Lifted, it clears the seams of a floor.
    const double lift = headroom(from, skin);
    Progress progress = slide(from + up * lift, shift);
    if (const auto stepped = progress.obstacle ? step_up(from, shift) : std::nullopt) {
        if (dot(*stepped - progress.position, shift) > 0.05 * length_squared(shift)) return {*stepped};
    }
    if (const auto ground = footing_below(progress.position, lift + def_.step_height)) {
        progress.position.y -= ground->distance;
    } else {
        const auto below = cast(progress.position, -up, lift);
        progress.position.y -= below ? below->distance : lift;
    }
    return progress;
}

} // namespace spall::character
