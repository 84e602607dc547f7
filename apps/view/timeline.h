// Moments of the past that the viewer can go back to.
#pragma once

#include <spall/scene.h>

namespace spall::app {

/// Keeps every recent step that it is given, and thins out older ones to stay within a budget of memory.
class Timeline {
public:
    struct Moment {
        std::uint64_t step = 0;
        SceneSnapshot snapshot;
    };

    /// In place of any moment from the present step on.
    Status keep(const ScenePlayer& player);
    /// Drops the future that a rewind left behind.
    void forget_from(std::uint64_t step);
    /// Oldest first.
    const std::vector<Moment>& moments() const { return moments_; }
    std::size_t count_before(std::uint64_t step) const;

private:
    void drop_least_missed();

    std::vector<Moment> moments_;
};

} // namespace spall::app
