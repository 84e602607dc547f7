// Results as named columns. They are filled without the interpreter's lock, and reach Python as a dict of NumPy arrays.
#pragma once

#include "text/bad_input.h"

#include <spall/bytes.h>
#include <spall/ids.h>
#include <spall/math.h>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <array>
#include <functional>
#include <map>
#include <span>

namespace spall::python {

namespace nb = nanobind;

/// An id travels as one number: its kind, its generation and its index, from the top bit down. Null is 0.
inline constexpr unsigned index_bits = 28, kind_shift = index_bits + 32;
template <class AnyId> inline constexpr std::int64_t kind_of = 0;
template <> inline constexpr std::int64_t kind_of<BodyId> = 1;
template <> inline constexpr std::int64_t kind_of<BondId> = 2;
template <> inline constexpr std::int64_t kind_of<JointId> = 3;

template <class Tag> std::int64_t packed(Id<Tag> id) {
    return id ? kind_of<Id<Tag>> << kind_shift | std::int64_t{id.generation} << index_bits | id.index : 0;
}

template <class AnyId> bool is_kind(std::int64_t number) { return number >> kind_shift == kind_of<AnyId>; }

template <class AnyId> AnyId unpacked(std::int64_t number) {
    constexpr std::array kinds{"", "body", "bond", "joint"};
    if (!is_kind<AnyId>(number)) refuse(number, " is not the id of a ", kinds[kind_of<AnyId>]);
    return {std::uint32_t(number & ((1 << index_bits) - 1)), std::uint32_t(number >> index_bits)};
}

template <class T> using List = nb::ndarray<const T, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
template <class T, int Width> using Rows = nb::ndarray<const T, nb::shape<-1, Width>, nb::c_contig, nb::device::cpu>;
using Integers = List<std::int64_t>;
using Vectors = Rows<double, 3>;
using Rotations = Rows<double, 4>;

template <class T> std::span<const T> values_of(const List<T>& list) { return {list.data(), list.size()}; }
inline Vec3 row_of(const Vectors& rows, std::size_t i) { return {rows(i, 0), rows(i, 1), rows(i, 2)}; }
inline Quat row_of(const Rotations& rows, std::size_t i) { return {rows(i, 0), rows(i, 1), rows(i, 2), rows(i, 3)}; }

/// Refuses one that is not among `count` things.
inline std::uint32_t checked_index(std::int64_t index, std::size_t count, std::string_view things) {
    if (index < 0 || std::size_t(index) >= count) refuse(index, " is not an index into ", count, " ", things);
    return std::uint32_t(index);
}

class Table {
public:
    /// Adds a row to the column for each item.
    template <class Range, class Project = std::identity>
    Table& add(const char* name, const Range& items, Project project = {}) {
        using Row = decltype(cells(std::invoke(project, *std::begin(items))));
        Column& column = columns_[name];
        column.type = nb::dtype<typename Row::value_type>();
        column.width = std::tuple_size_v<Row>;
        for (const auto& item : items) {
            const Row row = cells(std::invoke(project, item));
            column.append(row.data(), sizeof row);
        }
        return *this;
    }

    /// Hands the columns over, with no copy.
    nb::dict release();

private:
    struct Column {
        nb::dlpack::dtype type;
        std::size_t width = 1, rows = 0;
        Bytes bytes;

        void append(const void* row, std::size_t size);
    };

    template <class T> static auto cells(const T& value) {
        if constexpr (std::is_same_v<T, bool>) {
            return std::array{value};
        } else if constexpr (std::is_floating_point_v<T>) {
            return std::array{double(value)};
        } else if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
            return std::array{std::int64_t(value)};
        } else if constexpr (requires { value.w; }) {
            return std::array{value.x, value.y, value.z, value.w};
        } else if constexpr (requires { value.z; }) {
            return std::array{value.x, value.y, value.z};
        } else if constexpr (requires { value.generation; }) {
            return std::array{packed(value)};
        } else {
            return value;
        }
    }

    std::map<std::string, Column> columns_;
};

} // namespace spall::python

template <> struct nanobind::detail::type_caster<spall::python::Table> {
    NB_TYPE_CASTER(spall::python::Table, const_name("dict[str, typing.Any]"))

    static handle from_cpp(Value table, rv_policy /*policy*/, cleanup_list* /*cleanup*/) noexcept {
        try {
            return table.release().release();
        } catch (python_error& error) {
            error.restore();
        } catch (const std::exception&) {
            PyErr_NoMemory();
        }
        return {};
    }
};
