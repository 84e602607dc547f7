#include "io/take/texturing.h"

#include "geometry/shape_checks.h"
#include "geometry/shape_mesh.h"
#include "io/files/image_files.h"
#include "io/files/mesh_assembly.h"
#include "io/gltf/gltf_materials.h"
#include "io/take/pattern_uvs.h"
#include "io/take/unique_names.h"
#include "looks/pattern_image.h"
#include "player/physics_json.h"
#include "text/words.h"

#include <numeric>

namespace spall {
namespace {

/// The mean of the texture that a fresh face's own colour multiplies.
constexpr Vec3f fresh_grey{0.75F, 0.75F, 0.75F};

std::string kind_name(MaterialKind kind) { return std::string(material_kind_names.at(std::size_t(kind))); }

std::string look_name(const Material& material) {
    return palette_number(material) < material_kind_names.size() ? kind_name(material.kind) : "iron";
}

/// What a model gets whose file gave it no material.
bool is_bare(const Surface& surface) {
    // It is white if the file had vertex colours.
    const bool is_white = surface.gltf.empty() && surface.base_colour == std::array<float, 4>{1, 1, 1, 1};
    return (surface.name.empty() || surface.name == "exterior" || surface.name == "default") && !surface.pattern &&
           (surface.base_colour == Surface{}.base_colour || is_white) && surface.base_colour_image < 0;
}

class Texturer {
public:
    explicit Texturer(bool textures_fresh_faces) : textures_fresh_faces_(textures_fresh_faces) {}

    void texture(Track& track) {
        const auto& source = track.piece.mesh;
        if (!source || source->triangles.empty()) {
            track.shapes = {shape(track)};
        } else if (track.shapes.size() < 2) {
            track.shapes = {mesh(track)};
        } else {
            const std::vector<Triangle> triangles = mesh(track)->triangles;
            for (auto& dented : track.shapes) {
                Mesh copy = *dented;
                copy.triangles = triangles;
                dented = shared(std::move(copy));
            }
        }
        if (track.shapes[0]->triangles.empty()) refuse(in_quotes(track.name), " has no triangles to draw");
    }

    std::shared_ptr<const Appearance> finish() {
        std::string& all = appearance_->copyright;
        for (const std::string& notice : copyrights_) all += concat(all.empty() ? "" : "\n", notice);
        return appearance_;
    }

private:
    std::shared_ptr<const Mesh> shared(Mesh mesh) const {
        // Hydra warns of vertices past the last one in use, which a sphere's mesh has.
        std::uint32_t used = 0;
        for (const Triangle& triangle : mesh.triangles) used = std::max(used, std::ranges::max(triangle.corners) + 1);
        std::vector<std::uint32_t> kept(used);
        std::iota(kept.begin(), kept.end(), 0U);
        if (used < mesh.positions.size()) select_vertices(mesh, kept);
        mesh.appearance = appearance_;
        return std::make_shared<const Mesh>(std::move(mesh));
    }

    /// Unless an equal one is there.
    std::uint32_t add(Surface surface, const std::string& name) {
        const JsonDocument document(material_text(surface), concat("surface ", in_quotes(name)));
        const auto named = [&](const std::string& as) {
            return to_json(with_member(document.root(), "name", to_json(as)));
        };
        const auto [entry, added] = surfaces_.try_emplace(named(name), appearance_->surfaces.size());
        if (added) {
            surface.name = names_.claim(name);
            surface.gltf = named(surface.name);
            appearance_->surfaces.push_back(std::move(surface));
        }
        return entry->second;
    }

    /// The image multiplies the surface's base colour.
    Surface with_pattern(Surface surface, const SurfaceUniform& look, bool coursed, const std::string& name,
                         int uv_set = 0) {
        const std::string key = concat(name, coursed, to_json(look.light.as<double>()));
        const auto [image, added] = patterns_.try_emplace(key, appearance_->images.size());
        if (added) {
            const PatternImage baked = bake_pattern(look, coursed);
            appearance_->images.push_back(
                {name, "image/png", std::make_shared<const Bytes>(rgb_png(baked.texels, baked.size))});
        }
        const Courses courses = courses_of(look, coursed);
        JsonObject reference, placing;
        placing.add("scale", JsonArray(std::array{float(1 / courses.side(0)), float(1 / courses.side(1))}));
        reference.add("index", JsonObject().add("source", image->second)).add_unless("texCoord", uv_set, 0);
        reference.add("extensions", JsonObject().add("KHR_texture_transform", placing));
        const JsonDocument document(material_text(surface), name);
        const JsonObject metal =
            with_member(document.root()["pbrMetallicRoughness"], "baseColorTexture", to_json(reference));
        surface.gltf = to_json(with_member(document.root(), "pbrMetallicRoughness", to_json(metal)));
        surface.base_colour_image = image->second;
        return surface;
    }

    std::uint32_t generated(const Material& material, std::optional<Vec3f> tint, bool coursed, int uv_set = 0) {
        const std::string name = look_name(material);
        if (is_clear(material.kind)) return add(as_transparent({}, material.kind), name);
        const SurfaceUniform look = tint ? tinted(palette_of(material).surface, *tint) : palette_of(material).surface;
        const Surface white{name, {1, 1, 1, 1}, look.metallic, look.roughness};
        return add(with_pattern(white, look, coursed, name, uv_set), name);
    }

    std::shared_ptr<const Mesh> shape(const Track& track) {
        const SurfaceUniform& look = palette_of(track.material).surface;
        const PatternPlace place(track, look);
        const bool is_plain = is_clear(track.material.kind);
        JsonObject key;
        write_shape(key.add("palette", palette_number(track.material)), track.piece.shape);
        if (!is_plain)
            key.add("grain", place.grain).add("up", place.up).add("origin", place.origin).add("variant", place.variant);
        auto& known = shapes_[to_json(key)];
        if (known) return known;
        Mesh made = is_plain ? shape_mesh(track.piece.shape) : patterned_shape_mesh(track.piece.shape, look, place);
        const std::uint32_t surface = generated(track.material, {}, true);
        for (Triangle& triangle : made.triangles) triangle.surface = surface;
        return known = shared(std::move(made));
    }

    /// With its images in the shared appearance.
    Surface adopted(const Surface& surface, const Appearance& source) {
        return with_images_moved(surface, [&](int index) {
            if (std::size_t(index) >= source.images.size())
                refuse("surface ", in_quotes(surface.name), " uses image ", index, ", which its appearance lacks");
            const Image& image = source.images[std::size_t(index)];
            const auto [entry, added] = images_.try_emplace(image.bytes.get(), appearance_->images.size());
            if (added) appearance_->images.push_back(image);
            return entry->second;
        });
    }

    std::uint32_t restyled(const Surface& given, const Mesh& mesh, const Material& body, bool is_fresh) {
        // A surface with a pattern says itself what it is made of, as a window's frame does.
        Material material = given.pattern ? materials::steel : body;
        material.kind = given.pattern.value_or(body.kind);
        const bool takes_pattern = given.base_colour_image < 0 && !mesh.uvs.empty() && !is_clear(material.kind);
        if (takes_pattern && given.pattern && !is_fresh)
            return generated(material, Vec3f{given.base_colour[0], given.base_colour[1], given.base_colour[2]}, true);

        std::string name = given.name;
        if (name.empty() || is_bare(given) || given.pattern) name = look_name(material);
        if (is_fresh && (given.name == "interior" || name != given.name)) name = look_name(body) + "_interior";
        Surface surface = adopted(given, *mesh.appearance);
        if (is_clear(material.kind)) surface = as_transparent(surface, material.kind);
        if (takes_pattern && is_fresh && textures_fresh_faces_) {
            const bool is_wood = material.kind == MaterialKind::wood;
            const SurfaceUniform look =
                freshly_broken(palette_of(is_wood ? materials::wood : materials::stone).surface);
            surface = with_pattern(surface, tinted(look, fresh_grey), false, is_wood ? "splinters" : "grit");
        }
        return add(std::move(surface), name);
    }

    std::shared_ptr<const Mesh> mesh(const Track& track) {
        const Mesh& source = *track.piece.mesh;
        const Material& material = track.material;
        auto& known = meshes_[{&source, palette_number(material)}];
        if (known) return known;
        require(check_vertices(source), in_quotes(track.name));
        const Appearance none, &appearance = source.appearance ? *source.appearance : none;
        if (!appearance.copyright.empty()) copyrights_.insert(appearance.copyright);
        // The model's own UVs stay for the artist's textures, so the pattern needs the second set to be free.
        const bool can_project = source.second_uvs.empty() && source.colours.empty() && !is_clear(material.kind) &&
                                 track.role != TrackRole::vehicle;
        Mesh made = source;
        std::vector<bool> projected;
        for (Triangle& triangle : made.triangles) {
            const Surface* given =
                triangle.surface < appearance.surfaces.size() ? &appearance.surfaces[triangle.surface] : nullptr;
            const bool is_fresh = triangle.role == FaceRole::interior;
            const bool projects = can_project && (given == nullptr || (!is_fresh && is_bare(*given)));
            const auto [entry, added] =
                styles_.try_emplace({given, palette_number(material), is_fresh, projects, source.uvs.empty()});
            if (added && (projects || (given == nullptr && is_clear(material.kind)))) {
                entry->second = generated(material, {}, material.kind != MaterialKind::wood, 1);
            } else if (added) {
                entry->second = given != nullptr ? restyled(*given, source, material, is_fresh)
                                                 : add(plain_surface(material.kind), look_name(material));
            }
            triangle.surface = entry->second;
            if (!projects) continue;
            projected.resize(appearance_->surfaces.size());
            projected[triangle.surface] = true;
        }
        if (!projected.empty()) project_pattern(made, projected, track.pattern_origin, track.piece.grain);
        return known = shared(std::move(made));
    }

    bool textures_fresh_faces_;
    std::shared_ptr<Appearance> appearance_ = std::make_shared<Appearance>();
    UniqueNames names_;
    std::set<std::string> copyrights_;
    std::map<std::string, std::uint32_t> surfaces_;
    std::map<std::string, int> patterns_;
    std::map<const Bytes*, int> images_;
    std::map<std::tuple<const Surface*, std::uint32_t, bool, bool, bool>, std::uint32_t> styles_;
    std::map<std::string, std::shared_ptr<const Mesh>> shapes_;
    std::map<std::pair<const Mesh*, std::uint32_t>, std::shared_ptr<const Mesh>> meshes_;
};

} // namespace

std::shared_ptr<const Appearance> texture_tracks(std::span<Track> tracks, bool textures_fresh_faces) {
    Texturer texturer(textures_fresh_faces);
    for (Track& track : tracks) texturer.texture(track);
    return texturer.finish();
}

} // namespace spall
