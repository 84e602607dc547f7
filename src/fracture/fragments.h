// Decides which parts of a cut make up each piece.
#pragma once

#include "fracture/cut.h"

namespace spall {

/// A connected part of the solid within one cell, or a cavity in one.
struct Fragment {
    std::uint32_t cell = 0;
    double volume = 0; ///< Negative for a cavity.
    double area = 0;
    Bounds bounds;

    double size() const { return length(bounds.high - bounds.low); }
    /// Too thin for its volume to survive rounding to floats.
    bool is_film() const { return volume <= 1e-6 * area; }
};

/// A piece is one fragment, with its cavities and any crumbs beside it.
struct Partition {
    std::vector<Fragment> fragments;
    std::vector<std::uint32_t> fragment_of; ///< For each element of the cut.
    std::vector<std::uint32_t> piece_of;    ///< For each fragment.
    Groups elements;                        ///< Of each fragment.
    Groups pieces;                          ///< The fragments of each.

    std::uint32_t piece_of_element(std::uint32_t element) const { return piece_of[fragment_of[element]]; }
};

Partition find_pieces(const Cut& cut);

} // namespace spall
