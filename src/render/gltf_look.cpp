#include "render/looks.h"

#include <nlohmann/json.hpp>

namespace spall::render {
namespace {

using Json = nlohmann::json;

/// Null where the path leads nowhere.
const Json* find(const Json& root, const char* path) {
    const Json::json_pointer pointer(path);
    return root.contains(pointer) ? &root[pointer] : nullptr;
}

float number(const Json& root, const char* path, float otherwise) {
    const Json* value = find(root, path);
    return value != nullptr && value->is_number() ? value->get<float>() : otherwise;
}

} // namespace

void apply_gltf_material(const std::string& text, Look& look) {
    const Json material = Json::parse(text, nullptr, false);
    if (!material.is_object()) return;
    if (const Json* mode = find(material, "/alphaMode"); mode != nullptr && *mode == "BLEND") {
        look.coverage = Coverage::blended;
    } else if (mode != nullptr && *mode == "MASK") {
        look.coverage = Coverage::cutout;
        look.uniform.cutoff = number(material, "/alphaCutoff", 0.5F);
    }
    if (!material.contains("emissiveTexture")) {
        look.uniform.emission = {number(material, "/emissiveFactor/0", 0), number(material, "/emissiveFactor/1", 0),
                                 number(material, "/emissiveFactor/2", 0)};
    }

    const Json* texture = find(material, "/pbrMetallicRoughness/baseColorTexture");
    if (texture == nullptr) return;
    look.uses_second_uvs = number(*texture, "/texCoord", 0) == 1;
    if (const Json* transform = find(*texture, "/extensions/KHR_texture_transform")) {
        look.uses_second_uvs = number(*transform, "/texCoord", look.uses_second_uvs ? 1 : 0) == 1;
        const float angle = number(*transform, "/rotation", 0);
        const float across = number(*transform, "/scale/0", 1), down = number(*transform, "/scale/1", 1);
        look.uv_transform = {across * std::cos(angle),  down * std::sin(angle), number(*transform, "/offset/0", 0),
                             -across * std::sin(angle), down * std::cos(angle), number(*transform, "/offset/1", 0)};
    }
}

} // namespace spall::render
