#include "io/gltf/animation_points.h"

namespace spall {

void add_point_scene(GlbBuilder& builder, const Shot& shot) {
    constexpr int point_mode = 0;
    JsonArray nodes;
    for (std::size_t set = 0; set < point_set_names.size(); ++set) {
        const PointColumns points = shot.points(set);
        if (points.positions.empty()) continue;
        JsonObject attributes;
        attributes.add("POSITION", builder.add_floats(points.positions, 3, gltf::vertices, true));
        attributes.add("_DIRECTION", builder.add_floats(points.directions, 3, gltf::vertices));
        attributes.add("_TIME", builder.add_floats(points.times, 1, gltf::vertices));
        attributes.add("_SIZE", builder.add_floats(points.sizes, 1, gltf::vertices));
        attributes.add("_STRENGTH", builder.add_floats(points.strengths, 1, gltf::vertices));
        attributes.add("_MATERIAL", builder.add_floats(points.materials, 1, gltf::vertices));
        JsonArray primitives;
        primitives.add(JsonObject().add("attributes", attributes).add("mode", point_mode));
        const std::string_view name = point_set_names[set];
        const std::size_t mesh = builder.add("meshes", JsonObject().add("name", name).add("primitives", primitives));
        JsonObject node;
        node.add("name", name).add("mesh", mesh).add("extras", JsonObject().add("points", name));
        nodes.add(builder.add("nodes", node));
    }
    if (!nodes.empty()) builder.add("scenes", JsonObject().add("name", "points").add("nodes", nodes));
}

} // namespace spall
