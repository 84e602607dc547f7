#include "module.h"

#include "io/files/files.h"
#include "io/files/load_scene.h"
#include "player/physics_json.h"
#include "text/words.h"

#include <spall/version.h>

namespace spall::python {
namespace {

thread_local std::vector<Blob> warnings;

/// A message may hold a path, which need not be UTF-8.
Blob blob_of(std::string_view text) { return {{text.begin(), text.end()}}; }

void raise_in_python(const std::exception_ptr& thrown, void* /*payload*/) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Error& error) {
        const nb::object made =
            nb::module_::import_("spall.errors").attr("from_engine")(int(error.kind), blob_of(error.message));
        PyErr_SetObject(made.type().ptr(), made.ptr());
    }
}

template <class Names> std::vector<std::string> strings_of(const Names& names) { return {names.begin(), names.end()}; }

void define_basics(nb::module_& module) {
    nb::register_exception_translator(raise_in_python);
    module.def("version",
               [] { return concat(SPALL_VERSION_MAJOR, ".", SPALL_VERSION_MINOR, ".", SPALL_VERSION_PATCH); });
    module.def("take_warnings", [] { return std::exchange(warnings, {}); });
    module.def("material_kinds", [] { return strings_of(material_kind_names); });
    module.def("is_model_name", is_model_name);
    module.def(
        "read_json",
        [](const std::filesystem::path& path) {
            const Bytes bytes = read_file(path, input_limits::scene_bytes);
            return to_json(JsonDocument(as_text(bytes), to_text(path)).root());
        },
        Unlocked());
    module.def("save_file", [](const std::filesystem::path& path, const nb::bytes& bytes) {
        const auto contents = view_of(bytes);
        const nb::gil_scoped_release unlocked;
        require(save_file(path, contents));
    });
    nb::class_<Reading>(module, "Reading")
        .def(nb::init<bool, int, decltype(Reading::progress), decltype(Reading::on_read)>());
}

} // namespace

void warn(const std::string& message) { warnings.push_back(blob_of(message)); }

void Reading::run(const std::function<void(const LoadOptions&)>& read) const {
    std::exception_ptr thrown;
    const auto watched = [&](const auto& callback) {
        return [&](const auto& value) {
            try {
                callback(value);
            } catch (...) {
                thrown = std::current_exception();
                throw Error{"stopped"};
            }
        };
    };
    const auto tasks = make_thread_pool(threads);
    try {
        read({allow_outside_files, warn, tasks.get(), watched(progress), watched(on_read)});
    } catch (const Error&) {
        if (!thrown) throw;
    }
    if (thrown) std::rethrow_exception(thrown);
}

Scene read_scene_text(const std::string& text, const Geometries& given, const std::filesystem::path& folder,
                      const LoadOptions& options) {
    SceneOptions files = files_in(folder, options);
    files.read_model = [&, from_disk = files.read_model](const std::string& file) -> Result<Model> {
        const auto found = given.find(file);
        return found != given.end() ? found->second->model : from_disk(file);
    };
    return value_of(parse_scene(text, "options", files));
}

} // namespace spall::python

NB_MODULE(_core, module) {
    using namespace spall::python;
    for (const auto define : {define_basics, define_geometry, define_stress, define_worlds}) define(module);
}
