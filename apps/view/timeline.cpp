#include "view/timeline.h"

#include <algorithm>

namespace spall::app {
namespace {

constexpr std::size_t most_moments = 200;
/// Bodies, bonds and contacts in all the moments together: about 200 MB.
constexpr std::size_t most_items = 500'000;

} // namespace

Status Timeline::keep(const ScenePlayer& player) {
    Result<SceneSnapshot> snapshot = player.snapshot();
    if (!snapshot) return snapshot.error();
    const WorldStats stats = player.world().stats();
    forget_from(stats.steps);
    moments_.push_back({stats.steps, *std::move(snapshot)});
    const std::size_t affordable = most_items / (1 + stats.bodies + stats.bonds + stats.contacts);
    while (moments_.size() > std::clamp<std::size_t>(affordable, 2, most_moments)) drop_least_missed();
    return {};
}

void Timeline::forget_from(std::uint64_t step) { moments_.resize(count_before(step)); }

std::size_t Timeline::count_before(std::uint64_t step) const {
    return std::size_t(std::ranges::lower_bound(moments_, step, {}, &Moment::step) - moments_.begin());
}

/// That is the one which leaves the smallest gap for its age. The first and the last stay.
void Timeline::drop_least_missed() {
    const auto gap_for_age = [&](std::size_t i) {
        return double(moments_[i + 1].step - moments_[i - 1].step) / double(moments_.back().step - moments_[i].step);
    };
    std::size_t least = 1;
    for (std::size_t i = 2; i + 1 < moments_.size(); ++i) {
        if (gap_for_age(i) < gap_for_age(least)) least = i;
    }
    moments_.erase(moments_.begin() + std::ptrdiff_t(least));
}

} // namespace spall::app
