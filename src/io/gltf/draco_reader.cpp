#include "io/gltf/primitive_reader.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>

namespace spall {
namespace {

/// Draco allocates for the counts in its header before it reads what they count. Other faults are left for it to name.
void check_declared_size(draco::DecoderBuffer buffer, const Json& compression) {
    draco::DracoHeader header{};
    if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok()) return;
    if (header.version_major != 2 || header.version_minor != 2)
        compression.fail("glTF needs Draco data of version 2.2");
    draco::GeometryMetadata metadata;
    if ((header.flags & METADATA_FLAG_MASK) != 0 &&
        !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata)) {
        return;
    }
    const bool is_sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
    if (!is_sequential) buffer.Advance(1);
    std::uint32_t first = 0, second = 0;
    if (!draco::DecodeVarint(&first, &buffer) || !draco::DecodeVarint(&second, &buffer)) return;
    check_mesh_size(is_sequential ? second : first, is_sequential ? first : second, compression.place());
}

} // namespace

PrimitiveTables decode_draco(GltfFile& file, const Json& primitive) {
    const Json compression = primitive["extensions"]["KHR_draco_mesh_compression"];
    const auto bytes = file.view(compression["bufferView"]);
    draco::DecoderBuffer buffer;
    buffer.Init(reinterpret_cast<const char*>(bytes.data()), bytes.size());
    check_declared_size(buffer, compression);
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) compression.fail("the Draco data is damaged: ", decoded.status().error_msg_string());
    const draco::Mesh& mesh = *decoded.value();
    check_mesh_size(mesh.num_points(), mesh.num_faces(), compression.place());

    PrimitiveTables tables;
    Table& indices = tables["indices"] = {1, {}};
    for (draco::FaceIndex face(0); face < mesh.num_faces(); ++face) {
        for (const draco::PointIndex& corner : mesh.face(face)) indices.values.push_back(corner.value());
    }
    for (const Json& id : compression["attributes"].members()) {
        const auto* attribute = mesh.GetAttributeByUniqueId(static_cast<std::uint32_t>(id.whole(0, UINT32_MAX)));
        if (attribute == nullptr || attribute->num_components() < 1) id.fail("the Draco data has no such attribute");
        Table table{static_cast<std::size_t>(attribute->num_components()), {}};
        table.values.resize(table.width * mesh.num_points());
        for (draco::PointIndex point(0); point < mesh.num_points(); ++point) {
            const auto value = attribute->mapped_index(point);
            if (value.value() >= attribute->size() ||
                !attribute->ConvertValue(value, &table.values[point.value() * table.width])) {
                id.fail("the Draco data is damaged");
            }
        }
        // Draco scales integers itself when its own copy of the flag is set.
        if (!attribute->normalized() && attribute->data_type() != draco::DT_FLOAT32) {
            GltfFile::normalise(file.root()["accessors"].at(primitive["attributes"][id.key()]), table);
        }
        tables[std::string(id.key())] = std::move(table);
    }
    return tables;
}

} // namespace spall
