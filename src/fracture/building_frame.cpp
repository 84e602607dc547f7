// The floors, columns and partitions of a building that came as a skin.
#include "fracture/portions.h"

#include "core/algebra.h"
#include "core/text.h"
#include "core/try.h"
#include "geometry/booleans.h"
#include "geometry/shape_mesh.h"

namespace spall {
namespace {

constexpr double most_members = 100'000;
/// In spans. A member that is nearer to an outer wall would carry little, and leave no room.
constexpr double least_clearance = 0.2;
/// In storeys.
constexpr double door_width = 0.3, door_height = 0.7;

/// The least turn about y that takes the axes to those of the largest upright face.
Quat heading_of(const std::vector<TrianglePoints>& faces) {
    Vec3 widest{1e-30, 0, 0};
    for (const TrianglePoints& face : faces) {
        const Vec3 normal = area_normal(face);
        if (std::abs(normal.y) < 0.01 * length(normal) && length(normal) > length(widest)) widest = normal;
    }
    if (std::abs(widest.z) > std::abs(widest.x)) widest = {widest.z, 0, -widest.x};
    return rotation_between({1, 0, 0}, normalized(Vec3{1, 0, widest.z / widest.x}));
}

/// Both ends, and between them equal gaps that are no wider than `span`.
std::vector<double> grid_lines(double low, double high, double span) {
    const int bays = std::max(1, static_cast<int>(std::ceil((high - low) / span)));
    return tabulated(bays + 1, [&](int i) { return low + (high - low) * i / bays; });
}

/// Lays members out as boxes on a grid, in metres along the building's own axes.
class Framer {
public:
    Framer(const Solid& hollow, const BuildingFrame& frame)
        : hollow_(hollow), frame_(frame), tree_(all_triangles(hollow, hollow.points)),
          heading_(heading_of(tree_.triangles())) {
        for (const TrianglePoints& face : tree_.triangles()) {
            for (const Vec3 point : face)
                space_ = merged(space_, inverse(heading_) * (hollow.origin + point * hollow.scale));
        }
    }

    Status lay_out(double ground) {
        const Vec3 size = extent(space_);
        if ((size.x / frame_.span + 1) * (size.z / frame_.span + 1) * (size.y / frame_.storey_height + 1) >
            most_members)
            return Error{concat("the building would have over ", most_members, " columns; is its size in metres?")};
        lay_floors(ground);
        const std::vector<double> xs = grid_lines(space_.low.x, space_.high.x, frame_.span),
                                  zs = grid_lines(space_.low.z, space_.high.z, frame_.span);
        for (std::size_t i = 0; i + 1 < xs.size(); ++i) {
            for (std::size_t k = 0; k + 1 < zs.size(); ++k) {
                const Vec3 node{xs[i], 0, zs[k]};
                lay_column(node);
                lay_partitions(node, {xs[i + 1], 0, zs[k]}, 0);
                lay_partitions(node, {xs[i], 0, zs[k + 1]}, 2);
            }
        }
        return {};
    }

    Compound slabs, posts, panels;
    std::vector<Vec3> post_seeds;

private:
    void add(Compound& boxes, const Bounds& box) const {
        boxes.parts.push_back({Box{extent(box)}, {heading_ * centre(box), heading_}});
    }

    /// Whether, at hip height in this storey, a place is indoors and clear of the walls both ways along an axis.
    bool is_clear(Vec3 place, std::size_t storey, int axis) const {
        place.y = levels_[storey] + frame_.storey_height / 3;
        const Vec3 point = (heading_ * place - hollow_.origin) / hollow_.scale;
        std::vector<TriangleTree::Hit> hits;
        return std::ranges::all_of(std::array{-1.0, 1.0}, [&](double side) {
            tree_.cast(point, heading_ * (Mat3::identity()[axis] * side), hits);
            return !hits.empty() && hits[0].leaves && hits[0].distance * hollow_.scale > least_clearance * frame_.span;
        });
    }

    bool has_column(Vec3 node) const {
        return std::ranges::any_of(tabulated(levels_.size() - 1), [&](std::size_t storey) {
            return is_clear(node, storey, 0) && is_clear(node, storey, 2);
        });
    }

    void lay_floors(double ground) {
        const double headroom = frame_.storey_height / 2;
        levels_ = {space_.low.y};
        for (double level = ground + frame_.storey_height; level < space_.high.y - headroom;
             level += frame_.storey_height) {
            if (level < space_.low.y + headroom) continue;
            levels_.push_back(level);
            Bounds slab = grown(space_, 0.5);
            slab.low.y = level - frame_.floor_thickness / 2;
            slab.high.y = level + frame_.floor_thickness / 2;
            add(slabs, slab);
        }
        levels_.push_back(space_.high.y);
    }

    void lay_column(Vec3 node) {
        if (!has_column(node)) return;
        add(posts, grown({{node.x, space_.low.y, node.z}, {node.x, space_.high.y, node.z}}, frame_.column_width / 2));
        // Two pieces to a storey, so that a column can fold at its middle. The seeds on the two sides of a floor are
        // equally far from it, or their cut would miss the floor and leave a sliver.
        const double inset = frame_.storey_height / 5;
        for (std::size_t i = 1; i < levels_.size(); ++i) {
            for (const double height : {levels_[i - 1] + inset, levels_[i] - inset})
                post_seeds.push_back(heading_ * Vec3{node.x, height, node.z});
        }
    }

    /// From column to column, and from floor to ceiling, with a doorway in the middle.
    void lay_partitions(Vec3 from, Vec3 to, int along) {
        if (frame_.partition_thickness == 0) return;
        const int across = 2 - along;
        const Vec3 middle = (from + to) * 0.5;
        const auto inset = [&](Vec3 node) {
            return (has_column(node) ? frame_.column_width : -frame_.partition_thickness) / 2;
        };
        Bounds wall = grown({from, to}, frame_.partition_thickness / 2);
        wall.low[along] = from[along] + inset(from);
        wall.high[along] = to[along] - inset(to);
        const double half_door = std::min(door_width * frame_.storey_height / 2, extent(wall)[along] / 4);
        for (std::size_t storey = 0; storey + 1 < levels_.size(); ++storey) {
            if (!is_clear(middle, storey, across)) continue;
            // At the ground and the roof it runs on into the outer walls, which trim it.
            const double half_floor = frame_.floor_thickness / 2;
            wall.low.y = levels_[storey] + (storey == 0 ? -half_floor : half_floor);
            wall.high.y = levels_[storey + 1] + (storey + 2 == levels_.size() ? half_floor : -half_floor);
            Bounds before = wall, lintel = wall, after = wall;
            before.high[along] = lintel.low[along] = middle[along] - half_door;
            after.low[along] = lintel.high[along] = middle[along] + half_door;
            lintel.low.y = levels_[storey] + door_height * frame_.storey_height;
            for (const Bounds& box : {before, lintel, after}) {
                if (extent(box).y > frame_.partition_thickness) add(panels, box);
            }
        }
    }

    const Solid& hollow_;
    const BuildingFrame& frame_;
    TriangleTree tree_;
    Quat heading_;
    Bounds space_;
    std::vector<double> levels_; ///< The bottom of the space, the middle of each floor, and its top.
};

Result<Solid> boxes_within(const Solid& hollow, const Compound& boxes) {
    if (boxes.parts.empty()) return Solid{};
    SPALL_TRY_ASSIGN(Solid tool, tool_for(hollow, shape_mesh(boxes), FaceRole::exterior));
    return intersection_of(std::move(tool), hollow);
}

} // namespace

Result<std::vector<Portion>> frame_within(const Solid& hollow, const Solid& block, const FractureDef& walls) {
    Framer framer(hollow, walls.frame);
    SPALL_TRY(framer.lay_out(block.origin.y + block.bounds.low.y * block.scale));
    FractureDef floors{.pieces = 0, .material = walls.frame.material, .pattern = Pattern::poisson, .seed = walls.seed};
    floors.roughness = walls.roughness;
    floors.max_hulls = walls.max_hulls;
    // Timber is not cast in one piece: a frame of it is as strong as its joints.
    const bool is_timber = floors.material.kind == MaterialKind::wood;
    if (is_timber) floors.bond_material = materials::joinery;
    FractureDef columns = floors;
    if (is_timber) {
        floors.pattern = Pattern::planks;
        columns.grain = {0, 1, 0};
    }
    columns.pieces = 1;
    columns.seeds = std::move(framer.post_seeds);
    SPALL_TRY_ASSIGN(Solid floor_solid, boxes_within(hollow, framer.slabs));
    SPALL_TRY_ASSIGN(Solid whole_posts, boxes_within(hollow, framer.posts));
    SPALL_TRY_ASSIGN(Solid column_solid, difference_of(std::move(whole_posts), floor_solid));
    SPALL_TRY_ASSIGN(Solid partition_solid, boxes_within(hollow, framer.panels));
    return std::vector<Portion>{{"floors", floors, std::move(floor_solid)},
                                {"columns", columns, std::move(column_solid)},
                                {"partitions", walls, std::move(partition_solid)}};
}

} // namespace spall
