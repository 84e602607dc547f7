// What the example reports, each read through the public API.
#pragma once

#include "client.h"

#include <algorithm>
#include <chrono>
#include <set>

class Timings {
public:
    template <class Work> void time(const Work& work) {
        const auto start = std::chrono::steady_clock::now();
        work();
        const std::chrono::duration<double, std::milli> taken = std::chrono::steady_clock::now() - start;
        worst_ = std::max(worst_, taken.count());
        sum_ += taken.count();
        ++count_;
    }
    double mean_ms() const { return sum_ / count_; }
    double worst_ms() const { return worst_; }

private:
    double sum_ = 0, worst_ = 0, count_ = 0;
};

/// Adds each moving body whose centre of mass is under the terrain.
void find_sunken(const spall::World& world, std::set<spall::BodyId>& sunken);
/// Of the centre of mass of what can move, above its site.
double height_of_house(const Game& game, std::size_t house);
/// Those over 200 kg: the pieces of houses, and the props.
std::size_t heavy_bodies_awake(const Game& game);
/// The furthest that a corner of one of them is from where the server has it. Unlimited if one is missing.
double worst_error(const Game& game, const Client& client);
