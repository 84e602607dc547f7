#include "damage/breach.h"

#include "core/elementary.h"
#include "damage/line_of_fire.h"

namespace spall::damage {
namespace {

constexpr double widest_breach = 0.5; // m, in radius
constexpr int probe_count = 32, most_moves = 4;
/// A gap counts as open if this share of it is. The slivers that stand between its holes are then knocked out.
constexpr double open_share = 0.9;
constexpr double growth = 1.15;

/// Lines through a wall, beside that of a round.
class Gap {
public:
    Gap(const Target& target, Vec3 entry, Vec3 exit, Vec3 direction)
        : target_(target), entry_(entry), direction_(direction), depth_(length(exit - entry)) {
        for (const Slot body : target.bodies_near(grown(bounds_around(std::array{entry, exit}), widest_breach))) {
            if (target.holes(body)) holed_.push_back({body, target.type(body).frame_pose(target.motion(body).pose)});
        }
        // The round may have met only the last skin of a thick wall, so this follows the wall to its two faces.
        for (double known = -1; known < depth_;) {
            known = depth_;
            const Survey own = survey(entry_, 0, 1);
            if (own.from > own.to) break;
            entry_ += direction * own.from;
            depth_ = std::max(depth_, own.to - own.from - 1e-6);
        }
    }

    struct Survey {
        int open = 0;
        Vec3 sum;                                 ///< Of the open lines' offsets from the middle.
        double from = unlimited, to = -unlimited; ///< Where the wall was along those.
        std::vector<Slot> bodies;
    };

    /// Of `count` lines that are spread evenly over a disc, as a sunflower's seeds are (Vogel).
    Survey survey(Vec3 middle, double radius, int count) const {
        constexpr double golden_angle = 2.399963229728653;
        const Vec3 u = perpendicular(direction_), v = cross(direction_, u);
        Survey found;
        for (int i = 0; i < count; ++i) {
            const Vec3 offset = (u * portable::cos(golden_angle * i) + v * portable::sin(golden_angle * i)) *
                                (radius * std::sqrt((i + 0.5) / count));
            const Vec3 point = middle + offset;
            // A wall that is hit at a slant lies nearer on one side.
            const double slack = 1e-3 + 2 * length(point - entry_);
            Survey line;
            double whole = 0, left = 0;
            for (const auto& [body, frame] : holed_) {
                const Section section = section_of(target_.type(body), *target_.holes(body), frame, point, direction_);
                if (section.to < -slack || section.from > depth_ + slack) continue;
                whole += section.to - section.from;
                left += section.solid;
                line.from = std::min(line.from, section.from);
                line.to = std::max(line.to, section.to);
                line.bodies.push_back(body);
            }
            if (left >= (1 - open_share) * whole) continue;
            ++found.open;
            found.sum += offset;
            found.from = std::min(found.from, line.from);
            found.to = std::max(found.to, line.to);
            found.bodies.insert(found.bodies.end(), line.bodies.begin(), line.bodies.end());
        }
        return found;
    }

    Vec3 entry() const { return entry_; }

private:
    const Target& target_;
    Vec3 entry_, direction_;
    double depth_;
    std::vector<std::pair<Slot, Pose>> holed_;
};

/// Whether an earlier round has passed close by. Most have not, and need no search.
bool has_neighbour(const Target& target, const Passage& passage, double calibre) {
    const Slot body = passage.body.index;
    const auto holes = target.holes(body);
    const Vec3 point = inverse(target.type(body).frame_pose(target.motion(body).pose)) * passage.entry;
    return holes && std::ranges::count_if(holes->cavities, [&](const Cavity& cavity) {
                        return cavity.is_tunnel() && cavity.crack_length == 0 &&
                               cavity.distance_from_axis(point) < cavity.last_radius + 2 * calibre;
                    }) > 1;
}

} // namespace

Status open_breach(Target& target, std::span<const Passage> passages, Vec3 direction, double calibre) {
    if (std::ranges::none_of(passages, [&](const Passage& passage) { return has_neighbour(target, passage, calibre); }))
        return {};
    const Gap gap(target, passages.front().entry, passages.back().exit, direction);
    Gap::Survey widest;
    Cavity tunnel;
    Vec3 middle = gap.entry();
    double radius = growth * std::max(Cavity::least_wide_radius, calibre / 2);
    for (int moves = 0; moves <= most_moves && radius < widest_breach;) {
        Gap::Survey survey = gap.survey(middle, radius, probe_count);
        if (survey.open == 0) break;
        if (survey.open < open_share * probe_count) {
            // Their mean lies only about half as far off as the disc must move to clear a straight edge.
            middle += survey.sum * (2.0 / survey.open);
            ++moves;
            continue;
        }
        // Its corners stand out from its radius, and it starts outside, so that a slanting one is open all round.
        tunnel = {.pose = {middle + direction * (survey.from - radius), rotation_between({0, 0, 1}, direction)},
                  .length = survey.to - survey.from + 2 * radius,
                  .first_radius = radius / 1.1,
                  .last_radius = radius / 1.1};
        widest = std::move(survey);
        radius *= growth;
        moves = 0;
    }
    sort_unique(widest.bodies);
    for (const Slot body : widest.bodies) {
        Cavity own = tunnel;
        own.pose = inverse(target.type(body).frame_pose(target.motion(body).pose)) * tunnel.pose;
        if (std::ranges::none_of(target.holes(body)->cavities,
                                 [&](const Cavity& known) { return known.is_wide() && known.nearly_holds(own); }))
            SPALL_TRY(target.emit(CutHoles{body, {&own, 1}}));
    }
    return {};
}

} // namespace spall::damage
