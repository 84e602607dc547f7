// Models and assets, by path.
#include "io/files/files.h"
#include "io/models/model_readers.h"
#include "text/bad_input.h"
#include "text/words.h"

#include <algorithm>

namespace spall {
namespace {

/// What a file's first bytes show it to be, or else what its name says.
std::string model_format(const std::filesystem::path& path, std::string_view bytes) {
    if (bytes.starts_with("glTF")) return "glb";
    if (bytes.starts_with("Kaydara FBX Binary")) return "fbx";
    if (bytes.starts_with("ply\n") || bytes.starts_with("ply\r")) return "ply";
    const std::string extension = lower_case(to_text(path.extension()));
    return extension.empty() ? extension : extension.substr(1);
}

Model read_model_file(const std::filesystem::path& path, const LoadOptions& options) {
    const Bytes bytes = read_input(path, options);
    const std::string source = to_text(path);
    const std::string_view text = as_text(bytes);
    if (bytes.empty()) refuse(source, ": byte 0: the file is empty");
    if (text.starts_with("version https://git-lfs")) {
        refuse(source, ": line 1: this is a Git LFS pointer, not the model; run `git lfs pull`");
    }
    const ModelFolder folder(path, options);
    const std::string format = model_format(path, text);
    if (format == "glb" && !text.starts_with("glTF") && !text.starts_with('{')) {
        refuse(source, ": byte 0: not a GLB file: it does not start with \"glTF\"");
    }
    if (format == "gltf" || format == "glb") return read_gltf(bytes, source, folder);
    if (format == "obj") return read_obj(text, source, folder);
    if (format == "stl") return read_stl(text, source, folder);
    if (format == "ply") return read_ply(text, source, folder);
    if (format == "fbx") return read_fbx(text, source, folder);
    refuse(source, ": unknown model format ", in_quotes(format),
           "; Spall reads .gltf, .glb, .obj, .stl, .ply and .fbx");
}

} // namespace

bool is_model_name(const std::filesystem::path& path) {
    static constexpr auto formats = std::to_array<std::string_view>({"gltf", "glb", "obj", "stl", "ply", "fbx"});
    return std::find(formats.begin(), formats.end(), model_format(path, {})) != formats.end();
}

Result<Model> load_model(const std::filesystem::path& path, const LoadOptions& options) {
    return guarded<Result<Model>>([&] { return read_model_file(path, options); });
}

Result<std::vector<NodeAnimation>> load_animation(const std::filesystem::path& path, const AnimationOptions& animation,
                                                  const LoadOptions& options) {
    return guarded<Result<std::vector<NodeAnimation>>>([&] {
        const Bytes bytes = read_input(path, options);
        const std::string format = model_format(path, as_text(bytes));
        if (format != "gltf" && format != "glb")
            refuse(to_text(path), ": animations are read only from .gltf and .glb");
        return read_gltf_animation(bytes, to_text(path), ModelFolder(path, options), animation);
    });
}

Status save_asset(const Asset& asset, const std::filesystem::path& path) {
    const auto bytes = encode_asset(asset);
    return bytes ? save_file(path, *bytes) : bytes.error();
}

Result<Asset> load_asset(const std::filesystem::path& path) {
    return guarded<Result<Asset>>([&] {
        const Model model = read_model_file(path, {});
        if (!model.asset) refuse(to_text(path), ": not a fractured GLB; make one with `spall fracture`");
        return *model.asset;
    });
}

} // namespace spall
