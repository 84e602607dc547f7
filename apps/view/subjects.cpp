#include "view/subjects.h"

#include "geometry/shape_mesh.h"
#include "io/files/files.h"

#include <spall/strength.h>

#include <algorithm>

namespace spall::app {
namespace {

struct Solid {
    const char* name;
    Vec3 size;
};
constexpr std::array<Solid, 3> solids{{{"block", {1, 1, 1}}, {"slab", {1.8, 1.2, 0.25}}, {"pillar", {0.5, 2, 0.5}}}};

const Solid* find_solid(const std::string& name) {
    std::error_code ignored;
    for (const Solid& solid : solids) {
        if (name == solid.name && !std::filesystem::exists(name, ignored)) return &solid;
    }
    return nullptr;
}

} // namespace

std::vector<std::string> subject_names() {
    std::vector<std::string> names = built_in_scene_names();
    for (const Solid& solid : solids) names.emplace_back(solid.name);
    return names;
}

bool is_cut_on_opening(const std::string& subject) {
    return find_solid(subject) != nullptr || is_model_name(to_path(subject));
}

std::string subject_or_default(const std::string& subject) { return subject.empty() ? "barn" : subject; }

Result<Scene> open_subject(const ViewOptions& options, const std::string& subject, const ModelSetup& model) {
    if (const Solid* solid = find_solid(subject)) {
        const auto asset = make_asset({.mesh = shape_mesh(Box{solid->size})}, model);
        return asset ? standing_scene(*asset) : asset.error();
    }
    auto scene = options.open(subject, model);
    if (!scene || !model.material || is_cut_on_opening(subject)) return scene;
    for (Scene::Instance& instance : scene->instances) {
        const auto asset = make_asset({.asset = instance.asset}, {.material = model.material});
        if (!asset) return asset.error();
        instance.asset = *asset;
    }
    return scene;
}

Scene at_temperature(Scene scene, double kelvin) {
    if (kelvin == room_temperature) return scene;
    for (Scene::Body& body : scene.bodies) body.def.material = spall::at_temperature(body.def.material, kelvin);
    for (Scene::Instance& instance : scene.instances) {
        std::vector<Material> materials = instance.asset->materials;
        for (Material& material : materials) material = spall::at_temperature(material, kelvin);
        if (materials == instance.asset->materials) continue;
        instance.asset = std::make_shared<const Asset>(Asset{materials, instance.asset->pieces, instance.asset->bonds});
    }
    return scene;
}

} // namespace spall::app
