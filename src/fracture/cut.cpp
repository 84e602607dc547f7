// Builds the fresh faces: the parts of the diagram's faces that lie inside the solid.
#include "fracture/cut.h"

#include "core/algebra.h"
#include "core/disjoint_sets.h"
#include "geometry/exact.h"

#include <limits>

namespace spall {
namespace {

class WallBuilder {
public:
    WallBuilder(const Voronoi& diagram, const CellLayout& layout, SurfaceTrace trace, Cut& cut)
        : diagram_(diagram), layout_(layout), from_cell_space_(inverse(layout.to_cell_space)), trace_(std::move(trace)),
          cut_(cut), vertex_points_(diagram.vertices.size(), no_index) {
        index_piercings();
        find_windings();
    }

    void build() {
        const Groups segments(diagram_.faces.size(), trace_.segments.size(),
                              [&](std::uint32_t i) { return trace_.segments[i].face; });
        for (std::uint32_t index = 0; index < diagram_.faces.size(); ++index) {
            const Voronoi::Face& face = diagram_.faces[index];
            outline_.clear();
            for (const std::uint32_t segment : segments[index]) outline_.push_back(trace_.segments[segment].edge);
            for (const Voronoi::Side& side : diagram_.sides_of(face)) add_inner_spans(side.edge);
            if (outline_.empty()) continue;
            const Vec3 normal =
                normalized(transposed_times(layout_.to_cell_space, diagram_.seeds[face.b] - diagram_.seeds[face.a]));
            std::uint32_t first = count_of(cut_.wall_triangles);
            for (const std::uint32_t end : triangulator_.fill(outline_, cut_.points, normal, cut_.wall_triangles)) {
                cut_.walls.push_back({face.a, face.b, first, end - first, normal});
                first = end;
            }
        }
    }

private:
    /// Lists each piercing under both directions of its edge, in the order in which they meet it.
    void index_piercings() {
        auto& piercings = trace_.piercings;
        std::vector<std::pair<double, std::uint32_t>> order;
        for (std::uint32_t i = 0; i < piercings.size(); ++i) {
            // One fixed direction per edge keeps the order the same for the three faces around it.
            const std::uint32_t reverse = diagram_.reverse_of(piercings[i].edge);
            if (reverse < piercings[i].edge) piercings[i] = {reverse, piercings[i].point, !piercings[i].leaves};
            order.emplace_back(dot(layout_.in_cell_space(cut_.points[piercings[i].point]), heading(piercings[i].edge)),
                               i);
        }
        std::sort(order.begin(), order.end());
        std::vector<SurfaceTrace::Piercing> both_ways(2 * order.size());
        for (std::size_t i = 0; i < order.size(); ++i) {
            const SurfaceTrace::Piercing& piercing = piercings[order[i].second];
            both_ways[i] = piercing;
            both_ways[both_ways.size() - 1 - i] = {diagram_.reverse_of(piercing.edge), piercing.point,
                                                   !piercing.leaves};
        }
        piercings = std::move(both_ways);
        piercings_on_ =
            Groups(4 * diagram_.vertices.size(), piercings.size(), [&](std::uint32_t i) { return piercings[i].edge; });
    }

    Vec3 heading(std::uint32_t edge) const {
        const auto seed = [&](std::uint32_t step) {
            return diagram_.seeds[diagram_.vertices[edge / 4].seeds[(edge + step) % 4]];
        };
        const Vec3 normal = area_normal({seed(1), seed(2), seed(3)});
        return edge % 2 == 0 ? normal : -normal;
    }

    /// Counts piercings inwards from a vertex that is far outside.
    void find_windings() {
        constexpr int unknown = std::numeric_limits<int>::min();
        windings_.assign(diagram_.vertices.size(), unknown);
        std::uint32_t outermost = 0;
        while (diagram_.end_of(outermost) != no_index) ++outermost;
        std::vector<std::uint32_t> pending{outermost / 4};
        windings_[pending[0]] = 0;
        while (!pending.empty()) {
            const std::uint32_t vertex = pending.back();
            pending.pop_back();
            for (std::uint32_t edge = 4 * vertex; edge < 4 * vertex + 4; ++edge) {
                const std::uint32_t next = diagram_.end_of(edge);
                if (next == no_index || windings_[next] != unknown) continue;
                windings_[next] = windings_[vertex];
                for (const std::uint32_t i : piercings_on_[edge])
                    windings_[next] += trace_.piercings[i].leaves ? -1 : 1;
                pending.push_back(next);
            }
        }
    }

    std::uint32_t point_at(std::uint32_t vertex) {
        if (vertex_points_[vertex] == no_index) {
            vertex_points_[vertex] = count_of(cut_.points);
            cut_.points.push_back(layout_.centre + from_cell_space_ * diagram_.position_of(vertex));
        }
        return vertex_points_[vertex];
    }

    /// Pairs the n-th entry into the solid with the n-th exit, which closes the outline even if rounding swaps two.
    void add_inner_spans(std::uint32_t edge) {
        const std::uint32_t start = edge / 4, end = diagram_.end_of(edge);
        entries_.clear();
        exits_.clear();
        const auto add_vertex = [&](std::uint32_t vertex, int entries) {
            for (int i = 0; i < std::abs(entries); ++i) (entries > 0 ? entries_ : exits_).push_back(point_at(vertex));
        };
        add_vertex(start, windings_[start]);
        for (const std::uint32_t i : piercings_on_[edge]) {
            (trace_.piercings[i].leaves ? exits_ : entries_).push_back(trace_.piercings[i].point);
        }
        add_vertex(end, -windings_[end]);
        for (std::size_t i = 0; i < std::min(entries_.size(), exits_.size()); ++i) {
            if (entries_[i] != exits_[i]) outline_.push_back({entries_[i], exits_[i]});
        }
    }

    const Voronoi& diagram_;
    const CellLayout& layout_;
    Mat3 from_cell_space_;
    SurfaceTrace trace_;
    Cut& cut_;
    Groups piercings_on_;
    std::vector<int> windings_;
    std::vector<std::uint32_t> vertex_points_, entries_, exits_;
    std::vector<DirectedEdge> outline_;
    Triangulator triangulator_;
};

void merge_cells(Cut& cut, std::span<const std::uint32_t> unit_of_cell) {
    for (Cut::Polygon& polygon : cut.polygons) polygon.cell = unit_of_cell[polygon.cell];
    for (Cut::Wall& wall : cut.walls) {
        wall.a = unit_of_cell[wall.a];
        wall.b = unit_of_cell[wall.b];
    }
    std::erase_if(cut.walls, [](const Cut::Wall& wall) { return wall.a == wall.b; });
    cut.cell_count = std::ranges::max(unit_of_cell) + 1;
}

/// A sill that lies in a course's bed, to within rounding, would leave a film in the boxes above it. So its points
/// count as just inside that plane.
void keep_off_box_sides(const Solid& solid, double side, std::vector<Vec3>& cell_points) {
    constexpr double thickest_film = 5e-6, inside = 1e-11;
    for (int axis = 0; axis < 3; ++axis) {
        const auto plane_at = [&](std::uint32_t i) { return (std::floor(cell_points[i][axis] / side) + 0.5) * side; };
        const auto lies_in = [&](std::uint32_t i, double plane) {
            return std::abs(cell_points[i][axis] - plane) < thickest_film;
        };
        // Each flat stretch moves as one, by the way that most of it faces, since its slivers may face any way.
        DisjointSets flats(cell_points.size());
        for (std::uint32_t edge = 0; edge < solid.half_edge_count(); ++edge) {
            const std::uint32_t a = solid.start_of(edge), b = solid.end_of(edge);
            if (lies_in(a, plane_at(a)) && lies_in(b, plane_at(a))) flats.join(a, b);
        }
        std::vector<double> facing(cell_points.size());
        for (std::uint32_t face = 0; face < solid.faces.size(); ++face) {
            const auto [a, b, c] = solid.faces[face].points;
            if (flats.root(a) == flats.root(b) && flats.root(a) == flats.root(c))
                facing[flats.root(a)] += area_normal(solid.triangle(face))[axis];
        }
        for (std::uint32_t i = 0; i < cell_points.size(); ++i) {
            const double area = facing[flats.root(i)], sign = std::copysign(1.0, area);
            if (area == 0 || (cell_points[i][axis] - plane_at(i)) * sign < -inside) continue;
            cell_points[i][axis] = plane_at(i) - sign * inside;
            cell_points[i] = on_exact_grid(cell_points[i]);
        }
    }
}

} // namespace

Cut cut_solid(const Solid& solid, const CellLayout& layout) {
    double squared_reach = 0;
    // In this order, cells that are near each other are near in memory too.
    Numbering<Vec3> seeds(layout.seeds.size());
    std::vector<std::uint32_t> unit_of_cell;
    for (const std::uint32_t index : curve_order(layout.seeds)) {
        const Vec3 seed = layout.seeds[index];
        if (seeds.insert(on_exact_grid(seed)).second && !layout.units.empty())
            unit_of_cell.push_back(layout.units[index]);
        squared_reach = std::max(squared_reach, length_squared(seed));
    }
    auto cell_points = mapped(solid.points, [&](Vec3 point) { return on_exact_grid(layout.in_cell_space(point)); });
    if (layout.box_side > 0) keep_off_box_sides(solid, layout.box_side, cell_points);
    for (const Vec3 point : cell_points) squared_reach = std::max(squared_reach, length_squared(point));
    const Voronoi diagram(seeds.keys(), std::sqrt(squared_reach));
    Cut cut{.cell_count = diagram.cell_count(), .points = solid.points};
    WallBuilder(diagram, layout, cut_surface(solid, cell_points, diagram, cut), cut).build();
    if (!unit_of_cell.empty()) merge_cells(cut, unit_of_cell);
    return cut;
}

} // namespace spall
