// Turns the materials of OBJ, PLY and FBX into glTF's.
#pragma once

#include "io/files/files.h"
#include "text/json_writer.h"

#include <map>

namespace spall {

enum class MapKind : std::uint8_t { colour, normal, bump, emission, specular, opacity, roughness, metallic };

struct TextureMap {
    std::string file;
    std::function<Result<Bytes>()> read;
    std::array<double, 2> scale{1, 1}, offset{0, 0}; ///< Of the file's own UVs, whose v runs upwards.
    std::array<bool, 2> clamped{};
    double strength = 1; ///< Of a normal map.
    int uv_set = 0;
};

struct ClassicMaterial {
    std::string name;
    std::optional<Vec3> colour, emission;
    std::optional<double> roughness, metallic;
    double opacity = 1;
    double clearcoat = 0, clearcoat_roughness = 0, sheen = 0;
    std::map<MapKind, TextureMap> maps;
};

/// Whatever glTF cannot hold is left out with a warning.
class AppearanceBuilder {
public:
    AppearanceBuilder(const std::string& source, const ModelFolder& folder) : source_(source), folder_(folder) {}

    /// Returns the number of its surface. One with no colour is white if vertex colours will multiply it.
    std::uint32_t add(const ClassicMaterial& material, bool has_vertex_colours);
    void leave_out(const std::string& cause) const;
    std::shared_ptr<const Appearance> finish() { return std::make_shared<const Appearance>(std::move(appearance_)); }

private:
    using Images = std::map<MapKind, int>;

    int image(const TextureMap& map);
    Images usable_images(const ClassicMaterial& material);

    const std::string& source_;
    const ModelFolder& folder_;
    Appearance appearance_;
    std::map<std::string, int> images_;
};

/// The materials of the MTL file that an OBJ calls `name`, or why there is no such file. Its own faults are thrown.
Result<std::vector<ClassicMaterial>> read_mtl(const std::string& name, const ModelFolder& folder);

/// Blender's rule, which spreads the Phong exponents from 0 to `highest` over all roughnesses.
double roughness_of_shininess(double exponent, double highest);

} // namespace spall
