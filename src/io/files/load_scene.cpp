#include "io/files/load_scene.h"

#include "io/files/files.h"
#include "text/bad_input.h"
#include "text/words.h"

#include <algorithm>

namespace spall {

SceneOptions files_in(const std::filesystem::path& folder, const LoadOptions& options) {
    const auto beside = [folder](std::string file) {
        std::replace(file.begin(), file.end(), '\\', '/');
        return folder / to_path(file);
    };
    const auto read_model = [=](const std::string& file) { return load_model(beside(file), options); };
    const auto read_text = [=](const std::string& file) {
        return guarded<Result<std::string>>(
            [&] { return std::string(as_text(read_input(beside(file), options, input_limits::scene_bytes))); });
    };
    const auto read_record = [=](const std::string& file, const RecordOptions& record) {
        return load_ground_motion(beside(file), record, options);
    };
    const auto read_animation = [=](const std::string& file, const AnimationOptions& animation) {
        return load_animation(beside(file), animation, options);
    };
    return {read_model, options.tasks, options.progress, read_text, read_record, read_animation};
}

Result<Scene> load_scene(const std::filesystem::path& path, const LoadOptions& options) {
    return guarded<Result<Scene>>([&]() -> Result<Scene> {
        std::error_code fault;
        const bool bare_name = !path.has_parent_path() && !path.has_extension();
        if (bare_name && !std::filesystem::is_regular_file(path, fault)) {
            auto scene = built_in_scene(to_text(path));
            return scene ? std::move(scene)
                         : Error{concat(to_text(path), ": no such file, and ", scene.error().message)};
        }
        if (is_model_name(path)) refuse(to_text(path), ": is a model, not a scene; `spall smash` takes models");
        const Bytes bytes = read_input(path, options, input_limits::scene_bytes);
        auto scene = parse_scene(as_text(bytes), to_text(path), files_in(path.parent_path(), options));
        if (scene && options.warn) std::ranges::for_each(scene->warnings, options.warn);
        return scene;
    });
}

} // namespace spall
