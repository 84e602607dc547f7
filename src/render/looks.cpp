#include "render/looks.h"

namespace spall::render {
namespace {

Look generated_look(const Material& material, bool is_fresh) {
    const SurfaceUniform& outside = palette_of(material).surface;
    Look look{.uniform = is_fresh ? freshly_broken(outside) : outside};
    if (look.uniform.style == Style::glass) {
        look.coverage = Coverage::blended;
        look.uniform.is_blended = 1;
        look.edge_width = 0.001F;
    }
    return look;
}

Vec3f base_colour(const Surface& surface) {
    return {surface.base_colour[0], surface.base_colour[1], surface.base_colour[2]};
}

Look imported_look(const Appearance& appearance, const Surface& surface, FaceRole role) {
    Look look{.uniform = {.roughness = surface.roughness,
                          .light = base_colour(surface),
                          .metallic = surface.metallic,
                          .opacity = surface.base_colour[3],
                          .style = Style::imported}};
    const std::array sources{surface.base_colour_image, surface.normal_image, surface.metallic_roughness_image};
    for (std::size_t i = 0; i < sources.size(); ++i) {
        if (std::size_t(sources[i]) < appearance.images.size()) look.images[i] = appearance.images[sources[i]];
    }
    look.uniform.has_normal_image = look.images[1].bytes ? 1 : 0;
    if (surface.double_sided || role == FaceRole::detail) look.coverage = Coverage::cutout;
    if (!surface.gltf.empty()) {
        apply_gltf_material(surface.gltf, look);
    } else if (surface.base_colour[3] < 1) {
        look.coverage = Coverage::blended;
    }
    look.uniform.is_blended = look.coverage == Coverage::blended ? 1 : 0;
    return look;
}

Look tinted_look(Look look, const Surface& surface) {
    look.uniform = tinted(look.uniform, base_colour(surface));
    return look;
}

Look patterned_look(const Surface& surface, bool is_fresh) {
    Material material = materials::steel;
    material.kind = *surface.pattern;
    Look look = generated_look(material, is_fresh);
    look.uniform.maps_by_uvs = is_fresh ? 0 : 1;
    return look.uniform.style == Style::glass ? look : tinted_look(look, surface);
}

/// Whether it is the default grey of a file without materials.
bool is_default_grey(const Surface& surface) {
    const Vec3f colour = base_colour(surface);
    return surface.gltf.empty() && colour.x == colour.y && colour.y == colour.z && colour.x > 0.3F;
}

} // namespace

std::uint32_t Looks::add(const Key& key, Look look) {
    looks_.push_back(std::move(look));
    return numbers_[key] = std::uint32_t(looks_.size() - 1);
}

std::uint32_t Looks::generated(const Material& material, bool is_fresh) {
    const Key key{nullptr, palette_number(material), is_fresh ? FaceRole::interior : FaceRole::exterior, 0};
    if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
    return add(key, generated_look(material, is_fresh));
}

std::uint32_t Looks::of(const Mesh& mesh, const Triangle& triangle, const Material& material) {
    const bool is_fresh = triangle.role == FaceRole::interior;
    const std::uint32_t fallback = generated(material, is_fresh);
    const bool has_surface = mesh.appearance && triangle.surface < mesh.appearance->surfaces.size();
    const bool is_painted = !is_fresh && !mesh.colours.empty();
    if (!has_surface && !is_painted) return fallback;

    const Key key{mesh.appearance, has_surface ? triangle.surface : ~0U, triangle.role, fallback};
    if (const auto found = numbers_.find(key); found != numbers_.end()) return found->second;
    if (!has_surface) return add(key, imported_look({}, {.base_colour = {1, 1, 1, 1}}, triangle.role));

    const Surface& surface = mesh.appearance->surfaces[triangle.surface];
    if (surface.pattern && !mesh.uvs.empty()) return add(key, patterned_look(surface, is_fresh));
    if (surface.base_colour_image < 0 && !is_painted) {
        if (looks_[fallback].uniform.style == Style::glass || (!is_fresh && is_default_grey(surface))) return fallback;
        if (is_fresh) return add(key, tinted_look(looks_[fallback], surface));
    }
    return add(key, imported_look(*mesh.appearance, surface, triangle.role));
}

} // namespace spall::render
