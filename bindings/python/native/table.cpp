#include "table.h"

namespace spall::python {

void Table::Column::append(const void* row, std::size_t size) {
    const auto* first = static_cast<const std::uint8_t*>(row);
    bytes.insert(bytes.end(), first, first + size);
    ++rows;
}

nb::dict Table::release() {
    nb::dict arrays;
    for (auto& [name, column] : columns_) {
        auto* bytes = new Bytes(std::move(column.bytes));
        const nb::capsule owner(bytes, [](void* owned) noexcept { delete static_cast<Bytes*>(owned); });
        // An array with no rows still needs an address.
        bytes->reserve(1);
        const std::array shape{column.rows, column.width};
        arrays[name.c_str()] =
            nb::ndarray<nb::numpy>(bytes->data(), column.width == 1 ? 1 : 2, shape.data(), owner, nullptr, column.type);
    }
    return arrays;
}

} // namespace spall::python
