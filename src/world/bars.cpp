// Draws reinforcement. Each bar is part of one piece's mesh, and hides in its neighbour until their crack opens.
#include "collision/queries.h"
#include "geometry/shape_mesh.h"
#include "world/world_impl.h"

namespace spall {
namespace {

constexpr double bar_spacing = 0.25, longest_stub = 0.3, shortest_stub = 0.03;
constexpr int most_bars_to_a_face = 16;
constexpr std::array<float, 4> rust{0.2F, 0.1F, 0.06F, 1};

/// It runs along the x axis of `frame`, from just inside its piece to `reach`.
struct Bar {
    Pose frame;
    double reach = 0, radius = 0;
};

void add_bar(Mesh& mesh, const Bar& bar, std::uint32_t surface) {
    const auto first = static_cast<std::uint32_t>(mesh.positions.size());
    for (const Vec3 normal : {Vec3{0, 1, 0}, Vec3{0, 0, 1}, Vec3{0, -1, 0}, Vec3{0, 0, -1}}) {
        for (const double along : {std::min(bar.reach, 0.0) - bar.radius, std::max(bar.reach, 0.0) + bar.radius}) {
            mesh.positions.push_back(bar.frame * (normal * bar.radius + Vec3{along, 0, 0}));
            if (!mesh.normals.empty()) mesh.normals.push_back((bar.frame.rotation * normal).as<float>());
        }
    }
    const auto add_quad = [&](std::array<std::uint32_t, 4> at) {
        mesh.triangles.push_back({{first + at[0], first + at[1], first + at[2]}, surface, FaceRole::detail});
        mesh.triangles.push_back({{first + at[0], first + at[2], first + at[3]}, surface, FaceRole::detail});
    };
    for (std::uint32_t i = 0; i < 8; i += 2) add_quad({i, (i + 2) % 8, (i + 3) % 8, i + 1});
    add_quad(bar.reach > 0 ? std::array{1U, 3U, 5U, 7U} : std::array{6U, 4U, 2U, 0U});
}

std::shared_ptr<const Mesh> with_bars(const BodyType& type, std::span<const Bar> bars) {
    Mesh mesh = type.mesh ? *type.mesh : shape_mesh(type.shape->shape);
    mesh.colours.resize(mesh.positions.size(), {1, 1, 1, 1});
    const auto broken = std::ranges::find(mesh.triangles, FaceRole::interior, &Triangle::role);
    const std::uint32_t surface = broken != mesh.triangles.end() ? broken->surface : 0;
    for (const Bar& bar : bars) add_bar(mesh, {Pose{type.mass.centre, {}} * bar.frame, bar.reach, bar.radius}, surface);
    mesh.colours.resize(mesh.positions.size(), rust);
    for (auto* uvs : {&mesh.uvs, &mesh.second_uvs}) uvs->resize(uvs->empty() ? 0 : mesh.positions.size());
    mesh.tangents.resize(mesh.tangents.empty() ? 0 : mesh.positions.size(), {1, 0, 0, 1});
    return std::make_shared<const Mesh>(std::move(mesh));
}

/// In the bond's frame: a row inside each of its two longer sides.
std::vector<Vec3> bar_places(const BondLaw& law, double cover) {
    const double wide = std::max(law.half_y, law.half_z), thin = std::min(law.half_y, law.half_z);
    const int count = std::clamp(static_cast<int>(2 * wide / bar_spacing), 2, most_bars_to_a_face);
    const double end = std::max(wide - 1.5 * cover, wide / 2), depth = std::max(thin - cover, thin / 2);
    std::vector<Vec3> places;
    for (int i = 0; i < count; ++i) {
        const double along = end * (2.0 * i / (count - 1) - 1);
        for (const double across : {-depth, depth})
            places.push_back(law.half_y > law.half_z ? Vec3{0, along, across} : Vec3{0, across, along});
    }
    return places;
}

bool is_inside(const BodyType& type, Vec3 point) {
    return sphere_sweep(type.collision(), {}, point, {0, 1, 0}, 0, 1e-4).has_value();
}

} // namespace

void World::Impl::draw_bars(std::span<const BondId> bonds) {
    std::map<Slot, std::vector<Bar>> bars;
    for (const BondId id : bonds) {
        const BondPlan& plan = bond(id.index);
        const BondGeometry& geometry = *plan.geometry;
        const std::array ends = state.bond_graph.ends(id.index);
        const Material& material = bond_material(type(ends[0]), type(ends[1]), nullptr);
        if (!geometry.law.ductile || material.reinforcement == 0 || plan.material != material.kind) continue;
        const std::array frames{geometry.frame_a, geometry.frame_b};
        const std::vector<Vec3> places = bar_places(geometry.law, material.bar_cover);
        const double radius = std::sqrt(material.reinforcement * plan.area / (pi * double(places.size())));
        Random chance(state.bonds[id.index].index);
        for (const Vec3 place : places) {
            // A bar tears on one side of the crack or the other. The bond's x axis runs from its first body.
            const std::uint32_t own = chance.below(2);
            const double way = own == 0 ? 1 : -1;
            const auto hides = [&](std::uint32_t side, double along) {
                return is_inside(type(ends[side]), frames[side] * (place + Vec3{way * along, 0, 0}));
            };
            if (type(ends[own]).collision().parts.empty() || !hides(own, -2 * radius)) continue;
            double reach = longest_stub * chance.uniform(0.5, 1);
            while (reach > shortest_stub && !hides(1 - own, reach + 2 * radius)) reach /= 2;
            if (reach > shortest_stub) bars[ends[own]].push_back({frames[own] * Pose{place, {}}, way * reach, radius});
        }
    }
    for (const auto& [slot, own] : bars) {
        BodyRecord& record = state.bodies[slot];
        auto barred = std::make_shared<BodyType>(*record.type);
        barred->mesh = with_bars(*record.type, own);
        if (!record.first_type) record.first_type = record.type;
        record.type = std::move(barred);
    }
}

} // namespace spall
