#include "vehicle/skin.h"

#include "vehicle/coachwork.h"

namespace spall::soft {
namespace {

/// Sheet metal that is pressed together folds, on a finer scale than the points can follow.
constexpr double fold_depth = 0.035, fold_strain = 0.25;

/// Moving least squares: the weights reproduce any even stretch or turn, and change smoothly from place to place.
Skin::Binding binding_at(const VehicleModel& model, std::span<const Index> among, Vec3 place) {
    std::vector<Index> near = nearest_points(model, among, place, Skin::influences + 1);
    const double reach = length_squared(model.rest[near.back()] - place) * (near.size() > Skin::influences ? 1.001 : 2);
    near.resize(std::min(near.size(), Skin::influences));
    std::array<double, Skin::influences> shares{};
    double sum = 0;
    for (std::size_t i = 0; i < near.size(); ++i) {
        const double distance = length_squared(model.rest[near[i]] - place);
        sum += shares[i] = square(1 - distance / reach) / (distance + 0.05 * reach);
    }
    Vec3 middle;
    for (std::size_t i = 0; i < near.size(); ++i) middle += model.rest[near[i]] * (shares[i] /= sum);
    Mat3 spread = Mat3::identity() * (2e-3 * reach);
    for (std::size_t i = 0; i < near.size(); ++i)
        spread += outer(model.rest[near[i]] - middle, model.rest[near[i]] - middle) * shares[i];
    const Vec3 slope = inverse(spread) * (place - middle);
    Skin::Binding binding;
    for (std::size_t i = 0; i < near.size(); ++i) {
        binding.points[i] = static_cast<std::uint16_t>(near[i]);
        binding.weights[i] = static_cast<float>(shares[i] * (1 + dot(slope, model.rest[near[i]] - middle)));
    }
    return binding;
}

/// Between -1 and 1, with a period of 1.
double zigzag(double x) { return 4 * std::abs(x - std::floor(x) - 0.5) - 1; }

Vec3 folds_at(Vec3 place) {
    const double wander = 0.3 * zigzag(1.3 * place.x + 1.7 * place.y);
    return {zigzag(3.1 * place.z + wander), zigzag(2.7 * place.z + 0.9 * place.x - wander),
            0.6 * zigzag(2.3 * place.x + 2.9 * place.y)};
}

std::vector<Vec3> facing_of_vertices(const Mesh& mesh) {
    std::vector<Vec3> sums(mesh.positions.size());
    for (const Triangle& triangle : mesh.triangles) {
        const Vec3 area = area_normal(points_at(mesh.positions, triangle.corners));
        for (const Index corner : triangle.corners) sums[corner] += area;
    }
    for (Vec3& sum : sums) sum = normalized(sum);
    return sums;
}

std::span<const Index> points_under(const VehicleModel& model, Index part) {
    return model.parts[part].in_body || model.is_window(part) ? model.body : model.parts[part].cluster.points;
}

/// A skin is bent again once a point has strayed this far from it.
constexpr float skin_tolerance = 0.004F;

bool looks_different(const Skin& skin, const Deformation& a, const Deformation& b) {
    const auto is_near = [](Vec3f one, Vec3f other) { return length_squared(one - other) <= square(skin_tolerance); };
    return !skin.bindings.empty() && !std::ranges::equal(a.shifts, b.shifts, is_near);
}

} // namespace

void dress(VehicleModel& model) {
    model.skins = make_skins(model);
    for (Skin& skin : model.skins) {
        if (model.is_wheel(skin.part)) continue;
        for (const Vec3 place : skin.mesh->positions)
            skin.bindings.push_back(binding_at(model, points_under(model, skin.part), place));
    }
    for (const VehicleDesign::Window& window : model.design.windows) {
        auto& corners = model.window_corners.emplace_back();
        for (std::size_t i = 0; i < 4; ++i) corners[i] = binding_at(model, model.body, window.corners[i]);
    }
}

Deformation deformation_of(const Vehicle& vehicle, Index part) {
    const VehicleModel& model = *vehicle.model;
    const Pose into = inverse(pose_of(vehicle, part));
    Deformation deformation{std::vector<Vec3f>(model.rest.size()), std::vector<float>(model.rest.size())};
    std::vector<bool> own(model.rest.size());
    for (const Index point : points_under(model, part)) {
        deformation.shifts[point] = (into * vehicle.place(point) - model.rest[point]).as<float>();
        own[point] = true;
    }
    for (std::size_t i = 0; i < model.link_count; ++i) {
        const auto [a, b] = model.links.ends[i];
        if (!own[a] || !own[b]) continue;
        const float share = std::min(1.0F, (1 - vehicle.links.rest[i] / model.links.length[i]) / float(fold_strain));
        for (const Index end : {a, b}) deformation.crumpling[end] = std::max(deformation.crumpling[end], share);
    }
    return deformation;
}

std::shared_ptr<const Mesh> deformed(const Skin& skin, const Deformation& deformation) {
    if (skin.bindings.empty()) return skin.mesh;
    auto mesh = std::make_shared<Mesh>(*skin.mesh);
    for (std::size_t i = 0; i < skin.bindings.size(); ++i) {
        const Skin::Binding& binding = skin.bindings[i];
        Vec3f shift;
        float crumpling = 0;
        for (std::size_t k = 0; k < Skin::influences; ++k) {
            shift += deformation.shifts[binding.points[k]] * binding.weights[k];
            crumpling += deformation.crumpling[binding.points[k]] * binding.weights[k];
        }
        mesh->positions[i] +=
            shift.as<double>() + folds_at(mesh->positions[i]) * (fold_depth * std::clamp(crumpling, 0.0F, 1.0F));
    }
    const std::vector<Vec3> before = facing_of_vertices(*skin.mesh), after = facing_of_vertices(*mesh);
    for (std::size_t i = 0; i < before.size(); ++i) {
        const Vec3f turned = mesh->normals[i] + (after[i] - before[i]).as<float>();
        if (length_squared(turned) > 1e-6F) mesh->normals[i] = normalized(turned);
    }
    return mesh;
}

std::vector<VehicleSkin> skins_of(const Vehicle& vehicle, SkinCache& cache) {
    const VehicleModel& model = *vehicle.model;
    cache.resize(model.parts.size());
    const Deformation body = deformation_of(vehicle, 0);
    const Deformation none{std::vector<Vec3f>(model.rest.size())};
    std::vector<VehicleSkin> skins;
    for (const Skin& skin : model.skins) {
        if (vehicle.parts[skin.part].gone) continue;
        CachedSkin& known = cache[skin.part];
        if (!known.mesh) known = {none, skin.mesh};
        const bool has_own_points = skin.part > 0 && skin.part < model.wheel_part(0);
        Deformation shape = has_own_points ? deformation_of(vehicle, skin.part) : body;
        if (looks_different(skin, shape, known.shape)) {
            known.mesh = deformed(skin, shape);
            known.shape = std::move(shape);
        }
        skins.push_back({skin.part, pose_of(vehicle, skin.part), known.mesh});
    }
    return skins;
}

} // namespace spall::soft
