#include "io/scene/model_setup.h"

#include "core/algebra.h"
#include "geometry/mass_properties.h"

namespace spall {
namespace {

void scale_points(std::vector<Vec3>& points, double factor) {
    for (Vec3& point : points) point *= factor;
}

struct ShapeScaler {
    double factor;

    void operator()(Box& box) const { box.size *= factor; }
    void operator()(Sphere& sphere) const { sphere.radius *= factor; }
    void operator()(Capsule& capsule) const { capsule = {capsule.radius * factor, capsule.length * factor}; }
    void operator()(Hull& hull) const { scale_points(hull.points, factor); }
    void operator()(TriangleMesh& mesh) const { scale_points(mesh.positions, factor); }
    void operator()(Plane& /*plane*/) const {}
    void operator()(Compound& compound) const {
        for (auto& part : compound.parts) {
            part.pose.position *= factor;
            std::visit(*this, part.shape);
        }
    }
};

void scale_asset(Asset& asset, double factor) {
    const double area = factor * factor, volume = area * factor;
    for (Piece& piece : asset.pieces) {
        std::visit(ShapeScaler{factor}, piece.shape);
        piece.pose.position *= factor;
        if (piece.mass)
            piece.mass = {piece.mass->mass * volume, piece.mass->centre * factor,
                          piece.mass->inertia * (volume * area)};
        if (!piece.mesh) continue;
        Mesh mesh = *piece.mesh;
        scale_points(mesh.positions, factor);
        piece.mesh = std::make_shared<const Mesh>(std::move(mesh));
    }
    for (Bond& bond : asset.bonds) {
        Patch& patch = bond.patch;
        patch = {patch.area * area, patch.centroid * factor, patch.normal, patch.second_moment * (area * area)};
    }
}

void replace_materials(Asset& asset, const Material& material) {
    for (Piece& piece : asset.pieces) {
        const double ratio = material.density / asset.materials[piece.material].density;
        if (piece.mass) piece.mass = {piece.mass->mass * ratio, piece.mass->centre, piece.mass->inertia * ratio};
        piece.material = 0;
    }
    for (Bond& bond : asset.bonds) bond.material.reset();
    asset.materials = {material};
}

} // namespace

double longest_side(const Model& model) {
    Bounds bounds;
    for (const Vec3& position : model.mesh.positions) bounds = merged(bounds, position);
    return std::max(0.0, largest(extent(bounds)));
}

Result<std::shared_ptr<const Asset>> make_asset(const Model& model, const ModelSetup& setup) {
    const double side = longest_side(model);
    if (side == 0 && (setup.size || !model.asset))
        return Error{"the model has no size: its vertices are all in one place"};
    const double factor = setup.size ? *setup.size / side : 1;
    if (model.asset) {
        if (factor == 1 && !setup.material) return model.asset;
        Asset asset = *model.asset;
        if (factor != 1) scale_asset(asset, factor);
        if (setup.material) replace_materials(asset, *setup.material);
        return std::make_shared<const Asset>(std::move(asset));
    }

    FractureDef def = setup.fracture;
    def.material = setup.material.value_or(def.material);
    if (def.impact) *def.impact *= factor;
    if (def.slice) def.slice->point *= factor;
    scale_points(def.seeds, factor);
    Mesh scaled_mesh;
    if (factor != 1) scale_points((scaled_mesh = model.mesh).positions, factor);
    auto asset = fracture(factor != 1 ? scaled_mesh : model.mesh, def);
    if (!asset) return asset.error();
    return std::make_shared<const Asset>(*std::move(asset));
}

Result<MassProperties> piece_mass(const Asset& asset, const Piece& piece) {
    const auto own = piece.mass ? *piece.mass : mass_properties(piece.shape, asset.materials[piece.material].density);
    if (!own) return own.error();
    return transformed(*own, piece.pose);
}

} // namespace spall
