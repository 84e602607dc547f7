// A camera that orbits a point.
#pragma once

#include <spall/world.h>

namespace spall::render {

struct Camera {
    Vec3 target;
    double distance = 10;
    double azimuth = 0.56;         ///< Radians from +z towards +x.
    double elevation = 0.22;       ///< Radians above the level.
    double tan_half_height = 0.34; ///< Of the vertical field of view.

    Vec3 forward() const;
    Vec3 right() const;
    Vec3 up() const { return cross(right(), forward()); }
    Vec3 eye() const { return target - forward() * distance; }

    /// Moves the eye, and turns to keep the target in view.
    void place(Vec3 eye);
    /// Keeps its direction, and stands where `bounds` fill a picture `aspect` times as wide as it is high.
    void frame(const Bounds& bounds, double aspect);
    /// `x` and `y` run from 0 to 1, from the picture's top left corner.
    Ray ray(double x, double y, double aspect) const;
    /// The inverse of `ray`; z is the distance ahead, which is negative behind the eye.
    Vec3 project(Vec3 point, double aspect) const;
};

} // namespace spall::render
