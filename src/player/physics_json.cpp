#include "player/physics_json.h"

#include "core/algebra.h"
#include "text/limits.h"
#include "text/words.h"

namespace spall {
namespace {

struct Preset {
    std::string_view name;
    Material material;
};
constexpr auto presets = std::to_array<Preset>({
    {"stone", materials::stone},
    {"concrete", materials::concrete},
    {"reinforced_concrete", materials::reinforced_concrete},
    {"brick", materials::brick},
    {"mortar", materials::mortar},
    {"wood", materials::wood},
    {"glass", materials::glass},
    {"ceramic", materials::ceramic},
    {"steel", materials::steel},
    {"metal", materials::steel},
    {"iron", materials::iron},
    {"ice", materials::ice},
    {"tile", materials::tile},
    {"nogging", materials::nogging},
    {"putty", materials::putty},
    {"nails", materials::nails},
    {"joinery", materials::joinery},
    {"rivets", materials::rivets},
});

template <class Owner> struct Property {
    std::string_view key;
    double Owner::* value;
    bool may_be_zero = false;
    double most = unlimited;
};
constexpr auto material_properties = std::to_array<Property<Material>>({
    {"density", &Material::density},
    {"friction", &Material::friction, true},
    {"restitution", &Material::restitution, true, 1},
    {"rolling_resistance", &Material::rolling_resistance, true, 10},
    {"reinforcement", &Material::reinforcement, true, 0.2},
    {"bar_strength", &Material::bar_strength},
    {"bar_cover", &Material::bar_cover, true, 10},
    {"damping", &Material::damping, true},
    {"youngs_modulus", &Material::youngs_modulus},
    {"poisson_ratio", &Material::poisson_ratio, true, 0.5},
    {"tensile_strength", &Material::tensile_strength, true},
    {"compressive_strength", &Material::compressive_strength, true},
    {"shear_strength", &Material::shear_strength, true},
    {"yield_strength", &Material::yield_strength},
    {"break_bend", &Material::break_bend},
    {"fracture_energy", &Material::fracture_energy, true},
    {"cross_grain_stiffness", &Material::cross_grain_stiffness},
    {"cross_grain_strength", &Material::cross_grain_strength},
    {"brittleness", &Material::brittleness, true, 1},
    {"standing_margin", &Material::standing_margin},
    {"transition_temperature", &Material::transition_temperature, true},
    {"cold_fracture_energy", &Material::cold_fracture_energy, true},
});
constexpr auto weld_properties = std::to_array<Property<Weld>>({
    {"break_force", &Weld::break_force},
    {"break_torque", &Weld::break_torque},
    {"yield_torque", &Weld::yield_torque},
    {"break_bend", &Weld::break_bend},
});

template <class Owner, std::size_t count>
void read_properties(const Json& object, const std::array<Property<Owner>, count>& properties,
                     std::vector<std::string_view> keys, Owner& owner) {
    for (const auto& property : properties) keys.push_back(property.key);
    object.allow_keys(keys);
    for (const auto& property : properties) {
        const Json given = object[property.key];
        if (!given) continue;
        owner.*property.value = property.may_be_zero ? given.number(0, property.most) : given.positive(property.most);
    }
}

template <class Owner, std::size_t count>
JsonObject write_properties(const std::array<Property<Owner>, count>& properties, const Owner& owner) {
    JsonObject object;
    for (const auto& property : properties) object.add_unless(property.key, owner.*property.value, unlimited);
    return object;
}

Json shape_member(const Json& object, std::size_t allowed) {
    std::optional<Json> found;
    for (const std::string_view key : std::span(shape_keys).first(allowed)) {
        if (!object[key]) continue;
        if (found) object.fail("has two shapes, ", in_quotes(found->key()), " and ", in_quotes(key), "; give one");
        found = object[key];
    }
    if (!found) object.fail("has no shape; give \"box\", \"sphere\", \"capsule\" or \"hull\"");
    return *found;
}

template <class AnyShape> AnyShape read_convex(const Json& given) {
    if (given.key() == "sphere") return Sphere{given.positive(input_limits::coordinate)};
    if (given.key() == "box") {
        if (smallest(given.vector()) <= 0) given.fail("every width must be greater than 0");
        return Box{given.vector()};
    }
    if (given.key() == "capsule") {
        given.allow_keys({"radius", "length"});
        return Capsule{given["radius"].positive(input_limits::coordinate),
                       given["length"].number(0, input_limits::coordinate)};
    }
    Hull hull{read_points(given)};
    if (hull.points.size() < 4) given.fail("a hull needs at least 4 points, not ", hull.points.size());
    return hull;
}

Compound read_compound(const Json& parts) {
    Compound compound;
    for (const Json& part : parts.elements()) {
        Region region = read_region(part);
        compound.parts.push_back({std::move(region.shape), region.pose});
    }
    if (compound.parts.empty()) parts.fail("a compound needs at least one part");
    return compound;
}

TriangleMesh read_triangle_mesh(const Json& given) {
    given.allow_keys({"positions", "triangles"});
    TriangleMesh mesh{read_points(given["positions"]), {}};
    for (const Json& triangle : given["triangles"].elements()) {
        if (triangle.size() != 3) triangle.fail("expected the indices of 3 positions");
        auto& corners = mesh.triangles.emplace_back();
        for (std::size_t i = 0; i < 3; ++i) {
            corners[i] = static_cast<std::uint32_t>(triangle.at(i).index(mesh.positions.size()));
        }
    }
    if (mesh.triangles.empty()) given.fail("a mesh needs \"positions\" and at least one of \"triangles\"");
    return mesh;
}

struct ShapeWriter {
    JsonObject& object;

    void operator()(const Box& box) const { object.add("box", box.size); }
    void operator()(const Sphere& sphere) const { object.add("sphere", sphere.radius); }
    void operator()(const Capsule& capsule) const {
        object.add("capsule", JsonObject().add("radius", capsule.radius).add("length", capsule.length));
    }
    void operator()(const Hull& hull) const { object.add("hull", JsonArray(hull.points)); }
    void operator()(const Plane& /*plane*/) const { object.add("plane", true); }
    void operator()(const Compound& compound) const {
        JsonArray parts;
        for (const auto& part : compound.parts) {
            JsonObject written;
            std::visit(ShapeWriter{written}, part.shape);
            parts.add(
                written.add_unless("position", part.pose.position, {}).add_unless("rotation", part.pose.rotation, {}));
        }
        object.add("compound", parts);
    }
    void operator()(const TriangleMesh& mesh) const {
        JsonArray triangles;
        for (const auto& corners : mesh.triangles) triangles.add(JsonArray(corners));
        object.add("mesh", JsonObject().add("positions", JsonArray(mesh.positions)).add("triangles", triangles));
    }
};

} // namespace

std::vector<std::string_view> material_preset_names() { return mapped(presets, &Preset::name); }

std::optional<Material> material_preset(std::string_view name) {
    for (const Preset& preset : presets) {
        if (same_name(preset.name, name)) return preset.material;
    }
    return {};
}

Material read_material(const Json& object, Material material) {
    read_properties(object, material_properties, {"base", "kind"}, material);
    if (const Json kind = object["kind"])
        material.kind = static_cast<MaterialKind>(kind.choice("kind", material_kind_names));
    return material;
}

JsonObject write_material(const Material& material) {
    return write_properties(material_properties, material)
        .add("kind", material_kind_names.at(static_cast<std::size_t>(material.kind)));
}

Shape read_shape(const Json& object) {
    const Json given = shape_member(object, shape_keys.size());
    if (given.key() == "compound") return read_compound(given);
    if (given.key() == "mesh") return read_triangle_mesh(given);
    if (given.key() != "plane") return read_convex<Shape>(given);
    if (!given.boolean()) given.fail("must be true, or left out");
    return Plane{};
}

void write_shape(JsonObject& object, const Shape& shape) { std::visit(ShapeWriter{object}, shape); }

std::vector<Vec3> read_points(const Json& array) {
    return mapped(array.elements(), [](const Json& point) { return point.vector(); });
}

Quat read_rotation(const Json& given) {
    if (!given.is(JsonKind::object)) return given.size() == 3 ? rotation_in_degrees(given.vector()) : given.rotation();
    given.allow_keys({"axis", "degrees"});
    return rotation_about(given["axis"].direction(), given["degrees"].number(-1e6, 1e6) * pi / 180);
}

Pose read_pose(const Json& object, const Pose& fallback) {
    return {object["position"].vector_or(fallback.position),
            object["rotation"] ? read_rotation(object["rotation"]) : fallback.rotation};
}

Region read_region(const Json& object, std::span<const std::string_view> other) {
    constexpr std::size_t convex_kinds = 4;
    auto keys = joined_keys(std::span(shape_keys).first(convex_kinds), {"position", "rotation"});
    keys.insert(keys.end(), other.begin(), other.end());
    object.allow_keys(keys);
    const Pose pose = read_pose(object);
    return {read_convex<decltype(Region::shape)>(shape_member(object, convex_kinds)), pose};
}

CollisionFilter read_filter(const Json& object) {
    const auto bits = [&](std::string_view key, std::uint32_t usual) {
        return static_cast<std::uint32_t>(object[key].whole_or(usual, 0, UINT32_MAX));
    };
    const CollisionFilter usual;
    return {bits("group", usual.group), bits("mask", usual.mask)};
}

Colour read_colour(const Json& given) {
    given.numbers(3);
    Colour colour;
    for (std::size_t i = 0; i < 3; ++i) colour[i] = static_cast<float>(given.at(i).number(0, 1));
    return colour;
}

Weld read_weld(const Json& object) {
    Weld weld;
    read_properties(object, weld_properties, {"break_on_pull"}, weld);
    weld.break_on_pull = object["break_on_pull"].boolean_or(false);
    return weld;
}

JsonObject write_weld(const Weld& weld) {
    return write_properties(weld_properties, weld).add_unless("break_on_pull", weld.break_on_pull, false);
}

std::vector<std::string_view> joined_keys(std::span<const std::string_view> first,
                                          std::initializer_list<std::string_view> second) {
    std::vector<std::string_view> keys(first.begin(), first.end());
    keys.insert(keys.end(), second);
    return keys;
}

} // namespace spall
