// How each kind of material looks and crumbles. The figures are in palettes.json, which the demo page reads too.
#pragma once

#include "render/looks.h"

namespace spall::render {

/// Colours are linear.
struct Palette {
    SurfaceUniform surface;
    Vec3f dust;
    double dustiness; ///< Stone's is 1.
    Vec3f chip_shape;
    int chips; ///< The most in one burst.
};

/// The same for materials that share a palette.
std::uint32_t palette_number(const Material& material);
const Palette& palette_of(const Material& material);

} // namespace spall::render
