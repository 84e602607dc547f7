// Meshes and shapes on their way to and from web/src/mesh.ts.
#pragma once

#include "call.h"

#include <spall/scene.h>

namespace spall::web {

Mesh read_mesh(Call& call);
/// A mesh or a glTF file, after a text that says which. `source` names it in messages.
Model read_model(Call& call, const std::string& source);

void put_mesh(Call& call, const Mesh& mesh);
/// The mesh if there is one, and otherwise the shape's triangles.
void put_mesh(Call& call, const std::shared_ptr<const Mesh>& mesh, const Shape& shape);
void put_shape(Call& call, const Shape& shape);

/// A positive number that stands for this object, and never for another.
double serial_of(const std::shared_ptr<const void>& object);
/// A negative number that is equal for equal shapes.
double serial_of(const Shape& shape);

} // namespace spall::web
