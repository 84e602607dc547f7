// What the parts of spall._core share. Options arrive as JSON and go to the scene file's own readers, and faults are
// thrown; see text/bad_input.h. The package in ../spall gives it all its types and defaults.
#pragma once

#include "table.h"

#include "core/lists.h"
#include "player/scene_reader.h"

#include <spall/io.h>

#include <nanobind/stl/array.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/shared_ptr.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

namespace spall::python {

/// Lets other Python threads run during a call.
using Unlocked = nb::call_guard<nb::gil_scoped_release>;

/// A mesh or an asset.
struct Geometry {
    Model model;
    std::vector<std::uint32_t> parts; ///< Of a merged mesh, which part each triangle is from.
    std::string repairs;
};
/// By the names under which a scene's text has them as a "file".
using Geometries = std::map<std::string, const Geometry*>;

/// Joins meshes, each of which is one more part.
class MeshMerger {
public:
    void add(const std::shared_ptr<const Mesh>& mesh, const Shape& shape, const Pose& pose);
    Geometry finish();

private:
    Geometry merged_;
    std::uint32_t count_ = 0;
    bool shares_appearance_ = true;
};

/// Bytes that become Python's once the lock is held again.
struct Blob {
    Bytes bytes;
};
inline std::span<const std::uint8_t> view_of(const nb::bytes& bytes) {
    return {static_cast<const std::uint8_t*>(bytes.data()), bytes.size()};
}

/// Keeps a message until this thread next asks for its warnings.
void warn(const std::string& message);

/// How files are read, and who hears of it.
struct Reading {
    bool allow_outside_files = false;
    int threads = 0;
    std::function<void(double)> progress;
    std::function<void(const std::filesystem::path&)> on_read;

    /// Readers turn what a callback throws into an Error, so this throws it again as it was, to keep Ctrl-C its own.
    void run(const std::function<void(const LoadOptions&)>& read) const;
};

/// Reads a scene's text, whose files are among `given` or else relative to `folder`.
Scene read_scene_text(const std::string& text, const Geometries& given, const std::filesystem::path& folder,
                      const LoadOptions& options);

// Each defines the names of one file.
void define_geometry(nb::module_& module);
void define_stress(nb::module_& module);
void define_worlds(nb::module_& module);

} // namespace spall::python

template <> struct nanobind::detail::type_caster<spall::python::Blob> {
    NB_TYPE_CASTER(spall::python::Blob, const_name("bytes"))

    static handle from_cpp(const Value& blob, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
        return PyBytes_FromStringAndSize(reinterpret_cast<const char*>(blob.bytes.data()), std::ssize(blob.bytes));
    }
};
