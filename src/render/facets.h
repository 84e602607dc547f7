// Lets the shader treat a hull's faces as it does a box's: with rounded edges, rivets or rows of tiles.
#pragma once

#include <spall/mesh.h>
#include <spall/shape.h>

namespace spall::render {

/// Each face's UVs are metres from its middle, along `grain` or else level, and rising with `up`; both are in the
/// hull's frame. Its red and green are its half widths, as shares of `widest_facet` in surfaces.wgsl.
Mesh faceted_mesh(const Hull& hull, Vec3 grain, Vec3 up);

} // namespace spall::render
