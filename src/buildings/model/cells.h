// Cuts the convex solids of a building's part along Voronoi cells, or along courses.
#pragma once

#include "core/random.h"
#include "geometry/polyhedron.h"

#include <array>

namespace spall::buildings {

/// The labels of a solid's faces. Any other is the number of the cell on the face's far side, which hides it.
inline constexpr int original_face = Polyhedron::uncut, broken_face = -2;

struct Solid : Polyhedron {
    std::uint32_t material = 0;
    bool detail = false;
};
using Solids = std::vector<Solid>;

Bounds bounds_of(const Solids& solids);

/// A part's box, in axes that suit it: the first two lie in its largest face, and the first is level.
struct PartFrame {
    Mat3 axes;
    Bounds box;
};
PartFrame frame_of(const Solid& envelope);

/// The Voronoi cells of a jittered grid over a part.
class Cells {
public:
    Cells(const PartFrame& frame, double cell_size, Random& random);

    const std::vector<Vec3>& seeds() const { return seeds_; }
    std::size_t size() const { return seeds_.size(); }
    /// The part of `solid` within a cell. It has no faces if there is none worth keeping.
    Solid fragment(const Solid& solid, std::size_t cell) const;

private:
    std::array<int, 3> counts_{};
    std::vector<Vec3> seeds_;
};

/// Blocks in running bond over an upright part.
class Courses {
public:
    /// Joints follow the edges of the openings between `solids`, of which there must be some.
    Courses(const PartFrame& frame, const Solids& solids, double block_size, Random& random);

    std::size_t size() const { return blocks_.size(); }
    Solid fragment(const Solid& solid, std::size_t block) const;

private:
    std::vector<std::vector<HalfSpace>> blocks_;
};

/// Breaks solids into lumps, each of which hangs together. Details are lost.
std::vector<Solids> broken_up(const Solids& solids, const Cells& cells);
std::vector<Solids> broken_up(const Solids& solids, const Courses& courses);

} // namespace spall::buildings
