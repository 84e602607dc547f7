// Pictures, in a build that has the renderer.
#pragma once

#include "module.h"

namespace spall::render {
class Scenery;
}

namespace spall::python {

struct Framing {
    std::uint32_t width = 0, height = 0;
    std::optional<std::array<double, 2>> orbit; ///< Degrees round from +z, and up from the level.
    double zoom = 1;
    std::optional<std::array<double, 3>> camera, look_at;
    double explode = 0;
    bool loads = false;
};

/// Remembers where a world's bodies stood at first, so that a picture is not framed by the furthest shard.
class Viewpoint {
public:
    /// Only the first call that finds a body has an effect.
    void settle(const World& world);
    Table draw(const World& world, const Framing& framing);

private:
    std::shared_ptr<render::Scenery> scenery_;
};

/// One column, "pixels", of RGBA.
Table draw(const Asset& asset, const Framing& framing);

void define_pictures(nb::module_& module);

} // namespace spall::python
