// Files: models, fractured assets, scenes and baked animations. Link spall::io.
#pragma once

#include <spall/scene.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

namespace spall {

struct LoadOptions {
    /// Lets a model refer to buffers, material libraries and textures outside its own folder.
    bool allow_outside_files = false;
    /// Hears of what was passed over, such as a missing texture.
    std::function<void(const std::string&)> warn;
    TaskSystem* tasks = nullptr;          ///< For cutting a scene's models.
    std::function<void(double)> progress; ///< Of that cutting, from 0 to 1.
    /// Hears of each file as it is opened: the one that was asked for, and those that it refers to.
    std::function<void(const std::filesystem::path&)> on_read;
};

/// Reads glTF, GLB, OBJ, STL, PLY or FBX.
Result<Model> load_model(const std::filesystem::path& path, const LoadOptions& options = {});
/// Reads a glTF or GLB that is already in memory and refers to no other file. `source` names it in messages.
Result<Model> decode_gltf(std::span<const std::uint8_t> bytes, const std::string& source = "model");

/// Reads the animation of each node of a glTF or GLB, in the order of `Model::nodes`.
Result<std::vector<NodeAnimation>> load_animation(const std::filesystem::path& path,
                                                  const AnimationOptions& animation = {},
                                                  const LoadOptions& options = {});

/// The fractured GLB of docs/formats.md. The same asset always gives the same bytes.
Result<Bytes> encode_asset(const Asset& asset);
Status save_asset(const Asset& asset, const std::filesystem::path& path);
/// Reads a fractured GLB, with no cutting.
Result<Asset> load_asset(const std::filesystem::path& path);

/// Reads a record of the ground's acceleration: a PEER AT2 file, or rows of a time and one or three components.
Result<GroundMotion> load_ground_motion(const std::filesystem::path& path, const RecordOptions& record = {},
                                        const LoadOptions& options = {});

/// Reads a scene file, or else takes `path` as the name of a built-in scene.
Result<Scene> load_scene(const std::filesystem::path& path, const LoadOptions& options = {});

/// Replaces the file atomically: after a failure, the old one is as it was.
Status save_file(const std::filesystem::path& path, std::span<const std::uint8_t> bytes);

/// One file of an output that has several.
struct OutputFile {
    std::filesystem::path path; ///< Relative to the output's folder.
    Bytes bytes;
};

/// Records a take, and encodes it any number of times, in any of the forms of docs/delivery.md.
class AnimationRecorder {
public:
    /// Hears of what a format has no place for.
    using Warn = std::function<void(const std::string&)>;

    /// Takes the first frame. `player` must outlive the recorder.
    explicit AnimationRecorder(const ScenePlayer& player);
    AnimationRecorder(AnimationRecorder&&) noexcept;
    AnimationRecorder& operator=(AnimationRecorder&&) noexcept;
    ~AnimationRecorder();

    /// Call it after each step.
    void record();

    /// A GLB with a node for each piece, as the scene's own `delivery` says.
    Result<Bytes> encode() const;
    Result<Bytes> encode(const DeliveryDef& def) const;
    /// A GLB with one skinned mesh, and a joint for each piece.
    Result<Bytes> encode_skinned(const DeliveryDef& def) const;
    /// Vertex animation textures: the files of a folder.
    Result<std::vector<OutputFile>> encode_vat(const DeliveryDef& def) const;
    Result<Bytes> encode_usdz(const DeliveryDef& def, const Warn& warn = {}) const;
    /// A USD text file of this name, and after it its textures.
    Result<std::vector<OutputFile>> encode_usda(const std::filesystem::path& name, const DeliveryDef& def,
                                                const Warn& warn = {}) const;
    /// Breaks, hits and dust, as CSV.
    Result<Bytes> encode_points(const DeliveryDef& def) const;

private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace spall
