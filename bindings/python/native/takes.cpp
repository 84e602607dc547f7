// Recording a world, and the forms in which the take goes out.
#include "stage.h"

namespace spall::python {
namespace {

struct Recording {
    std::shared_ptr<Stage> stage;
    std::shared_ptr<AnimationRecorder> recorder;
};

using Files = std::vector<std::pair<std::filesystem::path, Blob>>;

Recording start_recording(const std::shared_ptr<Stage>& stage) {
    const Turn turn(*stage);
    const auto recorder = std::make_shared<AnimationRecorder>(stage->player);
    stage->recorders.push_back(recorder);
    return {stage, recorder};
}

/// `name` is that of the main file, and `text` a scene that has only a "delivery".
Files encode_take(const Recording& take, const std::string& form, const std::filesystem::path& name,
                  const std::string& text) {
    const DeliveryDef def = value_of(parse_scene(text, "options")).delivery;
    const Turn turn(*take.stage);
    const AnimationRecorder& recorder = *take.recorder;
    Files files;
    const auto add = [&](Result<Bytes> bytes) { files.emplace_back(name, Blob{value_of(std::move(bytes))}); };
    if (form == "glb") add(recorder.encode(def));
    if (form == "skinned") add(recorder.encode_skinned(def));
    if (form == "usdz") add(recorder.encode_usdz(def, warn));
    if (form == "csv") add(recorder.encode_points(def));
    if (!files.empty()) return files;
    for (OutputFile& file : value_of(form == "vat" ? recorder.encode_vat(def) : recorder.encode_usda(name, def, warn)))
        files.emplace_back(std::move(file.path), Blob{std::move(file.bytes)});
    return files;
}

} // namespace

void define_takes(nb::module_& module) {
    nb::class_<Recording>(module, "Recording")
        .def_static("start", start_recording, Unlocked())
        .def("encode", encode_take, Unlocked());
}

} // namespace spall::python
