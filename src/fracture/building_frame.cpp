// The floors and columns of a building that came as a skin.
#include "fracture/portions.h"

#include "core/algebra.h"
#include "core/text.h"
#include "core/try.h"
#include "geometry/booleans.h"
#include "geometry/shape_mesh.h"

namespace spall {
namespace {

constexpr double most_members = 100'000;

/// The inner ones of equal gaps that are no wider than `span`.
std::vector<double> grid_lines(double low, double high, double span) {
    const auto bays = static_cast<int>(std::ceil((high - low) / span));
    return tabulated(std::max(bays - 1, 0), [&](int i) { return low + (high - low) * (i + 1) / bays; });
}

Result<Solid> boxes_within(const Solid& hollow, const Compound& boxes) {
    if (boxes.parts.empty()) return Solid{};
    SPALL_TRY_ASSIGN(Solid tool, tool_for(hollow, shape_mesh(boxes), FaceRole::exterior));
    return intersection_of(std::move(tool), hollow);
}

} // namespace

Result<std::vector<Portion>> frame_within(const Solid& hollow, const Solid& block, const FractureDef& def) {
    const BuildingFrame& frame = def.frame;
    const Bounds space{hollow.origin + hollow.bounds.low * hollow.scale,
                       hollow.origin + hollow.bounds.high * hollow.scale};
    const Vec3 size = extent(space), middle = centre(space);
    if ((size.x / frame.span + 1) * (size.z / frame.span + 1) * (size.y / frame.storey_height + 1) > most_members)
        return Error{concat("the building would have over ", most_members, " columns; is its size in metres?")};

    Compound slabs, posts;
    std::vector<double> levels{space.low.y};
    const double ground = block.origin.y + block.bounds.low.y * block.scale, headroom = frame.storey_height / 2;
    for (double level = ground + frame.storey_height; level < space.high.y - headroom; level += frame.storey_height) {
        if (level < space.low.y + headroom) continue;
        levels.push_back(level);
        slabs.parts.push_back({Box{{size.x + 1, frame.floor_thickness, size.z + 1}}, {{middle.x, level, middle.z}}});
    }
    levels.push_back(space.high.y);

    FractureDef floors{.pieces = 0, .material = frame.material, .pattern = Pattern::poisson, .seed = def.seed};
    floors.roughness = def.roughness;
    floors.max_hulls = def.max_hulls;
    FractureDef columns = floors;
    columns.pieces = 1;
    for (const double x : grid_lines(space.low.x, space.high.x, frame.span)) {
        for (const double z : grid_lines(space.low.z, space.high.z, frame.span)) {
            posts.parts.push_back({Box{{frame.column_width, size.y + 1, frame.column_width}}, {{x, middle.y, z}}});
            // Two pieces to a storey, so that a column can fold at its middle.
            for (std::size_t i = 1; i < levels.size(); ++i) {
                for (const double share : {0.25, 0.75})
                    columns.seeds.push_back({x, levels[i - 1] + share * (levels[i] - levels[i - 1]), z});
            }
        }
    }
    SPALL_TRY_ASSIGN(Solid floor_solid, boxes_within(hollow, slabs));
    SPALL_TRY_ASSIGN(Solid whole_posts, boxes_within(hollow, posts));
    SPALL_TRY_ASSIGN(Solid column_solid, difference_of(std::move(whole_posts), floor_solid));
    return std::vector<Portion>{{"floors", floors, std::move(floor_solid)},
                                {"columns", columns, std::move(column_solid)}};
}

} // namespace spall
