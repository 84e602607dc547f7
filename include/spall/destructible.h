// Bodies that are cut into pieces only when something breaks them: see World::add_destructible.
#pragma once

#include <spall/fracture.h>
#include <spall/strength.h>
#include <spall/world.h>

namespace spall {

struct DestructibleDef {
    /// By default splinters for a body with a grain, `shatter` for a pane, and otherwise `radial`.
    std::optional<Pattern> pattern;
    int max_pieces = 100;         ///< Cells in one fracture. The energy of the hit decides how many there are.
    int depth = 1;                ///< How many times over it can break: at 2, its pieces can break once more.
    double smallest_piece = 0.01; ///< Pieces are on average no smaller, in metres, and smaller ones break no further.
    Flaws flaws;                  ///< Its seed also picks the cuts.
    double temperature = 293.15;  ///< K
    Fill fill = Fill::automatic;  ///< This and `thickness` are as in FractureDef.
    double thickness = 0;
};

} // namespace spall
