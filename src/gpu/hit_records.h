// Puts a step's hits, which the card lists in no order, into a repeatable one.
#pragma once

#include "dynamics/backend.h"
#include "gpu/layout.h"

namespace spall::gpu {

/// Takes the touches out of the `hits` of a step's `tick`, and adds them to `touches` if those are wanted.
void take_touches(std::vector<Hit>& hits, double tick, std::vector<Touch>* touches);

/// It keeps its memory from step to step, since a collapse has tens of thousands of hits in each.
class HitSorter {
public:
    /// Compounds can touch at several manifolds at once, which count as one hit.
    void merge(std::span<Hit> hits, std::vector<HitRecord>& records);

private:
    void sort(std::span<const Hit> hits);

    /// Each hit's first body, and its index.
    std::vector<std::array<Word, 2>> order_, dealt_;
};

} // namespace spall::gpu
