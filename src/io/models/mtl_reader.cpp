// Wavefront's MTL, with the physically based statements that Blender writes.
#include "core/try.h"
#include "io/models/classic_materials.h"

#include "io/files/line_reader.h"
#include "text/words.h"

#include <algorithm>

namespace spall {
namespace {

constexpr auto map_statements = std::to_array<std::pair<std::string_view, MapKind>>({
    {"map_kd", MapKind::colour},
    {"norm", MapKind::normal},
    {"map_kn", MapKind::normal},
    {"map_norm", MapKind::normal},
    {"map_bump", MapKind::bump},
    {"bump", MapKind::bump},
    {"map_ke", MapKind::emission},
    {"map_ks", MapKind::specular},
    {"map_d", MapKind::opacity},
    {"map_pr", MapKind::roughness},
    {"map_pm", MapKind::metallic},
});
/// Each is followed by one word.
constexpr auto simple_options = std::to_array<std::string_view>(
    {"-blendu", "-blendv", "-bm", "-boost", "-cc", "-clamp", "-colorspace", "-imfchan", "-texres", "-type"});

class MtlReader {
public:
    MtlReader(std::string_view text, const std::string& name, const ModelFolder& folder)
        : lines_(text, name, '#'), subfolder_(name.substr(0, name.find_last_of("/\\") + 1)), folder_(folder) {}

    std::vector<ClassicMaterial> read() {
        while (lines_.next()) {
            const std::string keyword = lower_case(lines_.words()[0]);
            if (keyword == "newmtl") {
                materials_.push_back({.name = std::string(lines_.name_from(1))});
                has_own_opacity_ = has_own_roughness_ = false;
            } else if (materials_.empty() || lines_.words().size() < 2) {
                continue;
            } else if (keyword.starts_with("map_") || keyword == "norm" || keyword == "bump" || keyword == "disp" ||
                       keyword == "decal" || keyword == "refl") {
                read_map(keyword);
            } else {
                read_numbers(keyword, materials_.back());
            }
        }
        return std::move(materials_);
    }

private:
    void read_numbers(const std::string& keyword, ClassicMaterial& material) {
        const auto words = lines_.words();
        // Such as "Kd spectral" and "d -halo".
        if (words[1].find_first_not_of("0123456789+-.,eE") != std::string_view::npos) return;
        const auto number = [&](std::size_t i = 1) { return lines_.number(words[std::min(i, words.size() - 1)]); };
        if (keyword == "kd") material.colour = {number(1), number(2), number(3)};
        if (keyword == "ke") material.emission = {number(1), number(2), number(3)};
        if (keyword == "d") material.opacity = number(), has_own_opacity_ = true;
        if (keyword == "tr" && !has_own_opacity_) material.opacity = 1 - number();
        if (keyword == "pr") material.roughness = number(), has_own_roughness_ = true;
        if (keyword == "ns" && !has_own_roughness_ && number() > 0)
            material.roughness = roughness_of_shininess(number(), 1000);
        if (keyword == "pm") material.metallic = number();
        if (keyword == "ps") material.sheen = number();
        if (keyword == "pc") material.clearcoat = number();
        if (keyword == "pcr") material.clearcoat_roughness = number();
    }

    /// Returns the number of the word at which the file's name starts.
    std::size_t read_options(TextureMap& map) const {
        const auto words = lines_.words();
        std::size_t at = 1;
        while (at + 2 < words.size()) {
            const std::string option = lower_case(words[at]);
            if (std::ranges::count(simple_options, option) > 0) {
                if (option == "-bm") map.strength = lines_.number(words[at + 1]);
                if (option == "-clamp") map.clamped.fill(lower_case(words[at + 1]) == "on");
                at += 2;
            } else if (option == "-s" || option == "-o" || option == "-t" || option == "-mm") {
                // Up to three numbers, of which the last is for solid textures.
                for (std::size_t i = 0; ++at + 1 < words.size() && i < 3; ++i) {
                    if (words[at].find_first_not_of("0123456789+-.,eE") != std::string_view::npos) break;
                    if (i < 2 && option == "-s") map.scale[i] = lines_.number(words[at]);
                    if (i < 2 && option == "-o") map.offset[i] = lines_.number(words[at]);
                }
            } else {
                break;
            }
        }
        return at;
    }

    void read_map(const std::string& keyword) {
        TextureMap map;
        const std::string file(lines_.name_from(read_options(map)));
        // Most programs count the path from the MTL, and some from the OBJ.
        map.file = subfolder_ + file;
        map.read = [&folder = folder_, beside_library = map.file, file] {
            const Result<Bytes> bytes = folder.read(beside_library);
            return bytes || file == beside_library ? bytes : folder.read(file);
        };
        const auto known = std::ranges::find(map_statements, keyword, &std::pair<std::string_view, MapKind>::first);
        if (known != map_statements.end()) {
            materials_.back().maps[known->second] = std::move(map);
        } else if (keyword != "map_ka") { // Exporters repeat the colour map there, and glTF lights all alike.
            folder_.warn(concat(lines_.place(), ": a texture is left out: glTF has no place for ",
                                in_quotes(lines_.words()[0])));
        }
    }

    LineReader lines_;
    std::string subfolder_;
    const ModelFolder& folder_;
    std::vector<ClassicMaterial> materials_;
    bool has_own_opacity_ = false, has_own_roughness_ = false; ///< "d" and "Pr" overrule "Tr" and "Ns".
};

} // namespace

Result<std::vector<ClassicMaterial>> read_mtl(const std::string& name, const ModelFolder& folder) {
    SPALL_TRY_ASSIGN(const Bytes bytes, folder.read(name));
    const std::string text = to_plain_lines(as_text(bytes));
    return MtlReader(text, name, folder).read();
}

} // namespace spall
